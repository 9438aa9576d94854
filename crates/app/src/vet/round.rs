//! Rounds for a front end that shows one without recording that it did, and comes back later with the reply.

use owed_ledger::ActId;

use super::tree::Tree;
use super::{Heard, Judgment, Kept, Line, RunView, Step, Vetting, items, replay};
use crate::remind::OWED;
use crate::{App, Caller, Error, Result};

#[derive(Debug)]
pub struct Round {
    pub run: RunView,
    pub lines: Vec<Line>,
    /// Names this very round, so that a reply cannot be taken for one to a later round.
    pub version: usize,
}

impl App {
    /// Every run, the latest first.
    pub fn vet_runs(&self) -> Result<Vec<RunView>> {
        let steps = self.store().all_records::<Step>()?;
        Ok(replay(steps).iter().rev().map(RunView::of).collect())
    }

    /// `id` is the run's, or that of an open claim's item.
    pub fn vet_round(&self, id: ActId) -> Result<Round> {
        let kept = self.kept(id)?;
        Ok(Round { run: RunView::of(&kept), lines: kept.run.page(), version: kept.steps })
    }

    /// Takes the person's reply to the round with this version. Also returns the version to send it with again, if it
    /// needs confirming.
    pub fn reply_to_round(&self, id: ActId, version: usize, words: &str, is_confirmed: bool) -> Result<(Heard, usize)> {
        let changed =
            || Error::refused("the round has changed since it was shown", "read it again; your reply was not taken");
        let kept = Some(self.kept(id)?).filter(|kept| kept.steps == version && kept.is_open()).ok_or_else(changed)?;
        let conversation = self.find_conversation(kept.conversation.as_str())?;
        let tree = Tree::new(&kept.folder, conversation.folder.as_deref());
        let mut vetting =
            Vetting { app: self, conversation, was_open: kept.is_open(), kept, tree, caller: Caller::Person };
        let shown = vetting.view();
        // This pass records the showing. It may also find news, which the person has not seen.
        vetting.judge(&Judgment::default(), OWED)?;
        let (now, open) =
            (vetting.view(), |run: &RunView| run.claims.iter().map(|claim| claim.item).collect::<Vec<_>>());
        if now.state != shown.state || open(&now) != open(&shown) {
            return Err(changed());
        }
        let context = self.context(&vetting.conversation)?;
        let said = self.posted(&context, words);
        Ok((vetting.hear_in(context, said, is_confirmed)?, vetting.kept.steps))
    }

    fn kept(&self, id: ActId) -> Result<Kept> {
        let has_item = |kept: &Kept| kept.run.claims().iter().any(|held| items::item_of(kept, held) == Some(id));
        let steps = self.store().all_records::<Step>()?;
        let found = replay(steps).into_iter().find(|kept| kept.id == id || has_item(kept));
        found.ok_or_else(|| {
            Error::refused(format!("nothing is being vetted under the id {id}"), "`owed vet ACTION` starts a run")
        })
    }
}
