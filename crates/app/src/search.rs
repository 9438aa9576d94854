//! Finds conversations by what was said in them. The JSON of these types is public: fields may be added, no more.

mod index;

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use jiff::Timestamp;
use owed_engine::{Engine, Result, refusals};
use owed_ledger::{AsOf, ConversationId, Format, SaidAt, Turn, TurnId, clip, one_line};
use owed_store::{Head, Hit, IndexKey};
use owed_text::{normalise, stem, unmarked, words};
use serde::Serialize;

use self::index::{fresh_index, is_dialogue, spoken};
use crate::items::{Filter, timestamp};

const TERMS_MAX: usize = 16;
const EXCERPT_CHARS_MAX: usize = 200;

refusals! {
    enum SearchRefusal {
        NoWords => "there is no word to search for", "give some letters or digits";
    }
}

#[derive(Debug, Default, Serialize)]
pub struct Found {
    /// The best first.
    pub conversations: Vec<Match>,
    /// How many match, those beyond the limit too.
    pub total: usize,
}

#[derive(Debug, Serialize)]
pub struct Match {
    pub conversation: ConversationId,
    pub host: Format,
    pub project: Option<String>,
    pub branch: Option<String>,
    pub folder: Option<String>,
    pub goal: String,
    pub last_at: Option<Timestamp>,
    pub resume: Option<String>,
    /// The turn that matches best, unless only the title, the project or the branch does.
    pub best: Option<BestTurn>,
}

#[derive(Debug, Serialize)]
pub struct BestTurn {
    pub turn: TurnId,
    /// Counted from 1 within the conversation.
    pub number: u32,
    pub author: String,
    pub at: Option<Timestamp>,
    pub excerpt: String,
}

/// How well one passage matches: how many of the terms it has, and their score.
type Fit = (usize, f64);

/// Sync first. A conversation matches if it has every word, in any order. Of the filter, the project and times apply.
pub fn search(engine: &Engine, query: &str, filter: &Filter, shown: Range<usize>) -> Result<Found> {
    let terms: Vec<String> =
        query.split_whitespace().map(normalise).filter(|it| !it.is_empty()).take(TERMS_MAX).collect();
    if terms.is_empty() {
        return Err(SearchRefusal::NoWords.into());
    }
    let (index, mut entries) = fresh_index(engine)?;
    let micros = |time: Option<Timestamp>, otherwise| SaidAt(time.map_or(otherwise, Timestamp::as_microsecond));
    let (since, until) = (micros(filter.since, i64::MIN), micros(filter.until, i64::MAX));
    let hits = terms.iter().map(|term| index.find(term, since, until)).collect::<Result<Vec<_>, _>>()?;
    if filter.narrows_projects() {
        let heads = engine.store().heads()?;
        let admitted = heads.into_iter().map(|head| head.conversation).filter(|it| filter.admits_project(it));
        let admitted: HashSet<_> = admitted.map(|conversation| conversation.id).collect();
        entries.retain(|entry| admitted.contains(&entry.conversation));
    }
    let mut ranked: Vec<_> =
        entries.iter().filter_map(|entry| Some((best_passage(&hits, entry.key)?, entry))).collect();
    ranked.sort_unstable_by(|((_, one), a), ((_, other), b)| {
        let by_fit = other.0.cmp(&one.0).then(other.1.total_cmp(&one.1));
        by_fit.then(b.last_at.cmp(&a.last_at)).then_with(|| a.conversation.cmp(&b.conversation))
    });
    let mut conversations = Vec::new();
    for &((place, _), entry) in ranked.iter().take(shown.end).skip(shown.start) {
        let head = engine.store().head(&entry.conversation)?;
        conversations.extend(head.map(|head| Match::new(engine, &head, place, &terms)).transpose()?);
    }
    Ok(Found { conversations, total: ranked.len() })
}

/// The conversations that were last spoken in within the filter's times, the latest first.
pub fn latest(engine: &Engine, filter: &Filter, shown: Range<usize>) -> Result<Found> {
    let mut heads = engine.store().heads()?;
    let is_in_time = |at: SaidAt| {
        filter.since.is_none_or(|it| at.0 >= it.as_microsecond())
            && filter.until.is_none_or(|it| at.0 <= it.as_microsecond())
    };
    heads.retain(|head| {
        is_dialogue(&head.conversation) && filter.admits_project(&head.conversation) && is_in_time(head.last_at)
    });
    let matches = heads.iter().rev().take(shown.end).skip(shown.start).map(|head| Match::new(engine, head, 0, &[]));
    Ok(Found { conversations: matches.collect::<Result<_>>()?, total: heads.len() })
}

/// The place of the best turn, and how well the conversation fits. `None` unless every term is somewhere in it.
fn best_passage(hits: &[HashMap<IndexKey, Vec<Hit>>], conversation: IndexKey) -> Option<(u32, Fit)> {
    let mut fits: HashMap<u32, Fit> = HashMap::new();
    for of_term in hits {
        for hit in of_term.get(&conversation)? {
            let fit = fits.entry(hit.place).or_default();
            *fit = (fit.0 + 1, fit.1 + hit.score);
        }
    }
    // A conversation that is about the words has them in its heading, or many times.
    let heading = fits.remove(&0).unwrap_or_default();
    let often = (fits.len() as f64).ln_1p();
    let best = fits
        .into_iter()
        .max_by(|(a, one), (b, other)| one.0.cmp(&other.0).then(one.1.total_cmp(&other.1)).then(a.cmp(b)));
    let (place, fit) = best.unwrap_or_default();
    Some((place, (fit.0.max(heading.0), fit.1 + heading.1 + often)))
}

impl Match {
    fn new(engine: &Engine, Head { conversation, last_at, .. }: &Head, place: u32, terms: &[String]) -> Result<Self> {
        let turns =
            if place == 0 { Vec::new() } else { engine.history(&conversation.id, AsOf::LATEST).plain_turns()? };
        let best = place.checked_sub(1).and_then(|position| turns.get(position as usize)).map(|turn| BestTurn {
            turn: turn.id.clone(),
            number: place,
            author: turn.author.clone(),
            at: turn.at.and_then(timestamp),
            excerpt: excerpt(turn, terms),
        });
        Ok(Self {
            conversation: conversation.id.clone(),
            host: conversation.format,
            project: conversation.project().map(str::to_owned),
            branch: conversation.branch.clone(),
            folder: conversation.folder.clone(),
            goal: conversation.title.clone().map_or_else(|| engine.goal(&conversation.id, AsOf::LATEST), Ok)?,
            last_at: timestamp(*last_at),
            resume: owed_hosts::resume_command(conversation),
            best,
        })
    }

    /// "shop (main)", or the conversation's id where it has no folder.
    pub fn place(&self) -> String {
        crate::words::project_and_branch(
            self.project.as_deref().unwrap_or(self.conversation.as_str()),
            self.branch.as_deref(),
        )
    }
}

/// The line with most of the terms, from a little before the first of them.
fn excerpt(turn: &Turn, terms: &[String]) -> String {
    let text = unmarked(&spoken(turn));
    let starts: Vec<&str> = terms.iter().filter_map(|term| term.split(' ').next()).collect();
    let is_form_of = |word: &str, start: &str| word.to_lowercase().starts_with(start) || stem(word) == stem(start);
    let coverage =
        |line: &&str| starts.iter().filter(|start| words(line).any(|(word, _)| is_form_of(word, start))).count();
    let line = one_line(text.lines().rev().max_by_key(coverage).unwrap_or_default());
    let first = words(&line)
        .find(|(word, _)| starts.iter().any(|start| is_form_of(word, start)))
        .and_then(|(word, _)| line.find(word));
    let start =
        first.and_then(|first| line[..first].char_indices().nth_back(EXCERPT_CHARS_MAX / 3)).map_or(0, |(at, _)| at);
    let rest =
        if start == 0 { &line[..] } else { line[start..].trim_start_matches(|c: char| c.is_ascii_alphanumeric()) };
    format!("{}{}", if start == 0 { "" } else { "…" }, clip(rest, EXCERPT_CHARS_MAX))
}
