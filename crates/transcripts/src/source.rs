//! The bytes of a transcript: unpacked and turned into UTF-8, if need be.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

pub(crate) mod archive;

pub(crate) const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];
const ZIP_MAGIC: &[u8] = b"PK\x03\x04";

/// The largest transcript that we know of has 771 MB.
const FILE_BYTES_MAX: u64 = 16 << 30;
/// Transcripts pack to between a fifth and a thirtieth. What unpacks to more than this many times its size is a bomb.
const EXPANSION_MAX: u64 = 200;
/// So much may always come out, since a small file can pack very well.
const EXPANSION_FREE_BYTES: u64 = 32 << 20;
/// The decoder holds a window of two to this power in memory. Only `--long` and `--ultra` ask for more.
const ZSTD_WINDOW_LOG_MAX: u32 = 25;

/// So much of a packed stream is held in memory, to be unpacked on trial.
const TRIED_BYTES_MAX: u64 = 16 << 20;
/// What the decoder says of a window past its limit.
const ZSTD_WINDOW_ERROR: &str = "Frame requires too much memory for decoding";

pub(crate) struct Source {
    input: Input,
    is_packed: bool,
    /// Bytes read from the disk.
    taken: Arc<AtomicU64>,
    /// Of those, how many [`Self::take_progress`] has reported.
    reported: u64,
    given: u64,
}

enum Input {
    Seekable(Counted<File>),
    Stream(Box<dyn Read + Send>),
}

struct Counted<R> {
    inner: R,
    count: Arc<AtomicU64>,
}

impl Source {
    pub(crate) fn file(mut file: File) -> io::Result<Self> {
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return Self::stream(file);
        }
        check_size(metadata.len())?;
        let magic = magic(&mut file)?;
        file.rewind()?;
        if magic == ZSTD_MAGIC || owed_files::is_transcoded(&magic) {
            return Self::stream(file);
        }
        let taken = Arc::default();
        let file = Counted { inner: file, count: Arc::clone(&taken) };
        let input = if magic == ZIP_MAGIC { decoded(archive::conversations(file)?) } else { Input::Seekable(file) };
        Ok(Self { input, is_packed: magic == ZIP_MAGIC, taken, reported: 0, given: 0 })
    }

    pub(crate) fn stream(mut input: impl Read + Send + 'static) -> io::Result<Self> {
        let magic = magic(&mut input)?;
        if magic == ZIP_MAGIC {
            return Err(io::Error::other("a zip archive cannot be read from a pipe, so name its file"));
        }
        let compressed = magic == ZSTD_MAGIC;
        let taken = Arc::default();
        let input = Counted { inner: io::Cursor::new(magic).chain(input), count: Arc::clone(&taken) };
        let input = if compressed {
            let mut decoder = zstd::Decoder::new(input)?;
            decoder.window_log_max(ZSTD_WINDOW_LOG_MAX)?;
            decoded(decoder)
        } else {
            decoded(input)
        };
        Ok(Self { input, is_packed: compressed, taken, reported: 0, given: 0 })
    }

    /// As [`Self::file`], but a packed file that passes a limit is refused before any of it is given.
    pub(crate) fn tried_file(path: &Path) -> io::Result<Self> {
        let source = Self::file(File::open(path)?)?;
        if !source.is_packed || !path.is_file() {
            return Ok(source);
        }
        source.try_unpacking()?;
        Self::file(File::open(path)?)
    }

    /// As [`Self::stream`], but a packed stream whose start passes a limit is refused before any of it is given.
    pub(crate) fn tried_stream(mut input: impl Read + Send + 'static) -> io::Result<Self> {
        let mut start = magic(&mut input)?;
        if start != ZSTD_MAGIC {
            return Self::stream(io::Cursor::new(start).chain(input));
        }
        (&mut input).take(TRIED_BYTES_MAX).read_to_end(&mut start)?;
        let start = io::Cursor::new(Arc::<[u8]>::from(start));
        Self::stream(start.clone())?.try_unpacking()?;
        Self::stream(start.chain(input))
    }

    /// Unpacking takes a small part of the time that reading the turns does. Damage is left for that reading, which
    /// keeps what comes before it.
    fn try_unpacking(mut self) -> io::Result<()> {
        match io::copy(&mut self, &mut io::sink()) {
            Err(error) if error.kind() == io::ErrorKind::FileTooLarge => Err(error),
            _ => Ok(()),
        }
    }

    /// Moves on by `bytes`, perhaps past the end.
    pub(crate) fn skip(&mut self, bytes: u64) -> io::Result<()> {
        match &mut self.input {
            Input::Seekable(file) => file.seek(SeekFrom::Current(bytes.try_into().map_err(io::Error::other)?))?,
            Input::Stream(_) => io::copy(&mut self.take(bytes), &mut io::sink())?,
        };
        Ok(())
    }

    pub(crate) fn take_progress(&mut self) -> u64 {
        let taken = self.taken.load(Ordering::Relaxed);
        taken - std::mem::replace(&mut self.reported, taken)
    }

    fn count(&mut self, read: usize) -> io::Result<usize> {
        self.given += read as u64;
        check_size(self.given)?;
        if self.given > EXPANSION_FREE_BYTES + self.taken.load(Ordering::Relaxed) * EXPANSION_MAX {
            let cause = format!("it unpacks to over {EXPANSION_MAX} times its size; if it is genuine, unpack it first");
            return Err(past_a_limit(cause));
        }
        Ok(read)
    }
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let read = match &mut self.input {
                Input::Seekable(file) => file.read(buffer),
                Input::Stream(stream) => stream.read(buffer),
            };
            match read {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                // A compressed file that is still being written ends inside a frame.
                Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return Ok(0),
                Err(error) if error.to_string() == ZSTD_WINDOW_ERROR => {
                    let mebibytes = 1 << (ZSTD_WINDOW_LOG_MAX - 20);
                    return Err(past_a_limit(format!(
                        "it was packed with a window of over {mebibytes} MiB; unpack it first"
                    )));
                }
                read => return self.count(read?),
            }
        }
    }
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.inner.read(buffer)?;
        self.count.fetch_add(read as u64, Ordering::Relaxed);
        Ok(read)
    }
}

impl<R: Seek> Seek for Counted<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.inner.seek(to)
    }
}

fn decoded(input: impl Read + Send + 'static) -> Input {
    Input::Stream(Box::new(owed_files::decoded(input)))
}

fn check_size(bytes: u64) -> io::Result<()> {
    if bytes > FILE_BYTES_MAX {
        return Err(past_a_limit(format!("it is larger than {} GiB, the most that is read", FILE_BYTES_MAX >> 30)));
    }
    Ok(())
}

fn past_a_limit(cause: String) -> io::Error {
    io::Error::new(io::ErrorKind::FileTooLarge, cause)
}

fn magic(input: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut magic = Vec::with_capacity(ZSTD_MAGIC.len());
    input.take(ZSTD_MAGIC.len() as u64).read_to_end(&mut magic)?;
    Ok(magic)
}
