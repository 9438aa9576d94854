use std::io::Read;
use std::path::Path;

use crate::database::is_database;
use crate::lines::Lines;
use crate::records::{Records, Unfinished};
use crate::source::Source;
use crate::{Batch, Batches, Cursor, Error, FileFormats, Fork};

/// Reads one file, in bounded memory.
pub struct Transcript {
    batches: Box<dyn Batches>,
    resumed: bool,
    rewritten: bool,
    ended: bool,
    fork: Fork,
}

impl Transcript {
    /// Opens a file in any of the `formats`, compressed or not.
    ///
    /// Resumes from `cursor`, unless the file was truncated or rewritten since, or another version made the cursor.
    pub fn open(formats: &FileFormats, path: &Path, cursor: Option<Cursor>) -> Result<Self, Error> {
        let name = &path.display().to_string();
        if is_database(path) {
            let read = cursor.and_then(Cursor::into_sessions);
            let (resumed, read) = (read.is_some(), read.unwrap_or_default());
            let opened = formats.all.iter().find_map(|format| (format.open_database)(path, &read).transpose());
            // Its rows are changed and deleted in place.
            return Ok(Self { resumed, rewritten: true, ..Self::new(opened.ok_or_else(|| formats.unknown(name))??) });
        }
        let source = || Source::tried_file(path).map_err(Error::io(name));
        let (position, saved) = cursor.unwrap_or_default().into_saved();
        let parser = saved.and_then(|(name, saved)| {
            formats.find(|format| if format.name == name { (format.restore)(&saved) } else { None })
        });
        let was_read = parser.is_some() || !position.is_start();
        let lines = if was_read { Lines::resume(source()?, position).map_err(Error::io(name))? } else { None };
        let rewritten = lines.is_none() && !position.is_start();
        Ok(match lines.zip(parser) {
            Some((lines, parser)) => {
                Self { resumed: true, ..Self::new(Box::new(Records::new(name, Some(path), lines, parser)?)) }
            }
            None => Self { rewritten, ..Self::start(formats, name, Some(path), source()?)? },
        })
    }

    /// Reads a stream such as standard input. Errors call it `name`.
    pub fn from_reader(formats: &FileFormats, name: &str, input: impl Read + Send + 'static) -> Result<Self, Error> {
        Self::start(formats, name, None, Source::tried_stream(input).map_err(Error::io(name))?)
    }

    fn start(formats: &FileFormats, name: &str, path: Option<&Path>, source: Source) -> Result<Self, Error> {
        let mut lines = Lines::new(source);
        Ok(Self::new(match formats.detect(name, path, &mut lines)? {
            Some(parser) => Box::new(Records::new(name, path, lines, parser)?),
            None => Box::new(Unfinished(lines)),
        }))
    }

    fn new(batches: Box<dyn Batches>) -> Self {
        Self { batches, resumed: false, rewritten: false, ended: false, fork: Fork::default() }
    }

    /// Gives the conversation an id of its own, if the file names none. Call it before the file's first batch.
    #[must_use]
    pub fn forked(self, fork: Fork) -> Self {
        Self { fork, ..self }
    }

    /// Whether it goes on from a cursor, rather than from the file's first byte.
    pub fn resumed(&self) -> bool {
        self.resumed
    }

    /// Whether the file may have lost turns that it had at the cursor. Each conversation then comes from its first turn.
    pub fn rewritten(&self) -> bool {
        self.rewritten
    }

    /// The next turns, or `None` at the end. There is always a first batch.
    ///
    /// Turns that may still change come last in their conversation, marked provisional. A reading from the final
    /// cursor gives them again, if they can have changed.
    pub fn next_batch(&mut self) -> Result<Option<Batch>, Error> {
        if self.ended {
            return Ok(None);
        }
        let batch = self.batches.next_batch(self.fork)?;
        self.ended = batch.is_last;
        Ok(Some(batch))
    }
}
