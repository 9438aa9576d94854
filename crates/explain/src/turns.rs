//! The cascade on each of the person's turns, for `owed read`.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry as Slot;

use owed_app::settings::WatchSettings;
use owed_engine::Result;
use owed_ledger::{Entry, Item, ItemId, Ledger, SaidAt, Turn};
use owed_patterns::{Observations, Pattern};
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
    index: TurnIndex,
    watch: &'a WatchSettings,
    /// Few items differ in what is observed of them, so most evaluations are repeats.
    known: BTreeMap<Vec<u64>, Vec<Finding>>,
}

impl<'a> TurnJudge<'a> {
    pub fn new(loaded: &'a LoadedPatterns, pinned: Option<&str>, watch: &'a WatchSettings) -> Result<Self> {
        let pinned = pinned.map(|name| loaded.find(name)).transpose()?;
        Ok(Self {
            judge: Judge::new(&loaded.library, pinned)?,
            index: TurnIndex::default(),
            watch,
            known: BTreeMap::new(),
        })
    }

    pub(crate) fn follow(&mut self, turn: &Turn, position: u32, entry: Option<&Entry>) {
        self.index.add(turn, position, entry);
    }

    /// The pattern that fits the prompt just followed, and what is unmet after it.
    pub(crate) fn prompt(
        &mut self,
        text: &str,
        ledger: &Ledger,
        now: SaidAt,
    ) -> Result<(Option<TurnPattern>, Vec<Unmet>)> {
        // The prompt's own requests have had no time to be met.
        let latest = self.index.prompts.from(0).last().map_or(0, |&(position, _)| position);
        let earlier = ledger.open().rev().filter(|item| item.is_worth_raising() && item.opened.position < latest);
        let (mut unmet, moment) = (Vec::new(), Moment::among(ledger.open(), now, self.watch));
        for item in earlier.take(ITEMS_PER_TURN_MAX) {
            unmet.extend(self.unmet(item, moment)?);
        }
        let library = self.judge.library;
        let by_acts = || unmet.first().and_then(|first| library.get(&first.pattern));
        let chosen = (self.judge.pinned().map(|pattern| (pattern, ChosenBy::Pin)))
            .or_else(|| Some((by_acts()?, ChosenBy::Acts)))
            .or_else(|| Some((judge::closest(library, text)?, ChosenBy::Words)));
        Ok((chosen.map(|(pattern, by)| TurnPattern::new(pattern, by, &unmet)), unmet))
    }

    /// What is unmet at the end of the conversation. The next turn followed starts another.
    pub(crate) fn end(&mut self, ledger: &Ledger, now: SaidAt) -> Result<Vec<Unmet>> {
        let (mut unmet, moment) = (Vec::new(), Moment::among(ledger.open(), now, self.watch));
        for item in ledger.open().filter(|item| item.is_worth_raising()) {
            unmet.extend(self.unmet(item, moment)?);
        }
        self.index = TurnIndex::default();
        Ok(unmet)
    }

    fn unmet(&mut self, item: &Item, moment: Moment) -> Result<Vec<Unmet>> {
        let observed: Observations = Subject { item, index: &self.index, moment }.observe(None);
        let findings = match self.known.entry(observed.values().map(|reading| reading.to_bits()).collect()) {
            Slot::Occupied(known) => known.into_mut(),
            Slot::Vacant(new) => new.insert(self.judge.findings(&observed)?),
        };
        Ok(findings.iter().filter(|finding| finding.unmet.is_likely()).map(|it| Unmet::new(item.id, it)).collect())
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
