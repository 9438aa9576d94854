//! Reads a file or a stream, a record at a time.

use std::fs::File;
use std::path::Path;

use crate::batch::{BATCH_BYTES_MAX, Sink};
use crate::detect::detect;
use crate::lines::{Framing, Lines};
use crate::parser::Parser;
use crate::source::Source;
use crate::{Batch, Cursor, Error, Fork, SkipReason, Skipped};

/// A batch also ends after this much input, so that progress shows.
const BATCH_INPUT_BYTES_MAX: u64 = 32 << 20;

pub(crate) struct Records {
    name: String,
    lines: Lines,
    parser: Parser,
    /// A log may grow, so its last line may be unfinished. A stream's or a document's cannot be.
    may_grow: bool,
    ended: bool,
}

impl Records {
    pub(crate) fn resume(name: &str, path: &Path, cursor: Option<Cursor>) -> Result<Option<Self>, Error> {
        let Some((position, parser)) = cursor.and_then(Cursor::restore) else { return Ok(None) };
        let lines = Lines::resume(source(name, path)?, position).map_err(Error::io(name))?;
        Ok(lines.map(|lines| Self::new(name, lines, parser, true)))
    }

    pub(crate) fn open(name: &str, path: &Path) -> Result<Self, Error> {
        Self::start(name, Some(path), source(name, path)?)
    }

    pub(crate) fn start(name: &str, path: Option<&Path>, source: Source) -> Result<Self, Error> {
        let mut lines = Lines::new(source);
        let parser = detect(name, path, &mut lines)?;
        Ok(Self::new(name, lines, parser, path.is_some()))
    }

    fn new(name: &str, lines: Lines, parser: Parser, is_file: bool) -> Self {
        let may_grow = is_file && lines.framing == Framing::Lines && parser.is_log();
        Self { name: name.to_owned(), lines, parser, may_grow, ended: false }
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
            if let Some(line) = self.read_line(&mut sink)? {
                sink.weight += size_of::<Skipped>();
                skipped.push(line);
            }
        }
        if !self.ended {
            self.parser.describe(&mut sink);
        }
        let cursor = Cursor::new(self.lines.position(), &self.parser);
        Ok(Some(Batch {
            parts: sink.into_parts(),
            skipped,
            cursor,
            bytes: self.lines.take_progress(),
            is_last: self.ended,
        }))
    }

    fn read_line(&mut self, sink: &mut Sink) -> Result<Option<Skipped>, Error> {
        let line = self.lines.next().map_err(Error::io(&self.name))?;
        let read = |parser: &mut Parser, sink: &mut Sink| {
            let outcome = line.bytes.ok_or(SkipReason::TooLong).and_then(|bytes| parser.read(bytes, sink));
            outcome.err().map(|reason| Skipped { line: line.number, reason })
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
        Ok(skipped.filter(|_| !self.may_grow))
    }
}

fn source(name: &str, path: &Path) -> Result<Source, Error> {
    File::open(path).and_then(Source::file).map_err(Error::io(name))
}
