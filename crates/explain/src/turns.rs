//! Finds the patterns that are unmet after each of the person's turns, for `owed read`.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use owed_app::settings::WatchSettings;
use owed_engine::Result;
use owed_ledger::{Item, ItemId, Ledger, SaidAt};
use owed_patterns::Pattern;
use serde::Serialize;

use crate::judge::{self, Finding, Judge};
use crate::loading::LoadedPatterns;
use crate::observe::{self, Moment, Subject};
use crate::turn_index::TurnIndex;

/// How many of the newest items are looked at on one turn, so that a long conversation costs no more per turn.
const ITEMS_PER_TURN_MAX: usize = 10;

/// The pattern that fits a turn.
#[derive(Debug, Clone, Serialize)]
pub struct TurnPattern {
    pub id: String,
    pub title: String,
    pub chosen_by: ChosenBy,
    /// `None` where it cannot be observed.
    pub unmet: Option<bool>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ChosenBy {
    Pin,
    /// An open item leaves it unmet.
    Acts,
    Words,
}

/// A pattern that an open item likely leaves unmet.
#[derive(Debug, Clone, Serialize)]
pub struct Unmet {
    pub item: ItemId,
    pub pattern: String,
    pub title: String,
    pub probability: f64,
    /// The problems above it that go unanswered.
    pub unanswered: Vec<String>,
    pub todo: Vec<String>,
}

/// Holds the patterns against the turns of one conversation after another.
pub struct TurnJudge<'a> {
    judge: Judge<'a>,
    /// The caller adds each turn to it.
    pub(crate) index: TurnIndex,
    watch: &'a WatchSettings,
    /// Few items differ in what is observed of them, so most evaluations are repeats.
    known: BTreeMap<Vec<u64>, Vec<Finding>>,
}

impl<'a> TurnJudge<'a> {
    pub fn new(loaded: &'a LoadedPatterns, pinned: Option<&str>, watch: &'a WatchSettings) -> Result<Self> {
        let pinned = pinned.map(|name| loaded.find(name)).transpose()?;
        let judge = Judge::new(&loaded.library, pinned)?;
        Ok(Self { judge, index: TurnIndex::default(), watch, known: BTreeMap::new() })
    }

    /// The pattern that fits the prompt just indexed, and what is unmet after it.
    pub(crate) fn prompt(
        &mut self,
        text: &str,
        ledger: &Ledger,
        now: SaidAt,
    ) -> Result<(Option<TurnPattern>, Vec<Unmet>)> {
        // The prompt's own requests have had no time to be met.
        let latest = self.index.prompts.from(0).last().map_or(0, |&(position, _)| position);
        let earlier = ledger.open().rev().filter(|item| item.is_worth_raising() && item.opened.position < latest);
        let unmet = self.unmet(earlier.take(ITEMS_PER_TURN_MAX), Moment::among(ledger.open(), now, self.watch))?;
        let library = self.judge.library;
        let by_acts = || unmet.first().and_then(|first| library.get(&first.pattern));
        let chosen = (self.judge.pinned().map(|pattern| (pattern, ChosenBy::Pin)))
            .or_else(|| Some((by_acts()?, ChosenBy::Acts)))
            .or_else(|| Some((judge::closest(library, text)?, ChosenBy::Words)));
        Ok((chosen.map(|(pattern, by)| TurnPattern::new(pattern, by, &unmet)), unmet))
    }

    /// What is unmet at the end of the conversation. The next turn in the index starts another.
    pub(crate) fn end(&mut self, ledger: &Ledger, now: SaidAt) -> Result<Vec<Unmet>> {
        let listed = ledger.open().filter(|item| item.is_worth_raising());
        let unmet = self.unmet(listed, Moment::among(ledger.open(), now, self.watch))?;
        self.index = TurnIndex::default();
        Ok(unmet)
    }

    fn unmet<'i>(&mut self, items: impl Iterator<Item = &'i Item>, moment: Moment) -> Result<Vec<Unmet>> {
        let mut unmet = Vec::new();
        for item in items {
            let observed = Subject { item, index: &self.index, moment }.observe(None);
            let findings = match self.known.entry(observed.values().map(|reading| reading.to_bits()).collect()) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(self.judge.findings(&observed)?),
            };
            unmet.extend(findings.iter().filter(|it| it.unmet.is_likely()).map(|it| Unmet::new(item.id, it)));
        }
        Ok(unmet)
    }
}

impl TurnPattern {
    fn new(pattern: &Pattern, chosen_by: ChosenBy, unmet: &[Unmet]) -> Self {
        let is_unmet = unmet.iter().any(|unmet| unmet.pattern == pattern.id);
        let is_observed = observe::missing(pattern, false).is_empty();
        let unmet = (is_unmet || is_observed).then_some(is_unmet);
        Self { id: pattern.id.clone(), title: pattern.title().to_owned(), chosen_by, unmet }
    }
}

impl Unmet {
    fn new(item: ItemId, finding: &Finding) -> Self {
        let unanswered = finding.above.iter().filter(|problem| problem.unanswered.is_likely());
        Self {
            item,
            pattern: finding.pattern.clone(),
            title: finding.title.clone(),
            probability: finding.unmet.probability.unwrap_or_default(),
            unanswered: unanswered.map(|problem| problem.pattern.clone()).collect(),
            todo: finding.todo.clone(),
        }
    }
}
