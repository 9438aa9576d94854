//! "Build, lint and the tests all pass."

use owed_text::Start;

use super::tokens::{Meaning, Token, is_unreal, statement_before};
use super::{Claimed, Subject};
use crate::Check;
use crate::phrases::is_one_of;

/// How many unknown words may stand between a subject and its verb, or between two subjects.
const GAP_MAX: usize = 3;
/// After these, "pass" is a noun.
const BEFORE_NOUN: &str =
    "a|the|this|that|first|second|third|final|one|another|last|next|verification|validation|quality|full";
/// Before these, "pass" hands something over and "clean" is something done.
const OBJECTS: &str =
    "a|an|the|it|them|this|these|that|their|its|through|up|out|over|into|fail|rate|or|vacuously|silently";

pub(super) fn claimed(tokens: &[Token], is_under_results: bool) -> Vec<Claimed> {
    let mut claimed = Vec::new();
    // "95 pass, 2 fail" is a report and no boast.
    if tokens.windows(2).any(|pair| pair[0].meaning == Meaning::Number && pair[1].word.starts_with("fail")) {
        return claimed;
    }
    for (at, token) in tokens.iter().enumerate() {
        let is_said = || !is_unreal(tokens, at) && !is_denied(tokens, at);
        match token.meaning {
            Meaning::Passing(check) if is_said() && !has_object(tokens, at) => {
                claimed.push((Subject::Check(check), true, Vec::new()))
            }
            Meaning::Pass | Meaning::Clean if is_verb(tokens, at) && is_said() => claimed.extend(subjects(tokens, at)),
            Meaning::Check(check) if is_vouched_for(tokens, at) && is_said() => {
                claimed.push(subject(check, tokens, at))
            }
            _ => {}
        }
    }
    if let ([only], true) = (tokens, is_under_results)
        && let (Meaning::Check(check), Some(command)) = (only.meaning, &only.named)
    {
        claimed.push((Subject::Check(check), false, vec![command.clone()]));
    }
    claimed
}

/// "Verified with `make test`", or "ran `make test` successfully".
fn is_vouched_for(tokens: &[Token], at: usize) -> bool {
    let follows_verified = at >= 2 && tokens[at - 2].meaning == Meaning::Verified && tokens[at - 1].word == "with";
    tokens[at].named.is_some()
        && (follows_verified || tokens.get(at + 1).is_some_and(|next| next.word == "successfully"))
}

fn is_denied(tokens: &[Token], at: usize) -> bool {
    let clause = tokens[..=at].iter().rposition(|token| token.start >= Start::Clause).unwrap_or(0);
    let is_aim = at > 0 && tokens[at - 1].meaning == Meaning::To;
    is_aim || tokens[clause..at].iter().any(|token| matches!(token.meaning, Meaning::Not | Meaning::Failure))
}

fn is_verb(tokens: &[Token], at: usize) -> bool {
    let (token, before) = (&tokens[at], at.checked_sub(1).map(|before| &tokens[before]));
    let is_noun = token.word == "pass" && token.gap == " " && before.is_some_and(|it| is_one_of(&it.word, BEFORE_NOUN));
    let is_compound = token.gap == "-" && token.word == "pass";
    let has_article = tokens[at.saturating_sub(GAP_MAX + 2)..at]
        .iter()
        .any(|it| is_one_of(&it.word, "a|an|another|first|second|final"));
    let has_aim = tokens
        .get(at + 1)
        .is_some_and(|next| next.gap == " " && is_one_of(&next.word, "on|to|for|before|across|of|is"));
    let is_plural = |it: &Token| it.word.ends_with('s') || matches!(it.meaning, Meaning::Filler | Meaning::Number);
    let is_one_pass = token.word == "pass" && (has_article || has_aim) && !before.is_some_and(is_plural);
    !is_noun && !is_compound && !is_one_pass && !has_object(tokens, at)
}

/// The check in "passes the linter".
fn passed_check(tokens: &[Token], at: usize) -> Option<Check> {
    let mut rest = tokens[at + 1..].iter().take_while(|token| token.gap == " ");
    match rest.find(|token| !matches!(token.meaning, Meaning::Filler | Meaning::Number))?.meaning {
        Meaning::Check(check) if is_one_of(&tokens[at].word, "passes|passed") => Some(check),
        _ => None,
    }
}

fn has_object(tokens: &[Token], at: usize) -> bool {
    passed_check(tokens, at).is_none()
        && tokens.get(at + 1).is_some_and(|next| {
            let is_adjective =
                tokens[at].meaning == Meaning::Clean && matches!(next.meaning, Meaning::Other | Meaning::Check(_));
            let goes_on = is_one_of(&next.word, "on|in|with|for|after|at|across|too|here|apart|aside|except");
            let is_thing =
                is_one_of(&next.word, OBJECTS) || (next.word.starts_with('`') && next.meaning == Meaning::Literal);
            matches!(next.gap, " " | "/" | "-") && (is_thing || (is_adjective && !goes_on))
        })
}

/// The checks that the verb at `at` is said of.
fn subjects(tokens: &[Token], at: usize) -> Vec<Claimed> {
    let (before, is_pass) = (statement_before(tokens, at), tokens[at].meaning == Meaning::Pass);
    // "`make test` — passed" has its subject before the dash.
    let follows_command = (at - before.len()).checked_sub(1).is_some_and(|last| tokens[last].named.is_some());
    let before =
        if follows_command || before.iter().all(|token| matches!(token.meaning, Meaning::Filler | Meaning::Number)) {
            &tokens[..at]
        } else {
            before
        };
    let (mut found, mut gap, mut is_joined): (Vec<Claimed>, _, _) = (Vec::new(), 0, true);
    for (place, token) in before.iter().enumerate().rev() {
        match token.meaning {
            // It only begins a name, such as `test-runner`.
            Meaning::Check(_) if before.get(place + 1).is_some_and(|next| next.gap == "-") => {}
            // In "CI checks" and "test suite" only the first word tells the subject.
            Meaning::Check(check)
                if !is_joined
                    && gap == 0
                    && found.last().is_some_and(|last| last.0 == Subject::Check(Check::Several)) =>
            {
                found.pop();
                found.push(subject(check, before, place));
            }
            Meaning::Check(check) if is_joined => {
                found.push(subject(check, before, place));
                (gap, is_joined) = (0, false);
            }
            Meaning::Check(_) | Meaning::Filler | Meaning::Number | Meaning::Everything | Meaning::Verified => {}
            Meaning::And => is_joined = true,
            Meaning::Other | Meaning::Literal if gap < if is_pass || !found.is_empty() { GAP_MAX } else { 0 } => {
                gap += 1
            }
            _ => break,
        }
        is_joined |= token.gap.contains([',', '+', '/', '&', '、']);
    }
    if found.is_empty() && is_pass { unnamed(tokens, at).into_iter().collect() } else { found }
}

fn subject(check: Check, tokens: &[Token], at: usize) -> Claimed {
    let is_narrowed =
        at > 0 && tokens[at].gap == " " && matches!(tokens[at - 1].meaning, Meaning::Other | Meaning::Literal);
    let is_followed = tokens[at + 1..]
        .iter()
        .take_while(|token| token.gap == " ")
        .any(|token| matches!(token.meaning, Meaning::Other | Meaning::Literal));
    let is_one = tokens[at].word == "test" && at > 0 && tokens[at - 1].word == "the";
    (Subject::Check(check), !is_narrowed && !is_followed && !is_one, tokens[at].named.iter().cloned().collect())
}

/// "48 passed", "passes the linter" and "everything passes" have no check before the verb.
fn unnamed(tokens: &[Token], at: usize) -> Option<Claimed> {
    if let Some(check) = passed_check(tokens, at) {
        return Some((Subject::Check(check), true, Vec::new()));
    }
    let clause = &tokens[tokens[..=at].iter().rposition(|token| token.start >= Start::Clause).unwrap_or(0)..at];
    let has = |meaning| clause.iter().any(|token| token.meaning == meaning);
    let is_bare =
        clause.iter().all(|token| matches!(token.meaning, Meaning::Filler | Meaning::Number | Meaning::Everything));
    let is_all = has(Meaning::Everything) || clause.iter().any(|token| token.word == "all");
    let is_in_table = tokens.iter().any(|token| token.gap.contains('|'));
    match () {
        () if !is_bare || is_in_table => None,
        () if has(Meaning::Number)
            && !is_one_of(&tokens[at].word, "green|succeeded|successful")
            && !tokens[at].gap.contains('%') =>
        {
            Some((Subject::Check(Check::Tests), is_all, Vec::new()))
        }
        () => is_all.then(|| (Subject::Check(Check::Several), false, Vec::new())),
    }
}
