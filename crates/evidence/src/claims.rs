//! Finds where a reply says that a check passes or that work was shipped.

mod checks;
mod shipments;
mod tokens;

use std::ops::Range;

use owed_text::{LineKind, lines, sentences};
use serde::{Deserialize, Serialize};

use self::tokens::{Meaning, Token, tokens};
use crate::{Check, Shipment};

/// A longer run of text is pasted output, not a statement.
const SENTENCE_BYTES_MAX: usize = 600;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Claim {
    pub subject: Subject,
    /// Its sentence, in the reply's text.
    pub range: Range<usize>,
    /// It speaks of the whole, as "the tests" does, and not of a part such as "the parser's tests".
    pub(crate) is_general: bool,
    /// The commands, programs and commit ids that it names.
    pub(crate) named: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Subject {
    Check(Check),
    Shipment(Shipment),
}

/// The claims of one reply.
#[derive(Debug, Default)]
pub(crate) struct Statements {
    pub(crate) claims: Vec<Claim>,
    /// Somewhere it says that something fails.
    pub(crate) admits_failure: bool,
}

pub(crate) fn statements(text: &str) -> Statements {
    let (mut found, mut is_under_results) = (Statements::default(), false);
    for line in lines(text, |_| None) {
        let is_own = line.kind.is_prose() || line.kind == LineKind::Table;
        if !is_own || text[line.range.clone()].starts_with("[ ]") {
            continue;
        }
        is_under_results &= line.kind == LineKind::Item;
        let mut words = Vec::new();
        for sentence in sentences(text, line.range.clone(), &mut words).collect::<Vec<_>>() {
            let tokens = tokens(text, &words[sentence.words]);
            found.admits_failure |= tokens.iter().any(|token| token.meaning == Meaning::Failure);
            if sentence.is_question || sentence.range.len() > SENTENCE_BYTES_MAX {
                continue;
            }
            let claimed = checks::claimed(&tokens, is_under_results).into_iter().chain(shipments::claimed(&tokens));
            for (subject, is_general, named) in claimed {
                let same = |claim: &&mut Claim| claim.range == sentence.range && claim.subject == subject;
                match found.claims.iter_mut().rev().take(tokens.len()).find(same) {
                    Some(claim) => claim.named.extend(named),
                    None => found.claims.push(Claim { subject, range: sentence.range.clone(), is_general, named }),
                }
            }
            is_under_results |= text[line.range.clone()].trim_end_matches('*').ends_with(':') && heads_results(&tokens);
        }
    }
    found
}

/// A subject, whether the claim is general, and what it names.
type Claimed = (Subject, bool, Vec<String>);

/// Under a line such as "Verified with:", a bare command is said to have passed.
fn heads_results(tokens: &[Token]) -> bool {
    let has = |meanings: &[Meaning]| tokens.iter().any(|token| meanings.contains(&token.meaning));
    has(&[Meaning::Pass, Meaning::Verified]) && !has(&[Meaning::Unreal, Meaning::Not, Meaning::Failure, Meaning::To])
}

impl Subject {
    /// What is claimed, in a word or two.
    pub fn name(self) -> &'static str {
        match self {
            Self::Check(Check::Tests) => "tests",
            Self::Check(Check::Build) => "build",
            Self::Check(Check::Types) => "types",
            Self::Check(Check::Lint) => "lint",
            Self::Check(Check::Several) => "checks",
            Self::Shipment(Shipment::Commit) => "commit",
            Self::Shipment(Shipment::Push) => "push",
            Self::Shipment(Shipment::PullRequest) => "pull request",
            Self::Shipment(Shipment::Merge) => "merge",
            Self::Shipment(Shipment::Deploy) => "deploy",
        }
    }
}
