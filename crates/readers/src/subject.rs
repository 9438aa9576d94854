//! What an item refers to: the sentence or two of its reply that let it be decided alone.

use std::ops::Range;

use itertools::Itertools;
use owed_ledger::{Act, clip, one_line};

use crate::shipping;
use crate::text::{Document, Keywords, LineKind, Sentence, words};

const CHARS_MAX: usize = 320;
const SENTENCE_CHARS_MAX: usize = 200;
const ENTRY_CHARS_MAX: usize = 70;
const ENTRIES_MAX: usize = 4;
/// A shorter sentence, such as "Done." or "All good.", says nothing of the subject.
const WORDS_MIN: usize = 4;
/// An ask with one of these points at a list.
const POINTERS: [&str; 9] = ["which", "both", "these", "those", "them", "either", "any", "all", "options"];

struct Candidate<'a> {
    sentence: &'a Sentence,
    /// How many of the item's keywords it has.
    shared: usize,
}

/// `reply` is the text in which the agent made `act`. `None` if that says nothing else.
pub fn subject(reply: &str, act: &Act) -> Option<String> {
    let (document, keywords) = (Document::parse(reply), Keywords::specific(&act.text));
    let start = act.span.and_then(|(start, _)| reply.char_indices().nth(start)).map_or(reply.len(), |(at, _)| at);
    let says_more = |sentence: &&Sentence| {
        let shown = document.shown(sentence);
        let opening: String = shown.chars().take(30).collect();
        let is_repeat = act.text.contains(&opening) || act.options.iter().any(|option| option.text.contains(&opening));
        !is_repeat && !sentence.is_question && words(&shown).nth(WORDS_MIN - 1).is_some()
    };
    let candidate =
        |sentence| Candidate { sentence, shared: Keywords::of(document.text_of(sentence)).shared(&keywords) };
    let candidates: Vec<Candidate> = document.sentences.iter().filter(says_more).map(candidate).collect();
    let points_at_list =
        act.options.is_empty() && words(&act.text).any(|(word, _)| POINTERS.contains(&word.to_lowercase().as_str()));
    if let Some(list) = points_at_list.then(|| list_before(&document, start)).flatten() {
        return Some(clip(&list, CHARS_MAX));
    }
    let chosen = choose(&document, &candidates, act, start);
    let shown = |sentence: &Sentence| clip(&one_line(&with_sequel(&document, sentence)), SENTENCE_CHARS_MAX);
    let text =
        chosen.into_iter().sorted_by_key(|it| it.range.start).dedup_by(|a, b| a.range == b.range).map(shown).join(" ");
    Some(clip(&text, CHARS_MAX)).filter(|text| !text.is_empty())
}

/// Agents open with what they did, and put a question right after its ground. The words that it shares come first.
fn choose<'a>(document: &Document, candidates: &[Candidate<'a>], act: &Act, start: usize) -> Vec<&'a Sentence> {
    let is_text = |it: &&Candidate| document.line_of(it.sentence).kind == LineKind::Text;
    let lead = candidates.iter().find(is_text).or(candidates.first());
    let mut before = candidates.iter().rev().filter(|it| it.sentence.range.end <= start);
    let nearest = before.clone().take(3).find(is_text).or_else(|| before.next());
    let nearness = |it: &Candidate| usize::MAX - it.sentence.range.start.abs_diff(start);
    let named = candidates.iter().filter(|it| it.shared > 0).max_by_key(|it| (it.shared.min(3), nearness(it)));
    let is_about_all = !shipping::named(&Document::parse(&act.text)).is_empty() || !act.options.is_empty();
    let order = if is_about_all { [lead, named, nearest] } else { [named, nearest, lead] };
    order.into_iter().flatten().map(|it| it.sentence).unique_by(|it| it.range.start).take(2).collect()
}

/// A sentence that ends with a colon needs the start of what it leads to.
fn with_sequel(document: &Document, sentence: &Sentence) -> String {
    let sequel = document.lines.get(sentence.line + 1).filter(|_| document.leads_in(sentence));
    let sequel = sequel.map(|line| entry(document, line.range.clone())).unwrap_or_default();
    format!("{} {sequel}", document.shown(sentence))
}

/// The starts of the entries of the last list before `start`, those that are numbered if there are any.
fn list_before(document: &Document, start: usize) -> Option<String> {
    let before = document.lines.iter().rev().filter(|line| line.range.end <= start);
    let numbered: Vec<_> = before
        .clone()
        .filter(|line| line.key.is_some())
        .take_while_inclusive(|line| !matches!(line.key.as_deref(), Some("1" | "A")))
        .collect();
    let bullets = before
        .take(ENTRIES_MAX + 2)
        .skip_while(|line| line.kind != LineKind::Item)
        .take_while(|line| line.kind == LineKind::Item);
    let lines = if numbered.len() > 1 { numbered } else { bullets.collect() };
    let entries = lines.iter().rev().take(ENTRIES_MAX).map(|line| {
        let key = line.key.as_ref().map(|key| format!("{key}. ")).unwrap_or_default();
        key + &entry(document, line.range.clone())
    });
    (lines.len() > 1).then(|| entries.format("; ").to_string())
}

fn entry(document: &Document, range: Range<usize>) -> String {
    let text = owed_text::unmarked_part(document.text, range);
    let text = if text.starts_with("```") {
        text.split_once('\n').map_or("", |(_, code)| code.trim_end_matches('`'))
    } else {
        &text
    };
    clip(&one_line(text), ENTRY_CHARS_MAX)
}
