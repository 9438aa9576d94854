//! The model reader: a model confirms or corrects the classifier on one of the person's turns.

use std::borrow::Cow;
use std::ops::Range;

use owed_classifier::{Fragment as Guess, INTENTS};
use owed_ledger::{Choice, Fragment, Intent, Item, ItemId, ItemKind, ReadBy, Reading, TEXT_CHARS_MAX, clip};
use owed_transcripts::redact;
use schemars::{Schema, json_schema};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Error, Model};

const INSTRUCTIONS: &str = include_str!("turn.md");

/// A longer turn loses its middle, as it does in the classifier.
const HEAD_BYTES_MAX: usize = 6 * 1024;
const TAIL_BYTES_MAX: usize = 2 * 1024;
const GUESSES_MAX: usize = 60;
const OPTIONS_MAX: usize = 12;

/// The model sees the newest items under these labels. Unlike ids they are the same in every call, so a server that
/// compiles each schema can reuse it.
const LABELS: [&str; 12] = [
    "item-a", "item-b", "item-c", "item-d", "item-e", "item-f", "item-g", "item-h", "item-i", "item-j", "item-k",
    "item-l",
];

/// What the model is told of an item that waits on the person.
#[derive(Debug, Clone, PartialEq)]
pub struct OpenItem {
    pub id: ItemId,
    pub kind: ItemKind,
    pub text: String,
    pub options: Vec<Choice>,
}

impl From<&Item> for OpenItem {
    fn from(item: &Item) -> Self {
        Self { id: item.id, kind: item.kind, text: item.text.clone(), options: item.options.clone() }
    }
}

#[derive(Deserialize)]
struct TurnReading {
    fragments: Vec<Excerpt>,
}

/// A schema's fields are sent in alphabetical order, and these names make that the order in which to decide them.
#[derive(Deserialize)]
struct Excerpt {
    excerpt: String,
    intent: Intent,
    items: Vec<String>,
}

/// Listing the labels keeps a small model from making one up.
fn schema(item_count: usize) -> Schema {
    let excerpt = json!({
        "excerpt": {"type": "string"},
        "intent": {"type": "string", "enum": INTENTS},
        "items": {"type": "array", "items": {"type": "string", "enum": LABELS[..item_count.max(1)]}},
    });
    let fragments = json!({"type": "array", "items": {"type": "object", "properties": excerpt}});
    json_schema!({"type": "object", "properties": {"fragments": fragments}})
}

/// Reads the person's `turn`, given the classifier's fragments of it and the items that waited on them, oldest first.
///
/// An answer that strays from the turn's own words or from the items shown is [`Error::Nonsense`].
pub fn read_turn(model: &Model, turn: &str, guesses: &[Guess], items: &[OpenItem]) -> Result<Reading, Error> {
    let items = &items[items.len().saturating_sub(LABELS.len())..];
    let answer: TurnReading = model.ask(INSTRUCTIONS.trim_end(), &input(turn, guesses, items), &schema(items.len()))?;
    let fragments = check(&answer, turn, guesses, items)?;
    Ok(Reading { fragments, pointers: Vec::new(), by: ReadBy::Model })
}

/// Every text is redacted before it is cut, since half a secret is no longer recognised.
fn input(turn: &str, guesses: &[Guess], items: &[OpenItem]) -> Value {
    let short = |text: &str| clip(&redact(text), TEXT_CHARS_MAX);
    let message = redact(turn);
    let guess = |guess: &Guess| {
        let words = turn.get(guess.range.clone()).filter(|words| message.contains(words))?;
        Some(json!({"excerpt": short(words), "intent": guess.distribution.best().0}))
    };
    let item = |(item, label): (&OpenItem, &str)| {
        let options = item.options.iter().take(OPTIONS_MAX);
        let options: Vec<_> =
            options.map(|option| Choice { key: short(&option.key), text: short(&option.text) }).collect();
        json!({"id": label, "kind": item.kind, "text": short(&item.text), "options": options})
    };
    json!({
        "message": without_middle(&message),
        "guesses": guesses.iter().take(GUESSES_MAX).filter_map(guess).collect::<Vec<_>>(),
        "open_items": items.iter().zip(LABELS).map(item).collect::<Vec<_>>(),
    })
}

fn without_middle(text: &str) -> Cow<'_, str> {
    let head_end = text.floor_char_boundary(HEAD_BYTES_MAX);
    let tail_start = text.ceil_char_boundary(text.len().saturating_sub(TAIL_BYTES_MAX));
    if tail_start <= head_end {
        text.into()
    } else {
        format!("{}[…]{}", &text[..head_end], &text[tail_start..]).into()
    }
}

fn check(answer: &TurnReading, turn: &str, guesses: &[Guess], items: &[OpenItem]) -> Result<Vec<Fragment>, Error> {
    let nonsense = |cause: &str| Error::Nonsense(cause.to_owned());
    if answer.fragments.is_empty() {
        return Err(nonsense("it has no fragments"));
    }
    let mut fragments: Vec<Fragment> = Vec::new();
    let mut read_to = 0;
    for Excerpt { excerpt, intent, items: named } in &answer.fragments {
        if !INTENTS.contains(intent) {
            return Err(nonsense("it uses an intent that was not offered"));
        }
        if !named.iter().all(|label| LABELS[..items.len()].contains(&label.as_str())) {
            return Err(nonsense("it names an item that was not offered"));
        }
        let answered = items.iter().zip(LABELS).filter(|(_, label)| named.iter().any(|name| name == label));
        let answers = answered.map(|(item, _)| item.id).collect();
        let range = locate(turn, excerpt.trim(), read_to, guesses)
            .ok_or_else(|| nonsense("it quotes words that are not the person's"))?;
        let start = fragments.last().map_or(0, |last| last.end) + turn[read_to..range.start].chars().count();
        read_to = range.end;
        fragments.push(Fragment { start, end: start + turn[range].chars().count(), intent: *intent, answers });
    }
    Ok(fragments)
}

/// The first place from `from` on where the excerpt stands as whole words of the person's own, and not in a paste.
/// A place where the classifier also cut is preferred: "no" may occur in passing before it occurs as an answer.
fn locate(turn: &str, excerpt: &str, from: usize, guesses: &[Guess]) -> Option<Range<usize>> {
    let in_word = |at: usize| {
        let is_letter = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_alphanumeric);
        is_letter(turn.as_bytes()[..at].last()) && is_letter(turn.as_bytes().get(at))
    };
    let places = || {
        let places = turn[from..].match_indices(excerpt).map(|(at, _)| from + at..from + at + excerpt.len());
        places.filter(|place| !place.is_empty() && !in_word(place.start) && !in_word(place.end))
    };
    let at_cut = places().find(|place| guesses.iter().any(|guess| guess.range.start == place.start));
    at_cut.or_else(|| places().find(|place| guesses.iter().any(|guess| guess.range.contains(&place.start))))
}
