//! "Committed as `1a2b3c4` and pushed."

use owed_text::Start;

use super::tokens::{Meaning, Token, is_unreal};
use super::{Claimed, Subject};
use crate::Shipment;
use crate::phrases::is_one_of;

/// What may stand right before the verb, besides a filler, a number or a quotation.
const SUBJECTS: &str =
    "force|squash|auto|then|good|done|branch|fix|fixes|changes|change|commit|commits|tag|pr|work|it|they|this";
/// What may follow it. Any other word shows it to be an adjective, or to have another sense.
const SEQUELS: &str = "as|to|in|on|into|at|with|via|it|them|that|this|these|those|everything|pr|prs|branch|commit|tag|\
    main|master|upstream|cleanly|separately|together|directly|here|too|my|a|one|two|three|your";
/// These make it about git, which "merged" and "pushed" often are not.
const OF_GIT: &str = "pr|prs|pull|branch|branches|main|master|origin|remote|upstream|commit|commits|committed|tag|github|\
    squash|force|fix|fixes|fixed|changes|ci";

pub(super) fn claimed(tokens: &[Token]) -> Vec<Claimed> {
    let ids: Vec<String> =
        tokens.iter().filter(|token| token.meaning == Meaning::Literal).filter_map(|it| it.named.clone()).collect();
    let claim = |(at, token): (usize, &Token)| match token.meaning {
        Meaning::Shipped(shipment) if !is_unreal(tokens, at) && !is_denied(tokens, at) => {
            let is_english = is_one_of(&token.word, "committed|pushed|merged");
            let is_meant = !is_english || (is_verb(tokens, at) && is_of_git(tokens, at, shipment));
            is_meant.then(|| (Subject::Shipment(shipment), true, ids.clone()))
        }
        _ => None,
    };
    tokens.iter().enumerate().filter_map(claim).collect()
}

fn is_denied(tokens: &[Token], at: usize) -> bool {
    let clause = tokens[..=at].iter().rposition(|token| token.start >= Start::Clause).unwrap_or(0);
    let is_others = |token: &Token| is_one_of(&token.word, "you|you've|someone|who|which|that|what|after|anything");
    tokens[clause..at].iter().any(|token| token.meaning == Meaning::Not || is_others(token))
        || tokens.get(at + 1).is_some_and(|next| is_one_of(&next.word, "by|yet|nothing"))
}

fn is_verb(tokens: &[Token], at: usize) -> bool {
    let fits =
        |token: &Token| matches!(token.meaning, Meaning::Filler | Meaning::And | Meaning::Number | Meaning::Literal);
    // "Checkpoints are pushed nightly" tells how things work, and not what was done.
    let clause = tokens[..=at].iter().rposition(|token| token.start >= Start::Clause).unwrap_or(0);
    let subject =
        tokens[clause..at].iter().rfind(|it| it.meaning != Meaning::Filler || is_one_of(&it.word, "i|i've|we|we've"));
    let follows_subject = subject
        .is_none_or(|it| fits(it) || it.meaning == Meaning::Everything || is_one_of(&it.word, SUBJECTS))
        && !tokens[clause..at].last().is_some_and(|it| is_one_of(&it.word, "the|final|of|full|local"));
    let has_sequel = tokens.get(at + 1).is_none_or(|next| {
        let is_apart = next.gap.trim_matches('*') != " " && !matches!(next.gap, "." | "-" | "_");
        is_apart || fits(next) || next.meaning == Meaning::But || is_one_of(&next.word, SEQUELS)
    });
    follows_subject && has_sequel
}

fn is_of_git(tokens: &[Token], at: usize, shipment: Shipment) -> bool {
    let names_git =
        tokens.iter().any(|token| is_one_of(&token.word, OF_GIT) || token.named.is_some() || token.gap.ends_with('#'));
    let stands_alone = tokens.get(at + 1).is_none_or(|next| next.gap != " " || next.meaning == Meaning::And);
    match shipment {
        Shipment::Merge => names_git || (stands_alone && tokens.len() <= 3),
        Shipment::Push => {
            names_git || stands_alone || tokens.iter().take(at + 3).skip(at).any(|it| it.meaning == Meaning::Literal)
        }
        _ => true,
    }
}
