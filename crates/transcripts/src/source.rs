//! The bytes of a transcript, decompressed if need be.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

pub(crate) const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];

pub(crate) struct Source {
    input: Input,
    /// Bytes read from the disk since [`Self::take_progress`].
    progress: Arc<AtomicU64>,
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
        if !file.metadata()?.is_file() {
            return Self::stream(file);
        }
        let compressed = magic(&mut file)? == ZSTD_MAGIC;
        file.rewind()?;
        if compressed {
            return Self::stream(file);
        }
        let progress = Arc::default();
        Ok(Self { input: Input::Seekable(Counted { inner: file, count: Arc::clone(&progress) }), progress })
    }

    pub(crate) fn stream(mut input: impl Read + Send + 'static) -> io::Result<Self> {
        let magic = magic(&mut input)?;
        let compressed = magic == ZSTD_MAGIC;
        let progress = Arc::default();
        let input = Counted { inner: io::Cursor::new(magic).chain(input), count: Arc::clone(&progress) };
        let input: Box<dyn Read + Send> =
            if compressed { Box::new(zstd::Decoder::new(input)?) } else { Box::new(input) };
        Ok(Self { input: Input::Stream(input), progress })
    }

    /// Moves on by `bytes`, perhaps past the end.
    pub(crate) fn skip(&mut self, bytes: u64) -> io::Result<()> {
        match &mut self.input {
            Input::Seekable(file) => file.inner.seek(SeekFrom::Current(bytes.try_into().map_err(io::Error::other)?))?,
            Input::Stream(_) => io::copy(&mut self.take(bytes), &mut io::sink())?,
        };
        Ok(())
    }

    pub(crate) fn take_progress(&self) -> u64 {
        self.progress.swap(0, Ordering::Relaxed)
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
                read => return read,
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

fn magic(input: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut magic = Vec::with_capacity(ZSTD_MAGIC.len());
    input.take(ZSTD_MAGIC.len() as u64).read_to_end(&mut magic)?;
    Ok(magic)
}
