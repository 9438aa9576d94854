//! A file or a stream that may be a transcript.

use std::fmt::Write;
use std::fs::{self, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use owed_transcripts::{Cursor, Fork, Transcript};
use serde::Serialize;

use crate::refusal::Refusal;
use crate::{Error, Result};

/// A stream up to this size is kept, so that it can be read again like a file.
const HELD_BYTES_MAX: u64 = 16 << 20;

/// How many other files, each sharing a longer opening with it than the last, a file is told from.
const FORKS_MAX: usize = 1000;

/// Enough for any stamp, so that none is moved as it is written.
const STAMP_BYTES: usize = 48;

pub enum Input {
    /// A file that must be a transcript, or a folder to search.
    Named(PathBuf),
    /// A folder to search or a file to read, if it exists.
    Usual(PathBuf),
    Stream {
        name: String,
        bytes: Box<dyn Read + Send>,
    },
}

/// A file that could not be read.
#[derive(Debug, Serialize)]
pub struct FileFailure {
    pub path: String,
    pub error: String,
    pub hint: String,
}

pub(crate) struct Candidate {
    pub(crate) name: String,
    /// Changes whenever the file does. `None` for what must be opened every time.
    pub(crate) stamp: Option<String>,
    pub(crate) size: u64,
    /// When it last did, in nanoseconds.
    pub(super) changed: u64,
    bytes: Content,
}

enum Content {
    /// Named by the person, so it is an error if it is no transcript.
    Named(PathBuf),
    Found(PathBuf),
    Stream(Box<dyn Read + Send>),
    Held(Arc<[u8]>),
    /// A stream that was too long to hold.
    Spent,
}

impl Candidate {
    pub(super) fn stream(name: String, bytes: Box<dyn Read + Send>) -> Self {
        Self { name, stamp: None, size: 0, changed: 0, bytes: Content::Stream(bytes) }
    }

    pub(crate) fn named(file: &Path) -> io::Result<Self> {
        let metadata = fs::metadata(file)?;
        let name = std::path::absolute(file)?.to_string_lossy().into_owned();
        // A pipe, as from process substitution, can be read only once and cannot be resumed.
        let bytes = if metadata.is_file() {
            Content::Named(file.to_owned())
        } else {
            Content::Stream(Box::new(fs::File::open(file)?))
        };
        Ok(Self { name, stamp: None, size: metadata.len(), changed: 0, bytes })
    }

    pub(crate) fn found(file: PathBuf) -> io::Result<Self> {
        fs::metadata(&file).map(|metadata| Self::with_metadata(file, &metadata))
    }

    pub(super) fn with_metadata(file: PathBuf, metadata: &Metadata) -> Self {
        let name = file.to_str().map_or_else(|| file.to_string_lossy().into_owned(), str::to_owned);
        let (mut stamp, mut changed) = (self::stamp(metadata), modified(metadata));
        if let Some(companion) = owed_transcripts::companion(&file).and_then(|companion| fs::metadata(companion).ok()) {
            stamp =
                stamp.map(|own| own + &self::stamp(&companion).map(|other| format!(" {other}")).unwrap_or_default());
            changed = changed.max(modified(&companion));
        }
        Self { name, stamp, size: metadata.len(), changed: changed.unwrap_or(0), bytes: Content::Found(file) }
    }

    /// A copy, for a file that was found and so can be read twice.
    pub(super) fn again(&self) -> Option<Self> {
        let Content::Found(file) = &self.bytes else { return None };
        Some(Self {
            name: self.name.clone(),
            stamp: self.stamp.clone(),
            size: self.size,
            changed: self.changed,
            bytes: Content::Found(file.clone()),
        })
    }

    /// `None` for a file that merely lies among transcripts.
    fn open(&mut self, cursor: Option<Cursor>) -> Result<Option<Transcript>> {
        Ok(Some(match &mut self.bytes {
            Content::Named(file) => owed_hosts::open(file, cursor)?,
            Content::Found(file) => match owed_hosts::open(file, cursor) {
                Err(owed_transcripts::Error::NotATranscript { .. }) => return Ok(None),
                opened => opened?,
            },
            Content::Held(bytes) => owed_hosts::open_stream(&self.name, io::Cursor::new(Arc::clone(bytes)))?,
            Content::Stream(stream) => {
                let mut rest = std::mem::replace(stream, Box::new(io::empty()));
                let mut start = Vec::new();
                let read = (&mut rest).take(HELD_BYTES_MAX).read_to_end(&mut start);
                let read = read.map_err(|cause| owed_transcripts::Error::Io { name: self.name.clone(), cause })?;
                let start: Arc<[u8]> = start.into();
                let has_ended = (read as u64) < HELD_BYTES_MAX;
                self.bytes = if has_ended { Content::Held(Arc::clone(&start)) } else { Content::Spent };
                let rest = rest.take(if has_ended { 0 } else { u64::MAX });
                owed_hosts::open_stream(&self.name, io::Cursor::new(start).chain(rest))?
            }
            Content::Spent => return Err(self.alike().into()),
        }))
    }

    /// Has `read` go through the file, and start over each time that it finds another file's turns under its id.
    pub(crate) fn read_apart(
        mut self,
        mut cursor: Option<Cursor>,
        mut read: impl FnMut(Transcript) -> Result<Option<Fork>>,
    ) -> Result<()> {
        let mut fork = Fork::default();
        for _ in 0..FORKS_MAX {
            let Some(transcript) = self.open(cursor.take())? else { return Ok(()) };
            let Some(next) = read(transcript.forked(fork))? else { return Ok(()) };
            fork = next;
        }
        Err(self.alike().into())
    }

    fn alike(&self) -> owed_transcripts::Error {
        owed_transcripts::Error::Alike { name: self.name.clone() }
    }
}

/// It holds the parsers' version too, since a newer one may read a file that this one could not.
fn stamp(metadata: &Metadata) -> Option<String> {
    let mut stamp = String::with_capacity(STAMP_BYTES);
    write!(stamp, "{} {} {}", owed_transcripts::VERSION, metadata.len(), modified(metadata)?).ok()?;
    Some(stamp)
}

/// In nanoseconds.
pub(super) fn modified(metadata: &Metadata) -> Option<u64> {
    metadata.modified().ok()?.duration_since(UNIX_EPOCH).ok()?.as_nanos().try_into().ok()
}

impl FileFailure {
    pub(super) fn new(path: String, error: &Error) -> Self {
        Self { path, error: error.to_string(), hint: error.hint() }
    }

    pub(super) fn unreadable(path: &Path, error: &io::Error) -> Self {
        let path = path.display().to_string();
        Self {
            error: format!("cannot read {path}: {error}"),
            path,
            hint: "check the path and its permissions".to_owned(),
        }
    }
}

impl Refusal for FileFailure {
    fn reason(&self) -> String {
        self.error.clone()
    }

    fn hint(&self) -> String {
        self.hint.clone()
    }
}
