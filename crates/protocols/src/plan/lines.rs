//! The whole plan as lines in everyday words. The person who takes a plan agrees to these lines and to nothing else.

use serde::{Deserialize, Serialize};

use super::contract::{Acceptance, Fit, Kind};
use super::draft::{Doubt, Draft, EVERY_FILE, HEURISTIC, Obligation, Unit, WHOLE_PLAN};
use super::settled::{ACCEPTANCE_KEY, AcceptanceChoice, FIT_KEY_SUFFIX, Settled};
use super::{Agents, Row, Start, Tone};

const WHOLE_GOAL: &str = "The whole goal";
const THE_RUN: &str = "The run";
const ANSWERS: &str = "Your answers";
const NO_UNIT: &str = "In no unit";
const COMMIT_DIGITS: usize = 10;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Line {
    /// Names the line from one sheet to the next.
    pub(super) key: String,
    pub(super) heading: String,
    pub(super) label: String,
    pub(super) text: String,
    pub(super) command: Option<String>,
    pub(super) notes: Vec<String>,
    pub(super) warns: bool,
}

impl Line {
    fn note(&mut self, note: impl Into<String>) -> &mut Self {
        self.notes.push(note.into());
        self
    }

    fn warn(&mut self) -> &mut Self {
        self.warns = true;
        self
    }

    fn probe(&mut self, run: &str, pins: &[String]) -> &mut Self {
        self.command = Some(run.to_owned());
        match pins.is_empty() {
            true => self.warn().note("Nothing is pinned, so the run could change this check to pass it."),
            false => self.note(format!("Pinned: {}", pins.join(", "))),
        }
    }

    /// Whether it says the same, wherever it stands.
    pub(super) fn says_same_as(&self, other: &Self) -> bool {
        *self == Self { heading: self.heading.clone(), ..other.clone() }
    }

    pub(super) fn row(&self) -> Row {
        let row = Row::new(&self.label, &self.text).toned(if self.warns { Tone::Warning } else { Tone::Plain });
        Row { command: self.command.clone(), notes: self.notes.clone(), ..row }
    }
}

pub(super) fn find<'a>(lines: &'a [Line], key: &str) -> Option<&'a Line> {
    lines.iter().find(|line| line.key == key)
}

pub(super) fn lines(draft: &Draft, start: &Start, settled: &Settled, agents: &Agents) -> Vec<Line> {
    let mut writer = Writer { draft, settled, doubts: draft.all_doubts(), heading: String::new(), lines: Vec::new() };
    writer.goal(start);
    draft.units.iter().for_each(|unit| writer.unit(unit));
    writer.whole_goal();
    writer.run(agents);
    writer.outside();
    writer.answers();
    writer.lines
}

struct Writer<'a> {
    draft: &'a Draft,
    settled: &'a Settled,
    doubts: Vec<Doubt>,
    heading: String,
    lines: Vec<Line>,
}

impl Writer<'_> {
    /// Adds a line. If its key is in use, a number is added to it: `parse/check`, `parse/check2`.
    fn line(&mut self, key: &str, label: &str, text: impl Into<String>) -> &mut Line {
        let mut numbered = (1..).map(|number| if number == 1 { key.to_owned() } else { format!("{key}{number}") });
        let key = numbered.find(|key| find(&self.lines, key).is_none()).unwrap_or_default();
        let (heading, label) = (self.heading.clone(), label.to_owned());
        self.lines.push_mut(Line { key, heading, label, text: text.into(), ..Line::default() })
    }

    fn doubts(&mut self, about: &str) {
        for doubt in self.doubts.extract_if(.., |doubt| doubt.about == about).collect::<Vec<_>>() {
            let because = format!("Because: {}", doubt.because);
            self.line(&format!("{about}/doubt"), "Doubt", doubt.text).warn().note(because);
        }
    }

    fn goal(&mut self, start: &Start) {
        self.line("goal", "Goal", self.draft.goal.trim());
        if let Some(bundle) = &self.draft.bundle {
            self.line("bundle", "Really several", bundle.outcomes.join("; ")).warn();
        }
        self.doubts(WHOLE_PLAN);
        let commit: String = start.commit.chars().take(COMMIT_DIGITS).collect();
        self.line("start", "Starts from", format!("commit {commit} of {}", start.repository));
        if let Some(earlier) = &start.replaces {
            self.line("replaces", "Replaces", format!("plan {earlier}"));
            self.doubts("replaces");
        }
    }

    fn unit(&mut self, unit: &Unit) {
        let (draft, id) = (self.draft, &unit.id);
        self.heading = format!("Unit {id}");
        self.line(id, "Does", unit.text.trim());
        if !unit.after.is_empty() {
            self.line(&format!("{id}/after"), "Comes after", unit.after.join(", "))
                .note("It starts from that work once its checks pass, before you have judged any of it.");
        }
        for obligation in unit.covers().iter().filter_map(|id| draft.obligation(id)) {
            match unit.covers {
                Some(_) => self.obligation("Must hold", &obligation),
                None => {
                    let line = self.line(&format!("{id}/holds"), "Must hold", obligation.text.trim());
                    line.note("Derived: the unit names no obligation, so its text is the one.")
                }
            };
            self.records(unit, |named| named == obligation.id);
            self.doubts(&obligation.id);
        }
        self.records(unit, |named| unit.covers().iter().all(|covered| covered != named));
        let completes = |kind: Kind| kind == Kind::Completion;
        let can_tell =
            unit.checks.iter().map(|it| it.kind).chain(unit.reservations.iter().map(|it| it.kind)).any(completes);
        if !can_tell && unit.gaps.iter().any(|gap| completes(gap.kind)) {
            self.line(&format!("{id}/done"), "Done when", "The run cannot tell when this unit is done.").warn();
        }
        self.fit(unit);
        let seam = match unit.seam.as_deref() {
            None => "A rule of thumb; the draft gives no reason.",
            Some(HEURISTIC) => "A rule of thumb; the goal has no natural break here.",
            Some(seam) => seam,
        };
        self.line(&format!("{id}/seam"), "Why this cut", seam);
        for (key, label, notes) in [("needs", "Calls for", &unit.capabilities), ("snags", "Snags", &unit.feasibility)] {
            if !notes.is_empty() {
                self.line(&format!("{id}/{key}"), label, notes.join("; "));
            }
        }
        if unit.irreversible {
            let text =
                if draft.holds_back(unit) { "No, and it is in doubt, so it will not be started." } else { "No." };
            self.line(&format!("{id}/undo"), "Can be undone", text).warn();
        }
        self.doubts(id);
    }

    fn obligation(&mut self, label: &str, obligation: &Obligation) -> &mut Line {
        let line = self.line(&obligation.id, label, obligation.text.trim());
        line.notes.extend(obligation.evidence.iter().map(|evidence| format!("From: {evidence}")));
        line
    }

    /// The unit's checks, gaps and reservations for the chosen obligations.
    fn records(&mut self, unit: &Unit, is_chosen: impl Fn(&str) -> bool) {
        let chosen = |named: &Option<String>| unit.target(named.as_ref()).filter(|id| is_chosen(id)).map(str::to_owned);
        let derived = |named: &Option<String>| {
            named.is_none().then(|| "Derived: it is for the unit's only obligation.".to_owned())
        };
        for check in &unit.checks {
            let Some(id) = chosen(&check.obligation) else { continue };
            let label = if check.kind == Kind::Invariant { "Kept true by" } else { "Done when" };
            let sharpened = check.sharpens.as_ref().map(|wording| format!("The draft reads it as: {wording}"));
            let line = self.line(&format!("{id}/check"), label, sharpened.unwrap_or_default());
            let notes = &mut line.probe(&check.run, &check.pins).notes;
            notes.extend(check.partial.then(|| "This checks only part of it.".to_owned()));
            notes.extend(derived(&check.obligation));
        }
        let when = |kind| if kind == Kind::Invariant { "it stays true" } else { "it is done" };
        for gap in &unit.gaps {
            let Some(id) = chosen(&gap.obligation) else { continue };
            let text = format!("Nothing will check that {}.", when(gap.kind));
            self.line(&format!("{id}/gap"), "Not checked", text).warn().notes.extend(derived(&gap.obligation));
        }
        for held in &unit.reservations {
            let Some(id) = chosen(&held.obligation) else { continue };
            let text = format!("Whether {}, by {}", when(held.kind), or_unnamed(&held.ground));
            let line = self.line(&format!("{id}/reservation"), "You judge", text);
            line.note(format!("Because: {}", held.because)).notes.extend(derived(&held.obligation));
        }
    }

    fn fit(&mut self, unit: &Unit) {
        let (stretch, fit) = (self.draft.run.limits.stretch, self.settled.fit_of(unit));
        let verdict = match fit {
            Some(Fit::Fits) => format!("Yes, in one attempt of {stretch}."),
            Some(Fit::Overflows) => format!("No, it needs more than one attempt of {stretch}."),
            Some(Fit::Indeterminate) => format!("Nobody can tell if one attempt of {stretch} is enough."),
            None => format!("The draft does not say if one attempt of {stretch} is enough."),
        };
        let taken = if self.settled.fits.contains_key(&unit.id) { " You take it all the same." } else { "" };
        self.line(&format!("{}{FIT_KEY_SUFFIX}", unit.id), "Small enough", verdict + taken).warns =
            fit != Some(Fit::Fits);
    }

    fn whole_goal(&mut self) {
        let draft = self.draft;
        self.heading = WHOLE_GOAL.to_owned();
        for condition in &draft.conditions {
            let label = if condition.kind == Kind::Invariant { "Stays true" } else { "True at the end" };
            let line = self.line(&condition.id, label, condition.text.trim()).probe(&condition.run, &condition.pins);
            line.note(format!("A pass shows it because: {}", condition.because));
            line.notes.extend(condition.scope.iter().map(|scope| format!("Concerns: {scope}")));
            self.doubts(&condition.id);
        }
        let proposed =
            draft.acceptance.as_ref().map(|criterion| AcceptanceChoice::Adopted(criterion.text.trim().to_owned()));
        let choice = self.settled.acceptance.as_ref().map(|(choice, _)| choice.clone()).or(proposed);
        let line = self.line(ACCEPTANCE_KEY, "Accepted when", "");
        match choice.as_ref().map(|choice| draft.lower_acceptance(choice)) {
            None => line.warn().text = "Not settled.".to_owned(),
            Some(Acceptance::Reserved) => line.text = "Left open on purpose: you judge the result.".to_owned(),
            Some(Acceptance::Waived) => line.text = "Waived: there is no test of the whole goal.".to_owned(),
            Some(Acceptance::Defined { criterion, probe }) => {
                line.text = criterion;
                match probe {
                    Some(probe) => line.probe(&probe.run, &probe.pins),
                    None => line.note("No command decides this, so you will be asked."),
                };
            }
        }
        if let Some(AcceptanceChoice::Adopted(_)) = choice {
            line.note("The draft's criterion.");
        }
        self.doubts(ACCEPTANCE_KEY);
    }

    fn run(&mut self, agents: &Agents) {
        let draft = self.draft;
        self.heading = THE_RUN.to_owned();
        for authority in draft.all_authority() {
            let target = if authority.target == EVERY_FILE { "any file" } else { &authority.target };
            let label = format!("May {}", authority.kind);
            let line = self.line(&authority.target, &label, format!("{target}: {}", authority.limit));
            if draft.withholds(&authority) {
                line.warn().note("Withheld: it cannot be undone, and it is in doubt.");
            } else if authority.irreversible {
                line.warn().note("This cannot be undone.");
            }
            self.doubts(&authority.target);
        }
        if let Some(setup) = &draft.run.setup {
            self.line("setup", "First", "").command = Some(setup.clone());
        }
        self.line("agent", "Who works", "").command = Some(draft.agent_command(agents));
        let super::Limits { attempts, stretch, check, total } = draft.run.limits;
        let limits = format!("{attempts} × {stretch} for a unit, {check} for a check, {total} in all.");
        self.line("limits", "How long", limits);
        if let Some(jobs) = draft.run.jobs.filter(|&jobs| jobs > 1) {
            self.line("run/jobs", "At once", format!("Up to {jobs} units, each in a worktree of its own."))
                .note("Their work is brought together one unit at a time, and checked again.");
        }
    }

    fn answers(&mut self) {
        self.heading = ANSWERS.to_owned();
        for question in &self.draft.questions {
            let Some((answer, said)) = self.settled.answers.get(&question.text) else { continue };
            self.line("question/answer", "You answered", format!("{} — {answer}", question.text.trim()))
                .note("Every brief has this. It changes no other line.")
                .note(format!("Yours: {}", said.cited()));
        }
    }

    fn outside(&mut self) {
        let draft = self.draft;
        self.heading = NO_UNIT.to_owned();
        for obligation in &draft.obligations {
            if let Some(declared) = &obligation.out_of_scope {
                let (guard, because) = (or_unnamed(&declared.guarded_by), &declared.because);
                self.obligation("Out of scope", obligation)
                    .note(format!("Must be guarded by {guard}. Because: {because}"));
            } else if obligation.always {
                self.obligation("Always asked", obligation).note("The project asks this of every change.");
            } else if draft.units.iter().all(|unit| !unit.covers().contains(&obligation.id)) {
                self.obligation("Missed", obligation).warn();
            }
            self.doubts(&obligation.id);
        }
    }
}

fn or_unnamed(text: &str) -> &str {
    Some(text.trim()).filter(|text| !text.is_empty()).unwrap_or("something not yet named")
}
