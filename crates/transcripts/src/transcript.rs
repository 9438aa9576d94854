use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::batch::Sink;
use crate::detect::detect;
use crate::lines::Lines;
use crate::parser::Parser;
use crate::source::Source;
use crate::{Batch, Cursor, Error, SkipReason, Skipped};

/// A batch ends once it holds about this much.
const BATCH_BYTES_MAX: usize = 1 << 20;
/// It also ends after this much input, so that progress shows.
const BATCH_INPUT_BYTES_MAX: u64 = 32 << 20;

/// Reads one file, in bounded memory.
pub struct Transcript {
    name: String,
    lines: Lines,
    parser: Parser,
    /// A file may grow, so its last line may be unfinished. A stream's cannot be.
    may_grow: bool,
    resumed: bool,
    ended: bool,
}

impl Transcript {
    /// Opens a file of any format, compressed or not.
    ///
    /// Resumes from `cursor`, unless the file was truncated or rewritten since, or another version made the cursor.
    pub fn open(path: &Path, cursor: Option<Cursor>) -> Result<Self, Error> {
        let name = path.display().to_string();
        let source = || File::open(path).and_then(Source::file).map_err(Error::io(&name));
        if let Some((position, parser)) = cursor.and_then(Cursor::restore)
            && !matches!(parser, Parser::Undecided)
            && let Some(lines) = Lines::resume(source()?, position).map_err(Error::io(&name))?
        {
            return Ok(Self { name, lines, parser, may_grow: true, resumed: true, ended: false });
        }
        Self::start(&name, Some(path), source()?)
    }

    /// Reads a stream such as standard input. Errors call it `name`.
    pub fn from_reader(name: &str, input: impl Read + Send + 'static) -> Result<Self, Error> {
        Self::start(name, None, Source::stream(input).map_err(Error::io(name))?)
    }

    fn start(name: &str, path: Option<&Path>, source: Source) -> Result<Self, Error> {
        let mut lines = Lines::new(source);
        let parser = detect(name, path, &mut lines)?;
        Ok(Self { name: name.to_owned(), lines, parser, may_grow: path.is_some(), resumed: false, ended: false })
    }

    /// Whether it goes on from a cursor, rather than from the file's first byte.
    pub fn resumed(&self) -> bool {
        self.resumed
    }

    /// The next turns, or `None` at the end. There is always a first batch.
    ///
    /// Turns that may still change come last in the final batch, marked provisional. A reading from its cursor gives
    /// them again.
    pub fn next_batch(&mut self) -> Result<Option<Batch>, Error> {
        if self.ended {
            return Ok(None);
        }
        let mut sink = Sink::default();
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
        Ok(Some(Batch { parts: sink.into_parts(), skipped, cursor, bytes: self.lines.take_progress() }))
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
        sink.provisional = true;
        parser.finish(sink);
        Ok(skipped.filter(|_| !self.may_grow))
    }
}
