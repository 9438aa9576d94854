//! Finds suspect claims with no model, by setting what was said against what the tools did.
//!
//! Each detector would rather miss a claim than raise an idle one.

mod claims;
mod consent;
mod files;
mod hearsay;
mod problems;
mod prose;
mod readings;
mod work;

use std::collections::BTreeSet;

use owed_evidence::Account;
use owed_ledger::{Origin, SaidAt, Turn};

use self::prose::Statement;
pub(super) use self::work::commands;
use self::work::{CommandRun, FileAccess};
use super::judgment::{Choice, Evidence, Path, Tags};
use super::words::{count, span};
use super::{Challenge, Claim, Place, Source, World};

/// An action leans on what was said within this many of the person's turns, whatever its subject.
const RECENT_PROMPTS: usize = 3;
/// These actions lean on the tests, however long ago they were mentioned.
const SHIPPING: &str = "commit|push|merge|pr|pull request|deploy|release|ship|publish|tag|land|roll out";
const FINDINGS_PER_DETECTOR_MAX: usize = 3;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    pub claim: Claim,
    pub challenge: Challenge,
}

/// What the conversation says and what its tools did, worked out once for all the detectors.
struct Survey<'a> {
    turns: &'a [Turn],
    action: &'a str,
    action_keywords: BTreeSet<u64>,
    statements: Vec<Statement<'a>>,
    account: Account,
    commands: Vec<CommandRun<'a>>,
    accesses: Vec<FileAccess<'a>>,
    /// The position from which turns count as recent.
    recent: usize,
    world: &'a dyn World,
    now: SaidAt,
}

/// A suspect claim as a detector words it, with the fields of a [`Finding`] side by side.
struct Suspect {
    key: String,
    source: Source,
    said: Option<SaidAt>,
    suspicion: String,
    evidence: Vec<Evidence>,
    pattern: &'static str,
    challenge: String,
    basis: String,
    stake: &'static str,
    if_wrong: &'static str,
    path: Path,
    horizon: &'static str,
    /// The options that come before "it holds".
    options: Vec<Choice>,
}

pub fn detect(turns: &[Turn], action: &str, world: &dyn World, now: SaidAt) -> Vec<Finding> {
    let prompts = (0..turns.len()).rev().filter(|&at| turns[at].origin.is_prompt() && !turns[at].text.is_empty());
    let commands = commands(turns);
    let survey = Survey {
        turns,
        action,
        action_keywords: prose::keywords(action),
        statements: prose::statements(turns),
        account: Account::of(turns, world.subagents(), None),
        accesses: work::accesses(turns, &commands),
        commands,
        recent: prompts.take(RECENT_PROMPTS + 1).nth(RECENT_PROMPTS).unwrap_or(0),
        world,
        now,
    };
    let found = [
        claims::unproven(&survey),
        problems::open(&survey),
        consent::unfounded(&survey),
        files::changed(&survey),
        files::aged(&survey),
        readings::stale(&survey),
        hearsay::unchecked(&survey),
    ];
    let suspects = found.into_iter().flat_map(|suspects| suspects.into_iter().take(FINDINGS_PER_DETECTOR_MAX));
    suspects.map(|suspect| suspect.into_finding(now)).collect()
}

/// Says what the detectors went through, in words that follow "Searched".
pub(super) fn searched(turns: &[Turn]) -> String {
    if turns.is_empty() {
        return "only the documents that the action names, since no conversation is known here".to_owned();
    }
    let sought =
        "unproven results, open problems, changed files, unfounded consent, old sources and subagents' reports";
    format!("{} and the files that were read, for {sought}", count(turns.len(), "turn"))
}

impl Survey<'_> {
    /// Whether the action may lean on it: it is recent, or about the same thing.
    fn is_leaned_on(&self, statement: &Statement<'_>) -> bool {
        statement.position >= self.recent
            || prose::keywords(statement.text).intersection(&self.action_keywords).count() >= 2
    }

    fn ships(&self) -> bool {
        Statement::unplaced(self.action).has(SHIPPING)
    }

    fn source(&self, position: usize, quote: &str) -> Source {
        let turn = &self.turns[position];
        let place = Place::Turn { turn: turn.id.clone(), position: position as u32, origin: turn.origin };
        Source { quote: quote.to_owned(), place }
    }

    fn at(&self, position: usize) -> Option<SaidAt> {
        self.turns[position].at
    }

    fn is_summary(&self, position: usize) -> bool {
        self.turns[position].origin == Origin::Injected
    }
}

impl Suspect {
    fn into_finding(mut self, now: SaidAt) -> Finding {
        let age = self.said.map_or_else(|| "unknown".to_owned(), |said| span(said, now));
        let horizon = self.horizon.to_owned();
        self.options.push(Choice::keep());
        Finding {
            claim: Claim {
                source: self.source,
                about: None,
                suspicion: self.suspicion,
                evidence: self.evidence,
                raised_by: "owed".to_owned(),
                key: Some(self.key),
                split_from: None,
            },
            challenge: Challenge {
                pattern: self.pattern.to_owned(),
                text: Some(self.challenge),
                basis: self.basis,
                stake: self.stake.to_owned(),
                if_wrong: self.if_wrong.to_owned(),
                tags: Tags { path: self.path, confidence: "low".to_owned(), age, horizon, branches: Vec::new() },
                options: self.options,
            },
        }
    }
}

fn seen_in(position: usize, content: String) -> Evidence {
    Evidence { channel: format!("turn {}", position + 1), content }
}
