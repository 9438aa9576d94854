//! Rounds for a front end that shows one without recording that it did, and comes back later with the reply.

use std::path::PathBuf;

use itertools::Itertools;
use owed_engine::{Engine, OWED, Result};
use owed_ledger::ActId;

use super::hearing::Heard;
use super::items::item_since;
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

/// What came of a reply to a round.
#[derive(Debug)]
pub struct Replied {
    pub heard: Heard,
    /// The version to send it with again, if it needs confirming.
    pub version: usize,
    /// Why it, or a part of it, was not taken, and whether another part was.
    pub untaken: Option<(String, bool)>,
    /// The goal and the project, if it sent the run on to planning.
    pub to_plan: Option<(String, PathBuf)>,
}

/// Every run, the latest first.
pub fn all_runs(engine: &Engine) -> Result<Vec<RunView>> {
    Ok(replay(engine.store().all_records()?).iter().rev().map(RunView::of).collect())
}

/// `id` is the run's, or that of an item which one of its claims has or had.
pub fn round_of(engine: &Engine, id: ActId) -> Result<Round> {
    let stored = find_run(engine, id)?;
    Ok(Round { run: RunView::of(&stored), lines: stored.run.page(), version: stored.steps })
}

/// Takes the person's reply to the round with this version.
pub fn reply_to_round(engine: &Engine, id: ActId, version: usize, words: &str, is_confirmed: bool) -> Result<Replied> {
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
    if let Some(claim) = vetting.stored.run.lacks_a_reason(&said) {
        return Err(VetRefusal::NoReason { claim: claim.to_string() }.into());
    }
    let heard = vetting.hear_in(context, said, is_confirmed)?;
    let untaken = vetting.stored.run.untaken().filter(|_| heard == Heard::Taken);
    let to_plan = vetting.goal_to_plan().map(|goal| (goal.to_owned(), vetting.stored.folder.clone()));
    Ok(Replied { heard, version: vetting.stored.steps, untaken, to_plan })
}

fn find_run(engine: &Engine, id: ActId) -> Result<StoredRun> {
    // An item's id derives from the run's, from its claim, and from the pass at which that was opened.
    let has_had_item = |stored: &StoredRun| {
        let claims = stored.run.claims().iter();
        claims.cartesian_product(0..stored.steps).any(|(held, since)| item_since(stored, held, since) == id)
    };
    let found =
        replay(engine.store().all_records()?).into_iter().find(|stored| stored.id == id || has_had_item(stored));
    found.ok_or_else(|| VetRefusal::NoSuchRun { id }.into())
}
