//! Sheets for a front end that shows one without recording that it did, and comes back later with the reply.

use itertools::Itertools;
use owed_engine::{Engine, Error, Result};
use owed_ledger::ConversationId;
use owed_protocols::plan::PlanningEvent;
use owed_runner::Repository;

use super::prompt::hear_reply;
use super::refusal::PlanRefusal;
use super::{
    PlanLocation, PlanStep, Planned, SheetView, draw_plan, load_planning, record_step, replay, sheet_view, show_plan,
    steps_here,
};
use crate::environment::Environment;
use crate::gate;

/// A sheet that waits for the person.
#[derive(Debug)]
pub struct Waiting {
    pub conversation: ConversationId,
    pub goal: String,
    pub repository: String,
    pub sheet: SheetView,
    /// Why it cannot be taken as it was drawn: its file is gone, or has faults by now.
    pub fault: Option<Error>,
}

/// The latest first.
pub fn waiting_plans(engine: &Engine) -> Result<Vec<Waiting>> {
    let steps = engine.store().all_records::<PlanStep>()?;
    let locations = steps.into_iter().rev().map(|stored| stored.conversation).unique();
    let sheets = locations.filter_map(|id| latest_sheet(engine, &id).transpose());
    sheets.filter_map_ok(|(_, waiting)| waiting.fault.is_none().then_some(waiting)).collect()
}

/// The sheet as the file and the repository would have it now.
pub fn fresh_waiting_plan(
    engine: &Engine,
    conversation: &ConversationId,
    environment: &Environment,
) -> Result<Option<Waiting>> {
    let Some((location, waiting)) = latest_sheet(engine, conversation)? else { return Ok(None) };
    if waiting.fault.is_some() {
        return Ok(Some(waiting));
    }
    let fault = draw_plan(engine, &location, environment).err();
    Ok(latest_sheet(engine, conversation)?.map(|(_, waiting)| Waiting { fault, ..waiting }))
}

/// Takes the person's reply to the sheet with this version.
pub fn reply_to_sheet(
    engine: &Engine,
    conversation: &ConversationId,
    version: usize,
    words: &str,
    environment: &Environment,
) -> Result<Planned> {
    let (location, waiting) = sheet_as_shown(engine, conversation, version)?;
    waiting.fault.map_or(Ok(()), Err)?;
    // This pass records the showing. It also reads the file and the repository again.
    match show_plan(engine, &location, environment)? {
        Planned::Sheet(view) if view.version == version => {
            let said = gate::posted(engine, &gate::context(engine, &location.conversation)?, words);
            hear_reply(engine, &location, &view, said, environment)
        }
        _ => Err(PlanRefusal::ChangedSinceShown.into()),
    }
}

/// Drops the sheet with this version, whatever has become of its file.
pub fn discard_sheet(engine: &Engine, conversation: &ConversationId, version: usize) -> Result<()> {
    let (location, _) = sheet_as_shown(engine, conversation, version)?;
    record_step(engine, &location, load_planning(engine, &location)?.1, PlanningEvent::Discarded)
}

fn sheet_as_shown(engine: &Engine, conversation: &ConversationId, version: usize) -> Result<(PlanLocation, Waiting)> {
    let (location, waiting) = latest_sheet(engine, conversation)?.ok_or(PlanRefusal::NoLongerWaits)?;
    if waiting.sheet.version == version { Ok((location, waiting)) } else { Err(PlanRefusal::ChangedSinceShown.into()) }
}

fn latest_sheet(engine: &Engine, conversation: &ConversationId) -> Result<Option<(PlanLocation, Waiting)>> {
    let steps = steps_here(engine, conversation)?;
    let file = steps.last().and_then(|step| step.file.clone());
    let (planning, _) = replay(steps);
    let Some((sheet, head)) = planning.latest().zip(engine.store().head(conversation)?) else { return Ok(None) };
    let repository = Repository::at(sheet.start.repository.clone().into());
    if !repository.root.is_dir() {
        return Ok(None);
    }
    let gone = file.as_ref().filter(|file| !file.exists()).map(|file| file.display().to_string());
    let location = PlanLocation { conversation: head.conversation, repository, file };
    let waiting = Waiting {
        conversation: conversation.clone(),
        goal: sheet.draft.goal.clone(),
        repository: sheet.start.repository.clone(),
        sheet: sheet_view(&location, &planning, sheet),
        fault: gone.map(|file| PlanRefusal::FileGone { file }.into()),
    };
    Ok(Some((location, waiting)))
}
