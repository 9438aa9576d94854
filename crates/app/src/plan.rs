//! Planning: drafts come from a file, a model or an agent, and each pass is recorded with what it showed.

mod drafting;
mod file;
mod hand_off;
mod prompt;
mod taken;
mod waiting;

use std::path::{Path, PathBuf};

use owed_ledger::{ActId, Anchor, Conversation, ConversationId};
use owed_protocols::ground::Utterance;
use owed_protocols::plan::contract::{Relay, Status};
use owed_protocols::plan::{Draft, Outcome, Outline, Pass, Planning, Reading, Refusal, Setback, Sheet, Start, Step};
use owed_runner::Repository;
use owed_store::Record;
use serde::{Deserialize, Serialize};

pub use self::drafting::Drafted;
use self::file::DraftText;
pub use self::file::{schema, template};
pub use self::hand_off::HandOff;
pub(crate) use self::taken::PlanRecord;
pub use self::taken::{Taken, TakenView};
pub use self::waiting::Waiting;
use crate::gate::own_conversation;
use crate::{App, Environment, Error, Result};

const FILES_NAMED_MAX: usize = 3;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct PlanStep {
    step: Step,
    /// The plan's file, if it has one.
    file: Option<PathBuf>,
}

impl Record for PlanStep {
    const KIND: &'static str = "plan-step";
}

/// Where one plan after another is drawn up: a host's conversation, or a file with a conversation of its own.
#[derive(Debug, Clone)]
pub struct Desk {
    conversation: Conversation,
    repository: Repository,
    pub file: Option<PathBuf>,
}

/// What a pass led to.
#[derive(Debug)]
pub enum Planned {
    Sheet(SheetView),
    Stopped,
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
    /// How many steps the desk has, this one included.
    #[serde(skip)]
    steps: usize,
}

/// One pass's input. Without a text, the draft is the file's or the latest sheet's.
#[derive(Default)]
struct Submission {
    text: Option<DraftText>,
    readings: Vec<Reading>,
    typed: Option<Utterance>,
    printed: bool,
}

impl Desk {
    /// The plan in `file`, for the repository around `folder`.
    pub fn of_file(file: &Path, folder: &Path) -> Result<Self> {
        let file = dunce::canonicalize(file).map_err(|error| file::unreadable(file, &error))?;
        let repository = Repository::around(folder)?;
        let (root, path) = (repository.root.to_string_lossy(), file.to_string_lossy());
        let id = ActId::of(Anchor::of(&[&root]), &[&path]).to_string();
        let title = file.file_name().unwrap_or_default().to_string_lossy();
        let conversation = own_conversation(&id, Some(root.into_owned()), &title);
        Ok(Self { conversation, repository, file: Some(file) })
    }

    pub fn of_conversation(conversation: &Conversation, folder: &Path) -> Result<Self> {
        let repository = Repository::around(conversation.folder.as_deref().map_or(folder, Path::new))?;
        Ok(Self { conversation: conversation.clone(), repository, file: None })
    }

    /// What the person would not expect of a run from the last commit.
    fn warnings(&self, draft: &Draft) -> Result<Vec<String>> {
        let mut uncommitted = self.repository.uncommitted()?;
        uncommitted.retain(|path| self.file.as_ref() != Some(&self.repository.root.join(path)));
        let mut warnings = Vec::new();
        if !uncommitted.is_empty() {
            let more = if uncommitted.len() > FILES_NAMED_MAX { " and more" } else { "" };
            uncommitted.truncate(FILES_NAMED_MAX);
            warnings
                .push(format!("The run will not see your uncommitted changes to {}{more}.", uncommitted.join(", ")));
        }
        for pin in draft.pins() {
            if self.repository.files(pin)?.is_empty() {
                warnings.push(format!("{pin} is pinned, but git has no such file, and the agent may not add it."));
            }
        }
        Ok(warnings)
    }
}

impl App {
    /// The desk with the newest sheet that waits for the person, in the repository around `folder`.
    pub fn open_desk(&self, folder: &Path) -> Result<Option<Desk>> {
        let repository = Repository::around(folder)?;
        let steps = self.store().all_records::<PlanStep>()?;
        let mut closed = Vec::new();
        for stored in steps.into_iter().filter(|stored| stored.is_local).rev() {
            let PlanStep { step, file } = stored.record;
            match step {
                Step::Taken(_) => closed.push(stored.conversation),
                Step::Shown(sheet) if Path::new(&sheet.start.repository) == repository.root => {
                    if closed.contains(&stored.conversation) || file.as_ref().is_some_and(|file| !file.exists()) {
                        continue;
                    }
                    let head = self.store().head(&stored.conversation)?;
                    return Ok(head.map(|head| Desk { conversation: head.conversation, repository, file }));
                }
                Step::Shown(_) | Step::Stopped(_) => {}
            }
        }
        Ok(None)
    }

    /// Draws the sheet for the caller to print.
    pub fn show_plan(&self, desk: &Desk, environment: &Environment) -> Result<Planned> {
        self.pass(desk, Submission { printed: true, ..Submission::default() }, environment)
    }

    /// An agent's pass: a draft in TOML, its readings of the person's words, or both.
    ///
    /// With neither, it gives the sheet that waits, if one does, and records nothing.
    pub fn agent_plans(
        &self,
        desk: &Desk,
        draft: Option<&str>,
        readings: Vec<Reading>,
        environment: &Environment,
    ) -> Result<Option<Planned>> {
        if draft.is_none() && readings.is_empty() {
            let (planning, steps) = self.planning(desk)?;
            return Ok(planning.latest().map(|sheet| Planned::Sheet(view(desk, &planning, sheet, steps))));
        }
        let text = draft.map(|text| DraftText::new("the draft".to_owned(), text)).transpose()?;
        self.pass(desk, Submission { text, readings, ..Submission::default() }, environment).map(Some)
    }

    fn pass(&self, desk: &Desk, submission: Submission, environment: &Environment) -> Result<Planned> {
        let (planning, steps) = self.planning(desk)?;
        let text = desk.file.as_deref().map(DraftText::read).transpose()?.or(submission.text);
        let draft = match (&text, planning.latest()) {
            (Some(text), _) => text.parse()?,
            (None, Some(sheet)) => sheet.draft.clone(),
            (None, None) => return Err(Error::refused("no plan waits to be taken here", "give a draft first")),
        };
        let mut context = self.context(&desk.conversation)?;
        submission.typed.into_iter().for_each(|typed| context.push_typed(typed));
        let pointed = draft.replaces.as_deref().map(|pointer| self.taken(pointer));
        let same_goal = planning.last_taken().filter(|(_, goal)| desk.file.is_some() || *goal == draft.goal);
        let start = Start {
            repository: desk.repository.root.to_string_lossy().into_owned(),
            commit: desk.repository.head()?,
            replaces: pointed
                .iter()
                .flatten()
                .map(|taken| &taken.id)
                .chain(same_goal.map(|(id, _)| id))
                .next()
                .cloned(),
        };
        let pass = Pass {
            warnings: desk.warnings(&draft)?,
            draft,
            start,
            agents: owed_hosts::plan_agents(),
            pointer_unreadable: matches!(pointed, Some(Err(_))),
            readings: submission.readings,
            printed: submission.printed,
            moment: context.end(self.said_now()),
        };
        let sheet = match planning.pass(&context, pass).map_err(|refusal| refused(&refusal, text.as_ref()))? {
            Outcome::Relayed { relay, subtracted } => return Err(relayed(relay, &subtracted)),
            Outcome::Stopped(said) => {
                return self.record_step(desk, steps, Step::Stopped(said)).map(|()| Planned::Stopped);
            }
            Outcome::Sheet(sheet) => sheet,
            Outcome::Taken { plan, keeps_start, sheet } => match self.store_plan(desk, &plan, environment)? {
                Ok(taken) => {
                    self.record_step(desk, steps, Step::Taken(taken.id.clone()))?;
                    return Ok(Planned::Taken { hand_off: HandOff::of(&taken, keeps_start), taken: Box::new(taken) });
                }
                Err(setback) => Box::new(sheet.set_back(setback)),
            },
        };
        let view = view(desk, &planning, &sheet, steps + 1);
        self.record_step(desk, steps, Step::Shown(sheet))?;
        Ok(Planned::Sheet(view))
    }

    /// The desk's state, and how many steps led to it.
    fn planning(&self, desk: &Desk) -> Result<(Planning, usize)> {
        Ok(replay(self.steps_here(&desk.conversation.id)?))
    }

    /// A sheet that was shown on another machine has not been seen here.
    fn steps_here(&self, desk: &ConversationId) -> Result<Vec<PlanStep>> {
        let steps = self.store().records::<PlanStep>(desk)?.into_iter();
        Ok(steps.filter(|stored| stored.is_local).map(|stored| stored.record).collect())
    }

    /// `after` is how many steps the desk had when this one was worked out.
    fn record_step(&self, desk: &Desk, after: usize, step: Step) -> Result<()> {
        let record = PlanStep { step, file: desk.file.clone() };
        let append = |book: &mut crate::book::Book<'_>| match self.planning(desk)?.1 == after {
            true => book.append(&record),
            false => Err(Error::refused("the plan has just been changed from elsewhere", "look at it again")),
        };
        self.write(std::slice::from_ref(&desk.conversation), append, |_| Ok(()))
    }
}

fn replay(steps: Vec<PlanStep>) -> (Planning, usize) {
    let count = steps.len();
    (Planning::replay(steps.into_iter().map(|record| record.step)), count)
}

fn view(desk: &Desk, planning: &Planning, sheet: &Sheet, steps: usize) -> SheetView {
    let (status, blockers, setback) = (sheet.status(), sheet.blockers(), sheet.setback.clone());
    SheetView { sheet: planning.outline(sheet), status, blockers, setback, file: desk.file.clone(), steps }
}

fn refused(refusal: &Refusal, text: Option<&DraftText>) -> Error {
    match text.filter(|_| !refusal.place.0.is_empty()) {
        Some(text) => text.fault_in(&refusal.place, &refusal.message),
        None => Error::refused(&refusal.message, "nothing was changed, and the last sheet stands"),
    }
}

fn relayed(relay: Relay, subtracted: &[String]) -> Error {
    let hint = "list what the goal requires under `[[obligations]]`";
    match relay {
        Relay::HandoffUnreadable => Error::refused(
            "the plan that `replaces` names cannot be read",
            "check the id and the store; to plan afresh, remove `replaces`",
        ),
        Relay::TooThin if subtracted.is_empty() => {
            Error::refused("the goal is too thin to plan: it requires nothing", hint)
        }
        Relay::TooThin => Error::refused(
            format!(
                "the goal is too thin to plan: the project asks all this of every change: {}",
                subtracted.join("; ")
            ),
            hint,
        ),
    }
}
