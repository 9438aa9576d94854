//! Replies plain enough to read without a judge: "2", "A1 B3", "C: it holds, I checked", "stop".

mod parts;

use owed_text::is_question_mark;

use self::parts::{Part, parts, pick, unlettered};
use super::holding::{holds_back, is_refusal, is_unsure, phrase};
use super::judgment::{ClosingKind, ClosingReading, LookAgain, Reading, ReadingKind};
use super::log::{Fact, Pass};
use super::words::tokens;
use super::{ClaimId, Outcome, Run, TrackedClaim};
use crate::ground::{Channel, Utterance};

const ACKNOWLEDGEMENTS: [&str; 9] = ["ok", "okay", "y", "yes", "yep", "fine", "thanks", "go ahead", "looks good"];

pub(super) enum PlainReply {
    /// Option numbers and nothing else.
    Picks(Vec<Reading>),
    /// The answers, none where the reply is not plain; and why any of it is not among them.
    Worded(Vec<Reading>, Option<NotAnAnswer>),
    Closing(ClosingReading),
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum NotAnAnswer {
    #[error("it does not say which claim it is about; start with the letter, as in \"{0}: …\"")]
    Unlettered(ClaimId),
    #[error("{0} waits until you know; choose an option, or say \"stop\"")]
    Unsure(ClaimId),
    #[error("it gives {0} no answer; choose an option, or give a reason")]
    Idle(ClaimId),
    #[error("it is not clear what it picks for {0}; answer {0} by itself")]
    Unclear(ClaimId),
}

impl Run {
    /// Whether these words would be an answer, if only they said to which of the open claims.
    pub fn needs_a_letter(&self, said: &Utterance) -> bool {
        let reply = read(said, self, true);
        matches!(reply, PlainReply::Worded(readings, Some(NotAnAnswer::Unlettered(_))) if readings.is_empty())
    }

    /// The claim for which these words pick an option that asks for a reason, if they give none.
    pub fn lacks_a_reason(&self, said: &Utterance) -> Option<ClaimId> {
        let PlainReply::Picks(picks) = read(said, self, true) else { return None };
        picks.into_iter().find_map(|pick| {
            let held = self.claim(ClaimId::parse(&pick.claim)?)?;
            let option = held.challenge()?.options.get(pick.option?.checked_sub(1)?)?;
            option.does.to_lowercase().contains("say why").then_some(held.id)
        })
    }

    /// Why the latest reply, or a part of it, was not taken, and whether another part was.
    pub fn untaken(&self) -> Option<(String, bool)> {
        let has_effect = self.latest.iter().any(Fact::is_news);
        self.latest.iter().find_map(|fact| match fact {
            Fact::Heard { problem: Some(problem), .. } => Some((problem.clone(), has_effect)),
            Fact::Heard { .. } if !has_effect => Some(("it answers no claim".to_owned(), false)),
            _ => None,
        })
    }

    /// If `pass` would end the vetting as passed, the words in it or in any standing answer that are more than options or
    /// a plain "done". They may mean the opposite, so a front end asks before it stores the pass.
    pub fn free_words_vetted_by(&self, pass: &Pass) -> Vec<String> {
        let mut run = self.clone();
        run.apply(pass);
        let Some(ending) = run.ending().filter(|ending| ending.outcome == Outcome::Vetted) else { return Vec::new() };
        // An answer quotes only its own part of a long reply.
        let heard = pass.facts.iter().filter_map(|fact| match fact {
            Fact::Heard { words, .. } => Some(words),
            _ => None,
        });
        let mut free: Vec<String> = Vec::new();
        for words in heard.chain(run.claims().iter().filter_map(TrackedClaim::answered_by)).chain([&ending.by]) {
            if !is_bare(&words.quote) && !free.iter().any(|listed| listed.contains(&words.quote)) {
                free.push(words.quote.clone());
            }
        }
        free
    }
}

/// Whether the reply is only picks, or one of the few words that close a run. A sign such as 👎 is more than that.
fn is_bare(words: &str) -> bool {
    let phrase = phrase(words);
    let is_closing = phrase == "done" || ACKNOWLEDGEMENTS.contains(&phrase.as_str());
    let is_plain = words.is_ascii() && !words.ends_with(is_question_mark);
    is_plain && (is_closing || picks(words, ClaimId::nth(0)).is_some())
}

/// `follows_round` says that nothing came between the round and this reply, so a bare "2" or "stop" is about it.
pub(super) fn read(said: &Utterance, run: &Run, follows_round: bool) -> PlainReply {
    let (words, at_prompt) = (said.words(), said.channel().is_direct());
    let is_to_us = at_prompt || follows_round;
    if let Some(closing) = closing(words, run, at_prompt).filter(|_| is_to_us) {
        return PlainReply::Closing(closing);
    }
    // The terminal's prompt names the first claim, which is enough for a number. Elsewhere there has to be only one.
    let (first, is_alone) = (run.detailed().next().map(|held| held.id), run.detailed().count() == 1);
    let implied = first.filter(|_| said.channel() == Channel::Terminal || (is_to_us && is_alone));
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
        return PlainReply::Picks(if is_ambiguous { Vec::new() } else { picks });
    }
    let (mut readings, mut untaken) = (Vec::new(), None);
    for line in words.lines().map(str::trim) {
        let (opening, mut parts) = parts(line, run, at_prompt);
        if !at_prompt && !opening.is_empty() {
            // In a conversation, a line that opens with no letter is the judge's to read.
            continue;
        }
        if let Some(id) = first.filter(|_| !opening.is_empty()) {
            let part = unlettered(opening, id, implied.is_some());
            if is_alone || part.option.is_some() {
                parts.insert(0, part);
            } else if says_something(opening) && !opening.ends_with(is_question_mark) {
                untaken = Some(if is_unsure(opening) { NotAnAnswer::Unsure(id) } else { NotAnAnswer::Unlettered(id) });
            }
        }
        for part in &parts {
            // A question leaves the picks before it in doubt too: "A1 B3?"
            let runs_on = part.rest.is_empty() && !part.text.ends_with([',', ';', '.']);
            let asks = if runs_on { line } else { part.rest }.ends_with(is_question_mark);
            match fault(part, &parts, asks) {
                None => readings.push(refine(reading(part.id, part.text, part.option), part.rest)),
                // The round says by itself that a lone nod or question answers nothing.
                Some(NotAnAnswer::Idle(_)) if part.text == words => {}
                fault => untaken = fault,
            }
        }
        let mentioned = parts.iter().flat_map(|part| part.rest.split_whitespace()).filter_map(|word| pick(word, None));
        let is_passed_over =
            |id: &ClaimId| run.claim(*id).is_some_and(TrackedClaim::is_open) && parts.iter().all(|part| part.id != *id);
        untaken = untaken.or(mentioned.map(|(id, _)| id).find(is_passed_over).map(NotAnAnswer::Unclear));
    }
    PlainReply::Worded(readings, untaken)
}

fn closing(words: &str, run: &Run, at_prompt: bool) -> Option<ClosingReading> {
    let (phrase, is_nothing_open) = (phrase(words), run.counts().open == 0);
    let (kind, target) = match phrase.as_str() {
        // In a conversation, a bare no may answer something else that the agent asked.
        _ if holds_back(words, run.action()) || at_prompt && is_refusal(words) => (ClosingKind::Stop, None),
        _ if words.ends_with(is_question_mark) => return None,
        "done" => (ClosingKind::Done, None),
        "plan" | "apportion" => (ClosingKind::Route, Some(phrase.clone())),
        phrase if at_prompt && is_nothing_open && phrase.starts_with("done ") => (ClosingKind::Done, None),
        phrase if ACKNOWLEDGEMENTS.contains(&phrase) && is_nothing_open => (ClosingKind::Acknowledged, None),
        phrase => {
            let target = phrase.strip_prefix("go on to ").filter(|target| !target.contains(' '))?;
            (ClosingKind::Route, Some(target.to_owned()))
        }
    };
    Some(ClosingReading { kind, quote: words.to_owned(), target })
}

/// Why the part cannot be taken as an answer, if it cannot.
fn fault(part: &Part<'_>, all: &[Part<'_>], asks: bool) -> Option<NotAnAnswer> {
    if all.iter().any(|other| other.id == part.id && other.option != part.option) {
        Some(NotAnAnswer::Unclear(part.id))
    } else if part.option.is_none() && is_unsure(part.rest) {
        Some(NotAnAnswer::Unsure(part.id))
    } else {
        let is_idle = part.option.is_none() && (!says_something(part.rest) || is_refusal(part.rest));
        (asks || is_idle).then_some(NotAnAnswer::Idle(part.id))
    }
}

/// A reply made only of picks, however they are spaced: "A1, b 2 and C: 3".
fn picks(words: &str, implied: Option<ClaimId>) -> Option<Vec<(ClaimId, usize)>> {
    let joined: String = tokens(words).filter(|token| token != "and").collect();
    let parts = joined.split_inclusive(|c: char| c.is_ascii_digit());
    let implied = implied.filter(|_| joined.len() == 1);
    parts.map(|part| pick(part, implied)).collect::<Option<_>>().filter(|_| !words.ends_with(is_question_mark))
}

/// Whether the words say what the person makes of a claim. An "ok", a stray key or a "help" does not.
fn says_something(words: &str) -> bool {
    let phrase = phrase(words);
    let is_empty = ACKNOWLEDGEMENTS.contains(&phrase.as_str()) || ["help", "skip", "next"].contains(&phrase.as_str());
    !is_empty && phrase.chars().filter(|c| c.is_alphabetic()).count() > 1
}

/// Adds to the reading what a set phrase asks for: "vet it here", "hand it to …" or "look again …".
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
