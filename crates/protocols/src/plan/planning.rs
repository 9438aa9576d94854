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
    /// For `set`, the line's id; for `accept-fit`, the unit's.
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
}

impl Planning {
    pub fn replay(events: impl IntoIterator<Item = PlanningEvent>) -> Self {
        let mut planning = Self::default();
        events.into_iter().for_each(|event| planning.apply(event));
        planning
    }

    pub fn apply(&mut self, event: PlanningEvent) {
        match event {
            PlanningEvent::Shown(sheet) => self.paused = self.sheets.push_mut(*sheet).paused.clone(),
            PlanningEvent::Stopped(said) => self.paused = Some(said),
            PlanningEvent::Taken(record) => {
                let goal = self.sheets.pop().map(|sheet| sheet.draft.goal).unwrap_or_default();
                *self = Self { taken: Some((record, goal)), ..Self::default() };
            }
        }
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
        sheet.outline(self.sheets.iter().find(|earlier| Some(earlier.number) == sheet.compared_with))
    }

    pub fn pass(&self, context: &Context, pass: Pass) -> Result<Outcome, Refusal> {
        pass.draft.validate(&pass.agents.iter().map(|(host, _)| host.name()).collect::<Vec<_>>())?;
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
        Sheet {
            number: self.sheets.len() + 1,
            moment: pass.moment,
            printed: pass.printed,
            lines: lines(&pass.draft, &pass.start, &settled, pass.agents),
            draft: pass.draft.clone(),
            start: pass.start.clone(),
            settled,
            compared_with: self.sheets.iter().rfind(was_seen).map(|sheet| sheet.number),
            warnings: pass.warnings.clone(),
            setback: None,
            paused,
        }
    }
}
