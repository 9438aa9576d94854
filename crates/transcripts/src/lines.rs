//! Splits a source into records, which are mostly lines, and knows its place well enough to return to it.

use std::io::{self, Read};
use std::ops::Range;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use self::abridged::Abridged;
pub(crate) use self::framing::Framing;
use self::framing::ObjectEnd;
use crate::source::Source;

mod abridged;
mod framing;

/// A longer record is abridged.
pub(crate) const WHOLE_BYTES_MAX: usize = 4 << 20;
const READ_BYTES: usize = 64 << 10;
/// How much of the file's start, and of the bytes before a position, tell it from a rewritten file.
const FINGERPRINT_BYTES: usize = 1024;

/// The start of a record, in the decoded bytes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Position {
    offset: u64,
    lines: u64,
    /// Half a hash, which any JSON reader holds exactly.
    fingerprint: u32,
    framing: Framing,
}

impl Position {
    pub(crate) fn is_start(self) -> bool {
        self.offset == 0
    }
}

/// A record: a line, or an object that may span many.
pub(crate) struct Line<'a> {
    /// Of the line on which it starts.
    pub(crate) number: u64,
    /// `None` if there are too many.
    pub(crate) bytes: Option<&'a [u8]>,
    /// This is what follows the last whole record. The position stays before it.
    pub(crate) is_last: bool,
}

/// The record that was found last.
#[derive(Default)]
struct Current {
    number: u64,
    bytes: Bytes,
    is_last: bool,
}

#[derive(Default)]
enum Bytes {
    Buffered(Range<usize>),
    Abridged(Vec<u8>),
    #[default]
    TooMany,
}

pub(crate) struct Lines {
    source: Source,
    pub(crate) framing: Framing,
    /// Unconsumed bytes are at `start..end`, after those of the fingerprint.
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    head: Vec<u8>,
    offset: u64,
    lines: u64,
    /// Where the long record began that has been consumed in part.
    long_start: Option<Position>,
    current: Current,
    /// [`Self::next`] has yet to give `current`.
    is_previewed: bool,
}

impl Lines {
    pub(crate) fn new(source: Source) -> Self {
        Self {
            source,
            framing: Framing::default(),
            buffer: Vec::new(),
            start: 0,
            end: 0,
            head: Vec::new(),
            offset: 0,
            lines: 0,
            long_start: None,
            current: Current::default(),
            is_previewed: false,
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

        let (end, Position { offset, lines, framing, .. }) = (buffer.len(), position);
        let resumed = Self { framing, buffer, start: end, end, head, offset, lines, ..Self::new(source) };
        Ok((end as u64 == edge + after_head.min(edge) && resumed.position() == position).then_some(resumed))
    }

    pub(crate) fn position(&self) -> Position {
        self.long_start.unwrap_or_else(|| {
            let before = &self.buffer[self.start.saturating_sub(FINGERPRINT_BYTES)..self.start];
            let fingerprint = xxh3_64_with_seed(before, xxh3_64(&self.head)) as u32;
            Position { offset: self.offset, lines: self.lines, fingerprint, framing: self.framing }
        })
    }

    pub(crate) fn offset(&self) -> u64 {
        self.offset
    }

    pub(crate) fn take_progress(&mut self) -> u64 {
        self.source.take_progress()
    }

    pub(crate) fn next(&mut self) -> io::Result<Line<'_>> {
        if !std::mem::take(&mut self.is_previewed) {
            self.advance()?;
        }
        Ok(self.current())
    }

    /// What [`Self::next`] will give.
    pub(crate) fn preview(&mut self) -> io::Result<Line<'_>> {
        if !std::mem::replace(&mut self.is_previewed, true) {
            self.advance()?;
        }
        Ok(self.current())
    }

    /// At least `bytes` of what comes next, unless the source ends first. Nothing is consumed.
    pub(crate) fn peek(&mut self, bytes: usize) -> io::Result<&[u8]> {
        while self.end - self.start < bytes && self.fill()? {}
        Ok(&self.buffer[self.start..self.end])
    }

    fn current(&self) -> Line<'_> {
        let bytes = match &self.current.bytes {
            Bytes::Buffered(range) => Some(&self.buffer[range.clone()]),
            Bytes::Abridged(bytes) => Some(&bytes[..]),
            Bytes::TooMany => None,
        };
        Line { number: self.current.number, bytes, is_last: self.current.is_last }
    }

    fn advance(&mut self) -> io::Result<()> {
        self.current = Current::default();
        if self.framing == Framing::Objects {
            self.skip_to_object()?;
        }
        let number = self.lines + 1;
        let (mut object, mut long, mut length) = (ObjectEnd::default(), None, 0);
        let is_last = loop {
            let unsearched = &self.buffer[self.start + length..self.end];
            let rest = match self.framing {
                Framing::Objects => object.find(unsearched),
                Framing::Lines | Framing::Text => memchr::memchr(b'\n', unsearched).map(|newline| newline + 1),
            };
            length += rest.unwrap_or(unsearched.len());
            if length > WHOLE_BYTES_MAX || long.is_some() {
                self.long_start = Some(self.position());
                let abridged = long.get_or_insert_with(|| Abridged::new(self.framing));
                abridged.extend(&self.buffer[self.start..][..length]);
                self.consume(std::mem::take(&mut length));
            }
            if rest.is_some() || !self.fill()? {
                break rest.is_none();
            }
        };
        let bytes = match long {
            Some(long) => long.finish().map_or(Bytes::TooMany, Bytes::Abridged),
            None => Bytes::Buffered(self.start..self.start + length),
        };
        if !is_last {
            self.consume(length);
            self.lines += u64::from(self.framing != Framing::Objects);
            self.long_start = None;
        }
        self.current = Current { number, bytes, is_last };
        Ok(())
    }

    /// Passes over an array's brackets and commas.
    fn skip_to_object(&mut self) -> io::Result<()> {
        loop {
            let brace = memchr::memchr(b'{', &self.buffer[self.start..self.end]);
            self.consume(brace.unwrap_or(self.end - self.start));
            if brace.is_some() || !self.fill()? {
                return Ok(());
            }
        }
    }

    fn consume(&mut self, length: usize) {
        let bytes = &self.buffer[self.start..][..length];
        if self.framing == Framing::Objects {
            self.lines += memchr::memchr_iter(b'\n', bytes).count() as u64;
        }
        self.head.extend_from_slice(&bytes[..length.min(FINGERPRINT_BYTES - self.head.len())]);
        self.start += length;
        self.offset += length as u64;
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
