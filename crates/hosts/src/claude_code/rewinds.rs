//! Tells a rewind from the other forks in the tree of records, which are parallel work.
//!
//! A rewind leaves no record of its own. The next prompt has the parent that the first undone prompt had, or a
//! parent a few of the client's notes away from that.

use owed_ledger::TurnId;
use owed_transcripts::text;
use owed_transcripts::thread::remember;
use serde::{Deserialize, Serialize};

use super::record::Record;

/// How many prompts back a rewind is noticed.
const PROMPTS_MAX: usize = 200;
const LEAD_IN_MAX: usize = 6;
/// The parent of a record that has none.
const ROOT: u64 = 0;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Rewinds {
    /// The latest prompts of the live branch, each with its lead-in.
    prompts: Vec<(TurnId, Vec<u64>)>,
    /// The parents in the unbroken chain of records since the agent's last words or results, or the last prompt.
    lead_in: Vec<u64>,
    last: u64,
    /// Other programs that write this format may name no parents. A missing parent then does not mean a rewind.
    names_parents: bool,
}

impl Rewinds {
    /// Call it for every record, before it is read.
    pub(super) fn note(&mut self, record: &Record) {
        let Some(uuid) = record.uuid.filled() else { return };
        let parent = record.parent_uuid.filled().map_or(ROOT, hash);
        self.names_parents |= parent != ROOT;
        let is_work = record.kind == "assistant" || record.tool_use_result.is_present();
        if std::mem::replace(&mut self.last, hash(uuid)) != parent || is_work {
            self.lead_in.clear();
        }
        // A compaction starts a new tree, and undoes nothing.
        let is_compaction = record.subtype == "compact_boundary" || record.is_compact_summary.0;
        if !is_work && !is_compaction && self.lead_in.len() < LEAD_IN_MAX {
            self.lead_in.push(parent);
        }
    }

    /// The first prompt that is undone by the one in the record just noted.
    pub(super) fn replaced_by(&mut self, record: &Record, id: &TurnId) -> Option<TurnId> {
        let (mut lead_in, parent) = (std::mem::take(&mut self.lead_in), record.parent_uuid.filled().map(hash));
        if self.prompts.iter().any(|(known, _)| known == id) {
            return None;
        }
        lead_in.extend(parent.filter(|parent| !lead_in.contains(parent)));
        let is_shared = |parent: &u64| lead_in.contains(parent) && (*parent != ROOT || self.names_parents);
        let replaced = self.prompts.iter().rposition(|(_, known)| known.iter().any(is_shared));
        let from = replaced.and_then(|place| self.prompts.drain(place..).next());
        remember(&mut self.prompts, (id.clone(), lead_in), PROMPTS_MAX);
        from.map(|(from, _)| from)
    }
}

/// The hash is cut to 48 bits, which any JSON reader of a cursor holds exactly.
fn hash(uuid: &str) -> u64 {
    text::hash(0, uuid) >> 16
}
