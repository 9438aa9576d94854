//! Sheets for a front end that shows one without recording that it did, and comes back later with the reply.

use itertools::Itertools;
use owed_engine::{Engine, Result};
use owed_ledger::ConversationId;
use owed_protocols::plan::Sheet;
use owed_runner::Repository;

use super::prompt::hear_reply;
use super::refusal::PlanRefusal;
use super::{PlanLocation, PlanStep, Planned, SheetView, replay, sheet_view, show_plan, steps_here};
use crate::environment::Environment;
use crate::gate;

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

/// The latest first.
pub fn waiting_plans(engine: &Engine) -> Result<Vec<Waiting>> {
    let steps = engine.store().all_records::<PlanStep>()?;
    let locations = steps.into_iter().rev().map(|stored| stored.conversation).unique();
    locations.filter_map(|id| waiting_plan(engine, &id).transpose()).collect()
}

pub fn waiting_plan(engine: &Engine, conversation: &ConversationId) -> Result<Option<Waiting>> {
    Ok(latest_sheet(engine, conversation)?.map(|(_, sheet, view)| Waiting {
        conversation: conversation.clone(),
        goal: sheet.draft.goal,
        repository: sheet.start.repository,
        sheet: view,
    }))
}

/// Takes the person's reply to the sheet with this version.
pub fn reply_to_sheet(
    engine: &Engine,
    conversation: &ConversationId,
    version: usize,
    words: &str,
    environment: &Environment,
) -> Result<Planned> {
    let latest = latest_sheet(engine, conversation)?.filter(|(.., view)| view.steps == version);
    let (location, shown, _) = latest.ok_or(PlanRefusal::ChangedSinceShown)?;
    // This pass records the showing. It also reads the file and the repository again.
    show_plan(engine, &location, environment)?;
    match latest_sheet(engine, conversation)? {
        Some((_, sheet, view)) if sheet.draft == shown.draft && sheet.start == shown.start => {
            let said = gate::posted(engine, &gate::context(engine, &location.conversation)?, words);
            hear_reply(engine, &location, &view, said, environment)
        }
        _ => Err(PlanRefusal::ChangedSinceShown.into()),
    }
}

fn latest_sheet(engine: &Engine, conversation: &ConversationId) -> Result<Option<(PlanLocation, Sheet, SheetView)>> {
    let steps = steps_here(engine, conversation)?;
    let file = steps.last().and_then(|step| step.file.clone());
    let (planning, count) = replay(steps);
    let Some((sheet, head)) = planning.latest().zip(engine.store().head(conversation)?) else { return Ok(None) };
    let repository = Repository::at(sheet.start.repository.clone().into());
    if !repository.root.is_dir() || file.as_ref().is_some_and(|file| !file.exists()) {
        return Ok(None);
    }
    let location = PlanLocation { conversation: head.conversation, repository, file };
    let view = sheet_view(&location, &planning, sheet, count);
    Ok(Some((location, sheet.clone(), view)))
}
