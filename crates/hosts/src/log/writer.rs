//! Makes turns out of the row that is being read, and names them after it.

use owed_ledger::{Anchor, Conversation, Event, Origin, SaidAt, TurnId};
use owed_transcripts::calls::Calls;
use owed_transcripts::thread::{Stamp, Thread, TurnDraft};
use owed_transcripts::{Sink, text};
use serde::{Deserialize, Serialize};

use super::tools::{self, Outcome};
use crate::{failure, prompt};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Dialogue {
    pub(super) thread: Thread,
    pub(super) calls: Calls,
    row: Row,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Row {
    /// Counted from 1, among the rows that were entered.
    number: u64,
    id: String,
    anchor: Anchor,
    at: Option<SaidAt>,
    turns: usize,
}

pub(crate) struct Writer<'a> {
    pub(super) dialogue: &'a mut Dialogue,
    sink: &'a mut Sink,
}

impl Dialogue {
    pub(super) fn new(conversation: Conversation, agent: &str) -> Self {
        Self { thread: Thread::new(conversation, agent), calls: Calls::default(), row: Row::default() }
    }
}

impl Row {
    fn next_stamp(&mut self) -> Stamp {
        let id = if self.turns == 0 { self.id.clone() } else { format!("{}.{}", self.id, self.turns) };
        self.turns += 1;
        Stamp { id: TurnId(id), anchor: self.anchor, at: self.at }
    }
}

impl<'a> Writer<'a> {
    pub(super) fn new(dialogue: &'a mut Dialogue, sink: &'a mut Sink) -> Self {
        Self { dialogue, sink }
    }

    pub(crate) fn conversation(&mut self) -> &mut Conversation {
        &mut self.dialogue.thread.conversation
    }

    pub(crate) fn note_branch(&mut self, branch: &str) {
        self.dialogue.thread.note_branch(branch);
    }

    /// Ends this conversation, for a file that holds one after another.
    pub(crate) fn begin(&mut self, conversation: Conversation, agent: &str) {
        self.dialogue.thread.close(self.sink);
        self.dialogue.thread.describe(self.sink);
        self.sink.note_complete(&self.dialogue.thread.conversation.id);
        *self.dialogue = Dialogue::new(conversation, agent);
    }

    /// Begins a row, and returns the id of its first turn. A row with no id is numbered, and one with no time takes the
    /// last.
    pub(crate) fn enter(&mut self, id: &str, at: Option<SaidAt>) -> TurnId {
        let Dialogue { thread: Thread { conversation, .. }, row, .. } = &mut *self.dialogue;
        let number = row.number + 1;
        let named = if id.is_empty() { number.to_string() } else { text::name(id) };
        // A fork repeats a row with its id and its time. A short id alone may recur in a stranger.
        let scope = at.filter(|_| !id.is_empty()).map_or_else(|| conversation.id.to_string(), |at| at.0.to_string());
        let anchor = Anchor::of(&[conversation.format.name(), &scope, &named]);
        *row = Row { number, id: named.clone(), anchor, at: at.or(row.at), turns: 0 };
        TurnId(named)
    }

    /// Gives this row the anchor that a hook's copy of it has.
    pub(crate) fn anchor_to(&mut self, anchor: Anchor) {
        self.dialogue.row.anchor = anchor;
    }

    /// Whether this row has made a turn.
    pub(crate) fn has_written(&self) -> bool {
        self.dialogue.row.turns > 0
    }

    pub(crate) fn push(&mut self, draft: TurnDraft) {
        self.dialogue.thread.push(self.dialogue.row.next_stamp(), draft, self.sink);
    }

    /// A text in a prompt's place, to which the host gives this origin.
    pub(crate) fn prompt(&mut self, words: &str, recorded: Origin) {
        prompt::read(words, recorded).into_iter().for_each(|draft| self.push(draft));
    }

    /// A prompt that the person typed while the agent was at work.
    pub(crate) fn queued_prompt(&mut self, words: &str) {
        if let Some(draft) = prompt::read(words, Origin::Person) {
            self.push(if draft.origin == Origin::Person { draft.with(Event::Queued) } else { draft });
        }
    }

    /// One message of the model's.
    pub(crate) fn reply(&mut self, words: &str, events: Vec<Event>) {
        let (Dialogue { thread, row, .. }, words) = (&mut *self.dialogue, text::speech(words));
        if !words.is_empty() || !events.is_empty() {
            thread.close(self.sink);
            thread.say(|| row.next_stamp(), &words, events, self.sink);
        }
    }

    /// As [`Self::reply`], for a host whose agent stops with the first message that calls nothing.
    pub(crate) fn reply_or_stop(&mut self, words: &str, events: Vec<Event>) {
        let is_last = events.is_empty();
        self.reply(words, events);
        if is_last {
            self.stop();
        }
    }

    pub(crate) fn result(&mut self, call: &str, outcome: Outcome) {
        let draft = tools::result(&mut self.dialogue.calls, text::name(call), outcome);
        self.push(draft);
    }

    pub(crate) fn stop(&mut self) {
        let Dialogue { thread, row, .. } = &mut *self.dialogue;
        thread.stop(|| row.next_stamp(), self.sink);
    }

    pub(crate) fn interrupt(&mut self) {
        self.push(TurnDraft::event(Origin::Person, Event::Interrupted));
    }

    /// `code` is the host's name for the error or an HTTP status, and may be empty.
    pub(crate) fn fail(&mut self, message: &str, code: &str) {
        self.push(failure::turn(failure::read(message, code)));
    }

    pub(crate) fn rewind(&mut self, from: TurnId) {
        let stamp = self.dialogue.row.clone().next_stamp();
        let stamp = Stamp { id: TurnId(format!("{from}.rewound")), ..stamp };
        self.dialogue.thread.push(stamp, TurnDraft::event(Origin::Person, Event::Rewound { from }), self.sink);
    }

    pub(crate) fn shell(&mut self, command: &str) {
        self.push(TurnDraft::event(Origin::Person, Event::Shell { command: text::note(command) }));
    }
}
