//! The provisional turns at the end of a conversation, and how later copies replace them. Pure.

use std::borrow::Cow;

use owed_ledger::{Anchor, Origin, RecordedAt, Turn, TurnId};
use serde::{Deserialize, Serialize};

/// With more heard turns than this waiting, the host is evidently writing no transcript.
const HEARD_MAX: usize = 16;
/// A payload may hold only the last part of a reply, so copies are told by how they end.
const ENDING_CHARS: usize = 48;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Tail {
    /// The transcript's last turns, which may still grow.
    written: Vec<Turn>,
    /// The file and the reading of it that they came from.
    source: (String, u32),
    /// Turns from hooks' payloads that the transcript does not have yet.
    heard: Vec<Turn>,
    /// How the transcript's latest speech ends.
    last_ending: Option<Anchor>,
    pub(super) recorded: RecordedAt,
}

/// Where turns came from.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Source<'a> {
    pub(crate) path: &'a str,
    /// How often the file has had to be read from its start again, as after it was rewritten or truncated.
    pub(crate) restarts: u32,
    /// They follow on from turns that an earlier sync took.
    pub(crate) resumed: bool,
}

impl Tail {
    /// Recovers the tail from a conversation's stored turns.
    pub(super) fn of(turns: Vec<(Turn, RecordedAt)>) -> Self {
        let recorded = turns.last().map(|&(_, recorded)| recorded).unwrap_or_default();
        let written = turns.into_iter().map(|(turn, _)| turn).filter(|turn| turn.provisional).collect();
        Self { written, recorded, ..Self::default() }
    }

    pub(super) fn turns(&self) -> impl Iterator<Item = &Turn> {
        self.written.iter().chain(&self.heard)
    }

    pub(super) fn has(&self, id: &TurnId) -> bool {
        self.written.iter().any(|turn| turn.id == *id)
    }

    /// Takes turns that are not yet confirmed in the store. Returns those that it confirms, or `None` if nothing changes.
    pub(super) fn receive<'a>(&mut self, fresh: Vec<&'a Turn>, source: Source<'_>) -> Option<Vec<Cow<'a, Turn>>> {
        // A file that carries on decides what became of its own tail. Any other must not cost us words we have.
        let reading = (source.path.to_owned(), source.restarts);
        let carries_on = source.resumed && reading == self.source;
        if fresh.is_empty() && !carries_on {
            return None;
        }
        self.source = reading;
        if fresh.iter().copied().eq(&self.written) {
            return None;
        }
        self.drop_heard_among(&fresh);
        let mut replaced = std::mem::take(&mut self.written);
        replaced.retain(|old| !carries_on && fresh.iter().all(|turn| turn.id != old.id));
        let promoted = replaced.into_iter().map(confirmed).map(Cow::Owned);
        let (written, confirmed): (Vec<&Turn>, _) = fresh.into_iter().partition(|turn| turn.provisional);
        self.written = written.into_iter().cloned().collect();
        Some(promoted.chain(confirmed.into_iter().map(Cow::Borrowed)).collect())
    }

    /// Returns the turns that this promotes, or `None` if the turn is already here.
    pub(super) fn hear(&mut self, mut turn: Turn) -> Option<Vec<Turn>> {
        let is_written = self.heard.is_empty() && self.last_ending == Some(ending(&turn));
        let same_role = |heard: &&Turn| heard.anchor == turn.anchor && heard.origin == turn.origin;
        if is_written || self.heard.last().filter(same_role).is_some_and(|last| last.text == turn.text) {
            return None;
        }
        turn.id = TurnId(format!("{}/{}", turn.id, self.heard.iter().filter(same_role).count()));
        self.heard.push(turn);
        if self.heard.len() <= HEARD_MAX {
            return Some(Vec::new());
        }
        Some(self.written.drain(..).chain(self.heard.drain(..1)).map(confirmed).collect())
    }

    /// Drops the heard turns that the transcript has now reached, and all that were heard before those.
    fn drop_heard_among(&mut self, fresh: &[&Turn]) {
        // The old tail comes again with every reading, and shows nothing about what was heard after it.
        let is_news = |turn: &&&Turn| !self.written.iter().any(|old| old.id == turn.id && old.text == turn.text);
        let is_reached = |heard: &Turn| fresh.iter().filter(is_news).any(|turn| replaces(turn, heard));
        let reached = self.heard.iter().rposition(is_reached).map_or(0, |last| last + 1);
        self.heard.drain(..reached);
        self.last_ending = fresh.iter().rfind(|turn| turn.is_speech()).map(|turn| ending(turn)).or(self.last_ending);
    }
}

/// Whether `turn` is the transcript's copy of `heard`, or shows that the transcript has passed it.
fn replaces(turn: &Turn, heard: &Turn) -> bool {
    let passed = match heard.origin {
        Origin::Assistant => turn.origin.is_prompt() && turn.at > heard.at,
        // A host may record a prompt in other words than it passed to the hook, as with a slash command.
        _ => turn.origin == Origin::Assistant && turn.at > heard.at,
    };
    passed || ending(turn) == ending(heard)
}

fn ending(turn: &Turn) -> Anchor {
    let letters: String = turn.text.chars().rev().filter(|c| c.is_alphanumeric()).take(ENDING_CHARS).collect();
    Anchor::of(&[if turn.origin == Origin::Assistant { "reply" } else { "prompt" }, &letters])
}

fn confirmed(turn: Turn) -> Turn {
    Turn { provisional: false, ..turn }
}
