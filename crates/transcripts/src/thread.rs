//! Passes one conversation's turns to the sink, and holds back the reply that may still grow.

use owed_ledger::{Anchor, Attendance, Conversation, Event, Origin, SaidAt, Turn, TurnId};
use serde::{Deserialize, Serialize};

use crate::batch::{Sink, weight};
use crate::text::{self, SPEECH_BYTES_MAX};

/// The most turns that wait for a reply to end.
const HELD_MAX: usize = 16;
const REPLY_EVENTS_MAX: usize = 256;

/// The id, anchor and time of a turn, which come from its record.
#[derive(Clone)]
pub struct Stamp {
    pub id: TurnId,
    pub anchor: Anchor,
    pub at: Option<SaidAt>,
}

/// A turn without its [`Stamp`].
pub struct TurnDraft {
    pub origin: Origin,
    /// `None` stands for the usual author of the origin.
    pub author: Option<String>,
    pub text: String,
    pub events: Vec<Event>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Thread {
    pub conversation: Conversation,
    /// The usual author of the assistant's turns.
    agent: String,
    reply: Option<Turn>,
    held: Vec<Turn>,
    has_turns: bool,
    /// The agent has spoken since it last stopped.
    busy: bool,
}

impl Stamp {
    /// For a turn of which no other conversation has a copy.
    pub fn within(conversation: &Conversation, id: String, at: Option<SaidAt>) -> Self {
        Self { anchor: Anchor::of(&[conversation.format.name(), conversation.id.as_str(), &id]), id: TurnId(id), at }
    }
}

impl TurnDraft {
    pub fn new(origin: Origin, text: String) -> Self {
        Self { origin, author: None, text, events: Vec::new() }
    }

    pub fn event(origin: Origin, event: Event) -> Self {
        Self::new(origin, String::new()).with(event)
    }

    /// The model's turn, unless it has nothing in it.
    pub fn reply(words: &str, events: Vec<Event>) -> Option<Self> {
        let reply = Self { events, ..Self::new(Origin::Assistant, text::speech(words)) };
        (!reply.text.is_empty() || !reply.events.is_empty()).then_some(reply)
    }

    /// What a host put in the place of the agent's memory of earlier turns.
    pub fn summary(words: &str) -> Self {
        Self::new(Origin::Injected, text::keep(words, text::SUMMARY_BYTES_MAX)).with(Event::Compacted)
    }

    pub fn with(mut self, event: Event) -> Self {
        self.events.push(event);
        self
    }

    /// `agent` is the usual author of the assistant's turns.
    pub(crate) fn into_turn(self, stamp: Stamp, agent: &str) -> Turn {
        let author = self.author.unwrap_or_else(|| {
            let usual = match self.origin {
                Origin::Person | Origin::Unknown => Turn::PERSON,
                Origin::Assistant => agent,
                Origin::External => "tool",
                Origin::Peer => "peer",
                Origin::Injected => "host",
            };
            usual.to_owned()
        });
        Turn { at: stamp.at, events: self.events, ..Turn::new(stamp.id, stamp.anchor, self.origin, author, self.text) }
    }
}

impl Thread {
    pub fn new(conversation: Conversation, agent: &str) -> Self {
        Self { conversation, agent: agent.to_owned(), reply: None, held: Vec::new(), has_turns: false, busy: false }
    }

    pub fn has_turns(&self) -> bool {
        self.has_turns
    }

    pub fn is_busy(&self) -> bool {
        self.busy
    }

    pub fn reply(&self) -> Option<&Turn> {
        self.reply.as_ref()
    }

    pub fn is_subagent(&self) -> bool {
        self.conversation.attendance == Attendance::Subagent
    }

    /// Git calls a checkout that is on no branch `HEAD`.
    pub fn note_branch(&mut self, branch: &str) {
        if !branch.is_empty() && self.conversation.branch.as_deref() != Some(branch) {
            self.conversation.branch = (branch != "HEAD").then(|| text::name(branch));
        }
    }

    /// Adds a turn, which ends the open reply.
    pub fn push(&mut self, stamp: Stamp, draft: TurnDraft, sink: &mut Sink) {
        self.close(sink);
        self.push_after_reply(stamp, draft, sink);
    }

    /// Adds a turn that the host may have written between two lines of one reply.
    pub fn push_after_reply(&mut self, stamp: Stamp, draft: TurnDraft, sink: &mut Sink) {
        let turn = self.admit(stamp, draft);
        self.held.push(turn);
        if self.reply.is_none() || self.held.len() > HELD_MAX {
            self.close(sink);
        }
    }

    /// Makes a turn of this conversation, and leaves it to the caller to place.
    pub fn admit(&mut self, stamp: Stamp, mut draft: TurnDraft) -> Turn {
        // A prompt is the person's only if a person attends the conversation.
        draft.origin = match (draft.origin, self.conversation.attendance) {
            (Origin::Person, Attendance::Headless) => Origin::Unknown,
            (Origin::Person | Origin::Unknown, Attendance::Subagent) => Origin::Peer,
            (origin, _) => origin,
        };
        self.has_turns = true;
        self.busy &= !draft.events.contains(&Event::Interrupted);
        draft.into_turn(stamp, &self.agent)
    }

    /// Adds redacted text and events to the open reply, or opens one.
    pub fn say(&mut self, stamp: impl FnOnce() -> Stamp, text: &str, events: Vec<Event>, sink: &mut Sink) {
        if text.is_empty() && events.is_empty() {
            return;
        }
        if self
            .reply
            .as_ref()
            .is_some_and(|reply| reply.events.len() > REPLY_EVENTS_MAX || weight(reply) > SPEECH_BYTES_MAX)
        {
            self.close(sink);
        }
        (self.has_turns, self.busy) = (true, true);
        let open = || TurnDraft::new(Origin::Assistant, String::new()).into_turn(stamp(), &self.agent);
        let reply = self.reply.get_or_insert_with(open);
        if !reply.text.is_empty() && !text.is_empty() {
            reply.text.push_str("\n\n");
        }
        reply.text.push_str(text);
        reply.events.retain(|event| *event != Event::Stopped);
        reply.events.extend(events);
    }

    /// Notes that the agent stopped, on the open reply if there is one. That reply stays open.
    pub fn stop(&mut self, stamp: impl FnOnce() -> Stamp, sink: &mut Sink) {
        if !std::mem::take(&mut self.busy) {
            return;
        }
        match &mut self.reply {
            Some(reply) => reply.events.push(Event::Stopped),
            None => self.push(stamp(), TurnDraft::event(Origin::Injected, Event::Stopped), sink),
        }
    }

    /// Forgets the open reply, which turned out not to be one.
    pub fn discard_reply(&mut self) {
        self.reply = None;
    }

    /// Ends the open reply.
    pub fn close(&mut self, sink: &mut Sink) {
        for turn in self.reply.take().into_iter().chain(self.held.drain(..)) {
            sink.push(&self.conversation, turn);
        }
    }

    pub fn describe(&self, sink: &mut Sink) {
        if self.has_turns {
            sink.describe(&self.conversation);
        }
    }
}

/// Appends to a list that forgets its oldest element past `length_max`.
pub fn remember<T>(list: &mut Vec<T>, element: T, length_max: usize) {
    if list.len() >= length_max {
        list.remove(0);
    }
    list.push(element);
}

/// Removes and returns the first element that `matches`.
pub fn take_first<T>(list: &mut Vec<T>, matches: impl FnMut(&T) -> bool) -> Option<T> {
    list.iter().position(matches).map(|place| list.remove(place))
}
