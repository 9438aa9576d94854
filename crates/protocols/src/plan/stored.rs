//! A taken plan: all that a run, or a reader in another conversation, needs.

use owed_ledger::one_line;
use serde::{Deserialize, Serialize};

use super::contract::{Emission, Locator, Navigation};
use super::lines::{Line, lines};
use super::settled::{ACCEPTANCE_KEY, Proposer, Said, SetLine};
use super::{Agents, Authority, Draft, Limits, Outline, Row, Sheet, Start};

const RUN_DUTIES: &str = "Work that does not depend on the person goes ahead without them. They hear back once, when \
    the plan has run, with the result of every unit. Whatever does depend on them waits for that report, together \
    with the work that it held up. That includes any step that cannot be undone, if a doubt bears on it, whether the \
    plan carried the doubt or the work turned it up. Nothing is decided in their place.";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct StoredPlan {
    pub goal: String,
    pub start: Start,
    pub emission: Emission,
    pub authority: Vec<Authority>,
    /// Authority that cannot be undone and is in doubt. The agent does not get it.
    pub withheld: Vec<Authority>,
    /// The units that cannot be undone and are in doubt, by ref. They are not started.
    pub held_back: Vec<usize>,
    pub doubts: Vec<Doubt>,
    /// The agent's command, exactly as the sheet showed it.
    pub agent: String,
    pub setup: Option<String>,
    pub limits: Limits,
    /// What binds every run of it.
    pub duties: String,
    provenance: Vec<Provenance>,
    pub taken: Said,
    /// A plan that replaces this one starts from it.
    pub draft: Draft,
    /// The draft's questions that the person answered, each with its answer.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub answers: Vec<(String, String)>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Doubt {
    pub about: String,
    /// The ref of the unit that it bears on.
    pub unit: Option<usize>,
    pub text: String,
    pub because: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Provenance {
    line: Line,
    proposer: Proposer,
    /// The words that set it. Without them, the taking adopted it.
    set_by: Option<Said>,
}

impl StoredPlan {
    pub(super) fn of(sheet: &Sheet, taken: Said, agents: &Agents) -> Self {
        let (draft, settled) = (&sheet.draft, sheet.settled_by_taking(&taken));
        let (withheld, authority) = draft.all_authority().into_iter().partition(|line| draft.withholds(line));
        let doubts = draft.all_doubts().into_iter().map(|doubt| Doubt {
            unit: draft.units.iter().position(|unit| unit.is_named_by(&doubt.about)),
            about: doubt.about,
            text: doubt.text,
            because: doubt.because,
        });
        let provenance = lines(draft, &sheet.start, &settled, agents).into_iter().map(|line| {
            let setting = settled.setting(&line.key);
            let proposer = setting.as_ref().map_or(Proposer::Draft, |setting| setting.proposer);
            Provenance { line, proposer, set_by: setting.map(|setting| setting.said) }
        });
        Self {
            goal: draft.goal.trim().to_owned(),
            start: sheet.start.clone(),
            emission: draft.lower(&settled).emit(),
            authority,
            withheld,
            held_back: (0..draft.units.len()).filter(|&unit| draft.holds_back(&draft.units[unit])).collect(),
            doubts: doubts.collect(),
            agent: draft.agent_command(agents),
            setup: draft.run.setup.clone(),
            limits: draft.run.limits,
            duties: RUN_DUTIES.to_owned(),
            provenance: provenance.collect(),
            taken,
            draft: draft.clone(),
            answers: settled.answers.into_iter().map(|(question, (answer, _))| (question, answer)).collect(),
        }
    }

    /// How many units may be worked on at once.
    pub fn jobs(&self) -> usize {
        self.draft.run.jobs.unwrap_or(1)
    }

    /// The names of the units whose work this one starts from.
    pub fn after(&self, unit: &str) -> &[String] {
        self.draft.unit(unit).map_or(&[], |unit| &unit.after)
    }

    pub fn navigation(&self, locator: Locator) -> Navigation {
        let purpose = one_line(&self.goal);
        Navigation { purpose, locator, anchor: Some(self.start.commit.clone()) }
    }

    /// The plan as taken, and how each line came to stand.
    pub fn trace(&self, record: &str) -> Outline {
        self.trace_of(record, |_| true)
    }

    /// As [`Self::trace`], for someone who has the sheet before them: only what the taking itself settled.
    pub fn taking(&self, record: &str) -> Outline {
        let is_set_by_it = |line: &Provenance| line.set_by.as_ref().is_some_and(|said| said.turn == self.taken.turn);
        self.trace_of(record, |it| it.line.key == ACCEPTANCE_KEY || is_set_by_it(it))
    }

    fn trace_of(&self, record: &str, is_shown: impl Fn(&Provenance) -> bool) -> Outline {
        let mut outline = Outline::new(format!("Plan {record}, as taken"));
        for Provenance { line, proposer, set_by } in self.provenance.iter().filter(|it| is_shown(it)) {
            let mut row = line.row();
            row.notes.extend(set_by.clone().map(|said| SetLine { proposer: *proposer, said }.note()));
            outline.push(&line.heading, row);
        }
        let adopted = Row::new("That adopted", "Every line of the draft's that you had not set yourself.");
        outline.extend("How you took it", [Row::new("You said", self.taken.cited()), adopted]);
        outline
    }
}
