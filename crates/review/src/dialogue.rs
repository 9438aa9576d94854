//! A conversation as numbered lines, abridged to a bounded size. Recent turns are fuller than old ones.

mod deeds;
mod words;

use std::collections::BTreeSet;

use owed_ledger::{Event, Origin, Turn, one_line};

use crate::quotes;

/// About 16,000 tokens.
const BYTES_MAX: usize = 64 * 1024;
/// So many of the last exchanges are never shortened to make room.
const RECENT_EXCHANGES: usize = 3;
/// Older turns are halved up to this many times, and then the oldest are left out.
const HALVINGS_MAX: u32 = 3;
/// No more exchanges than this could fit, however short.
const EXCHANGES_MAX: usize = 250;
const NARRATION_BYTES_MAX: usize = 300;
const GAP: &str = "…";

pub(crate) struct Dialogue(Vec<Line>);

struct Line {
    position: usize,
    speaker: &'static str,
    words: String,
    /// What the host recorded as structure: calls, commands, a dialog.
    deeds: String,
    /// Something was left out before it.
    follows_gap: bool,
}

/// The turns to show, and how much of each.
struct Layout<'a> {
    turns: &'a [Turn],
    shown: Vec<usize>,
    /// The turns that hold an item.
    openings: &'a BTreeSet<usize>,
    /// The agent's last words before each stop, which are where it asks.
    closings: BTreeSet<usize>,
    recent_from: usize,
}

impl Dialogue {
    /// Shows the turns from position `from` on, and before it the `openings` with the prompt on either side.
    pub(crate) fn new(turns: &[Turn], from: usize, openings: &BTreeSet<usize>) -> Self {
        let layout = Layout::new(turns, from, openings);
        let mut lines = layout.lines(0);
        for halvings in 1..=HALVINGS_MAX {
            if lines.iter().map(Line::size).sum::<usize>() > BYTES_MAX {
                lines = layout.lines(halvings);
            }
        }
        let mut size = 0;
        let too_old = lines.iter().rposition(|line| {
            size += line.size();
            size > BYTES_MAX
        });
        if let Some(last) = too_old {
            lines.drain(..=last);
            lines.iter_mut().take(1).for_each(|first| first.follows_gap = true);
        }
        Self(lines)
    }

    pub(crate) fn lines(&self) -> Vec<String> {
        let texts = |line: &Line| {
            let deeds = if line.words.is_empty() || line.deeds.is_empty() { "" } else { " " };
            let text = format!("{} {}: {}{deeds}{}", line.position + 1, line.speaker, line.deeds, line.words);
            line.follows_gap.then(|| GAP.to_owned()).into_iter().chain([text])
        };
        self.0.iter().flat_map(texts).collect()
    }

    pub(crate) fn shows(&self, position: usize) -> bool {
        self.0.iter().any(|line| line.position == position)
    }

    /// `quote` as it stands among the calls or commands on that turn's line.
    pub(crate) fn quote_deeds(&self, position: usize, quote: &str) -> Option<String> {
        self.0.iter().filter(|line| line.position == position).find_map(|line| {
            let whole = format!("{} {}", line.deeds, line.words);
            let place = quotes::places(&whole, quote).into_iter().find(|place| place.start < line.deeds.len())?;
            Some(one_line(&whole[place]))
        })
    }
}

impl Line {
    /// With the escapes that it will have in the prompt.
    fn size(&self) -> usize {
        let escaped = |byte: u8| match byte {
            b'\n' | b'"' | b'\\' => 2,
            b'<' | b'@' | ..b' ' => 6,
            _ => 1,
        };
        self.words.bytes().chain(self.deeds.bytes()).map(escaped).sum::<usize>() + self.speaker.len() + 10
    }
}

impl<'a> Layout<'a> {
    fn new(turns: &'a [Turn], from: usize, openings: &'a BTreeSet<usize>) -> Self {
        let prompts: Vec<usize> = (0..turns.len()).filter(|&at| turns[at].origin.is_prompt()).collect();
        let back = |count: usize| prompts.len().checked_sub(count).map_or(0, |index| prompts[index]);
        let from = from.max(back(EXCHANGES_MAX));
        let mut shown: BTreeSet<usize> = (from..turns.len()).collect();
        for &opening in openings.range(..from) {
            let next = prompts.partition_point(|&prompt| prompt <= opening);
            shown.extend(prompts[next.saturating_sub(1)..].iter().take(2).chain([&opening]));
        }
        let last_words = |end: usize| turns[..end].iter().rposition(Turn::is_speech);
        let mut closings: BTreeSet<_> = prompts.iter().copied().chain([turns.len()]).filter_map(last_words).collect();
        // An agent also stops to wait for background work, and then no prompt follows.
        closings.extend((1..turns.len()).filter(|&next| stops(&turns[next - 1], &turns[next])).map(|next| next - 1));
        let undone = owed_ledger::undone_positions(turns);
        let shown = shown.into_iter().filter(|&position| !undone.contains(&(position as u32))).collect();
        Self { turns, shown, openings, closings, recent_from: back(RECENT_EXCHANGES) }
    }

    fn lines(&self, halvings: u32) -> Vec<Line> {
        let mut lines = Vec::new();
        let (mut calls, mut next, mut follows_gap) = (deeds::Calls::default(), 0, false);
        for &position in &self.shown {
            let turn = &self.turns[position];
            let (is_after_gap, chars_max) = (position != next, self.chars_max(position, halvings));
            let words = words::abridge(if turn.is_speech() { &turn.text } else { "" }, turn.origin, chars_max);
            let deeds = deeds::of_turn(turn);
            let has_line = !words.is_empty() || !deeds.is_empty();
            if has_line || is_after_gap {
                lines.extend(self.calls_line(std::mem::take(&mut calls), halvings));
            }
            follows_gap |= is_after_gap;
            if has_line {
                let follows_gap = std::mem::take(&mut follows_gap);
                lines.push(Line { position, speaker: speaker(turn), words, deeds, follows_gap });
            }
            calls.add(turn, position);
            next = position + 1;
        }
        lines.extend(self.calls_line(calls, halvings));
        lines
    }

    fn calls_line(&self, calls: deeds::Calls<'_>, halvings: u32) -> Option<Line> {
        let position = calls.position?;
        let deeds = calls.digest(if position >= self.recent_from { 8 } else { 6 >> halvings.min(2) });
        Some(Line { position, speaker: "calls", words: String::new(), deeds, follows_gap: false })
    }

    fn chars_max(&self, position: usize, halvings: u32) -> usize {
        let is_recent = position >= self.recent_from;
        let matters = self.closings.contains(&position) || self.openings.contains(&position);
        let is_first = self.turns[..position].iter().rfind(|it| it.is_speech()).is_none_or(|it| it.origin.is_prompt());
        match self.turns[position].origin {
            Origin::Person | Origin::Unknown if is_recent => 2000,
            Origin::Person | Origin::Unknown => (1000 >> halvings).max(200),
            _ if self.closings.last() == Some(&position) => 8000,
            _ if is_recent && self.closings.contains(&position) => 3000,
            _ if matters => 2400 >> halvings,
            // Words between calls are narration, unless they are many or are the first response to a prompt.
            _ if !is_first && self.turns[position].text.len() < NARRATION_BYTES_MAX => 0,
            _ if is_recent || halvings == 0 => 500,
            _ => 0,
        }
    }
}

fn stops(turn: &Turn, next: &Turn) -> bool {
    let only_speaks = turn.is_speech() && turn.events.iter().all(|event| *event == Event::Stopped);
    turn.origin == Origin::Assistant && only_speaks && next.origin != Origin::Assistant
}

fn speaker(turn: &Turn) -> &'static str {
    match turn.origin {
        Origin::Person | Origin::Unknown => "person",
        Origin::Assistant => "agent",
        Origin::Peer => "another agent",
        Origin::External | Origin::Injected => "host",
    }
}
