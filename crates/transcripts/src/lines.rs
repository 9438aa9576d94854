//! Splits a source at newlines, and knows its place well enough to return to it.

use std::io::{self, Read};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::source::Source;

/// A longer line is skipped. The longest real ones hold a few images, at some megabytes each.
pub const LINE_BYTES_MAX: usize = 64 << 20;
const READ_BYTES: usize = 64 << 10;
/// How much of the file's start, and of the bytes before a position, tell it from a rewritten file.
const FINGERPRINT_BYTES: usize = 1024;

/// The start of a line, in the decompressed bytes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Position {
    offset: u64,
    lines: u64,
    /// Half a hash, which any JSON reader holds exactly.
    fingerprint: u32,
}

pub(crate) enum Line<'a> {
    Whole(&'a [u8]),
    TooLong,
    /// What follows the last newline. It is not consumed.
    Last(&'a [u8]),
}

pub(crate) struct Lines {
    source: Source,
    /// Unconsumed bytes are at `start..end`, after those of the fingerprint.
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    head: Vec<u8>,
    offset: u64,
    lines: u64,
    /// Where the overlong line began that is being passed over.
    overlong: Option<Position>,
}

impl Lines {
    pub(crate) fn new(source: Source) -> Self {
        Self { source, buffer: Vec::new(), start: 0, end: 0, head: Vec::new(), offset: 0, lines: 0, overlong: None }
    }

    /// Returns `None` if the source no longer has the bytes that led up to `position`.
    pub(crate) fn resume(mut source: Source, position: Position) -> io::Result<Option<Self>> {
        let edge = position.offset.min(FINGERPRINT_BYTES as u64);
        let mut head = Vec::with_capacity(FINGERPRINT_BYTES);
        (&mut source).take(edge).read_to_end(&mut head)?;
        let after_head = position.offset - edge;
        source.skip(after_head.saturating_sub(edge))?;
        let mut buffer = head.clone();
        (&mut source).take(after_head.min(edge)).read_to_end(&mut buffer)?;
        source.take_progress();

        let (end, Position { offset, lines, .. }) = (buffer.len(), position);
        let resumed = Self { source, buffer, start: end, end, head, offset, lines, overlong: None };
        Ok((end as u64 == edge + after_head.min(edge) && resumed.position() == position).then_some(resumed))
    }

    pub(crate) fn position(&self) -> Position {
        self.overlong.unwrap_or_else(|| {
            let before = &self.buffer[self.start.saturating_sub(FINGERPRINT_BYTES)..self.start];
            let fingerprint = xxh3_64_with_seed(before, xxh3_64(&self.head)) as u32;
            Position { offset: self.offset, lines: self.lines, fingerprint }
        })
    }

    pub(crate) fn offset(&self) -> u64 {
        self.offset
    }

    pub(crate) fn take_progress(&self) -> u64 {
        self.source.take_progress()
    }

    /// The next line and its number.
    pub(crate) fn next(&mut self) -> io::Result<(u64, Line<'_>)> {
        let number = self.lines + 1;
        let mut searched = 0;
        loop {
            if let Some(newline) = memchr::memchr(b'\n', &self.buffer[self.start + searched..self.end]) {
                let (start, length) = (self.start, searched + newline);
                self.consume(length + 1);
                self.lines = number;
                let too_long = self.overlong.take().is_some() || length > LINE_BYTES_MAX;
                return Ok((
                    number,
                    if too_long { Line::TooLong } else { Line::Whole(&self.buffer[start..][..length]) },
                ));
            }
            searched = self.end - self.start;
            if searched > LINE_BYTES_MAX || self.overlong.is_some() {
                self.overlong = Some(self.position());
                self.consume(std::mem::take(&mut searched));
            }
            if !self.fill()? {
                return Ok((number, Line::Last(&self.buffer[self.start..self.end])));
            }
        }
    }

    /// At least `bytes` of what comes next, unless the source ends first. Nothing is consumed.
    pub(crate) fn peek(&mut self, bytes: usize) -> io::Result<&[u8]> {
        while self.end - self.start < bytes && self.fill()? {}
        Ok(&self.buffer[self.start..self.end])
    }

    fn consume(&mut self, bytes: usize) {
        let wanted = (FINGERPRINT_BYTES - self.head.len()).min(bytes);
        self.head.extend_from_slice(&self.buffer[self.start..][..wanted]);
        self.start += bytes;
        self.offset += bytes as u64;
    }

    /// Reads more, and says whether there was any.
    fn fill(&mut self) -> io::Result<bool> {
        let spent = self.start.saturating_sub(FINGERPRINT_BYTES);
        if spent > 0 {
            self.buffer.copy_within(spent..self.end, 0);
            self.start -= spent;
            self.end -= spent;
        }
        if self.buffer.len() < self.end + READ_BYTES {
            self.buffer.resize(self.end + READ_BYTES, 0);
        }
        let read = self.source.read(&mut self.buffer[self.end..][..READ_BYTES])?;
        self.end += read;
        Ok(read > 0)
    }
}
