//! One showing of the whole plan.

use derive_more::Display;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::blockers::blockers;
use super::contract::{Fit, Status};
use super::draft::Unit;
use super::lines::{Line, find};
use super::settled::{AcceptanceChoice, Said, Settled};
use super::{Draft, Outline, Row, Tone};
use crate::ground::Moment;

/// Where a plan starts from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Start {
    pub repository: String,
    pub commit: String,
    /// The taken plan that this one replaces.
    pub replaces: Option<String>,
}

/// The record of what was shown.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sheet {
    pub number: usize,
    pub(super) moment: Moment,
    /// `owed` printed it. Otherwise an agent was to pass it on.
    pub(super) printed: bool,
    pub draft: Draft,
    pub start: Start,
    pub(super) settled: Settled,
    pub(super) lines: Vec<Line>,
    /// The number of the last sheet that the person is known to have seen, or else of the first.
    pub(super) compared_with: Option<usize>,
    pub(super) warnings: Vec<String>,
    pub setback: Option<Setback>,
    /// The stop that the person has not returned from.
    pub(super) paused: Option<Said>,
}

/// Why the plan was not taken, although the person said to take it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Setback {
    #[display("Something is still in the way.")]
    Blocked,
    #[display("The plan changed after the sheet that you answered. This is how it stands now.")]
    Changed,
    #[display("There is something to mind that the sheet which you answered did not have.")]
    NewWarning,
    #[display("The last sheet did not reach you whole. It lacked `{missing}`.")]
    NotPassedOn { missing: String },
    #[display("You had stopped work on this plan. Say that you return to it.")]
    Paused,
    #[display("Record {record} was written, but {missing}. Nothing was handed off; take the plan again.")]
    BadWrite { record: String, missing: String },
}

impl Sheet {
    #[must_use]
    pub fn set_back(self, setback: Setback) -> Self {
        Self { setback: Some(setback), ..self }
    }

    pub fn status(&self) -> Status {
        self.draft.lower(&self.settled).status()
    }

    /// What would still stand in the way if the person took the plan now.
    pub fn blockers(&self) -> Vec<String> {
        // The blockers do not depend on the words of the taking, so blank ones stand in.
        let blank = Said { turn: "".into(), moment: self.moment, quote: String::new() };
        blockers(&self.draft.lower(&self.settled_by_taking(&blank)), &self.unjudged())
    }

    /// The units of which nobody has said whether they fit.
    pub fn unjudged(&self) -> Vec<&str> {
        let is_open = |unit: &&Unit| self.settled.fit_of(unit).is_none() && !self.settled.fits.contains_key(&unit.id);
        self.draft.units.iter().filter(is_open).map(|unit| unit.id.as_str()).collect()
    }

    /// Whether it is the same sheet, drawn at another time.
    pub(super) fn repeats(&self, other: &Self) -> bool {
        (&self.draft, &self.start, &self.settled) == (&other.draft, &other.start, &other.settled)
            && (&self.lines, &self.warnings) == (&other.lines, &other.warnings)
    }

    /// A taking adopts the draft's criterion, and each unit shown as too large with a doubt beside it.
    pub(super) fn settled_by_taking(&self, said: &Said) -> Settled {
        let mut settled = self.settled.clone();
        if let (None, Some(criterion)) = (&settled.acceptance, &self.draft.acceptance) {
            settled.acceptance = Some((AcceptanceChoice::Adopted(criterion.text.trim().to_owned()), said.clone()));
        }
        for unit in self.draft.units.iter().filter(|unit| unit.fit == Some(Fit::Overflows)) {
            if self.draft.doubts.iter().any(|doubt| doubt.about == unit.id) {
                settled.fits.entry(unit.id.clone()).or_insert_with(|| said.clone());
            }
        }
        settled
    }

    /// A line is marked if any of the `earlier` sheets lacks it or has it otherwise.
    pub(super) fn outline(&self, earlier: &[&Self]) -> Outline {
        let mut outline = Outline::new(format!("Plan, sheet {}", self.number));
        for line in &self.lines {
            let mut row = line.row();
            row.notes.extend(self.settled.setting(&line.key).map(|setting| setting.note()));
            row.change = earlier.iter().find_map(|earlier| match find(&earlier.lines, &line.key) {
                None => Some("new"),
                Some(was) => (was != line).then_some("changed"),
            });
            outline.push(&line.heading, row);
        }
        let earlier_lines = earlier.iter().flat_map(|earlier| &earlier.lines).unique_by(|line| &line.key);
        for gone in earlier_lines.filter(|line| find(&self.lines, &line.key).is_none()) {
            outline.push("Gone since the last sheet", Row { notes: Vec::new(), ..gone.row() }.toned(Tone::Warning));
        }
        outline.extend("Questions for you", self.questions());
        outline.extend("What now", self.closing());
        outline
    }

    fn questions(&self) -> Vec<Row> {
        let mut rows = Vec::new();
        if self.draft.bundle.is_some() {
            rows.push(Row::new("Question", "Which of these outcomes is this plan for?"));
            rows.push(option_row('a', "Name one to its drafter, or edit it.", "the plan is drawn again for it alone."));
            rows.push(option_row('b', "Take the plan as it is.", "they run as one, with the doubt attached."));
        }
        for (question, number) in self.draft.questions.iter().zip(1..) {
            rows.push(Row::new(format!("Question {number}"), &question.text));
            for (option, letter) in question.options.iter().zip(option_letters()) {
                let mut row = option_row(letter, &option.action, &option.consequence);
                row.reply = Some(format!("answer {number} {letter}"));
                row.notes.extend(option.recommended_because.iter().map(|why| format!("Recommended: {why}")));
                rows.push(row);
            }
        }
        rows
    }

    fn closing(&self) -> Vec<Row> {
        let mut rows = vec![Row::new("Written by", "Whoever drafted it, unless a line says that it is yours.")];
        rows.extend(self.warnings.iter().map(|warning| Row::new("Mind", warning).toned(Tone::Warning)));
        rows.extend(self.setback.iter().map(|setback| Row::new("Not taken", setback.to_string()).toned(Tone::Bad)));
        let blockers = self.blockers();
        rows.extend(blockers.iter().map(|blocker| Row::new("In the way", blocker).toned(Tone::Bad)));
        if blockers.is_empty() {
            let then = match self.draft.units.is_empty() {
                true => "It has no units, so nothing will run.",
                false => "The run then starts on a branch of its own, unless you keep the start for yourself.",
            };
            let text = format!("Do you take this plan, with its gaps, doubts and authority? {then}");
            rows.push(Row::new("Ready", text).toned(Tone::Good));
        }
        rows
    }
}

pub(super) fn option_letters() -> impl Iterator<Item = char> {
    ('a'..='z').cycle()
}

fn option_row(letter: char, action: &str, consequence: &str) -> Row {
    Row::new(format!("  {letter}"), action).noting(format!("Then: {consequence}"))
}
