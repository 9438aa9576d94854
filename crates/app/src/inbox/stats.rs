//! How the questions put to the person have fared, week by week, and how agents use the brackets after their marks.

use std::collections::{BTreeMap, HashMap, HashSet};

use jiff::ToSpan;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use owed_engine::{Bracket, Brackets, Engine, Result, merge};
use owed_ledger::{Basis, Item, Outcome, SaidAt, Side, Weight};
use owed_store::Select;
use serde::Serialize;

use crate::items::{Filter, timestamp};

#[derive(Debug, Serialize)]
pub struct Stats {
    /// Oldest first; weeks with nothing to count are left out.
    pub weeks: Vec<Week>,
}

/// Each ask counts in the week that it was put, under one heading.
#[derive(Debug, Default, Serialize)]
pub struct Week {
    /// Its Monday, in local time.
    pub week: Date,
    pub accepted: usize,
    pub declined: usize,
    /// Deferred, or answered with neither a yes nor a no.
    pub other: usize,
    /// Answered, by an inferred link alone.
    pub not_recorded: usize,
    /// Open, superseded or dismissed.
    pub unanswered: usize,
    /// Those of the unanswered that no longer wait: they were superseded or dismissed.
    pub dropped: usize,
    pub median_seconds_to_answer: Option<i64>,
    pub brackets: BracketCounts,
    #[serde(skip)]
    seconds_to_answer: Vec<i64>,
}

#[derive(Debug, Default, Clone, Copy, Serialize)]
pub struct BracketCounts {
    /// The other party's words, verbatim.
    pub quotes: usize,
    /// Used in more than one exchange, like "next step".
    pub labels: usize,
    pub paraphrases: usize,
}

/// Of the filter, only the project applies. What has no time is left out.
pub fn stats(engine: &Engine, filter: &Filter) -> Result<Stats> {
    let zone = TimeZone::system();
    let mut weeks: BTreeMap<Date, Week> = BTreeMap::new();
    let copies = engine.store().items(Select::All)?;
    let copies = engine.owners().mine(copies, |held| &held.conversation.id)?;
    for held in merge::items(copies) {
        let counts = filter.admits_project(&held.conversation) && wanted_an_answer(&held.value);
        if let Some(week) = monday(held.value.opened.said, &zone).filter(|_| counts) {
            weeks.entry(week).or_default().count(&held.value);
        }
    }
    let brackets = brackets(engine, filter)?;
    let mut uses: HashMap<String, usize> = HashMap::new();
    brackets.iter().for_each(|bracket| *uses.entry(bracket.text.to_lowercase()).or_default() += 1);
    for bracket in &brackets {
        let Some(week) = monday(bracket.said, &zone) else { continue };
        let counts = &mut weeks.entry(week).or_default().brackets;
        match (bracket.quotes, uses[&bracket.text.to_lowercase()]) {
            (true, _) => counts.quotes += 1,
            (false, 1) => counts.paraphrases += 1,
            (false, _) => counts.labels += 1,
        }
    }
    Ok(Stats { weeks: weeks.into_iter().map(|(monday, week)| week.finish(monday)).collect() })
}

/// Each once, though a provisional turn, a resume and a second reading all record it again.
fn brackets(engine: &Engine, filter: &Filter) -> Result<Vec<Bracket>> {
    let heads = engine.store().heads()?;
    let mut heads = engine.owners().mine(heads, |head| &head.conversation.id)?;
    heads.retain(|head| filter.admits_project(&head.conversation));
    let conversations: HashSet<_> = heads.into_iter().map(|head| head.conversation.id).collect();
    let records = engine.store().all_records::<Brackets>()?.into_iter();
    let brackets =
        records.filter(|stored| conversations.contains(&stored.conversation)).flat_map(|stored| stored.record.0);
    let mut seen = HashSet::new();
    Ok(brackets.filter(|bracket| seen.insert((bracket.anchor, bracket.text.clone()))).collect())
}

/// A courtesy that drew no answer was not neglected, and a withdrawn ask needed none.
fn wanted_an_answer(item: &Item) -> bool {
    let outcome = item.closing().map(|closing| closing.outcome);
    let mattered = outcome.map_or(item.weight == Weight::Needed, |outcome| outcome != Outcome::Withdrawn);
    item.kind.is_ask() && item.holder.side == Side::Person && item.asked_as.is_none() && mattered
}

fn monday(said: SaidAt, zone: &TimeZone) -> Option<Date> {
    let date = timestamp(said)?.to_zoned_datetime(zone.clone()).date();
    date.checked_sub(date.weekday().to_monday_zero_offset().days()).ok()
}

impl Stats {
    /// The headings that do not explain themselves, with their meanings.
    pub const NOTES: [(&str, &str); 4] = [
        ("Other", "put off, or answered with neither a yes nor a no"),
        ("Inferred", "a later message seems to answer it"),
        ("Dropped", "never answered, and since asked again, overtaken or dismissed"),
        ("Wait", "the median time to an answer"),
    ];
}

impl Week {
    pub fn asked(&self) -> usize {
        self.accepted + self.declined + self.other + self.not_recorded + self.unanswered
    }

    pub fn still_open(&self) -> usize {
        self.unanswered - self.dropped
    }

    fn count(&mut self, item: &Item) {
        let Some(closing) = item.closing().filter(|closing| closing.outcome != Outcome::Dismissed) else {
            self.unanswered += 1;
            self.dropped += usize::from(!item.is_open());
            return;
        };
        match (closing.basis, closing.outcome) {
            (Basis::Inferred, _) => self.not_recorded += 1,
            (_, Outcome::Accepted) => self.accepted += 1,
            (_, Outcome::Declined) => self.declined += 1,
            _ => self.other += 1,
        }
        self.seconds_to_answer.push((closing.at.said.0 - item.opened.said.0) / 1_000_000);
    }

    fn finish(mut self, week: Date) -> Self {
        self.seconds_to_answer.sort_unstable();
        let (waits, count) = (&self.seconds_to_answer, self.seconds_to_answer.len());
        let median = count.checked_sub(1).map(|last| waits[last / 2].midpoint(waits[count / 2]));
        Self { week, median_seconds_to_answer: median, ..self }
    }
}
