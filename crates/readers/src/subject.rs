//! What an item refers to: the sentence or two of its reply that let it be decided alone.

use std::ops::Range;

use itertools::Itertools;
use owed_ledger::{Act, clip, one_line};

use crate::shipping;
use crate::text::{Document, Keywords, Line, LineKind, PrefixFilter, Sentence, words};

/// Three lines of the list.
const CHARS_MAX: usize = 230;
/// A second sentence is left out unless this much of it fits.
const SECOND_CHARS_MIN: usize = 70;
const ENTRY_CHARS_MAX: usize = 100;
const ENTRIES_MAX: usize = 4;
/// A shorter sentence, such as "Done." or "All good.", says nothing of the subject.
const WORDS_MIN: usize = 4;
/// An ask with one of these points at a list.
const POINTERS: [&str; 9] = ["which", "both", "these", "those", "them", "either", "any", "all", "options"];

const SHIPPING: [&str; 6] = ["push", "pushed", "pushing", "merge", "merged", "pr"];

struct Candidate<'a> {
    sentence: &'a Sentence,
    /// How many of the item's keywords it has.
    shared: usize,
}

/// `reply` is the text in which the agent made `act`. `None` if that says nothing else.
///
/// A question about pushing or merging is about the work, which the subject of the agent's last commit names best.
pub fn subject(reply: &str, act: &Act, last_commit: &str) -> Option<String> {
    let is_shipping = has_any(&act.text, &SHIPPING);
    if !is_shipping || last_commit.is_empty() {
        return from_reply(reply, act, CHARS_MAX);
    }
    let commit = format!("Last commit: “{}”.", shortened(last_commit, ENTRY_CHARS_MAX));
    let rest = from_reply(reply, act, CHARS_MAX - commit.chars().count());
    Some([commit].into_iter().chain(rest).join(" "))
}

fn from_reply(reply: &str, act: &Act, chars_max: usize) -> Option<String> {
    let (document, keywords) = (Document::parse(reply), Keywords::specific(&act.text));
    let start = act.span.and_then(|(start, _)| reply.char_indices().nth(start)).map_or(reply.len(), |(at, _)| at);
    let says_more = |sentence: &&Sentence| {
        let shown = document.shown(sentence);
        let opening: String = shown.chars().take(30).collect();
        let is_repeat = act.text.contains(&opening) || act.options.iter().any(|option| option.text.contains(&opening));
        let introduces_options = !act.options.is_empty() && document.leads_in(sentence);
        !is_repeat && !introduces_options && !sentence.is_question && words(&shown).nth(WORDS_MIN - 1).is_some()
    };
    let wanted = PrefixFilter::for_text(&act.text);
    let candidate =
        |sentence| Candidate { sentence, shared: keywords.shared(&wanted.stems_in([document.text_of(sentence)])) };
    let candidates: Vec<Candidate> = document.sentences.iter().filter(says_more).map(candidate).collect();
    let points_at_list = act.options.is_empty() && has_any(&act.text, &POINTERS);
    if let Some(list) = points_at_list.then(|| list_before(&document, start)).flatten() {
        return Some(list);
    }
    let (mut shown, mut room) = (Vec::new(), chars_max);
    for sentence in choose(&document, &candidates, act, start) {
        let text = with_sequel(&document, sentence);
        if room >= SECOND_CHARS_MIN.min(text.chars().count()) {
            let text = shortened(&text, room);
            room = room.saturating_sub(text.chars().count() + 1);
            shown.push((sentence.range.start, text));
        }
    }
    Some(shown.into_iter().sorted().map(|(_, text)| text).join(" ")).filter(|text| !text.is_empty())
}

fn has_any(text: &str, sought: &[&str]) -> bool {
    words(text).any(|(word, _)| sought.iter().any(|sought| word.eq_ignore_ascii_case(sought)))
}

/// On one line, and cut between words.
fn shortened(text: &str, chars_max: usize) -> String {
    let text = one_line(text);
    let clipped = clip(&text, chars_max);
    let whole_words = clipped.rsplit_once(' ').filter(|(start, _)| clipped != text && start.len() > clipped.len() / 2);
    whole_words.map_or(clipped.clone(), |(start, _)| format!("{start}…"))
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
    let sequel = sequel.map(|line| entry(document, line.range.clone(), ENTRY_CHARS_MAX)).unwrap_or_default();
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
    let bullets: Vec<_> = bullets.collect();
    // Bullets may only be the details of numbered sections, or a list of their own further on.
    let is_nearer = |line: &&Line| {
        line.kind == LineKind::Heading
            || bullets.len() < 2
            || bullets.iter().any(|it| it.key.is_some() || it.indent > 0)
    };
    let lines = if numbered.len() > 1 && numbered.first().is_some_and(is_nearer) { numbered } else { bullets };
    let entries = lines.iter().rev().take(ENTRIES_MAX).map(|line| {
        let key = line.key.as_ref().map(|key| format!("{key}. ")).unwrap_or_default();
        key + &entry(document, line.range.clone(), CHARS_MAX / lines.len().min(ENTRIES_MAX))
    });
    (lines.len() > 1).then(|| entries.format("; ").to_string())
}

fn entry(document: &Document, range: Range<usize>, chars_max: usize) -> String {
    let text = owed_text::unmarked_part(document.text, range);
    let text = if text.starts_with("```") {
        text.split_once('\n').map_or("", |(_, code)| code.trim_end_matches('`'))
    } else {
        &text
    };
    shortened(text, chars_max)
}
