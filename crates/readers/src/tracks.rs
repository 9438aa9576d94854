//! What has happened to each open item since it was opened, as far as the scores need to know.

use owed_ledger::{Event, Item, ItemId, ItemKind, Ledger, Origin, Side, ToolEffect, Turn, Via, Weight};
use serde::{Deserialize, Serialize};

use crate::cues::Cue;
use crate::history::{interrupts, is_call, is_write};
use crate::score::share;
use crate::shipping::{self, ShippingStep};
use crate::text::{Document, Keywords, PrefixFilter, Start};

/// How many open items an inferred link looks back over. Explicit links have no such limit.
pub(crate) const RECENT_MAX: usize = 96;
/// A command or a brief names its subject early. The rest is a script or a message, and slow to go through.
const CALL_BYTES_MAX: usize = 160;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tracks(Vec<Track>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Track {
    item: ItemId,
    /// A bit for each of the item's keywords that the agent has used: in words, in any call, and in a change.
    seen: [u32; 3],
    pub(crate) calls: u16,
    pub(crate) writes: u16,
    /// How often the agent has stopped.
    pub(crate) stops: u16,
    /// The highest probability so far that a turn settled it.
    pub(crate) doubt: f32,
    /// It is not saved, because it can be worked out again from the item.
    #[serde(skip)]
    topic: Option<Topic>,
}

/// What an item's own words are about.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Topic {
    pub(crate) keywords: Keywords,
    /// What a promise waits for, such as the export in "I'll do that after the export".
    pub(crate) awaited: Keywords,
    pub(crate) steps: Vec<ShippingStep>,
    filter: PrefixFilter,
}

/// Where the agent used a keyword.
#[derive(Clone, Copy)]
pub(crate) enum Seen {
    Words,
    Calls,
    Changes,
}

impl Tracks {
    /// Takes in the turn before it is judged. `ships` says that it shows a commit, a push or the like.
    pub(crate) fn follow(&mut self, ledger: &Ledger, turn: &Turn, ships: bool) {
        let is_agents = matches!(turn.origin, Origin::Assistant | Origin::Peer);
        if !is_agents && !turn.origin.is_prompt() && !ships && !interrupts(turn) && !turn.events.iter().any(is_write) {
            return;
        }
        let mut earlier = std::mem::take(&mut self.0);
        for item in ledger.open().rev().take(RECENT_MAX).filter(|item| is_tracked(item)) {
            let known = earlier.iter().position(|track| track.item == item.id).map(|at| earlier.swap_remove(at));
            let mut track = known.unwrap_or_else(|| Track::new(item.id));
            track.topic.get_or_insert_with(|| Topic::of(item));
            self.0.push(track);
        }
        if turn.origin.is_prompt() || self.0.is_empty() {
            return;
        }
        let filter = PrefixFilter::union(self.0.iter().filter_map(|track| Some(&track.topic.as_ref()?.filter)));
        let words = turn.is_speech().then_some(turn.text.as_str());
        let used = [filter.stems_in(words), filter.stems_in(call_texts(turn)), filter.stems_in(changes(turn))];
        for track in &mut self.0 {
            let Some(topic) = &track.topic else { continue };
            for (seen, used) in track.seen.iter_mut().zip(&used).filter(|(_, used)| !used.is_empty()) {
                *seen |= topic.keywords.bits_among(used);
            }
            track.calls = track.calls.saturating_add(turn.events.iter().any(is_call).into());
            track.writes = track.writes.saturating_add(turn.events.iter().any(is_write).into());
        }
    }

    pub(crate) fn of(&self, item: &Item) -> Option<(&Track, &Topic)> {
        let track = self.0.iter().find(|track| track.item == item.id)?;
        Some((track, track.topic.as_ref()?))
    }

    pub(crate) fn note_doubt(&mut self, item: ItemId, probability: f32) {
        if let Some(track) = self.0.iter_mut().find(|track| track.item == item) {
            track.doubt = track.doubt.max(probability);
        }
    }

    pub(crate) fn note_stop(&mut self) {
        self.0.iter_mut().for_each(|track| track.stops = track.stops.saturating_add(1));
    }
}

impl Track {
    fn new(item: ItemId) -> Self {
        Self { item, seen: [0; 3], calls: 0, writes: 0, stops: 0, doubt: 0.0, topic: None }
    }

    /// The share of the item's keywords that the agent has used in any of these ways.
    pub(crate) fn seen(&self, ways: &[Seen]) -> f32 {
        let bits = ways.iter().fold(0, |bits, &way| bits | self.seen[way as usize]);
        let all = self.topic.as_ref().map_or(0, |topic| topic.keywords.len());
        share(bits.count_ones() as usize, all.min(u32::BITS as usize))
    }
}

impl Topic {
    fn of(item: &Item) -> Self {
        let words = Document::parse(&item.text);
        let condition = words.sentences.iter().filter(|_| item.kind == ItemKind::Promise).find_map(|sentence| {
            let hit = words.hits_of(sentence).iter().find(|hit| hit.cue == Cue::Condition)?;
            let rest = &words.words_of(sentence)[hit.words.start..];
            let end = rest[1..].iter().find(|word| word.start >= Start::Clause);
            Some(rest[0].range.start..end.map_or(sentence.range.end, |word| word.range.start))
        });
        let condition = condition.unwrap_or(0..0);
        let main = [&item.text[..condition.start], &item.text[condition.end..]].join(" ");
        Self {
            keywords: Keywords::specific(&main),
            awaited: Keywords::of(&item.text[condition]),
            steps: shipping::named(&words),
            filter: PrefixFilter::for_text(&main),
        }
    }
}

/// Tasks and hand-offs need no track, since the host records their end. Nor do unlisted asks, which no score judges.
fn is_tracked(item: &Item) -> bool {
    let is_work = item.holder.side == Side::Agent || item.kind == ItemKind::ReportProblem;
    let is_hosts = item.via == Via::Tool && !item.kind.is_ask();
    !item.kind.is_gate() && !is_hosts && (is_work || item.weight == Weight::Needed)
}

/// The words in the turn's calls and commits.
pub(crate) fn call_texts(turn: &Turn) -> impl Iterator<Item = &str> {
    let texts = turn.events.iter().flat_map(|event| match event {
        Event::Call(call) => call.paths.iter().chain(&call.command).chain([&call.name]).map(String::as_str).collect(),
        Event::Commit(commit) => vec![&commit.subject, "commit"],
        Event::HandedOff { brief: text, .. } | Event::Plan { text, .. } => vec![text.as_str()],
        Event::TaskList(tasks) => tasks.iter().map(|task| task.text.as_str()).collect(),
        Event::Task(task) => vec![task.text.as_str()],
        _ => Vec::new(),
    });
    texts.map(|text| &text[..text.floor_char_boundary(CALL_BYTES_MAX)])
}

/// The paths that the turn changes, and the subjects of its commits.
fn changes(turn: &Turn) -> impl Iterator<Item = &str> {
    let texts = turn.events.iter().flat_map(|event| match event {
        Event::Call(call) if call.effect == ToolEffect::Writes => call.paths.as_slice(),
        Event::Commit(commit) => std::slice::from_ref(&commit.subject),
        _ => &[],
    });
    texts.map(String::as_str)
}
