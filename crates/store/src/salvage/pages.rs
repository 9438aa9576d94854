//! A store's pages, read without SQLite, which stops at the first bad one. The formats are those of
//! <https://sqlite.org/fileformat2.html>.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use crate::files::side_file;

/// Its lowest bit is set if the checksums read words as big-endian.
const LOG_MAGIC: u32 = 0x377f_0682;
const LOG_HEADER_BYTES: usize = 32;
const FRAME_HEADER_BYTES: usize = 24;

/// The file as its write-ahead log amends it.
pub(crate) struct Pages<'a> {
    file: &'a File,
    /// The newest committed copy of each page in the log.
    logged: BTreeMap<u32, Vec<u8>>,
    pub(crate) size: usize,
    pub(crate) count: u32,
}

impl<'a> Pages<'a> {
    /// `file` is borrowed because closing it would release SQLite's locks on it too.
    pub(crate) fn new(file: &'a File, path: &Path, size: usize) -> io::Result<Self> {
        let count = u32::try_from(file.metadata()?.len().div_ceil(size as u64)).unwrap_or(u32::MAX);
        let mut pages = Self { file, logged: BTreeMap::new(), size, count };
        match File::open(side_file(path, "-wal")).and_then(|log| pages.replay(BufReader::new(log))) {
            Err(error) if !matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::UnexpectedEof) => Err(error),
            _ => Ok(pages),
        }
    }

    /// Pages count from 1. What the file lacks of one, or the disk cannot read, is zeros.
    pub(crate) fn get(&self, number: u32) -> Option<Vec<u8>> {
        if !(1..=self.count).contains(&number) {
            return None;
        }
        let mut page = self.logged.get(&number).cloned().unwrap_or_else(|| {
            let mut page = Vec::with_capacity(self.size);
            self.at(number).and_then(|file| file.take(self.size as u64).read_to_end(&mut page)).ok();
            page
        });
        page.resize(self.size, 0);
        Some(page)
    }

    /// Moves the log's pages into the file, which then says the same with or without its log.
    pub(crate) fn checkpoint(&self) -> io::Result<()> {
        for (&number, page) in self.logged.range(..=self.count) {
            self.at(number)?.write_all(page)?;
        }
        self.file.sync_all()
    }

    fn at(&self, number: u32) -> io::Result<&File> {
        let mut file = self.file;
        file.seek(SeekFrom::Start(u64::from(number - 1) * self.size as u64)).map(|_| file)
    }

    /// As in SQLite, the log ends at the first frame whose salt or checksum is wrong.
    fn replay(&mut self, mut log: impl Read) -> io::Result<()> {
        let mut header = [0; LOG_HEADER_BYTES];
        log.read_exact(&mut header)?;
        let Some(magic) = word(&header, 0).filter(|magic| magic & !1 == LOG_MAGIC) else { return Ok(()) };
        let read_word = if magic & 1 == 1 { u32::from_be_bytes } else { u32::from_le_bytes };
        let add = |sums: [u32; 2], bytes: &[u8]| {
            bytes.as_chunks::<4>().0.as_chunks::<2>().0.iter().fold(sums, |[first, second], &[one, other]| {
                let first = first.wrapping_add(read_word(one)).wrapping_add(second);
                [first, second.wrapping_add(read_word(other)).wrapping_add(first)]
            })
        };
        let (mut sums, mut uncommitted) = (add([0, 0], &header[..24]), BTreeMap::new());
        loop {
            let (mut frame, mut page) = ([0; FRAME_HEADER_BYTES], vec![0; self.size]);
            log.read_exact(&mut frame)?;
            log.read_exact(&mut page)?;
            sums = add(add(sums, &frame[..8]), &page);
            let [number, count, first, second] = [0, 4, 16, 20].map(|at| word(&frame, at).unwrap_or_default());
            if number == 0 || frame[8..16] != header[16..24] || sums != [first, second] {
                return Ok(());
            }
            uncommitted.insert(number, page);
            // Only a commit gives the number of pages.
            if count > 0 {
                self.logged.extend(std::mem::take(&mut uncommitted));
                self.count = count;
            }
        }
    }
}

/// The big-endian number at an offset.
pub(crate) fn word(bytes: &[u8], at: usize) -> Option<u32> {
    bytes.get(at..)?.first_chunk().copied().map(u32::from_be_bytes)
}
