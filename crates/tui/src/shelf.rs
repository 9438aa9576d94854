//! The tabs that list conversations: agents, the digest and what a search found.

use jiff::Timestamp;
use owed_app::agents::{self, AgentView};
use owed_app::digest::{self, ConversationDigest, Tone};
use owed_app::items::{Filter, ItemView};
use owed_app::search::{self, Match};
use owed_app::words::{self, time};
use owed_engine::Result;
use owed_ledger::ConversationId;

use crate::Setting;

const FOUND_MAX: usize = 50;

#[derive(Default)]
pub(crate) struct Shelf {
    pub(crate) entries: Vec<Entry>,
    pub(crate) cursor: usize,
    /// What to say while there is no entry.
    pub(crate) if_empty: &'static str,
}

pub(crate) struct Entry {
    pub(crate) conversation: ConversationId,
    pub(crate) place: String,
    pub(crate) state: (String, Tone),
    pub(crate) goal: String,
    /// Each with its label.
    pub(crate) facts: Vec<(&'static str, Tone, String)>,
}

impl Shelf {
    pub(crate) fn agents(Setting { engine, agents, .. }: &Setting) -> Result<Self> {
        let views = agents::agents(engine, agents, &Filter::default())?;
        Ok(Self::of(views.iter().map(|view| Entry::of_agent(view, engine.now())), "No recent conversation."))
    }

    pub(crate) fn digest(Setting { engine, agents, .. }: &Setting) -> Result<Self> {
        let conversations = digest::digest(engine, agents, &Filter::default())?.conversations;
        Ok(Self::of(conversations.iter().map(Entry::of_digest), "No conversation in the last day."))
    }

    pub(crate) fn found(Setting { engine, .. }: &Setting, words: &str) -> Result<Self> {
        if !words.contains(char::is_alphanumeric) {
            return Ok(Self::of([].into_iter(), "Press / and type some words."));
        }
        let found = search::search(engine, words, &Filter::default(), 0..FOUND_MAX)?.conversations;
        Ok(Self::of(found.iter().map(|it| Entry::of_match(it, engine.now())), "No conversation has all those words."))
    }

    fn of(entries: impl Iterator<Item = Entry>, if_empty: &'static str) -> Self {
        Self { entries: entries.collect(), cursor: 0, if_empty }
    }

    pub(crate) fn selected(&self) -> Option<&Entry> {
        self.entries.get(self.cursor)
    }

    /// The cursor stays with its conversation.
    pub(crate) fn replace(&mut self, new: Self) {
        let is_selected = |entry: &Entry| self.selected().is_some_and(|it| it.conversation == entry.conversation);
        *self = Self { cursor: new.entries.iter().position(is_selected).unwrap_or(0), ..new };
    }

    pub(crate) fn move_by(&mut self, steps: isize) {
        self.cursor = self.cursor.saturating_add_signed(steps).min(self.entries.len().saturating_sub(1));
    }
}

impl Entry {
    fn of_agent(agent: &AgentView, now: Timestamp) -> Self {
        let of_item = |label, tone| move |item: &ItemView| (label, tone, words::words(item));
        let cause =
            agent.cause.iter().filter(|_| agent.waits_for.is_empty()).map(|it| ("cause", Tone::Alarm, it.clone()));
        let said = agent.said_besides_items().map(|said| ("said", Tone::Plain, words::unmarked(said)));
        let held = agent.is_answer_held().then(|| ("held", Tone::Doubt, "Your answer has not reached it.".to_owned()));
        let needs = agent.waits_for.iter().map(of_item("needs you", Tone::Doubt));
        let tone = match () {
            () if agent.state.is_stuck() => Tone::Alarm,
            () if agent.needs_you() => Tone::Doubt,
            () => Tone::Faint,
        };
        Self {
            conversation: agent.conversation.clone(),
            place: words::project_and_branch(agent.project.as_deref().unwrap_or(agent.agent), agent.branch.as_deref()),
            state: (format!("{} {}", agent.state.name(), time::age(agent.since, now)), tone),
            goal: agent.goal.clone(),
            facts: cause
                .chain(said)
                .chain(held)
                .chain(needs)
                .chain(agent.owes.iter().map(of_item("owes", Tone::Plain)))
                .collect(),
        }
    }

    fn of_digest(it: &ConversationDigest) -> Self {
        let lines = it.lines(false);
        let gravest = lines.iter().filter(|line| line.tone < Tone::Plain).min_by_key(|line| line.tone);
        let state = gravest.map_or((it.state.name(), Tone::Faint), |line| (line.label, line.tone));
        Self {
            conversation: it.conversation.clone(),
            place: it.place(),
            state: (state.0.to_owned(), state.1),
            goal: it.goal.clone(),
            facts: lines.into_iter().map(|line| (line.label, line.tone, line.text)).collect(),
        }
    }

    fn of_match(it: &Match, now: Timestamp) -> Self {
        let best = it.best.iter().map(|best| ("said", Tone::Plain, format!("{}: {}", best.author, best.excerpt)));
        Self {
            conversation: it.conversation.clone(),
            place: it.place(),
            state: (time::age(it.last_at, now), Tone::Faint),
            goal: it.goal.clone(),
            facts: best.chain(it.folder.iter().map(|folder| ("folder", Tone::Faint, folder.clone()))).collect(),
        }
    }
}
