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

pub(crate) struct Line<'a> {
    pub(crate) number: u64,
    /// `None` if there are too many.
    pub(crate) bytes: Option<&'a [u8]>,
    /// This is what follows the last newline. It is not consumed.
    pub(crate) is_last: bool,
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
    /// All that is in the buffer is one line.
    joined: bool,
}

impl Lines {
    pub(crate) fn new(source: Source) -> Self {
        Self {
            source,
            buffer: Vec::new(),
            start: 0,
            end: 0,
            head: Vec::new(),
            offset: 0,
            lines: 0,
            overlong: None,
            joined: false,
        }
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
        let resumed = Self { source, buffer, start: end, end, head, offset, lines, overlong: None, joined: false };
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

    /// Makes all that was peeked at the next line.
    pub(crate) fn join(&mut self) {
        self.joined = true;
    }

    pub(crate) fn next(&mut self) -> io::Result<Line<'_>> {
        let number = self.lines + 1;
        let mut searched = 0;
        loop {
            let unsearched = &self.buffer[self.start + searched..self.end];
            let newline = || memchr::memchr(b'\n', unsearched).map(|newline| newline + 1);
            if let Some(rest) = std::mem::take(&mut self.joined).then_some(unsearched.len()).or_else(newline) {
                let (start, length) = (self.start, searched + rest);
                self.consume(length);
                self.lines = number;
                let fits = self.overlong.take().is_none() && length <= LINE_BYTES_MAX + 1;
                return Ok(Line { number, bytes: fits.then(|| &self.buffer[start..][..length]), is_last: false });
            }
            searched = self.end - self.start;
            if searched > LINE_BYTES_MAX || self.overlong.is_some() {
                self.overlong = Some(self.position());
                self.consume(std::mem::take(&mut searched));
            }
            if !self.fill()? {
                let bytes = self.overlong.is_none().then(|| &self.buffer[self.start..self.end]);
                return Ok(Line { number, bytes, is_last: true });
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
