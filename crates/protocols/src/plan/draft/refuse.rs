//! What makes a draft malformed. A plan that merely has holes is not: its sheet shows them.

use std::cell::RefCell;
use std::collections::{BTreeSet, VecDeque};
use std::fmt;

use super::{Draft, JOBS_MAX, Power, Preset, Unit, WHOLE_PLAN};
use crate::plan::settled::ACCEPTANCE_KEY;

const UNITS_MAX: usize = 50;
const OBLIGATIONS_MAX: usize = 500;
const ATTEMPTS_MAX: u32 = 20;
const ID_CHARS_MAX: usize = 40;
/// The names of the lines that every sheet may have.
const RESERVED_IDS: [&str; 9] =
    [WHOLE_PLAN, "goal", "start", "replaces", "bundle", ACCEPTANCE_KEY, "agent", "setup", "limits"];

/// Why a judgment was not accepted. Nothing has changed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    pub place: Place,
    pub message: String,
}

/// A path into a draft, such as `units.0.covers`. Empty when the fault is not in the draft.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Place(pub Vec<String>);

/// A place that is being checked, and the faults found so far in the whole draft.
struct Spot<'a> {
    place: Place,
    faults: &'a RefCell<Vec<Refusal>>,
}

impl Refusal {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { place: Place::default(), message: message.into() }
    }
}

impl Place {
    #[must_use]
    pub fn at(&self, step: impl fmt::Display) -> Self {
        Self(self.0.iter().cloned().chain([step.to_string()]).collect())
    }
}

impl Spot<'_> {
    fn at(&self, step: impl fmt::Display) -> Self {
        Self { place: self.place.at(step), faults: self.faults }
    }

    fn each<'v, T>(&self, key: &str, values: &'v [T]) -> Vec<(Self, &'v T)> {
        let list = self.at(key);
        values.iter().enumerate().map(|(index, value)| (list.at(index), value)).collect()
    }

    /// Only the first fault of a place is kept, since the others tend to follow from it.
    fn require(&self, holds: bool, message: impl fmt::Display) {
        let mut faults = self.faults.borrow_mut();
        if !holds && faults.iter().all(|fault| fault.place != self.place) {
            faults.push(Refusal { place: self.place.clone(), message: message.to_string() });
        }
    }

    fn at_most(&self, key: &str, count: usize, limit: usize) {
        self.at(key).require(count <= limit, format_args!("a plan has at most {limit} {key}"))
    }

    fn text(&self, key: &str, text: &str) {
        self.at(key).require(!text.trim().is_empty(), format_args!("`{key}` is blank; fill it in"))
    }

    /// A sheet shows a command on one line, and must show all that it does.
    fn command(&self, key: &str, command: &str) {
        self.text(key, command);
        let hides = |character: char| character.is_control() || (character.is_whitespace() && character != ' ');
        self.at(key).require(!command.contains(hides), "a command must be one line; join its parts with `&&`")
    }

    fn path(&self, path: &str) {
        let leaves = path.starts_with(['/', '~', ':']) || path.split('/').any(|part| part == "..");
        let is_plain = !path.trim().is_empty() && !path.contains(char::is_control);
        self.require(is_plain && !leaves, "give a path or glob inside the repository, from its root")
    }

    fn pins(&self, pins: &[String]) {
        self.each("pins", pins).into_iter().for_each(|(place, pin)| place.path(pin))
    }
}

impl Draft {
    /// Every fault. `agents` are the names that `run.agent` may have.
    pub fn faults(&self, agents: &[&str]) -> Vec<Refusal> {
        let faults = RefCell::default();
        let root = Spot { place: Place::default(), faults: &faults };
        root.at_most("units", self.units.len(), UNITS_MAX);
        root.at_most("obligations", self.obligations.len(), OBLIGATIONS_MAX);
        if !faults.borrow().is_empty() {
            return faults.take();
        }
        if let Some(Preset(agent)) = &self.run.agent {
            let unknown = format!("unknown variant `{agent}`, expected one of `{}`", agents.join("`, `"));
            root.at("run").at("agent").require(agents.contains(&agent.as_str()), unknown);
        }
        root.text("goal", &self.goal);
        self.validate_run(&root.at("run"));
        let ids = self.validate_ids(&root);
        self.validate_obligations(&root);
        root.each("units", &self.units).into_iter().for_each(|(place, unit)| self.validate_unit(&place, unit));
        self.validate_order(&root);
        self.validate_whole_goal(&root);
        self.validate_authority(&root);
        self.validate_remarks(&root, &ids);
        faults.take()
    }

    fn validate_run(&self, place: &Spot<'_>) {
        let run = &self.run;
        place.require(run.agent.is_some() != run.command.is_some(), "give either `agent` or `command`");
        place.at("model").require(run.model.is_none() || run.agent.is_some(), "`model` goes with `agent`");
        for (key, command) in [("command", &run.command), ("setup", &run.setup), ("model", &run.model)] {
            command.iter().for_each(|command| place.command(key, command));
        }
        let has_jobs = run.jobs.is_none_or(|jobs| (1..=JOBS_MAX).contains(&jobs));
        place.at("jobs").require(has_jobs, format_args!("give from 1 to {JOBS_MAX} jobs"));
        let is_bounded = (1..=ATTEMPTS_MAX).contains(&run.limits.attempts);
        place.at("limits").at("attempts").require(is_bounded, format_args!("give from 1 to {ATTEMPTS_MAX} attempts"))
    }

    fn validate_ids(&self, root: &Spot<'_>) -> BTreeSet<&str> {
        let obligations = root.each("obligations", &self.obligations).into_iter().map(|(place, it)| (place, &it.id));
        let units = root.each("units", &self.units).into_iter().map(|(place, it)| (place, &it.id));
        let conditions = root.each("conditions", &self.conditions).into_iter().map(|(place, it)| (place, &it.id));
        let mut ids = BTreeSet::new();
        for (place, id) in obligations.chain(units).chain(conditions) {
            let is_word = id.chars().all(|character| character.is_alphanumeric() || "-_".contains(character));
            let place = place.at("id");
            place.require(
                is_word && (1..=ID_CHARS_MAX).contains(&id.chars().count()),
                format_args!("an id is 1 to {ID_CHARS_MAX} letters, digits, `-` or `_`"),
            );
            let is_free = !RESERVED_IDS.contains(&id.as_str()) && ids.insert(id.as_str());
            place.require(is_free, format_args!("`{id}` already names something else; choose another id"));
        }
        ids
    }

    fn validate_obligations(&self, root: &Spot<'_>) {
        let mut seen = BTreeSet::new();
        for (place, obligation) in root.each("obligations", &self.obligations) {
            place.text("text", &obligation.text);
            place.at("text").require(seen.insert(obligation.lower()), "this obligation is listed twice; keep one");
            obligation.out_of_scope.iter().for_each(|it| place.at("out_of_scope").text("because", &it.because));
        }
    }

    fn validate_unit(&self, place: &Spot<'_>, unit: &Unit) {
        let known = |place: Spot<'_>, id: &str| {
            place.require(self.obligation(id).is_some(), format_args!("no obligation has the id `{id}`"));
        };
        let aimed = |place: &Spot<'_>, named: &Option<String>| match unit.target(named.as_ref()) {
            Some(id) => known(place.at("for"), id),
            None => place.at("for").require(unit.covers().is_empty(), "say with `for` which obligation this is for"),
        };
        place.text("text", &unit.text);
        place.text("seam", unit.seam());
        place.at("covers").require(!unit.covers().is_empty(), "a unit covers at least one obligation");
        place.each("covers", unit.covers()).into_iter().for_each(|(place, id)| known(place, id));
        place.each("gaps", &unit.gaps).into_iter().for_each(|(place, gap)| aimed(&place, &gap.obligation));
        for (place, reservation) in place.each("reservations", &unit.reservations) {
            aimed(&place, &reservation.obligation);
            place.text("because", &reservation.because);
        }
        for (place, check) in place.each("checks", &unit.checks) {
            aimed(&place, &check.obligation);
            place.command("run", &check.run);
            place.pins(&check.pins);
            let is_same =
                |other: &Option<String>| unit.target(other.as_ref()) == unit.target(check.obligation.as_ref());
            let has_gap = unit.gaps.iter().any(|gap| is_same(&gap.obligation));
            let is_reserved = unit.reservations.iter().any(|held| is_same(&held.obligation));
            place.at("partial").require(
                !check.partial || has_gap || is_reserved,
                "a partial check needs a gap or a reservation for the rest of its obligation",
            );
            if let Some(wording) = &check.sharpens {
                place.text("sharpens", wording);
                place.at("sharpens").require(!has_gap, "a sharpened check covers its whole obligation; drop the gap");
            }
        }
    }

    fn validate_order(&self, root: &Spot<'_>) {
        let mut named = BTreeSet::new();
        for (place, unit) in root.each("units", &self.units) {
            for (place, id) in place.each("after", &unit.after) {
                place.require(self.unit(id).is_some(), format_args!("no unit has the id `{id}`"));
            }
            if let Some(cycle) = self.cycle_through(unit).filter(|_| !named.contains(unit.id.as_str())) {
                let message = format!("these units form a cycle, so none could start: {}", cycle.join(" after "));
                place.at("after").require(false, message);
                named.extend(cycle);
            }
        }
    }

    /// The shortest chain of `after` that leads from the unit back to it.
    fn cycle_through<'a>(&'a self, start: &'a Unit) -> Option<Vec<&'a str>> {
        let (mut chains, mut seen) = (VecDeque::from([(start, vec![start.id.as_str()])]), BTreeSet::new());
        while let Some((last, chain)) = chains.pop_front() {
            for next in last.after.iter().filter_map(|id| self.unit(id)).filter(|next| seen.insert(&next.id)) {
                let longer = [chain.as_slice(), &[next.id.as_str()]].concat();
                if next.id == start.id {
                    return Some(longer);
                }
                chains.push_back((next, longer));
            }
        }
        None
    }

    fn validate_whole_goal(&self, root: &Spot<'_>) {
        for (place, condition) in root.each("conditions", &self.conditions) {
            place.text("text", &condition.text);
            place.command("run", &condition.run);
            place.pins(&condition.pins);
            place.text("because", &condition.because);
            let is_acceptance = condition.scope.iter().any(|scope| scope.to_lowercase().contains("acceptance"));
            place.at("scope").require(!is_acceptance, "acceptance is no condition; propose it under `[acceptance]`");
        }
        let Some(criterion) = &self.acceptance else { return };
        let place = root.at("acceptance");
        place.text("text", &criterion.text);
        criterion.run.iter().for_each(|run| place.command("run", run));
        place.at("pins").require(criterion.run.is_some() || criterion.pins.is_empty(), "`pins` go with `run`");
        place.pins(&criterion.pins)
    }

    fn validate_authority(&self, root: &Spot<'_>) {
        for (place, line) in root.each("authority", &self.authority) {
            place.command("target", &line.target);
            place.text("limit", &line.limit);
            // A host would read these as the end of one permission and the start of another.
            let is_one_rule = line.kind == Power::Other || !line.target.contains(['(', ')', ',']);
            place.at("target").require(is_one_rule, "a target cannot hold `(`, `)` or `,`; give each its own line");
            if line.kind == Power::Edit {
                place.at("target").path(&line.target);
            }
        }
    }

    fn validate_remarks(&self, root: &Spot<'_>, ids: &BTreeSet<&str>) {
        for (place, doubt) in root.each("doubts", &self.doubts) {
            let about = doubt.about.as_str();
            let is_target = self.authority.iter().any(|line| line.target == about);
            let is_known = ids.contains(about) || is_target || [WHOLE_PLAN, ACCEPTANCE_KEY].contains(&about);
            let hint = r#"name an id, an authority's target, "acceptance" or "plan""#;
            place.at("about").require(is_known, format_args!("the plan has no `{about}`; {hint}"));
            place.text("text", &doubt.text);
            place.text("because", &doubt.because);
        }
        for (place, question) in root.each("questions", &self.questions) {
            place.text("text", &question.text);
            let recommended = question.options.iter().filter(|option| option.recommended_because.is_some()).count();
            place.at("options").require(!question.options.is_empty(), "a question offers at least one option");
            place.at("options").require(recommended <= 1, "recommend one option at most");
            for (place, option) in place.each("options", &question.options) {
                place.text("action", &option.action);
                place.text("consequence", &option.consequence);
                option.recommended_because.iter().for_each(|why| place.text("recommended_because", why));
            }
        }
        let Some(bundle) = &self.bundle else { return };
        root.at("bundle").at("outcomes").require(bundle.outcomes.len() > 1, "a bundle has at least two outcomes");
        root.at("bundle").text("bond", &bundle.bond)
    }
}
