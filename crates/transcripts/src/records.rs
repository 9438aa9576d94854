//! Reads a file or a stream, a record at a time.

use std::fs::File;
use std::path::Path;

use crate::batch::{BATCH_BYTES_MAX, Sink};
use crate::codex::Lineage;
use crate::detect::detect;
use crate::lines::{Framing, Lines, Position};
use crate::parser::Parser;
use crate::source::Source;
use crate::{Batch, Cursor, Error, Fork, SkipReason, Skipped};

/// A batch also ends after this much input, so that progress shows.
const BATCH_INPUT_BYTES_MAX: u64 = 32 << 20;

pub(crate) struct Records {
    name: String,
    /// Comes before the file's own lines.
    lineage: Lineage,
    lines: Lines,
    parser: Parser,
    /// A log may grow, so its last line may be unfinished. A stream's or a document's cannot be.
    may_grow: bool,
    ended: bool,
}

impl Records {
    pub(crate) fn open(name: &str, path: &Path) -> Result<Self, Error> {
        Self::start(name, Some(path), source(name, path)?)
    }

    pub(crate) fn start(name: &str, path: Option<&Path>, source: Source) -> Result<Self, Error> {
        let mut lines = Lines::new(source);
        let parser = detect(name, path, &mut lines)?;
        Self::new(name, path, lines, parser)
    }

    pub(crate) fn new(name: &str, path: Option<&Path>, mut lines: Lines, mut parser: Parser) -> Result<Self, Error> {
        let may_grow = path.is_some() && lines.framing == Framing::Lines && parser.is_log();
        let lineage = match (&mut parser, path) {
            (Parser::Codex(parser), Some(path)) if lines.offset() == 0 => {
                let header = lines.preview().map_err(Error::io(name))?;
                let header = header.bytes.filter(|_| !header.is_last);
                header.map(|header| Lineage::of(path, header, parser)).transpose()?.unwrap_or_default()
            }
            _ => Lineage::default(),
        };
        Ok(Self { name: name.to_owned(), lineage, lines, parser, may_grow, ended: false })
    }

    pub(crate) fn next_batch(&mut self, fork: Fork) -> Result<Option<Batch>, Error> {
        if self.ended {
            return Ok(None);
        }
        let mut sink = Sink::default();
        sink.fork = fork;
        let mut skipped = Vec::new();
        let input_end = self.lines.offset() + BATCH_INPUT_BYTES_MAX;
        self.ended = matches!(self.parser, Parser::Undecided);
        while !self.ended && sink.weight < BATCH_BYTES_MAX && self.lines.offset() < input_end {
            if !self.lineage.is_empty() {
                // A line that fails there is reported with its own file.
                self.lineage.read_line(|line| _ = self.parser.read(&owed_files::text(line).text, &mut sink))?;
            } else if let Some(line) = self.read_line(&mut sink)? {
                sink.weight += size_of::<Skipped>();
                skipped.push(line);
            }
        }
        if !self.ended {
            self.parser.describe(&mut sink);
        }
        // A cursor is a place in this file, so a reading that stops in an earlier one starts over.
        let cursor =
            if self.lineage.is_empty() { Cursor::new(self.lines.position(), &self.parser) } else { Cursor::default() };
        Ok(Some(Batch {
            parts: sink.into_parts(self.ended),
            skipped,
            cursor,
            bytes: self.lines.take_progress(),
            is_last: self.ended,
        }))
    }

    fn read_line(&mut self, sink: &mut Sink) -> Result<Option<Skipped>, Error> {
        let line = self.lines.next().map_err(Error::io(&self.name))?;
        let text = line.bytes.map(owed_files::text);
        let is_repaired = text.as_ref().is_some_and(|text| text.is_repaired);
        // Once saved again, a paste would count as another conversation, so none of its garbled words may be stored.
        if is_repaired && matches!(self.parser, Parser::Pasted(_)) {
            return Err(Error::NotUtf8 { name: self.name.clone(), line: line.number });
        }
        let read = |parser: &mut Parser, sink: &mut Sink| {
            let outcome = text.as_ref().ok_or(SkipReason::TooLong).and_then(|text| parser.read(&text.text, sink));
            outcome
                .err()
                .or(is_repaired.then_some(SkipReason::NotUtf8))
                .map(|reason| Skipped { line: line.number, reason })
        };
        if !line.is_last {
            return Ok(read(&mut self.parser, sink));
        }
        self.ended = true;
        // The cursor keeps the parser as it was before the last line, so a copy reads on.
        let mut parser = self.parser.clone();
        sink.provisional = self.may_grow;
        let skipped = read(&mut parser, sink);
        parser.finish(sink);
        // A log's last line may be torn, which is no fault. One that was read whole is not torn.
        Ok(skipped.filter(|skipped| !self.may_grow || skipped.reason == SkipReason::NotUtf8))
    }
}

/// `None` if the file no longer has the bytes that led up to `position`.
pub(crate) fn lines_from(name: &str, path: &Path, position: Position) -> Result<Option<Lines>, Error> {
    Lines::resume(source(name, path)?, position).map_err(Error::io(name))
}

pub(crate) fn source(name: &str, path: &Path) -> Result<Source, Error> {
    File::open(path).and_then(Source::file).map_err(Error::io(name))
}
