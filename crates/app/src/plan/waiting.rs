//! Sheets for a front end that shows one without recording that it did, and comes back later with the reply.

use std::collections::BTreeSet;

use owed_ledger::ConversationId;
use owed_protocols::plan::Sheet;
use owed_runner::Repository;

use super::{Desk, PlanStep, Planned, SheetView, replay, view};
use crate::{App, Environment, Error, Result};

/// A sheet that waits for the person.
#[derive(Debug)]
pub struct Waiting {
    pub conversation: ConversationId,
    pub goal: String,
    pub repository: String,
    pub sheet: SheetView,
}

impl SheetView {
    /// Names this very sheet, so that a reply cannot be taken for one to a later sheet.
    pub fn version(&self) -> usize {
        self.steps
    }
}

impl App {
    /// The latest first.
    pub fn waiting_plans(&self) -> Result<Vec<Waiting>> {
        let (steps, mut seen) = (self.store().all_records::<PlanStep>()?, BTreeSet::new());
        let desks = steps.into_iter().rev().map(|stored| stored.conversation).filter(|id| seen.insert(id.clone()));
        desks.filter_map(|id| self.waiting_plan(&id).transpose()).collect()
    }

    pub fn waiting_plan(&self, conversation: &ConversationId) -> Result<Option<Waiting>> {
        Ok(self.latest_sheet(conversation)?.map(|(_, sheet, view)| Waiting {
            conversation: conversation.clone(),
            goal: sheet.draft.goal,
            repository: sheet.start.repository,
            sheet: view,
        }))
    }

    /// Takes the person's reply to the sheet with this version.
    pub fn reply_to_sheet(
        &self,
        conversation: &ConversationId,
        version: usize,
        words: &str,
        environment: &Environment,
    ) -> Result<Planned> {
        let changed =
            || Error::refused("the plan has changed since it was shown", "read it again; your reply was not taken");
        let latest = self.latest_sheet(conversation)?.filter(|(.., view)| view.steps == version);
        let (desk, shown, _) = latest.ok_or_else(changed)?;
        // This pass records the showing. It also reads the file and the repository again.
        self.show_plan(&desk, environment)?;
        match self.latest_sheet(conversation)? {
            Some((_, sheet, view)) if sheet.draft == shown.draft && sheet.start == shown.start => {
                self.hear_reply(&desk, &view, self.posted(&self.context(&desk.conversation)?, words), environment)
            }
            _ => Err(changed()),
        }
    }

    fn latest_sheet(&self, conversation: &ConversationId) -> Result<Option<(Desk, Sheet, SheetView)>> {
        let steps = self.steps_here(conversation)?;
        let file = steps.last().and_then(|step| step.file.clone());
        let (planning, count) = replay(steps);
        let Some((sheet, head)) = planning.latest().zip(self.store().head(conversation)?) else { return Ok(None) };
        let repository = Repository::at(sheet.start.repository.clone().into());
        if !repository.root.is_dir() || file.as_ref().is_some_and(|file| !file.exists()) {
            return Ok(None);
        }
        let desk = Desk { conversation: head.conversation, repository, file };
        let view = view(&desk, &planning, sheet, count);
        Ok(Some((desk, sheet.clone(), view)))
    }
}
