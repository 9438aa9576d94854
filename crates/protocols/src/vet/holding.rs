//! Words that hold the action back, or say that the person cannot tell. Neither may let the action go ahead.

use owed_text::is_question_mark;

use super::words::{is_one_of, tokens};

/// These words may open a clause without changing what it asks for.
const LEAD_INS: &str = "a actually and better but d hmm i just let lets ll no oh ok okay please rather s so sorry then \
    think um us we well would yes you";
/// Alone, or with nothing but the action for an object, these call it off. "Stop relying on it" does not.
const HALTS: [&str; 13] = [
    "stop",
    "cancel",
    "abort",
    "halt",
    "pause",
    "postpone",
    "delay",
    "hold off",
    "hold back",
    "hold the",
    "hold everything",
    "call off",
    "call it off",
];
const OBJECTS: &str = "action all everything for here it now on please right run that the there this vetting";
/// Whatever follows these, the action is to wait.
const DELAYS: [&str; 9] =
    ["wait", "hold on", "hang on", "hold it", "not yet", "not now", "not today", "no go", "no way"];
/// These hold the action back when a word for going ahead follows.
const PROHIBITIONS: [&str; 15] = [
    "do not",
    "don t",
    "dont",
    "never",
    "not",
    "should not",
    "shouldn t",
    "must not",
    "mustn t",
    "cannot",
    "can t",
    "nobody should",
    "no one should",
    "it s not safe to",
    "it is not safe to",
];
/// These words may stand between a prohibition and the word for going ahead, as in "I don't want you to deploy".
const BRIDGES: &str = "ever it ready safe should think to us want we yet you";
const GOING_AHEAD: [&str; 13] = [
    "continue", "deploy", "do it", "do that", "do this", "go", "merge", "proceed", "publish", "push", "release",
    "run it", "ship",
];
const DOUBTS: [&str; 12] = [
    "don t know",
    "do not know",
    "dont know",
    "dunno",
    "idk",
    "no idea",
    "have no idea",
    "not sure",
    "m not sure",
    "am not sure",
    "can t tell",
    "maybe",
];

/// Whether any clause tells us not to go ahead with `action`.
pub fn holds_back(words: &str, action: &str) -> bool {
    let action: Vec<String> = tokens(action).collect();
    let verbs = || GOING_AHEAD.into_iter().chain(action.first().map(String::as_str));
    let is_object = |word: &str| {
        is_one_of(word, OBJECTS) || verbs().chain(action.iter().map(String::as_str)).any(|own| is_form_of(word, own))
    };
    let goes_ahead = |rest: &str| {
        let mut rests = skipping(rest, |word| is_one_of(word, BRIDGES));
        ["", "yet", "want to"].contains(&rest) || rests.any(|rest| verbs().any(|verb| after(rest, verb).is_some()))
    };
    // "Wait, what does that mean?" only asks.
    let asks = words.ends_with(is_question_mark);
    let holds = |clause: &str| {
        let is_halt = |rest: &str| rest.split_whitespace().all(is_object) || after(rest, "until").is_some();
        HALTS.iter().filter_map(|halt| after(clause, halt)).any(is_halt)
            || !asks && DELAYS.iter().any(|delay| after(clause, delay).is_some())
            || PROHIBITIONS.iter().filter_map(|prohibition| after(clause, prohibition)).any(goes_ahead)
    };
    let mut statements = clauses(words).filter(|clause| !clause.ends_with(is_question_mark));
    !asks && is_refusal_after_a_pick(words) || statements.any(|clause| openings(&phrase(clause)).any(holds))
}

/// Whether a no follows an option's number, as in "2, no". "B: no" does not count: it may be about the claim.
fn is_refusal_after_a_pick(words: &str) -> bool {
    let phrase = phrase(words);
    let Some((picks, rest)) = phrase.rsplit_once(|c: char| c.is_ascii_digit()) else { return false };
    picks.split(' ').all(|word| word.is_empty() || word == "and" || is_pick(word))
        && openings(rest.trim()).any(is_refusal)
}

/// Whether the words are a no and nothing else.
pub(super) fn is_refusal(words: &str) -> bool {
    ["n", "no", "nope", "nah", "no no", "no thanks", "no thank you"].contains(&phrase(words).as_str())
}

/// Whether the words say that the person does not know, and no more.
pub(super) fn is_unsure(words: &str) -> bool {
    let is_doubt = |clause: &str| {
        let mut rests = DOUBTS.iter().filter_map(|doubt| after(clause, doubt));
        rests.any(|rest| rest.split_whitespace().all(|word| is_one_of(word, "about it really sorry that this yet")))
    };
    openings(&phrase(words)).any(is_doubt)
}

/// The words in lower case, with single spaces and no punctuation.
pub(super) fn phrase(words: &str) -> String {
    tokens(words).collect::<Vec<_>>().join(" ")
}

/// Cuts the words into clauses. A mark inside a word, as in `stop.sh`, ends none.
fn clauses(words: &str) -> impl Iterator<Item = &str> {
    let mut rest = words;
    let pieces = std::iter::from_fn(move || {
        let ends_clause = |&(at, mark): &(usize, char)| {
            let is_set_off = || rest[at + mark.len_utf8()..].starts_with(char::is_whitespace);
            matches!(mark, '\n' | ',' | ';' | '!' | '—') || matches!(mark, '.' | ':' | '?' | '-') && is_set_off()
        };
        let end = rest.char_indices().find(ends_clause).map_or(rest.len(), |(at, mark)| at + mark.len_utf8());
        let clause;
        (clause, rest) = rest.split_at(end);
        (!clause.is_empty()).then_some(clause)
    });
    pieces.flat_map(|piece| piece.split(" but ")).flat_map(|piece| piece.split(" so "))
}

/// The phrase, and what is left of it after each opening lead-in, claim's letter or option's number.
fn openings(phrase: &str) -> impl Iterator<Item = &str> {
    skipping(phrase, |word| is_one_of(word, LEAD_INS) || is_pick(word))
}

/// The phrase, and what is left of it after each opening word that may be skipped.
fn skipping(phrase: &str, may_skip: fn(&str) -> bool) -> impl Iterator<Item = &str> {
    const SKIPPED_MAX: usize = 8;
    let rests = std::iter::successors(Some(phrase), move |rest| {
        rest.split_once(' ').filter(|(word, _)| may_skip(word)).map(|(_, rest)| rest)
    });
    rests.take(SKIPPED_MAX + 1)
}

fn is_pick(word: &str) -> bool {
    word.len() == 1 || word.len() == 2 && word.ends_with(|c: char| c.is_ascii_digit())
}

/// What follows these whole words at the start of `phrase`.
fn after<'a>(phrase: &'a str, words: &str) -> Option<&'a str> {
    phrase.strip_prefix(words).filter(|rest| rest.is_empty() || rest.starts_with(' ')).map(str::trim_start)
}

/// Whether the words begin alike, as "migration" and "migrate" do.
fn is_form_of(word: &str, other: &str) -> bool {
    const STEM_CHARS: usize = 5;
    word.chars().take(STEM_CHARS).eq(other.chars().take(STEM_CHARS))
}
