//! Keeps one ledger item for each open claim, so that it is listed and followed up.

use owed_engine::Command;
use owed_ledger::{Act, Intent, ItemId, Link, Reason, Via, clip};
use owed_protocols::vet::TrackedClaim;

use super::StoredRun;

const QUOTED_CHARS_MAX: usize = 160;

/// The command that closes the items of the claims that a pass settled, and opens items for new ones.
pub(super) fn item_changes(before: &StoredRun, after: &StoredRun) -> Option<Command> {
    let id = after.id.derive(&after.steps.to_string());
    let open =
        |stored: &StoredRun| stored.run.claims().iter().filter_map(|held| item_of(stored, held)).collect::<Vec<_>>();
    let (was_open, is_open) = (open(before), open(after));
    let pairs = before.run.claims().iter().zip(after.run.claims());
    let closed = pairs.filter_map(|(old, new)| {
        let item = item_of(before, old).filter(|item| !is_open.contains(item))?;
        let (intent, words, reason) = match new.answered_by() {
            Some(words) => (Intent::Discharge, words.quote.as_str(), Reason::VetAnswered),
            None => (Intent::Lapse, "", Reason::VetMovedOn),
        };
        Some(Act::new(item.derive("end"), intent, Via::Tool, words).linked(Link::manual(item, reason)))
    });
    let opened = after.run.claims().iter().filter_map(|held| {
        let item = item_of(after, held).filter(|item| !was_open.contains(item))?;
        let (action, claim) = (after.run.action(), &held.claim);
        let (action, quote) = (clip(action, QUOTED_CHARS_MAX / 2), clip(&claim.source.quote, QUOTED_CHARS_MAX));
        let text =
            format!("\"{quote}\": {}. Answer with `owed vet`, before: {action}", claim.suspicion.trim_end_matches('.'));
        Some(Act::new(item, Intent::Claim, Via::Tool, &text))
    });
    let acts: Vec<Act> = closed.chain(opened).collect();
    (!acts.is_empty()).then(|| Command::by_owed(id, "vet", acts))
}

/// A claim that reopens is a new item, since an answer is never taken back.
pub(super) fn item_of(stored: &StoredRun, held: &TrackedClaim) -> Option<ItemId> {
    let since = held.open_since.filter(|_| stored.is_open())?;
    Some(item_since(stored, held, since))
}

pub(super) fn item_since(stored: &StoredRun, held: &TrackedClaim, since: usize) -> ItemId {
    stored.id.derive(&format!("{} {since}", held.id))
}
