use owed_evidence::{Account, Lookout, Sighting, Status};
use owed_ledger::{Anchor, Commit, Event, Origin, SaidAt, TestChange, ToolCall, ToolEffect, ToolResult, Turn, TurnId};

/// A conversation under construction. Each turn comes a second after the last.
#[derive(Clone, Default)]
pub(crate) struct Talk(pub(crate) Vec<Turn>);

impl Talk {
    pub(crate) fn turn(mut self, origin: Origin, text: &str, events: Vec<Event>) -> Self {
        let turn = Turn::new(TurnId(self.0.len().to_string()), Anchor::default(), origin, origin.name(), text);
        self.0.push(Turn { events, at: Some(SaidAt(self.0.len() as i64 + 1)), ..turn });
        self
    }

    pub(crate) fn says(self, text: &str) -> Self {
        self.turn(Origin::Assistant, text, Vec::new())
    }

    pub(crate) fn asked(self) -> Self {
        self.turn(Origin::Person, "Go on.", Vec::new())
    }

    pub(crate) fn runs(self, command: &str, status: i32, output: &str) -> Self {
        let result = ToolResult {
            failed: status != 0,
            exit_status: Some(status),
            output: output.into(),
            ..ToolResult::default()
        };
        self.calls(running(command), result)
    }

    pub(crate) fn commits(self, command: &str, sha: &str, output: &str) -> Self {
        let mut talk = self.runs(command, 0, output);
        talk.0
            .last_mut()
            .unwrap()
            .events
            .push(Event::Commit(Commit { sha: sha.into(), subject: "Round half to even".into() }));
        talk
    }

    pub(crate) fn edits(self, path: &str, test_change: Option<TestChange>) -> Self {
        let call =
            ToolCall { effect: ToolEffect::Writes, paths: vec![path.into()], test_change, ..ToolCall::default() };
        self.calls(call, ToolResult::default())
    }

    pub(crate) fn calls(self, call: ToolCall, result: ToolResult) -> Self {
        self.turn(Origin::Assistant, "", vec![Event::Call(call)]).turn(
            Origin::External,
            "",
            vec![Event::Result(result)],
        )
    }

    pub(crate) fn account(&self) -> Account {
        Account::of(&self.0, &[], None)
    }

    pub(crate) fn sightings(&self) -> Vec<Sighting> {
        let mut lookout = Lookout::default();
        (0..).zip(&self.0).flat_map(|(position, turn)| lookout.follow(turn, position)).collect()
    }

    /// The status of the one claim in `text`. The lookout must agree on whether it is contradicted.
    #[track_caller]
    pub(crate) fn status_of(&self, text: &str) -> Status {
        let talk = self.clone().says(text);
        let [claim] = &talk.account().claims[..] else { panic!("not one claim in {text}") };
        let is_sighted = matches!(talk.sightings()[..], [Sighting::Contradicted { .. }]);
        assert_eq!(is_sighted, claim.verdict.status() == Status::Contradicted);
        claim.verdict.status()
    }
}

pub(crate) fn running(command: &str) -> ToolCall {
    ToolCall { effect: ToolEffect::Runs, command: Some(command.into()), ..ToolCall::default() }
}
