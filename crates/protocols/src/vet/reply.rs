//! Replies plain enough to read without a judge: "2", "A1 B3", "C: it holds, I checked", "stop".

use owed_text::is_question_mark;

use super::judgment::{ClosingKind, ClosingReading, LookAgain, Reading, ReadingKind};
use super::words::tokens;
use super::{ClaimId, Run};
use crate::ground::Utterance;

const ACKNOWLEDGEMENTS: [&str; 9] = ["ok", "okay", "y", "yes", "yep", "fine", "thanks", "go ahead", "looks good"];

pub(super) enum Plain {
    /// Option numbers and nothing else.
    Picks(Vec<Reading>),
    /// Empty where the reply is not plain.
    Worded(Vec<Reading>),
    Closing(ClosingReading),
}

/// `follows_round` says that nothing came between the round and this reply, so a bare "2" or "stop" is about it.
pub(super) fn read(said: &Utterance, run: &Run, follows_round: bool) -> Plain {
    let (words, at_prompt) = (said.words(), said.channel().is_direct());
    let is_to_us = at_prompt || follows_round;
    if let Some(closing) = closing(words, run).filter(|_| is_to_us) {
        return Plain::Closing(closing);
    }
    // Our prompt names the first claim. In a conversation there has to be only one.
    let implied = run.detailed().next().filter(|_| at_prompt || (is_to_us && run.detailed().count() == 1));
    let implied = implied.map(|held| held.id);
    let reading = |id: ClaimId, quote: &str, option| Reading {
        claim: id.to_string(),
        quote: quote.to_owned(),
        turn: Some(said.turn().to_string()),
        option,
        ..Reading::default()
    };
    if let Some(picks) = picks(words, implied) {
        let picks: Vec<_> = picks.into_iter().map(|(id, number)| reading(id, words, Some(number))).collect();
        let is_ambiguous =
            picks.iter().any(|one| picks.iter().any(|two| one.claim == two.claim && one.option != two.option));
        return Plain::Picks(if is_ambiguous { Vec::new() } else { picks });
    }
    let worded = |line: &str| {
        let (id, option, rest) = addressed(line, run, implied.filter(|_| at_prompt))?;
        let is_answer = !rest.ends_with(is_question_mark) && (option.is_some() || says_something(rest));
        is_answer.then(|| refine(reading(id, line, option), rest))
    };
    Plain::Worded(words.lines().map(str::trim).filter_map(worded).collect())
}

fn closing(words: &str, run: &Run) -> Option<ClosingReading> {
    let phrase = tokens(words).collect::<Vec<_>>().join(" ");
    let (kind, target) = match phrase.as_str() {
        _ if words.ends_with(is_question_mark) => return None,
        "stop" => (ClosingKind::Stop, None),
        "done" => (ClosingKind::Done, None),
        "plan" | "apportion" => (ClosingKind::Route, Some(phrase.clone())),
        phrase if ACKNOWLEDGEMENTS.contains(&phrase) && run.counts().open == 0 => (ClosingKind::Acknowledged, None),
        phrase => {
            let target = phrase.strip_prefix("go on to ").filter(|target| !target.contains(' '))?;
            (ClosingKind::Route, Some(target.to_owned()))
        }
    };
    Some(ClosingReading { kind, quote: words.to_owned(), target })
}

/// A reply made only of picks, however they are spaced: "A1, b 2 and C: 3".
fn picks(words: &str, implied: Option<ClaimId>) -> Option<Vec<(ClaimId, usize)>> {
    let joined: String = tokens(words).filter(|token| token != "and").collect();
    let parts = joined.split_inclusive(|c: char| c.is_ascii_digit());
    let implied = implied.filter(|_| joined.len() == 1);
    parts.map(|part| pick(part, implied)).collect::<Option<_>>().filter(|_| !words.ends_with(is_question_mark))
}

/// A nod, a slip or a plea for help does not say what the person makes of a claim.
fn says_something(words: &str) -> bool {
    let phrase = tokens(words).collect::<Vec<_>>().join(" ");
    let is_empty = ACKNOWLEDGEMENTS.contains(&phrase.as_str()) || ["help", "skip", "next"].contains(&phrase.as_str());
    !is_empty && phrase.chars().filter(|c| c.is_alphabetic()).count() > 1
}

/// "B2", or "2" where a claim is implied.
fn pick(part: &str, implied: Option<ClaimId>) -> Option<(ClaimId, usize)> {
    let part = part.trim_end_matches(['.', ',', ':', ')']);
    let (letter, digit) = part.split_at_checked(part.len().checked_sub(1)?)?;
    Some((if letter.is_empty() { implied? } else { ClaimId::parse(letter)? }, digit.parse().ok()?))
}

/// The claim and option that a line opens with, and the rest of it.
fn addressed<'a>(line: &'a str, run: &Run, implied: Option<ClaimId>) -> Option<(ClaimId, Option<usize>, &'a str)> {
    let (head, rest) = line.split_once(' ').map_or((line, ""), |(head, rest)| (head, rest.trim()));
    // "2 migrations are missing" does not pick option 2, and "2, since they are missing" does.
    let is_set_off =
        head.ends_with(['.', ',', ':', ')']) || rest.starts_with(['-', '—']) || rest.starts_with("because");
    if let Some((id, number)) = pick(head, implied.filter(|_| is_set_off)).filter(|(id, _)| run.held(*id).is_some()) {
        return Some((id, Some(number), rest));
    }
    // At our prompt the colon may be left out, except after the letters that are words.
    let letter =
        head.strip_suffix(':').or((implied.is_some() && !["A", "a", "I", "i"].contains(&head)).then_some(head));
    match letter.and_then(ClaimId::parse) {
        Some(id) => Some((id, None, rest)),
        None => implied.map(|id| (id, None, line)),
    }
}

/// The few set phrases that do more than answer.
fn refine(reading: Reading, rest: &str) -> Reading {
    let after = |phrase: &str| {
        let (head, tail) = rest.split_at_checked(phrase.len())?;
        head.eq_ignore_ascii_case(phrase).then(|| tail.trim().trim_end_matches('.'))
    };
    if after("vet it here").is_some() {
        Reading { kind: ReadingKind::VetHere, ..reading }
    } else if let Some(name) = after("hand it to ") {
        Reading { hand_to: Some(name.to_owned().into()), ..reading }
    } else if let Some(when) = after("look again ") {
        Reading { look_again: Some(look_again(when)), ..reading }
    } else {
        reading
    }
}

fn look_again(when: &str) -> LookAgain {
    let parts: Vec<&str> = when.split_whitespace().collect();
    let is_date =
        |part: &&str| part.len() == 10 && part.split('-').map(str::len).eq([4, 2, 2]) && part.starts_with('2');
    let unwatched = LookAgain { when: when.to_owned(), ..LookAgain::default() };
    match (&when.split('`').collect::<Vec<_>>()[..], &parts[..]) {
        ([_, command, tail], _) if tail.trim() == "passes" => {
            LookAgain { command: Some((*command).to_owned()), ..unwatched }
        }
        (_, [_, path, "changes"]) => LookAgain { file: Some(path.trim_matches('`').to_owned()), ..unwatched },
        _ => LookAgain { date: parts.iter().copied().find(is_date).map(str::to_owned), ..unwatched },
    }
}
