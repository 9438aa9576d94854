//! The earlier rollouts that a rollout goes on from.
//!
//! When a prompt is edited or a thread is forked, Codex starts a file that holds none of the turns so far. Its header's
//! `history_base` names the rollout that has them, and how much of that one counts. That one may have a base too.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use owed_transcripts::{Error, Lineage, json};
use walkdir::{DirEntry, WalkDir};

use super::record::Envelope;

/// Each base keeps a file open.
const BASES_MAX: usize = 200;
pub(super) const ROOTS: [&str; 2] = ["sessions", "archived_sessions"];
/// Rollouts lie in folders by year, month and day.
const FOLDER_DEPTH: usize = 3;

pub(super) struct Base {
    rollout: String,
    bytes: u64,
}

/// The rollouts before the one at `path`, as far back as their files still exist.
pub(super) fn trace(path: &Path, base: Base) -> Result<Lineage, Error> {
    let (mut lineage, mut next) = (Lineage::default(), Some(base));
    while let Some(Base { rollout, bytes }) = next.filter(|_| lineage.files().len() < BASES_MAX) {
        let is_new = |file: &Path| file != path && lineage.files().all(|known| known != file);
        let Some(earlier) = find(path, &|file| is_rollout(file, &rollout) && is_new(file)) else { break };
        next = lineage.add(earlier, bytes)?.as_deref().and_then(Base::named_in);
    }
    Ok(lineage)
}

impl Base {
    /// A subagent's base holds its parent's turns, which are not its own to answer.
    pub(super) fn named_in(header: &str) -> Option<Self> {
        let header = Some(header).filter(|header| header.contains("history_base"))?;
        let meta = json::first::<Envelope>(header)?.payload.0.filter(|meta| !meta.is_between_machines())?;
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

/// A folder's files come first, and then its latest folders, since a base is seldom old.
fn search(folder: &Path, depth: usize, fits: &dyn Fn(&Path) -> bool) -> Option<PathBuf> {
    let order = |entry: &DirEntry| {
        let name = entry.file_name().to_owned();
        (entry.path().extension().is_none().then(|| Reverse(name.clone())), name)
    };
    let walk = WalkDir::new(folder).max_depth(depth + 1).follow_links(true).sort_by_key(order);
    walk.into_iter().flatten().map(DirEntry::into_path).find(|path| fits(path) && path.is_file())
}
