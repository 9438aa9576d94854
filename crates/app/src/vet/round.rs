//! Rounds for a front end that shows one without recording that it did, and comes back later with the reply.

use owed_engine::{Engine, OWED, Result};
use owed_ledger::ActId;

use super::hearing::Heard;
use super::items::item_of;
use super::refusal::VetRefusal;
use super::tree::WorkingTree;
use super::view::RunView;
use super::{Judgment, Line, StoredRun, Vetting, replay};
use crate::environment::Caller;
use crate::gate;

#[derive(Debug)]
pub struct Round {
    pub run: RunView,
    pub lines: Vec<Line>,
    /// Names this very round, so that a reply cannot be taken for one to a later round.
    pub version: usize,
}

/// Every run, the latest first.
pub fn all_runs(engine: &Engine) -> Result<Vec<RunView>> {
    Ok(replay(engine.store().all_records()?).iter().rev().map(RunView::of).collect())
}

/// `id` is the run's, or that of an open claim's item.
pub fn round_of(engine: &Engine, id: ActId) -> Result<Round> {
    let stored = find_run(engine, id)?;
    Ok(Round { run: RunView::of(&stored), lines: stored.run.page(), version: stored.steps })
}

/// Takes the person's reply to the round with this version. Also returns the version to send it with again, if it
/// needs confirming.
pub fn reply_to_round(
    engine: &Engine,
    id: ActId,
    version: usize,
    words: &str,
    is_confirmed: bool,
) -> Result<(Heard, usize)> {
    let stored = find_run(engine, id)?;
    if stored.steps != version || !stored.is_open() {
        return Err(VetRefusal::ChangedSinceShown.into());
    }
    let conversation = engine.find_conversation(stored.conversation.as_str())?;
    let tree = WorkingTree::new(&stored.folder, conversation.folder.as_deref()).beside(engine, &conversation)?;
    let mut vetting = Vetting { engine, conversation, was_open: true, stored, tree, caller: Caller::Person };
    let shown = vetting.view();
    // This pass records the showing. It may also find news, which the person has not seen.
    vetting.judge(&Judgment::default(), OWED)?;
    let now = vetting.view();
    let open = |run: &RunView| run.claims.iter().map(|claim| claim.item).collect::<Vec<_>>();
    if now.state != shown.state || open(&now) != open(&shown) {
        return Err(VetRefusal::ChangedSinceShown.into());
    }
    let context = gate::context(engine, &vetting.conversation)?;
    let said = gate::posted(engine, &context, words);
    Ok((vetting.hear_in(context, said, is_confirmed)?, vetting.stored.steps))
}

fn find_run(engine: &Engine, id: ActId) -> Result<StoredRun> {
    let has_item = |stored: &StoredRun| stored.run.claims().iter().any(|held| item_of(stored, held) == Some(id));
    let found = replay(engine.store().all_records()?).into_iter().find(|stored| stored.id == id || has_item(stored));
    found.ok_or_else(|| VetRefusal::NoSuchRun { id }.into())
}
