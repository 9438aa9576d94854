//! The earlier files that a transcript goes on from. They are read before its own lines.

use std::fs::File;
use std::path::{Path, PathBuf};

use crate::Error;
use crate::lines::Lines;
use crate::source::Source;

/// What is still to be read of them, the oldest last.
#[derive(Default)]
pub struct Lineage(Vec<Segment>);

struct Segment {
    path: PathBuf,
    lines: Lines,
    bytes: u64,
}

impl Lineage {
    /// Adds the first `bytes` of a file that is older than those added so far, and returns its first line.
    pub fn add(&mut self, path: PathBuf, bytes: u64) -> Result<Option<String>, Error> {
        let name = path.display().to_string();
        let mut lines = Lines::new(File::open(&path).and_then(Source::file).map_err(Error::io(&name))?);
        let header = lines.preview().map_err(Error::io(&name))?.bytes.map(|line| owed_files::text(line).text.into());
        self.0.push(Segment { path, lines, bytes });
        Ok(header)
    }

    pub fn files(&self) -> impl ExactSizeIterator<Item = &Path> {
        self.0.iter().map(|segment| segment.path.as_path())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn read_line(&mut self, read: impl FnOnce(&str)) -> Result<(), Error> {
        let Some(Segment { path, lines, bytes }) = self.0.last_mut() else { return Ok(()) };
        let line = lines.next().map_err(|cause| Error::Io { name: path.display().to_string(), cause })?;
        if let Some(bytes) = line.bytes {
            read(&owed_files::text(bytes).text);
        }
        if line.is_last || lines.offset() >= *bytes {
            self.0.pop();
        }
        Ok(())
    }
}
