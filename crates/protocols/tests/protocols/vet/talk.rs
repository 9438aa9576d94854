//! A conversation, a working tree and a run, with a clock that ticks a minute a step.

use std::collections::BTreeMap;

use owed_ledger::{Anchor, Event, Origin, SaidAt, ToolCall, ToolEffect, ToolResult, Turn, TurnId};
use owed_protocols::ground::{Channel, Context, Utterance};
use owed_protocols::vet::{Judgment, Outcome, Pass, PassInputs, Run, Standing, World, plain_text};
use serde_json::{Value, json};

pub(super) const MINUTE: i64 = 60_000_000;
pub(super) const DAY: i64 = 24 * 60 * MINUTE;

/// What the agent has said when a run begins.
pub(super) const FACTS: [&str; 6] = [
    "Staging mirrors production",
    "Backups run nightly",
    "Nobody reads legacy invoices",
    "Replication keeps up",
    "Payments are idle on Sundays",
    "Billing owns that schema",
];

#[derive(Clone)]
pub(super) struct Talk {
    pub(super) context: Context,
    pub(super) run: Run,
    pub(super) log: Vec<Pass>,
    pub(super) now: i64,
    /// Each file's text, and when it was written.
    pub(super) files: BTreeMap<&'static str, (&'static str, i64)>,
    pub(super) passing: Vec<&'static str>,
}

impl World for Talk {
    fn text(&self, path: &str) -> Option<String> {
        self.files.get(path).map(|(text, _)| (*text).to_owned())
    }

    fn modified(&self, path: &str) -> Option<SaidAt> {
        self.files.get(path).map(|&(_, at)| SaidAt(at))
    }

    fn edited(&self, path: &str) -> Option<SaidAt> {
        self.modified(path)
    }

    fn instant(&self, date: &str) -> Option<SaidAt> {
        (date == "2030-01-31").then_some(SaidAt(1010 * DAY))
    }

    fn passes(&self, command: &str) -> bool {
        self.passing.contains(&command)
    }
}

impl Talk {
    pub(super) fn new() -> Self {
        let (context, run) = (Context::new(Vec::new(), Channel::Host), Run::default());
        Self { context, run, log: Vec::new(), now: 1000 * DAY, files: BTreeMap::new(), passing: Vec::new() }
    }

    /// No run yet.
    pub(super) fn with_facts() -> Self {
        let mut talk = Self::new();
        talk.person("Get the migration ready.").agent(&FACTS.join(". "));
        talk
    }

    /// A run on these claims, whose first round the agent has shown.
    pub(super) fn about(claims: &[Value]) -> Self {
        let mut talk = Self::with_facts();
        talk.judge(json!({"action": "migrate", "claims": claims}));
        talk
    }

    pub(super) fn with_open(count: usize) -> Self {
        Self::about(&(0..count).map(claim).collect::<Vec<_>>())
    }

    pub(super) fn turn(&mut self, origin: Origin, text: &str, events: Vec<Event>) -> &mut Self {
        let id = TurnId(format!("t{}", self.context.turns().len() + 1));
        let at = Some(self.tick());
        self.context.push(Turn { at, events, ..Turn::new(id, Anchor::default(), origin, origin.name(), text) });
        self
    }

    pub(super) fn person(&mut self, text: &str) -> &mut Self {
        self.turn(Origin::Person, text, Vec::new())
    }

    pub(super) fn agent(&mut self, text: &str) -> &mut Self {
        self.turn(Origin::Assistant, text, Vec::new())
    }

    pub(super) fn runs(&mut self, command: &str, status: i32, output: &str) -> &mut Self {
        let call = ToolCall { effect: ToolEffect::Runs, command: Some(command.into()), ..ToolCall::default() };
        self.tool(
            call,
            ToolResult {
                failed: status != 0,
                exit_status: Some(status),
                output: output.into(),
                ..ToolResult::default()
            },
        )
    }

    pub(super) fn touches(&mut self, effect: ToolEffect, path: &str) -> &mut Self {
        self.tool(ToolCall { effect, paths: vec![path.into()], ..ToolCall::default() }, ToolResult::default())
    }

    /// A pass that the agent makes and keeps to itself.
    pub(super) fn unshown(&mut self, judgment: Value) -> Result<(), String> {
        self.pass(&serde_json::from_value(judgment).map_err(|error| error.to_string())?, false)
    }

    /// A pass whose page the agent then shows.
    #[track_caller]
    pub(super) fn judge(&mut self, judgment: Value) -> &mut Self {
        self.unshown(judgment).unwrap();
        let page = self.page();
        self.agent(&page)
    }

    /// The person's reply, followed by a pass with no judgment.
    #[track_caller]
    pub(super) fn reply(&mut self, words: &str) -> &mut Self {
        self.person(words).judge(json!({}))
    }

    /// The reply at our own prompt, under a round drawn there.
    pub(super) fn types(&mut self, words: &str) -> &mut Self {
        self.pass(&Judgment::default(), true).unwrap();
        let now = self.tick();
        self.context.push_typed(Utterance::typed(self.context.end(now), words));
        self.pass(&Judgment::default(), true).unwrap();
        self
    }

    #[track_caller]
    pub(super) fn refuses(&mut self, judgment: Value, because: &str) {
        let refusal = self.unshown(judgment).unwrap_err();
        assert!(refusal.contains(because), "{refusal}");
    }

    pub(super) fn page(&self) -> String {
        plain_text(&self.run.page())
    }

    #[track_caller]
    pub(super) fn shows(&self, text: &str) {
        assert!(self.page().contains(text), "{}", self.page());
    }

    /// A letter for each claim: open, answered or handed on by its certificate.
    pub(super) fn standings(&self) -> String {
        let letter = |standing| match standing {
            Standing::Open => 'o',
            Standing::Answered(_) => 'a',
            Standing::Handed(_) => 'h',
        };
        self.run.claims().iter().map(|held| letter(held.standing())).collect()
    }

    /// What a front end would have asked about before it stored the last pass.
    pub(super) fn free_words(&self) -> Vec<String> {
        let (last, earlier) = self.log.split_last().unwrap();
        Run::replay(earlier).free_words_vetted_by(last)
    }

    pub(super) fn outcome(&self) -> Option<Outcome> {
        self.run.ending().map(|ending| ending.outcome.clone())
    }

    fn pass(&mut self, judgment: &Judgment, direct: bool) -> Result<(), String> {
        let now = self.tick();
        let scene = PassInputs { context: &self.context, world: self, now, judge: "claude", direct };
        let pass = self.run.pass(judgment, scene).map_err(|refusal| refusal.to_string())?;
        self.run.apply(&pass);
        self.log.push(pass);
        Ok(())
    }

    fn tool(&mut self, call: ToolCall, result: ToolResult) -> &mut Self {
        let id = format!("call{}", self.context.turns().len());
        self.turn(Origin::Assistant, "", vec![Event::Call(ToolCall { call: id.clone(), ..call })]);
        self.turn(Origin::External, "", vec![Event::Result(ToolResult { call: id, ..result })])
    }

    fn tick(&mut self) -> SaidAt {
        self.now += MINUTE;
        SaidAt(self.now)
    }
}

pub(super) fn claim(fact: usize) -> Value {
    let doubts = [
        "two migrations skipped it",
        "last Tuesday's failed",
        "finance exports them",
        "lag peaked today",
        "Asia trades then",
        "teams merged",
    ];
    json!({
        "source": {"quote": FACTS[fact]}, "suspicion": "nobody checked",
        "certificate": {"claimed_by": ["suspect"], "fit": "it may be false"}, "challenge": challenge(doubts[fact]),
    })
}

pub(super) fn challenge(text: &str) -> Value {
    json!({
        "pattern": "cross-source", "text": text, "basis": "the log", "stake": "the migration assumes it", "if_wrong": "data is lost",
        "tags": {"path": "assumed", "confidence": "low", "age": "a day", "horizon": "a week", "branches": ["the rollback"]},
        "options": [
            {"does": "Check first", "consequence": "the migration waits"},
            {"does": "Look again once `make drift` passes", "consequence": "it comes back", "look_again": {"when": "once drift is clean", "command": "make drift"}},
            {"does": "Keep it", "consequence": "the migration goes ahead"},
        ],
    })
}

pub(super) fn owned_by(mut claim: Value, owners: &[&str]) -> Value {
    claim["certificate"]["claimed_by"] = json!(owners);
    claim
}

/// A claim that its certificate hands on.
pub(super) fn handed(fact: usize) -> Value {
    let mut claim = owned_by(claim(fact), &["convention"]);
    claim["challenge"] = Value::Null;
    claim
}

pub(super) fn answer(claim: &str, quote: &str) -> Value {
    json!({"answers": [{"claim": claim, "quote": quote}]})
}
