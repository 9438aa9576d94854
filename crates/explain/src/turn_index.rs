//! What happened in a conversation, indexed by position, so that "since this item" costs a binary search.

use std::collections::BTreeMap;

use owed_ledger::{Entry, Event, Intent, ItemId, Origin, SaidAt, Turn, Weight, clip};

const WORDS_CHARS_MAX: usize = 400;
/// About five words of English, or eight Chinese characters.
const BRIEF_BYTES_MIN: usize = 24;

/// Things that happened, each at a position, in order.
#[derive(Debug)]
pub(crate) struct Track<T>(Vec<(u32, T)>);

#[derive(Debug, Default)]
pub(crate) struct TurnIndex {
    pub(crate) prompts: Track<SaidAt>,
    /// The prompts that a script may have sent.
    pub(crate) unsigned: Track<()>,
    /// The prompts that say enough to stand alone, unlike "yes" or "go on".
    pub(crate) briefs: Track<String>,
    /// Each time that an agent spoke.
    pub(crate) replies: Track<()>,
    pub(crate) latest_reply: Option<Reply>,
    pub(crate) calls: Track<()>,
    pub(crate) commits: Track<()>,
    pub(crate) compactions: Track<()>,
    /// The asks that were not mere courtesies.
    pub(crate) asks: Track<()>,
    /// The classifier's reading of each act that is linked to an item, by the item and the act's position.
    pub(crate) distributions: BTreeMap<(ItemId, u32), Vec<(Intent, f32)>>,
    /// Where an agent stopped with no question to the person.
    idle_stops: Track<()>,
    /// The position of the agent's latest words, if it has done nothing after them and asked nothing in this exchange.
    stopping: Option<u32>,
    has_asked: bool,
}

#[derive(Debug)]
pub(crate) struct Reply {
    pub(crate) position: u32,
    pub(crate) author: String,
    pub(crate) text: String,
}

impl<T> Default for Track<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Track<T> {
    /// What happened at `position` or later.
    pub(crate) fn from(&self, position: u32) -> &[(u32, T)] {
        &self.0[self.0.partition_point(|&(at, _)| at < position)..]
    }

    pub(crate) fn after(&self, position: u32) -> &[(u32, T)] {
        self.from(position + 1)
    }

    pub(crate) fn last_before(&self, position: u32) -> Option<&(u32, T)> {
        self.0[..self.0.len() - self.from(position).len()].last()
    }

    pub(crate) fn count_at(&self, position: u32) -> usize {
        self.from(position).len() - self.after(position).len()
    }

    fn push(&mut self, position: u32, value: T) {
        self.0.push((position, value));
    }
}

impl TurnIndex {
    pub(crate) fn add(&mut self, turn: &Turn, position: u32, entry: Option<&Entry>) {
        let acts = entry.map_or(&[][..], |entry| &entry.acts);
        for act in acts {
            if act.weight == Weight::Needed && act.is_ask() {
                self.asks.push(position, ());
                self.has_asked = true;
            }
            for link in act.links.iter().filter(|_| !act.distribution.is_empty()) {
                self.distributions.insert((link.target, position), act.distribution.clone());
            }
        }
        if turn.origin == Origin::Unknown {
            self.unsigned.push(position, ());
        }
        // A command such as `/exit` says nothing to the agent.
        let is_local = turn.text.is_empty() && turn.events.iter().any(|event| matches!(event, Event::Command { .. }));
        if turn.origin.is_prompt() && !is_local {
            self.prompts.push(position, entry.map(|entry| entry.said).unwrap_or_default());
            if is_brief(turn) {
                self.briefs.push(position, clip(&turn.text, WORDS_CHARS_MAX));
            }
            self.stopping.take().into_iter().for_each(|stop| self.idle_stops.push(stop, ()));
            self.has_asked = false;
        } else if turn.origin == Origin::Assistant && turn.is_speech() {
            self.replies.push(position, ());
            // Not a heading, a rule or a row of a table.
            let prose = turn.text.lines().find(|line| line.trim_start_matches('*').starts_with(char::is_alphabetic));
            let text = clip(prose.unwrap_or(&turn.text), WORDS_CHARS_MAX);
            self.latest_reply = Some(Reply { position, author: turn.author.clone(), text });
            self.stopping = (!self.has_asked).then_some(position);
        }
        turn.events.iter().for_each(|event| self.add_event(event, position));
    }

    /// Whether an agent has stopped, with nothing to ask, at this position or later.
    pub(crate) fn stopped_idle_from(&self, position: u32) -> bool {
        self.stopping.is_some_and(|stop| stop >= position) || !self.idle_stops.from(position).is_empty()
    }

    fn add_event(&mut self, event: &Event, position: u32) {
        match event {
            Event::Call(_) => {
                self.stopping = None;
                self.calls.push(position, ());
            }
            Event::Commit(_) => self.commits.push(position, ()),
            Event::Compacted => self.compactions.push(position, ()),
            _ => {}
        }
    }
}

fn is_brief(turn: &Turn) -> bool {
    let is_choice = |event: &Event| matches!(event, Event::DialogClosed { .. });
    turn.text.trim().len() >= BRIEF_BYTES_MIN && !turn.events.iter().any(is_choice)
}
