//! Reads a conversation turn by turn and shows its ledger as text.

use std::collections::BTreeSet;

use owed_ledger::{
    ActId, Anchor, Attendance, Basis, Commit, Entry, Event, Item, Ledger, Origin, RecordedAt, SaidAt, State, ToolCall,
    ToolEffect, ToolResult, Turn,
};
use owed_readers::{Mode, Reader, TurnReading};

/// Wednesday, 7 January 2026, at noon.
pub(crate) const START: SaidAt = SaidAt(1_767_787_200_000_000);

/// Every turn is read twice: straight through, and as a sync does, by a restored reader with a compacted ledger.
pub(crate) struct Talk {
    pub(crate) ledger: Ledger,
    pub(crate) last: TurnReading,
    reader: Reader,
    saved: (String, Ledger),
    ids: BTreeSet<ActId>,
    position: u32,
    anchor: Anchor,
}

pub(crate) fn talk() -> Talk {
    Talk::new(Mode::Full, Attendance::Attended)
}

impl Talk {
    pub(crate) fn new(mode: Mode, attendance: Attendance) -> Self {
        let reader = Reader::new(mode, attendance);
        let saved = (serde_json::to_string(&reader).expect("a reader can be saved"), Ledger::default());
        let (ledger, last, ids, position, anchor) = Default::default();
        Self { ledger, last, reader, saved, ids, position, anchor }
    }

    pub(crate) fn you(self, text: &str) -> Self {
        self.says(Origin::Person, text, [])
    }

    pub(crate) fn agent(self, text: &str) -> Self {
        self.says(Origin::Assistant, text, [])
    }

    /// The agent says this and edits a file.
    pub(crate) fn edits(self, text: &str, path: &str) -> Self {
        let call = ToolCall { effect: ToolEffect::Writes, paths: vec![path.to_owned()], ..ToolCall::default() };
        self.says(Origin::Assistant, text, [Event::Call(call)]).host(Event::Result(ToolResult::default()))
    }

    pub(crate) fn runs(self, command: &str) -> Self {
        self.shell(command, false)
    }

    pub(crate) fn fails(self, command: &str) -> Self {
        self.shell(command, true)
    }

    fn shell(self, command: &str, failed: bool) -> Self {
        let call = ToolCall { effect: ToolEffect::Runs, command: Some(command.to_owned()), ..ToolCall::default() };
        self.calls(Event::Call(call)).host(Event::Result(ToolResult { failed, ..ToolResult::default() }))
    }

    pub(crate) fn commits(self, subject: &str) -> Self {
        self.host(Event::Commit(Commit { sha: "1a2b3c4".to_owned(), subject: subject.to_owned() }))
    }

    pub(crate) fn calls(self, event: Event) -> Self {
        self.says(Origin::Assistant, "", [event])
    }

    pub(crate) fn host(self, event: Event) -> Self {
        self.says(Origin::External, "", [event])
    }

    pub(crate) fn says(self, origin: Origin, text: &str, events: impl IntoIterator<Item = Event>) -> Self {
        let author = if origin.is_prompt() { "you" } else { "agent" };
        self.turn(origin, author, text, |turn| turn.events.extend(events))
    }

    pub(crate) fn turn(mut self, origin: Origin, author: &str, text: &str, finish: impl FnOnce(&mut Turn)) -> Self {
        let id = self.position.to_string();
        if origin.is_prompt() {
            self.anchor = Anchor::of(&[&id]);
        }
        let mut turn = Turn::new(id.as_str().into(), self.anchor, origin, author, text);
        finish(&mut turn);
        self.last = self.reader.read(&self.ledger, &turn, self.position, START);

        let mut restored: Reader = serde_json::from_str(&self.saved.0).expect("a reader can be restored");
        assert_eq!(restored.read(&self.saved.1, &turn, self.position, START), self.last);
        assert!(self.last.acts.iter().all(|act| self.ids.insert(act.id)), "two acts share an id");

        let entry = Entry::of_turn(&turn, self.position, START, RecordedAt(0), self.last.acts.clone());
        self.ledger.apply(&entry).expect("nothing was compacted");
        self.saved.1.apply(&entry).expect("readers reverse nothing");
        self.saved.1.compact(&BTreeSet::new());
        self.saved.0 = serde_json::to_string(&restored).expect("a reader can be saved");
        self.position += 1;
        self
    }

    /// One line for each item. A star marks those on the list.
    pub(crate) fn items(&self) -> String {
        self.ledger.items().into_iter().map(describe).collect::<Vec<_>>().join("\n")
    }
}

fn state(item: &Item) -> String {
    match &item.state {
        State::Open if item.went_ahead => "open, went ahead".to_owned(),
        State::Open => "open".to_owned(),
        State::Superseded => "superseded".to_owned(),
        State::Closed(closing) => {
            let chosen = closing.chosen.iter().map(|key| format!(" {key}")).collect::<String>();
            let basis = if closing.basis == Basis::Inferred { ", inferred" } else { "" };
            format!("{}{chosen}{basis}", closing.outcome.name())
        }
    }
}

fn describe(item: &Item) -> String {
    let star = if item.is_listed(START) { '*' } else { '-' };
    let keys: String = item.options.iter().map(|option| format!(" [{}]", option.key)).collect();
    format!("{star} {} ({}): {}{keys}", item.kind.name(), state(item), item.text.lines().next().unwrap_or_default())
}

/// The items that each reply opens when it is the whole conversation.
pub(crate) fn each_reply(replies: &[&str]) -> String {
    replies.iter().map(|reply| talk().agent(reply).items()).collect::<Vec<_>>().join("\n")
}

/// What becomes of the reply's first item after each of these answers.
pub(crate) fn each_answer(reply: &str, answers: &[&str]) -> String {
    let outcome = |answer: &&str| {
        format!("{} -> {}", answer.replace('\n', " "), state(talk().agent(reply).you(answer).ledger.items()[0]))
    };
    answers.iter().map(outcome).collect::<Vec<_>>().join("\n")
}
