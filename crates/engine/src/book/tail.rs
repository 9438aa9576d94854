//! The provisional turns at the end of a conversation, and how later copies replace them. Pure.

mod rewrites;

use std::borrow::Cow;

use owed_ledger::{Anchor, Origin, RecordedAt, SaidAt, Turn, TurnId};
use owed_transcripts::Edition;
use serde::{Deserialize, Serialize};

/// With more heard turns than this waiting, the host is evidently writing no transcript.
const HEARD_MAX: usize = 16;
/// A prompt that is not in the transcript after so many microseconds was blocked by another hook.
const PROMPT_LAG_MAX: i64 = 60_000_000;
/// A payload may hold only the last part of a reply, so copies are told by how they end.
const ENDING_CHARS: usize = 48;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Tail {
    /// The transcript's last turns, which may still grow.
    written: Vec<Turn>,
    /// The file and the reading of it that they came from.
    source: (String, u32),
    /// The latest that has been read, where files replace one another.
    pub(super) edition: Option<Edition>,
    /// While that file is being compared with the confirmed turns, how many of them it has repeated.
    pub(super) repeated: Option<usize>,
    /// What takes the place of `written` if the conversation goes on from a file that was cut short.
    pub(super) shortened: Option<Vec<Turn>>,
    /// Turns from hooks' payloads that the transcript does not have yet.
    heard: Vec<Turn>,
    /// How the transcript's latest speech ends.
    last_ending: Option<Anchor>,
    pub(super) recorded: RecordedAt,
}

/// Where turns came from.
#[derive(Debug, Clone, Copy)]
pub(crate) struct SourceFile<'a> {
    pub(crate) path: &'a str,
    /// How often the file has been found rewritten or truncated, and whether this reading found it so.
    pub(crate) rewrites: u32,
    pub(crate) rewritten: bool,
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

    pub(super) fn turns(&self) -> impl Iterator<Item = &Turn> + Clone {
        self.written.iter().chain(&self.heard)
    }

    pub(super) fn count_new(&self, turns: &[&Turn]) -> usize {
        turns.iter().filter(|turn| self.written.iter().all(|written| written.id != turn.id)).count()
    }

    /// Whether the last turn is a prompt that only a hook has told of. Another hook may have blocked it.
    pub(super) fn awaits_prompt(&self) -> bool {
        self.heard.last().is_some_and(|turn| turn.origin.is_prompt())
    }

    /// Whether there is a transcript, and it has yet to show a prompt. That prompt may follow a rewind.
    pub(super) fn lacks_prompt(&self) -> bool {
        self.has_transcript() && self.heard.iter().any(|turn| turn.origin.is_prompt())
    }

    /// A reply shows that the agent got a prompt, but only the transcript shows what the prompt followed.
    pub(super) fn is_unproven_prompt(&self, turn: &Turn) -> bool {
        let is_it = |heard: &Turn| heard.origin.is_prompt() && heard.id == turn.id;
        if self.has_transcript() { self.heard.iter().any(is_it) } else { self.heard.last().is_some_and(is_it) }
    }

    fn has_transcript(&self) -> bool {
        !self.source.0.is_empty()
    }

    /// Says whether there was one.
    pub(super) fn drop_overdue_prompt(&mut self, now: SaidAt) -> bool {
        let is_overdue = |turn: &mut Turn| turn.origin.is_prompt() && turn.at < Some(SaidAt(now.0 - PROMPT_LAG_MAX));
        self.heard.pop_if(is_overdue).is_some()
    }

    fn is_from(&self, source: SourceFile<'_>) -> bool {
        (source.path, source.rewrites) == (&self.source.0, self.source.1)
    }

    /// Takes turns that are not yet confirmed in the store. Returns those that it confirms, or `None` if nothing changes.
    pub(super) fn receive<'a>(&mut self, fresh: Vec<&'a Turn>, source: SourceFile<'_>) -> Option<Vec<Cow<'a, Turn>>> {
        // A file that carries on decides what became of its own tail. Any other must not cost us words we have.
        let carries_on = source.resumed && self.is_from(source);
        if fresh.is_empty() && !carries_on {
            return None;
        }
        (self.source, self.repeated, self.shortened) = ((source.path.to_owned(), source.rewrites), None, None);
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

    /// Takes a hook's turn, if it has one. Returns the turns that this promotes, or `None` if nothing changes.
    pub(super) fn hear(&mut self, turn: Option<Turn>) -> Option<Vec<Turn>> {
        let same_role = |heard: &Turn, turn: &Turn| heard.anchor == turn.anchor && heard.origin == turn.origin;
        if self.heard.last().zip(turn.as_ref()).is_some_and(|(last, it)| same_role(last, it) && last.text == it.text) {
            return None;
        }
        // Whatever follows a prompt, other than its reply, shows that the agent never got it.
        let has_transcript = self.has_transcript();
        let reply = turn.as_ref().filter(|turn| turn.origin == Origin::Assistant);
        let is_answered = |prompt: &Turn| reply.is_some_and(|reply| reply.anchor == prompt.anchor || !has_transcript);
        let blocked = self.heard.pop_if(|last| last.origin.is_prompt() && !is_answered(last));
        let is_written = |turn: &Turn| self.heard.is_empty() && self.last_ending == Some(ending(turn));
        let Some(mut turn) = turn.filter(|turn| !is_written(turn)) else { return blocked.map(|_| Vec::new()) };
        turn.id = TurnId(format!("{}/{}", turn.id, self.heard.iter().filter(|heard| same_role(heard, &turn)).count()));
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
        let is_rewound = fresh.iter().filter(is_news).any(|turn| turn.undoes());
        let reached = self.heard.iter().rposition(|heard| is_rewound || is_reached(heard)).map_or(0, |last| last + 1);
        self.heard.drain(..reached);
        self.last_ending = fresh.iter().rfind(|turn| turn.is_speech()).map(|turn| ending(turn)).or(self.last_ending);
    }
}

/// Whether `turn` is the transcript's copy of `heard`, or shows that the transcript has passed it.
fn replaces(turn: &Turn, heard: &Turn) -> bool {
    let passed = match heard.origin {
        Origin::Assistant => turn.origin.is_prompt() && turn.at > heard.at,
        // A host may record a prompt in other words than it passed to the hook, as with a slash command.
        _ => turn.origin != Origin::Injected && turn.at > heard.at,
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
