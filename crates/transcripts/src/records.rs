//! Reads a file or a stream, a record at a time.

use std::path::Path;

use crate::lines::{Framing, Lines};
use crate::parser::BoxedParser;
use crate::{Batch, Batches, Cursor, Error, FileFormat, Fork, Growth, Lineage, Sink, SkipReason, Skipped};

/// A batch also ends after this much input, so that progress shows.
const BATCH_INPUT_BYTES_MAX: u64 = 32 << 20;

pub(crate) struct Records {
    name: String,
    /// Comes before the file's own lines.
    lineage: Lineage,
    lines: Lines,
    format: &'static FileFormat,
    parser: BoxedParser,
    /// A log may grow, so its last line may be unfinished. A stream's or a document's cannot be.
    may_grow: bool,
    ended: bool,
}

/// A file that has no whole record yet.
pub(crate) struct Unfinished(pub(crate) Lines);

impl Batches for Unfinished {
    fn next_batch(&mut self, _: Fork) -> Result<Batch, Error> {
        let (cursor, bytes) = (Cursor::new(self.0.position(), None), self.0.take_progress());
        Ok(Batch { parts: Vec::new(), skipped: Vec::new(), cursor, bytes, is_last: true })
    }
}

impl Batches for Records {
    fn next_batch(&mut self, fork: Fork) -> Result<Batch, Error> {
        let mut sink = Sink::default();
        sink.fork = fork;
        let mut skipped = Vec::new();
        let input_end = self.lines.offset() + BATCH_INPUT_BYTES_MAX;
        while !self.ended && !sink.is_full() && self.lines.offset() < input_end {
            if !self.lineage.is_empty() {
                // A line that fails there is reported with its own file.
                self.lineage.read_line(|line| _ = self.parser.read_line(line, &mut sink))?;
            } else if let Some(line) = self.read_line(&mut sink)? {
                sink.weight += size_of::<Skipped>();
                skipped.push(line);
            }
        }
        if !self.ended {
            self.parser.describe(&mut sink);
        }
        // A cursor is a place in this file, so a reading that stops in an earlier one starts over.
        let cursor = if self.lineage.is_empty() {
            Cursor::new(self.lines.position(), self.parser.save().map(|saved| (self.format.name, saved)))
        } else {
            Cursor::default()
        };
        let bytes = self.lines.take_progress();
        Ok(Batch { parts: sink.into_parts(self.ended), skipped, cursor, bytes, is_last: self.ended })
    }
}

impl Records {
    pub(crate) fn new(
        name: &str,
        path: Option<&Path>,
        mut lines: Lines,
        (format, mut parser): (&'static FileFormat, BoxedParser),
    ) -> Result<Self, Error> {
        let may_grow = path.is_some() && lines.framing == Framing::Lines && format.growth == Growth::Appended;
        let mut lineage = Lineage::default();
        if let Some(path) = path.filter(|_| may_grow && lines.offset() == 0) {
            let header = lines.preview().map_err(Error::io(name))?;
            if let Some(bytes) = header.bytes.filter(|_| !header.is_last) {
                lineage = parser.lineage(path, &owed_files::text(bytes).text)?;
            }
        }
        Ok(Self { name: name.to_owned(), lineage, lines, format, parser, may_grow, ended: false })
    }

    fn read_line(&mut self, sink: &mut Sink) -> Result<Option<Skipped>, Error> {
        let line = self.lines.next().map_err(Error::io(&self.name))?;
        let text = line.bytes.map(owed_files::text);
        let is_repaired = text.as_ref().is_some_and(|text| text.is_repaired);
        // Once saved again, a paste would count as another conversation, so none of its garbled words may be stored.
        if is_repaired && self.format.growth == Growth::Never {
            return Err(Error::NotUtf8 { name: self.name.clone(), line: line.number });
        }
        let read = |parser: &mut BoxedParser, sink: &mut Sink| {
            let outcome = text.as_ref().ok_or(SkipReason::TooLong).and_then(|text| parser.read_line(&text.text, sink));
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
        let mut parser = dyn_clone::clone_box(&*self.parser);
        sink.provisional = self.may_grow;
        let skipped = read(&mut parser, sink);
        sink.provisional = self.format.growth != Growth::Never;
        parser.finish(sink);
        parser.describe(sink);
        // A log's last line may be torn, which is no fault. One that was read whole is not torn.
        Ok(skipped.filter(|skipped| !self.may_grow || skipped.reason == SkipReason::NotUtf8))
    }
}
