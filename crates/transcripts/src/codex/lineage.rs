//! The earlier rollouts that a rollout goes on from.
//!
//! When a prompt is edited or a thread is forked, Codex starts a file that holds none of the turns so far. Its header's
//! `history_base` names the rollout that has them, and how much of that one counts. That one may have a base too.

use std::fs;
use std::path::{Path, PathBuf};

use super::Parser;
use super::record::Envelope;
use crate::batch::Sink;
use crate::lines::Lines;
use crate::records::source;
use crate::{Error, json};

/// Each is an open file.
const BASES_MAX: usize = 200;
const ROOTS: [&str; 2] = ["sessions", "archived_sessions"];
/// Rollouts lie in folders by year, month and day.
const FOLDER_DEPTH: usize = 3;

/// What is still to be read of them, the oldest last.
#[derive(Default)]
pub(crate) struct Lineage(Vec<Segment>);

struct Segment {
    path: PathBuf,
    lines: Lines,
    bytes: u64,
}

struct Base {
    rollout: String,
    bytes: u64,
}

impl Lineage {
    /// Also gives `parser` the header, which must name the conversation before an earlier rollout's can.
    ///
    /// It goes back only as far as the files still exist.
    pub(crate) fn of(path: &Path, header: &[u8], parser: &mut Parser) -> Result<Self, Error> {
        let (mut segments, mut base) = (Vec::<Segment>::new(), Base::named_in(header));
        if base.is_some() {
            parser.read_line(&owed_files::text(header).text, &mut Sink::default()).ok();
        }
        while let Some(Base { rollout, bytes }) = base.filter(|_| segments.len() < BASES_MAX) {
            let is_new = |file: &Path| file != path && segments.iter().all(|segment| segment.path != file);
            let Some(path) = find(path, &|file| is_rollout(file, &rollout) && is_new(file)) else { break };
            let name = path.display().to_string();
            let mut lines = Lines::new(source(&name, &path)?);
            base = lines.preview().map_err(Error::io(&name))?.bytes.and_then(Base::named_in);
            segments.push(Segment { path, lines, bytes });
        }
        Ok(Self(segments))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn read_line(&mut self, read: impl FnOnce(&[u8])) -> Result<(), Error> {
        let Some(Segment { path, lines, bytes }) = self.0.last_mut() else { return Ok(()) };
        let line = lines.next().map_err(|cause| Error::Io { name: path.display().to_string(), cause })?;
        line.bytes.map(read);
        if line.is_last || lines.offset() >= *bytes {
            self.0.pop();
        }
        Ok(())
    }
}

impl Base {
    /// A subagent's base holds its parent's turns, which are not its own to answer.
    fn named_in(header: &[u8]) -> Option<Self> {
        memchr::memmem::find(header, b"history_base")?;
        let header = owed_files::text(header).text;
        let meta = json::first::<Envelope>(&header)?.payload.0.filter(|meta| !meta.is_between_machines())?;
        let base = meta.history_base.0?;
        Some(Self { rollout: base.thread_id.filled()?.to_owned(), bytes: base.end_byte_offset.0?.try_into().ok()? })
    }
}

/// A thread's first rollout has the thread's id. A later one is named `…-THREAD_ROLLOUT.jsonl`.
fn is_rollout(file: &Path, rollout: &str) -> bool {
    let name = file.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    name.trim_end_matches(".zst").strip_suffix(".jsonl").is_some_and(|stem| stem.ends_with(rollout))
}

/// Looks beside `path` first, and then through the Codex home that it lies in.
fn find(path: &Path, fits: &dyn Fn(&Path) -> bool) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    search(path.parent()?, 0, fits).or_else(|| {
        let home = path.ancestors().find(|folder| ROOTS.iter().any(|root| folder.ends_with(root)))?.parent()?;
        ROOTS.iter().find_map(|root| search(&home.join(root), FOLDER_DEPTH, fits))
    })
}

/// The latest folders come first, since a base is seldom old.
fn search(folder: &Path, depth: usize, fits: &dyn Fn(&Path) -> bool) -> Option<PathBuf> {
    let mut paths: Vec<PathBuf> = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    let folders = paths.iter().rev().filter(|path| depth > 0 && path.extension().is_none());
    let here = paths.iter().find(|path| fits(path) && path.is_file()).cloned();
    here.or_else(|| folders.into_iter().find_map(|folder| search(folder, depth - 1, fits)))
}
