//! What makes a draft malformed. A plan that merely has holes is not: its sheet shows them.

use std::collections::BTreeSet;
use std::fmt;

use super::{Draft, Power, Preset, Unit, WHOLE_PLAN};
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

type Checked = Result<(), Refusal>;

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

    fn each<'a, T>(&self, key: &str, values: &'a [T]) -> impl Iterator<Item = (Self, &'a T)> + use<'a, T> {
        let list = self.at(key);
        values.iter().enumerate().map(move |(index, value)| (list.at(index), value))
    }

    fn require(&self, holds: bool, message: impl fmt::Display) -> Checked {
        if holds { Ok(()) } else { Err(Refusal { place: self.clone(), message: message.to_string() }) }
    }

    fn at_most(&self, key: &str, count: usize, limit: usize) -> Checked {
        self.at(key).require(count <= limit, format_args!("a plan has at most {limit} {key}"))
    }

    fn text(&self, key: &str, text: &str) -> Checked {
        self.at(key).require(!text.trim().is_empty(), format_args!("`{key}` is blank; fill it in"))
    }

    /// A sheet shows a command on one line, and must show all that it does.
    fn command(&self, key: &str, command: &str) -> Checked {
        self.text(key, command)?;
        let hides = |character: char| character.is_control() || (character.is_whitespace() && character != ' ');
        self.at(key).require(!command.contains(hides), "a command must be one line; join its parts with `&&`")
    }

    fn path(&self, path: &str) -> Checked {
        let leaves = path.starts_with(['/', '~', ':']) || path.split('/').any(|part| part == "..");
        let is_plain = !path.trim().is_empty() && !path.contains(char::is_control);
        self.require(is_plain && !leaves, "give a path or glob inside the repository, from its root")
    }

    fn pins(&self, pins: &[String]) -> Checked {
        self.each("pins", pins).try_for_each(|(place, pin)| place.path(pin))
    }
}

impl Draft {
    /// `agents` are the names that `run.agent` may have.
    pub fn validate(&self, agents: &[&str]) -> Result<(), Refusal> {
        let root = Place::default();
        if let Some(Preset(agent)) = &self.run.agent {
            let unknown = format!("unknown variant `{agent}`, expected one of `{}`", agents.join("`, `"));
            root.at("run").at("agent").require(agents.contains(&agent.as_str()), unknown)?;
        }
        root.text("goal", &self.goal)?;
        root.at_most("units", self.units.len(), UNITS_MAX)?;
        root.at_most("obligations", self.obligations.len(), OBLIGATIONS_MAX)?;
        self.validate_run(&root.at("run"))?;
        let ids = self.validate_ids(&root)?;
        self.validate_obligations(&root)?;
        root.each("units", &self.units).try_for_each(|(place, unit)| self.validate_unit(&place, unit))?;
        self.validate_whole_goal(&root)?;
        self.validate_authority(&root)?;
        self.validate_remarks(&root, &ids)
    }

    fn validate_run(&self, place: &Place) -> Checked {
        let run = &self.run;
        place.require(run.agent.is_some() != run.command.is_some(), "give either `agent` or `command`")?;
        place.at("model").require(run.model.is_none() || run.agent.is_some(), "`model` goes with `agent`")?;
        for (key, command) in [("command", &run.command), ("setup", &run.setup), ("model", &run.model)] {
            command.iter().try_for_each(|command| place.command(key, command))?;
        }
        let is_bounded = (1..=ATTEMPTS_MAX).contains(&run.limits.attempts);
        place.at("limits").at("attempts").require(is_bounded, format_args!("give from 1 to {ATTEMPTS_MAX} attempts"))
    }

    fn validate_ids(&self, root: &Place) -> Result<BTreeSet<&str>, Refusal> {
        let obligations = root.each("obligations", &self.obligations).map(|(place, it)| (place, &it.id));
        let units = root.each("units", &self.units).map(|(place, it)| (place, &it.id));
        let conditions = root.each("conditions", &self.conditions).map(|(place, it)| (place, &it.id));
        let mut ids = BTreeSet::new();
        for (place, id) in obligations.chain(units).chain(conditions) {
            let is_word = id.chars().all(|character| character.is_alphanumeric() || "-_".contains(character));
            let place = place.at("id");
            place.require(
                is_word && (1..=ID_CHARS_MAX).contains(&id.chars().count()),
                format_args!("an id is 1 to {ID_CHARS_MAX} letters, digits, `-` or `_`"),
            )?;
            let is_free = !RESERVED_IDS.contains(&id.as_str()) && ids.insert(id.as_str());
            place.require(is_free, format_args!("`{id}` already names something else; choose another id"))?;
        }
        Ok(ids)
    }

    fn validate_obligations(&self, root: &Place) -> Checked {
        let mut seen = BTreeSet::new();
        for (place, obligation) in root.each("obligations", &self.obligations) {
            place.text("text", &obligation.text)?;
            place.at("text").require(seen.insert(obligation.lower()), "this obligation is listed twice; keep one")?;
            obligation.out_of_scope.iter().try_for_each(|it| place.at("out_of_scope").text("because", &it.because))?;
        }
        Ok(())
    }

    fn validate_unit(&self, place: &Place, unit: &Unit) -> Checked {
        let known = |place: Place, id: &str| {
            place.require(self.obligation(id).is_some(), format_args!("no obligation has the id `{id}`"))
        };
        place.text("text", &unit.text)?;
        place.text("seam", &unit.seam)?;
        place.at("covers").require(!unit.covers.is_empty(), "a unit covers at least one obligation")?;
        place.each("covers", &unit.covers).try_for_each(|(place, id)| known(place, id))?;
        place.each("gaps", &unit.gaps).try_for_each(|(place, gap)| known(place.at("for"), &gap.obligation))?;
        for (place, reservation) in place.each("reservations", &unit.reservations) {
            known(place.at("for"), &reservation.obligation)?;
            place.text("because", &reservation.because)?;
        }
        for (place, check) in place.each("checks", &unit.checks) {
            known(place.at("for"), &check.obligation)?;
            place.command("run", &check.run)?;
            place.pins(&check.pins)?;
            let has_gap = unit.gaps.iter().any(|gap| gap.obligation == check.obligation);
            let is_reserved = unit.reservations.iter().any(|held| held.obligation == check.obligation);
            place.at("partial").require(
                !check.partial || has_gap || is_reserved,
                "a partial check needs a gap or a reservation for the rest of its obligation",
            )?;
            if let Some(wording) = &check.sharpens {
                place.text("sharpens", wording)?;
                let message = "a sharpened check covers its whole obligation; drop the gap";
                place.at("sharpens").require(!has_gap, message)?;
            }
        }
        Ok(())
    }

    fn validate_whole_goal(&self, root: &Place) -> Checked {
        for (place, condition) in root.each("conditions", &self.conditions) {
            place.text("text", &condition.text)?;
            place.command("run", &condition.run)?;
            place.pins(&condition.pins)?;
            place.text("because", &condition.because)?;
            let is_acceptance = condition.scope.iter().any(|scope| scope.to_lowercase().contains("acceptance"));
            place.at("scope").require(!is_acceptance, "acceptance is no condition; propose it under `[acceptance]`")?;
        }
        let Some(criterion) = &self.acceptance else { return Ok(()) };
        let place = root.at("acceptance");
        place.text("text", &criterion.text)?;
        criterion.run.iter().try_for_each(|run| place.command("run", run))?;
        place.at("pins").require(criterion.run.is_some() || criterion.pins.is_empty(), "`pins` go with `run`")?;
        place.pins(&criterion.pins)
    }

    fn validate_authority(&self, root: &Place) -> Checked {
        for (place, line) in root.each("authority", &self.authority) {
            place.command("target", &line.target)?;
            place.text("limit", &line.limit)?;
            // A host would read these as the end of one permission and the start of another.
            let is_one_rule = line.kind == Power::Other || !line.target.contains(['(', ')', ',']);
            place.at("target").require(is_one_rule, "a target cannot hold `(`, `)` or `,`; give each its own line")?;
            if line.kind == Power::Edit {
                place.at("target").path(&line.target)?;
            }
        }
        Ok(())
    }

    fn validate_remarks(&self, root: &Place, ids: &BTreeSet<&str>) -> Checked {
        for (place, doubt) in root.each("doubts", &self.doubts) {
            let about = doubt.about.as_str();
            let is_target = self.authority.iter().any(|line| line.target == about);
            let is_known = ids.contains(about) || is_target || [WHOLE_PLAN, ACCEPTANCE_KEY].contains(&about);
            let hint = r#"name an id, an authority's target, "acceptance" or "plan""#;
            place.at("about").require(is_known, format_args!("the plan has no `{about}`; {hint}"))?;
            place.text("text", &doubt.text)?;
            place.text("because", &doubt.because)?;
        }
        for (place, question) in root.each("questions", &self.questions) {
            place.text("text", &question.text)?;
            let recommended = question.options.iter().filter(|option| option.recommended_because.is_some()).count();
            place.at("options").require(!question.options.is_empty(), "a question offers at least one option")?;
            place.at("options").require(recommended <= 1, "recommend one option at most")?;
            for (place, option) in place.each("options", &question.options) {
                place.text("action", &option.action)?;
                place.text("consequence", &option.consequence)?;
                option.recommended_because.iter().try_for_each(|why| place.text("recommended_because", why))?;
            }
        }
        let Some(bundle) = &self.bundle else { return Ok(()) };
        root.at("bundle").at("outcomes").require(bundle.outcomes.len() > 1, "a bundle has at least two outcomes")?;
        root.at("bundle").text("bond", &bundle.bond)
    }
}
