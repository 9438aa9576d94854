//! The dialogue: sheet after sheet, until the person takes one. Its state is a replay of its events.

mod readings;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::readings::ReadingCheck;
use super::contract::{Next, Relay, next, relay};
use super::lines::lines;
use super::settled::Settled;
use super::{Agents, Draft, Outline, Place, Refusal, Said, Setback, Sheet, Start, StoredPlan};
use crate::ground::{Context, Moment};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PlanningEvent {
    Shown(Box<Sheet>),
    Stopped(Said),
    /// The person dropped the sheet that waited.
    Discarded,
    /// The stored plan with this id was written and read back whole.
    Taken(String),
}

/// What some words of the person's are read as doing.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Reading {
    pub act: Act,
    /// The person's words, verbatim.
    pub quote: String,
    /// For `set`, the line's id; for `accept-fit` and `say-fits`, the unit's; for `answer`, the question's number.
    pub line: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Act {
    Take,
    TakeAndKeepStart,
    Set,
    StateAcceptance,
    LeaveAcceptanceOpen,
    WaiveAcceptance,
    AcceptFit,
    SayFits,
    Answer,
    Stop,
    Return,
}

/// What one step of planning is given: the whole draft, and readings of what the person has said.
#[derive(Debug, Clone)]
pub struct Pass {
    pub draft: Draft,
    pub start: Start,
    pub agents: &'static Agents,
    /// The draft points at a stored plan that cannot be read.
    pub pointer_unreadable: bool,
    pub readings: Vec<Reading>,
    /// Facts about the repository that the person should know.
    pub warnings: Vec<String>,
    /// The caller prints the sheet itself, rather than hand it to an agent.
    pub printed: bool,
    pub moment: Moment,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Outcome {
    /// There is nothing to plan, and nothing to record.
    Relayed { relay: Relay, subtracted: Vec<String> },
    /// Record it as [`PlanningEvent::Stopped`].
    Stopped(Said),
    /// Record it as [`PlanningEvent::Shown`], and show it.
    Sheet(Box<Sheet>),
    /// Store the plan and read it back. If that fails, show `sheet` with a [`Setback::BadWrite`].
    Taken { plan: Box<StoredPlan>, keeps_start: bool, sheet: Box<Sheet> },
}

#[derive(Debug, Clone, Default)]
pub struct Planning {
    /// The sheets that were shown since a plan was last taken.
    sheets: Vec<Sheet>,
    paused: Option<Said>,
    /// The id and the goal of the last plan taken.
    taken: Option<(String, String)>,
    version: usize,
}

impl Planning {
    pub fn replay(events: impl IntoIterator<Item = PlanningEvent>) -> Self {
        let mut planning = Self::default();
        events.into_iter().for_each(|event| planning.apply(event));
        planning
    }

    pub fn apply(&mut self, event: PlanningEvent) {
        let is_repeat = matches!(&event, PlanningEvent::Shown(sheet) if self.shows(sheet));
        self.version += usize::from(!is_repeat);
        match event {
            PlanningEvent::Shown(sheet) => self.paused = self.sheets.push_mut(*sheet).paused.clone(),
            PlanningEvent::Stopped(said) => self.paused = Some(said),
            PlanningEvent::Discarded => (self.sheets, self.paused) = (Vec::new(), None),
            PlanningEvent::Taken(record) => {
                self.taken = Some((record, self.sheets.pop().map(|sheet| sheet.draft.goal).unwrap_or_default()));
                (self.sheets, self.paused) = (Vec::new(), None);
            }
        }
    }

    /// Changes with every step but one that shows the same sheet again.
    pub fn version(&self) -> usize {
        self.version
    }

    /// Whether this is the sheet that waits, drawn again.
    pub fn shows(&self, sheet: &Sheet) -> bool {
        self.latest().is_some_and(|latest| latest.repeats(sheet))
    }

    /// The sheet that waits for the person.
    pub fn latest(&self) -> Option<&Sheet> {
        self.sheets.last()
    }

    /// The id and the goal of the last plan taken.
    pub fn last_taken(&self) -> Option<&(String, String)> {
        self.taken.as_ref()
    }

    pub fn outline(&self, sheet: &Sheet) -> Outline {
        // The page shows a sheet without a record of it, so the person may have seen any of those in between.
        let since = sheet.compared_with.unwrap_or(sheet.number)..sheet.number;
        sheet.outline(&self.sheets.iter().filter(|earlier| since.contains(&earlier.number)).collect::<Vec<_>>())
    }

    pub fn pass(&self, context: &Context, pass: Pass) -> Result<Outcome, Refusal> {
        let agents: Vec<_> = pass.agents.iter().map(|(host, _)| host.name()).collect();
        if let Some(fault) = pass.draft.faults(&agents).into_iter().next() {
            return Err(fault);
        }
        if self.latest().is_none()
            && let Some(relay) = relay(pass.pointer_unreadable, || pass.draft.lower(&Settled::default()))
        {
            let subtracted = pass.draft.obligations.iter().filter(|it| it.always).map(|it| it.text.clone());
            return Ok(Outcome::Relayed { relay, subtracted: subtracted.collect() });
        }
        if pass.pointer_unreadable {
            let place = Place::default().at("replaces");
            return Err(Refusal { place, message: "the plan that this names cannot be read".to_owned() });
        }
        let check = ReadingCheck { context, latest: self.latest(), pass: &pass };
        let stop = check.stop()?;
        let taking = if stop.is_some() { None } else { check.taking()? };
        let paused = if check.returns_from(self.paused.as_ref())? { None } else { self.paused.clone() };
        let mut sheet = Box::new(self.draw(context, &pass, check.settled()?, paused));
        let setback = taking.as_ref().and_then(|taking| match sheet.paused {
            Some(_) => Some(Setback::Paused),
            None => check.unseen(taking),
        });
        let settled = taking.as_ref().map_or_else(|| sheet.settled.clone(), |it| sheet.settled_by_taking(&it.said));
        let next = next(stop.is_none(), taking.is_some(), setback.is_none(), &pass.draft.lower(&settled));
        Ok(match (next, stop, taking) {
            (Next::Aside, Some(said), _) => Outcome::Stopped(said),
            (Next::Write, _, Some(taking)) => {
                let plan = Box::new(StoredPlan::of(&sheet, taking.said, pass.agents));
                Outcome::Taken { plan, keeps_start: taking.keeps_start, sheet }
            }
            (_, _, taking) => {
                sheet.setback = setback.or(taking.map(|_| Setback::Blocked));
                Outcome::Sheet(sheet)
            }
        })
    }

    /// Changes are marked against the last sheet that the person can have seen, so that a second draft hides nothing.
    fn draw(&self, context: &Context, pass: &Pass, settled: Settled, paused: Option<Said>) -> Sheet {
        let was_seen = |sheet: &&Sheet| sheet.printed || !context.utterances_after(sheet.moment).is_empty();
        let sheet = Sheet {
            number: self.latest().map_or(1, |latest| latest.number + 1),
            moment: pass.moment,
            printed: pass.printed,
            lines: lines(&pass.draft, &pass.start, &settled, pass.agents),
            draft: pass.draft.clone(),
            start: pass.start.clone(),
            settled,
            compared_with: self.sheets.iter().rfind(was_seen).or(self.sheets.first()).map(|sheet| sheet.number),
            warnings: pass.warnings.clone(),
            setback: None,
            paused,
        };
        match self.latest().filter(|latest| latest.repeats(&sheet)) {
            Some(same) => Sheet { number: same.number, compared_with: same.compared_with, ..sheet },
            None => sheet,
        }
    }
}
