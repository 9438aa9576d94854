//! The zip archives in which chat sites send their exports.

use std::io::{self, BufReader, Read, Seek};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;

use zip::ZipArchive;

const CHUNK_BYTES: u64 = 64 << 10;
const CHUNKS_AHEAD_MAX: usize = 4;

type Chunk = io::Result<Vec<u8>>;

struct Unpacked {
    chunks: Receiver<Chunk>,
    current: io::Cursor<Vec<u8>>,
}

/// Whether an export's file of this name holds conversations. Large exports number them.
pub(crate) fn holds_conversations(name: &str) -> bool {
    let name = name.rsplit(['/', '\\']).next().unwrap_or_default().to_ascii_lowercase();
    name.starts_with("conversations") && name.ends_with(".json")
}

pub(crate) fn is_export(file: impl Read + Seek) -> bool {
    ZipArchive::new(BufReader::new(file)).is_ok_and(|archive| !entries(&archive).is_empty())
}

/// The archive's files of conversations, one after the other.
pub(super) fn conversations(file: impl Read + Seek + Send + 'static) -> io::Result<impl Read + Send + 'static> {
    let mut archive = ZipArchive::new(BufReader::new(file)).map_err(damaged)?;
    let entries = entries(&archive);
    if entries.is_empty() {
        return Err(io::Error::other("the zip archive holds no conversations.json, so unpack it and name a file"));
    }
    // An entry borrows its archive, so both live on a thread, which ends when the reader is dropped.
    let (sender, chunks) = mpsc::sync_channel(CHUNKS_AHEAD_MAX);
    thread::Builder::new().spawn(move || {
        if let Err(error) = entries.into_iter().try_for_each(|entry| send(archive.by_index(entry)?, &sender)) {
            _ = sender.send(Err(damaged(error)));
        }
    })?;
    Ok(Unpacked { chunks, current: io::Cursor::default() })
}

fn entries(archive: &ZipArchive<impl Read + Seek>) -> Vec<usize> {
    let is_wanted =
        |&entry: &usize| matches!(archive.name_for_index(entry), Some(Ok(name)) if holds_conversations(&name));
    (0..archive.len()).filter(is_wanted).collect()
}

fn send(mut entry: impl Read, sender: &SyncSender<Chunk>) -> io::Result<()> {
    loop {
        let mut chunk = Vec::new();
        if (&mut entry).take(CHUNK_BYTES).read_to_end(&mut chunk)? == 0 {
            return Ok(());
        }
        sender.send(Ok(chunk)).map_err(|_| io::ErrorKind::BrokenPipe)?;
    }
}

fn damaged(cause: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("the zip archive cannot be unpacked ({cause})"))
}

impl Read for Unpacked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.current.position() == self.current.get_ref().len() as u64
            && let Ok(chunk) = self.chunks.recv()
        {
            self.current = io::Cursor::new(chunk?);
        }
        self.current.read(buffer)
    }
}
