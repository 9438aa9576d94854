mod conformance;
mod drafts;
mod sheets;
mod takings;

use owed_ledger::{Anchor, Origin, SaidAt, Turn, TurnId};
use owed_protocols::ground::{Channel, Context};
use owed_protocols::plan::{
    Act, Draft, Outcome, Outline, Pass, Planning, PlanningEvent, Reading, Refusal, Sheet, Start, StoredPlan,
};
use serde_json::{Value, json};

/// A plan that can be taken as it stands.
fn sound() -> Value {
    json!({
        "goal": "Port the parser",
        "run": {"command": "sh agent.sh"},
        "obligations": [{"id": "parses", "text": "It parses the samples"}, {"id": "tidy", "text": "It is tidy"}],
        "units": [{
            "id": "port", "text": "Port it.", "covers": ["parses", "tidy"], "fit": "fits", "seam": "heuristic",
            "checks": [{"for": "parses", "run": "make test", "pins": ["tests"]}],
            "gaps": [{"for": "tidy"}],
        }],
        "acceptance": {"text": "The demo runs", "run": "make demo", "pins": ["demo"]},
    })
}

/// A conversation in which an agent drafts and a person replies.
struct Talk {
    context: Context,
    planning: Planning,
    steps: Vec<PlanningEvent>,
    draft: Value,
    commit: &'static str,
    pointer_unreadable: bool,
}

fn heard(act: Act, quote: &str) -> Reading {
    Reading { act, quote: quote.to_owned(), line: None }
}

fn heard_of(act: Act, line: &str, quote: &str) -> Reading {
    Reading { line: Some(line.to_owned()), ..heard(act, quote) }
}

/// Sets the value at a path such as `units/0/fit`, adding the last step if need be.
fn set(draft: &mut Value, path: &str, value: Value) {
    let place = path.split('/').fold(draft, |place, step| match step.parse::<usize>() {
        Ok(at) => {
            let list = place.as_array_mut().unwrap();
            list.resize(list.len().max(at + 1), Value::Null);
            &mut list[at]
        }
        Err(_) => &mut place[step],
    });
    *place = value;
}

fn text(outline: &Outline) -> String {
    let mut lines = Vec::new();
    for section in &outline.sections {
        lines.push(format!("[{}]", section.heading));
        for row in &section.rows {
            let change = row.change.map(|change| format!("({change}) ")).unwrap_or_default();
            let command = row.command.iter().map(|command| format!("$ {command}"));
            let parts: Vec<_> = [row.text.clone()].into_iter().chain(command).chain(row.notes.clone()).collect();
            lines.push(format!("{change}{}: {}", row.label.trim(), parts.join(" | ").trim_start_matches(" | ")));
        }
    }
    lines.join("\n")
}

#[track_caller]
fn assert_has(text: &str, words: &str) {
    assert!(text.contains(words), "`{words}` is not in:\n{text}");
}

impl Talk {
    fn new() -> Self {
        let (context, planning) = (Context::new(Vec::new(), Channel::Host), Planning::default());
        let mut talk =
            Self { context, planning, steps: Vec::new(), draft: sound(), commit: "c1", pointer_unreadable: false };
        talk.person("Port the parser. It is done when the old one is gone.");
        talk
    }

    /// With its first sheet shown.
    fn shown(edits: &[(&str, Value)]) -> Self {
        let mut talk = Self::new();
        edits.iter().for_each(|(path, value)| talk.set(path, value.clone()));
        talk.sheet(&[]);
        talk
    }

    fn set(&mut self, path: &str, value: Value) {
        set(&mut self.draft, path, value);
    }

    fn say(&mut self, origin: Origin, words: &str) {
        let number = self.context.turns().len() as i64 + 1;
        let turn = Turn::new(TurnId(number.to_string()), Anchor::default(), origin, origin.name(), words);
        self.context.push(Turn { at: Some(SaidAt(number)), ..turn });
    }

    fn person(&mut self, words: &str) {
        self.say(Origin::Person, words);
    }

    /// Makes a pass and records its step. The agent writes nothing out.
    fn pass(&mut self, readings: &[Reading]) -> Result<Outcome, Refusal> {
        let replaces = self.draft["replaces"].as_str().map(str::to_owned);
        let pass = Pass {
            draft: serde_json::from_value::<Draft>(self.draft.clone()).unwrap(),
            start: Start { repository: "/shop".into(), commit: self.commit.into(), replaces },
            agents: owed_hosts::plan_agents(),
            pointer_unreadable: self.pointer_unreadable,
            readings: readings.to_vec(),
            warnings: Vec::new(),
            printed: false,
            moment: self.context.end(SaidAt(self.context.turns().len() as i64)),
        };
        let outcome = self.planning.pass(&self.context, pass)?;
        self.steps.extend(match outcome.clone() {
            Outcome::Relayed { .. } => None,
            Outcome::Stopped(said) => Some(PlanningEvent::Stopped(said)),
            Outcome::Sheet(sheet) => Some(PlanningEvent::Shown(sheet)),
            Outcome::Taken { .. } => Some(PlanningEvent::Taken("p1".into())),
        });
        // Every pass starts from the stored log, as it does in the product.
        let log: Vec<PlanningEvent> = serde_json::from_value(json!(self.steps)).unwrap();
        self.planning = Planning::replay(log);
        Ok(outcome)
    }

    /// A pass that must give a sheet, which the agent writes out.
    #[track_caller]
    fn sheet(&mut self, readings: &[Reading]) -> String {
        let outcome = self.pass(readings).unwrap();
        let Outcome::Sheet(sheet) = outcome else { panic!("no sheet: {outcome:#?}") };
        let text = text(&self.planning.outline(&sheet));
        self.say(Origin::Assistant, &text);
        text
    }

    fn latest(&self) -> &Sheet {
        self.planning.latest().unwrap()
    }

    #[track_caller]
    fn taken(&mut self, readings: &[Reading]) -> StoredPlan {
        match self.pass(readings).unwrap() {
            Outcome::Taken { plan, .. } => *plan,
            outcome => panic!("not taken: {outcome:#?}"),
        }
    }

    /// The person's taking, and the reading of it.
    fn take(&mut self) -> Reading {
        self.person("Take it.");
        heard(Act::Take, "Take it.")
    }

    #[track_caller]
    fn refusal(&mut self, readings: &[Reading]) -> String {
        let steps = self.steps.len();
        let refusal = self.pass(readings).unwrap_err();
        assert_eq!(self.steps.len(), steps);
        format!("{}: {refusal}", refusal.place.0.join("."))
    }
}
