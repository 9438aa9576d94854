//! Planning: drafts come from a file, a model or an agent, and each pass is recorded with what it showed.

mod drafting;
mod faults;
mod file;
mod hand_off;
mod prompt;
mod refusal;
mod taken;
mod waiting;
mod warnings;

use std::path::{Path, PathBuf};

use owed_engine::{Book, Engine, Error, Result, protocol_conversation};
use owed_ledger::{ActId, Anchor, Conversation, ConversationId};
use owed_protocols::ground::Utterance;
use owed_protocols::plan::contract::{Relay, Status};
use owed_protocols::plan::{Outcome, Outline, Pass, Planning, PlanningEvent, Reading, Refusal, Setback, Sheet, Start};
use owed_runner::Repository;
use owed_store::Record;
use serde::{Deserialize, Serialize};

pub use self::drafting::{Drafted, draft_plan};
use self::file::{DraftText, unreadable};
pub use self::file::{read_text, schema, template};
pub use self::hand_off::HandOff;
pub use self::prompt::reply_to_plan;
use self::refusal::PlanRefusal;
use self::taken::store_plan;
pub(crate) use self::taken::{PlanRecord, all_taken, check_stands};
pub use self::taken::{Taken, TakenView, find_taken, taken_here, taken_or_latest};
pub use self::waiting::{Waiting, discard_sheet, fresh_waiting_plan, reply_to_sheet, waiting_plans};
use crate::environment::Environment;
use crate::gate;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct PlanStep {
    step: PlanningEvent,
    /// The plan's file, if it has one.
    file: Option<PathBuf>,
}

impl Record for PlanStep {
    const KIND: &'static str = "plan-step";
}

/// Where plans are drawn up: a host's conversation, or a file with a conversation of its own.
#[derive(Debug, Clone)]
pub struct PlanLocation {
    conversation: Conversation,
    repository: Repository,
    pub file: Option<PathBuf>,
}

/// What a pass led to.
#[derive(Debug)]
pub enum Planned {
    Sheet(SheetView),
    Stopped,
    Discarded,
    Taken { taken: Box<Taken>, hand_off: HandOff },
}

#[derive(Debug, Serialize)]
pub struct SheetView {
    pub sheet: Outline,
    /// In the contract's terms, which `blockers` puts into words.
    #[serde(skip)]
    pub status: Status,
    /// What stands in the way of taking it.
    pub blockers: Vec<String>,
    pub setback: Option<Setback>,
    pub file: Option<PathBuf>,
    /// Nobody has said of some unit whether it fits.
    #[serde(skip)]
    pub asks_fit: bool,
    /// Names this very sheet, so that a reply cannot be taken for one to a later sheet.
    #[serde(skip)]
    pub version: usize,
}

impl SheetView {
    pub fn has_questions(&self) -> bool {
        self.sheet.sections.iter().flat_map(|section| &section.rows).any(|row| row.reply.is_some())
    }
}

/// One pass's input. Without a text, the draft is the file's or the latest sheet's.
#[derive(Default)]
struct Submission {
    text: Option<DraftText>,
    readings: Vec<Reading>,
    typed: Option<Utterance>,
    printed: bool,
    /// Nothing is recorded if the sheet is the one that already waits.
    only_if_new: bool,
}

impl PlanLocation {
    /// The plan in `file`, for the repository around `folder`.
    pub fn of_file(file: &Path, folder: &Path) -> Result<Self> {
        let file = dunce::canonicalize(file).map_err(|error| unreadable(file, &error))?;
        let repository = Repository::around(folder)?;
        let (root, path) = (repository.root.to_string_lossy(), file.to_string_lossy());
        let id = ActId::of(Anchor::of(&[&root]), &[&path]).to_string();
        let title = file.file_name().unwrap_or_default().to_string_lossy();
        let conversation = protocol_conversation(&id, Some(root.into_owned()), &title);
        Ok(Self { conversation, repository, file: Some(file) })
    }

    pub fn of_conversation(conversation: &Conversation, folder: &Path) -> Result<Self> {
        let repository = Repository::around(conversation.folder.as_deref().map_or(folder, Path::new))?;
        Ok(Self { conversation: conversation.clone(), repository, file: None })
    }
}

/// The location with the newest sheet that waits for the person, in the repository around `folder`.
pub fn latest_location(engine: &Engine, folder: &Path) -> Result<Option<PlanLocation>> {
    let repository = Repository::around(folder)?;
    let steps = engine.store().all_records::<PlanStep>()?;
    let mut closed = Vec::new();
    for stored in steps.into_iter().filter(|stored| stored.is_local).rev() {
        let PlanStep { step, file } = stored.record;
        match step {
            PlanningEvent::Taken(_) | PlanningEvent::Discarded => closed.push(stored.conversation),
            PlanningEvent::Shown(sheet) if Path::new(&sheet.start.repository) == repository.root => {
                if closed.contains(&stored.conversation) || file.as_ref().is_some_and(|file| !file.exists()) {
                    continue;
                }
                let head = engine.store().head(&stored.conversation)?;
                return Ok(head.map(|head| PlanLocation { conversation: head.conversation, repository, file }));
            }
            PlanningEvent::Shown(_) | PlanningEvent::Stopped(_) => {}
        }
    }
    Ok(None)
}

/// Draws the sheet for the caller to print.
pub fn show_plan(engine: &Engine, location: &PlanLocation, environment: &Environment) -> Result<Planned> {
    take_pass(engine, location, Submission { printed: true, ..Submission::default() }, environment)
}

/// As [`show_plan`], for a pipe or a file. The person may never see it, so the next sheet still marks what this one does.
pub fn draw_plan(engine: &Engine, location: &PlanLocation, environment: &Environment) -> Result<Planned> {
    take_pass(engine, location, Submission { only_if_new: true, ..Submission::default() }, environment)
}

/// An agent's pass: a draft in TOML, its readings of the person's words, or both.
///
/// With neither, it gives the sheet that waits, if one does, and records nothing.
pub fn agent_plans(
    engine: &Engine,
    location: &PlanLocation,
    draft: Option<&str>,
    readings: Vec<Reading>,
    environment: &Environment,
) -> Result<Option<Planned>> {
    if draft.is_none() && readings.is_empty() {
        let (planning, _) = load_planning(engine, location)?;
        return Ok(planning.latest().map(|sheet| Planned::Sheet(sheet_view(location, &planning, sheet))));
    }
    let text = draft.map(|text| DraftText::new("the draft".to_owned(), text)).transpose()?;
    take_pass(engine, location, Submission { text, readings, ..Submission::default() }, environment).map(Some)
}

fn take_pass(
    engine: &Engine,
    location: &PlanLocation,
    submission: Submission,
    environment: &Environment,
) -> Result<Planned> {
    let (mut planning, steps) = load_planning(engine, location)?;
    let text = location.file.as_deref().map(DraftText::read).transpose()?.or(submission.text);
    let draft = match (&text, planning.latest()) {
        (Some(text), _) => text.parse()?,
        (None, Some(sheet)) => sheet.draft.clone(),
        (None, None) => return Err(PlanRefusal::NoDraft.into()),
    };
    let mut context = gate::context(engine, &location.conversation)?;
    submission.typed.into_iter().for_each(|typed| context.push_typed(typed));
    let pointed = draft.replaces.as_deref().map(|pointer| find_taken(engine, pointer));
    let same_goal = planning.last_taken().filter(|(_, goal)| location.file.is_some() || *goal == draft.goal);
    let pointed_id = pointed.as_ref().and_then(|pointed| pointed.as_ref().ok()).map(|taken| &taken.id);
    let start = Start {
        repository: location.repository.root.to_string_lossy().into_owned(),
        commit: location.repository.head()?,
        replaces: pointed_id.or(same_goal.map(|(id, _)| id)).cloned(),
    };
    let pass = Pass {
        warnings: location.warnings(&draft)?,
        draft,
        start,
        agents: owed_hosts::plan_agents(),
        pointer_unreadable: matches!(pointed, Some(Err(_))),
        readings: submission.readings,
        printed: submission.printed,
        moment: context.end(engine.said_now()),
    };
    let sheet = match planning.pass(&context, pass).map_err(|refusal| refused(&refusal, text.as_ref()))? {
        Outcome::Relayed { relay, subtracted } => return Err(relayed(relay, &subtracted).into()),
        Outcome::Stopped(said) => {
            return record_step(engine, location, steps, PlanningEvent::Stopped(said)).map(|()| Planned::Stopped);
        }
        Outcome::Sheet(sheet) => sheet,
        Outcome::Taken { plan, keeps_start, sheet } => match store_plan(engine, location, &plan, environment)? {
            Ok(taken) => {
                record_step(engine, location, steps, PlanningEvent::Taken(taken.id.clone()))?;
                return Ok(Planned::Taken { hand_off: HandOff::of(&taken, keeps_start), taken: Box::new(taken) });
            }
            Err(setback) => Box::new(sheet.set_back(setback)),
        },
    };
    if !(submission.only_if_new && planning.shows(&sheet)) {
        record_step(engine, location, steps, PlanningEvent::Shown(sheet.clone()))?;
        planning.apply(PlanningEvent::Shown(sheet.clone()));
    }
    Ok(Planned::Sheet(sheet_view(location, &planning, &sheet)))
}

/// The location's state, and how many steps led to it.
fn load_planning(engine: &Engine, location: &PlanLocation) -> Result<(Planning, usize)> {
    Ok(replay(steps_here(engine, &location.conversation.id)?))
}

/// Only this machine's steps count, since a sheet that was shown on another has not been seen here.
fn steps_here(engine: &Engine, location: &ConversationId) -> Result<Vec<PlanStep>> {
    let steps = engine.store().records::<PlanStep>(location)?.into_iter();
    Ok(steps.filter(|stored| stored.is_local).map(|stored| stored.record).collect())
}

/// `after` is how many steps the location had when this one was worked out.
fn record_step(engine: &Engine, location: &PlanLocation, after: usize, step: PlanningEvent) -> Result<()> {
    let record = PlanStep { step, file: location.file.clone() };
    let append = |book: &mut Book<'_>| match load_planning(engine, location)?.1 == after {
        true => book.append(&record),
        false => Err(PlanRefusal::ChangedElsewhere.into()),
    };
    engine.write_one(&location.conversation, append)
}

fn replay(steps: Vec<PlanStep>) -> (Planning, usize) {
    let count = steps.len();
    (Planning::replay(steps.into_iter().map(|record| record.step)), count)
}

fn sheet_view(location: &PlanLocation, planning: &Planning, sheet: &Sheet) -> SheetView {
    SheetView {
        sheet: planning.outline(sheet),
        status: sheet.status(),
        blockers: sheet.blockers(),
        setback: sheet.setback.clone(),
        file: location.file.clone(),
        asks_fit: !sheet.unjudged().is_empty(),
        version: planning.version(),
    }
}

fn refused(refusal: &Refusal, text: Option<&DraftText>) -> Error {
    match text.filter(|_| !refusal.place.0.is_empty()) {
        Some(text) => text.error_for(std::slice::from_ref(refusal)),
        None => PlanRefusal::Unsound { message: refusal.message.clone() }.into(),
    }
}

fn relayed(relay: Relay, subtracted: &[String]) -> PlanRefusal {
    match relay {
        Relay::HandoffUnreadable => PlanRefusal::ReplacedUnreadable,
        Relay::TooThin if subtracted.is_empty() => PlanRefusal::NoObligations,
        Relay::TooThin => PlanRefusal::OnlyStandingObligations { standing: subtracted.join("; ") },
    }
}
