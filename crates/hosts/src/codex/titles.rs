//! Newer clients keep threads' titles in an index beside the folders of rollouts, in which the last line counts.

use std::path::{Path, PathBuf};

use owed_transcripts::json::{self, Str};
use owed_transcripts::text;
use serde::Deserialize;

use super::lineage::ROOTS;

pub(super) const INDEX: &str = "session_index.jsonl";
const INDEX_BYTES_MAX: u64 = 16 << 20;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Line<'a> {
    #[serde(borrow)]
    id: Str<'a>,
    thread_name: Str<'a>,
}

pub(super) fn index_of(rollout: &Path) -> Option<PathBuf> {
    let root = rollout.ancestors().find(|folder| ROOTS.iter().any(|root| folder.ends_with(root)))?;
    std::path::absolute(root.with_file_name(INDEX)).ok().filter(|index| index.to_str().is_some())
}

pub(super) fn title(index: &Path, thread: &str) -> Option<String> {
    let lines = owed_files::read(index, INDEX_BYTES_MAX).ok()?;
    memchr::memmem::rfind_iter(lines.as_bytes(), thread).find_map(|place| {
        let start = lines[..place].rfind('\n').map_or(0, |newline| newline + 1);
        let line = json::first::<Line>(&lines[start..]).filter(|line| line.id == thread)?;
        line.thread_name.filled().map(text::name)
    })
}
