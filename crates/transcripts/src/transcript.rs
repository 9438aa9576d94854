use std::io::Read;
use std::path::Path;

use crate::opencode::database::{Database, is_database};
use crate::records::{self, Records};
use crate::source::Source;
use crate::{Batch, Cursor, Error, Fork};

/// Reads one file, in bounded memory.
pub struct Transcript {
    reader: Reader,
    resumed: bool,
    rewritten: bool,
    fork: Fork,
}

enum Reader {
    Records(Box<Records>),
    Database(Box<Database>),
}

impl Transcript {
    /// Opens a file of any format, compressed or not.
    ///
    /// Resumes from `cursor`, unless the file was truncated or rewritten since, or another version made the cursor.
    pub fn open(path: &Path, cursor: Option<Cursor>) -> Result<Self, Error> {
        let name = path.display().to_string();
        if is_database(path) {
            let read = cursor.and_then(Cursor::into_sessions);
            let resumed = read.is_some();
            let database = Database::open(name, path, read.unwrap_or_default())?;
            // Its rows are changed and deleted in place.
            return Ok(Self {
                reader: Reader::Database(Box::new(database)),
                resumed,
                rewritten: true,
                fork: Fork::default(),
            });
        }
        let (position, parser) = cursor.unwrap_or_default().restore();
        let lines =
            if parser.is_some() || !position.is_start() { records::lines_from(&name, path, position)? } else { None };
        let rewritten = lines.is_none() && !position.is_start();
        Ok(match lines.zip(parser) {
            Some((lines, parser)) => Self::of_records(Records::new(&name, Some(path), lines, parser)?, true),
            None => Self { rewritten, ..Self::of_records(Records::open(&name, path)?, false) },
        })
    }

    /// Reads a stream such as standard input. Errors call it `name`.
    pub fn from_reader(name: &str, input: impl Read + Send + 'static) -> Result<Self, Error> {
        let source = Source::stream(input).map_err(Error::io(name))?;
        Ok(Self::of_records(Records::start(name, None, source)?, false))
    }

    fn of_records(records: Records, resumed: bool) -> Self {
        Self { reader: Reader::Records(Box::new(records)), resumed, rewritten: false, fork: Fork::default() }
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
        match &mut self.reader {
            Reader::Records(records) => records.next_batch(self.fork),
            Reader::Database(database) => database.next_batch(),
        }
    }
}
