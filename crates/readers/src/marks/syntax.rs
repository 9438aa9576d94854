//! Finds marks and pointers in a text.

use std::ops::Range;

use itertools::Itertools;
use owed_ledger::{Choice, Intent};

use crate::text::{Document, Line, LineKind, option_key, words};

const BRACKET_BYTES_MAX: usize = 300;
const NAME_BYTES_MAX: usize = 20;
const PARAGRAPHS_MAX: usize = 128;
const POINTERS_MAX: usize = 64;

pub(super) struct Paragraph<'a> {
    pub(super) intent: Intent,
    pub(super) bracket: Option<&'a str>,
    /// A colon after the bracket says that it names what is answered.
    pub(super) names_target: bool,
    /// The words after the mark and the bracket.
    pub(super) body: Range<usize>,
    pub(super) lines: Range<usize>,
}

pub(super) struct Pointer {
    pub(super) mark: Intent,
    /// From the mark to the next pointer or the paragraph's end.
    pub(super) range: Range<usize>,
    pub(super) words_start: usize,
}

/// The mark that `text` opens with, in either form, and what follows it.
pub(crate) fn mark(text: &str) -> Option<(Intent, &str)> {
    if let Some(rest) = text.strip_prefix('[') {
        let (name, _) = rest[..rest.floor_char_boundary(NAME_BYTES_MAX)].split_once(']')?;
        let intent = Intent::from_name(name).filter(|intent| intent.mark().is_some() && intent.name() == name)?;
        return Some((intent, &rest[name.len() + 1..])).filter(|(_, rest)| !rest.starts_with(['(', '[']));
    }
    let mut chars = text.chars();
    let intent = Intent::from_mark(chars.next().filter(|&c| c >= '㊀')?)?;
    Some((intent, chars.as_str().trim_start_matches(['\u{fe0e}', '\u{fe0f}'])))
}

fn after_colon(text: &str) -> Option<&str> {
    text.trim_start_matches(' ').strip_prefix([':', '：'])
}

fn opening<'a>(document: &Document<'a>, line: &Line) -> Option<(Intent, &'a str)> {
    (line.kind == LineKind::Text).then(|| mark(&document.text[line.range.clone()])).flatten()
}

/// One past the last line of the paragraph that line `first` is in.
fn paragraph_end(document: &Document, first: usize) -> usize {
    let belongs = |line: &&Line| line.paragraph == document.lines[first].paragraph && opening(document, line).is_none();
    first + 1 + document.lines[first + 1..].iter().take_while(belongs).count()
}

pub(super) fn paragraphs<'a>(document: &Document<'a>) -> Vec<Paragraph<'a>> {
    let paragraph = |(first, line): (usize, &Line)| {
        let (intent, rest) = opening(document, line).filter(|(_, rest)| after_colon(rest).is_none())?;
        let (bracket, rest) = bracket(rest.trim_start()).map_or((None, rest), |(label, rest)| (Some(label), rest));
        let named = after_colon(rest);
        let lines = first..paragraph_end(document, first);
        let body = line.range.end - named.unwrap_or(rest).trim_start().len()..document.lines[lines.end - 1].range.end;
        Some(Paragraph { intent, bracket, names_target: named.is_some(), body, lines })
    };
    document.lines.iter().enumerate().filter_map(paragraph).take(PARAGRAPHS_MAX).collect()
}

fn bracket(text: &str) -> Option<(&str, &str)> {
    let inside = text.strip_prefix(['(', '（'])?;
    let mut depth = 1;
    let (end, closer) = inside.char_indices().take_while(|(at, _)| *at < BRACKET_BYTES_MAX).find(|(_, c)| {
        depth += i32::from(matches!(c, '(' | '（')) - i32::from(matches!(c, ')' | '）'));
        depth == 0
    })?;
    Some((inside[..end].trim(), &inside[end + closer.len_utf8()..]))
}

pub(super) fn pointers(document: &Document) -> Vec<Pointer> {
    let mut pointers: Vec<Pointer> = Vec::new();
    for (index, line) in document.lines.iter().enumerate().filter(|(_, line)| line.kind.is_prose()) {
        let text = &document.text[line.range.clone()];
        if text.is_ascii() && !text.contains('[') {
            continue;
        }
        // Every mark lies outside ASCII, and its typeable form opens with a bracket.
        let starts = text.bytes().enumerate().filter(|(_, byte)| matches!(byte, b'[' | 0xE3 | 0xF0));
        for (at, _) in starts {
            let Some((mark, rest)) = mark(&text[at..]) else { continue };
            let start = line.range.start + at;
            if pointers.len() == POINTERS_MAX {
                return pointers;
            }
            let Some(rest) = after_colon(rest).filter(|_| !document.is_literal(start)) else { continue };
            if let Some(last) = pointers.last_mut() {
                last.range.end = last.range.end.min(start);
            }
            let end = document.lines[paragraph_end(document, index) - 1].range.end;
            pointers.push(Pointer { mark, range: start..end, words_start: line.range.end - rest.len() });
        }
    }
    pointers
}

/// The paragraph's numbered lines, or the numbers in "yes 1 … yes 2" with the latest lines that bear them.
pub(super) fn options(document: &Document, paragraph: &Paragraph) -> Vec<Choice> {
    let listed: Vec<Choice> =
        document.lines[paragraph.lines.clone()].iter().filter_map(|l| document.choice(l)).collect();
    if listed.len() > 1 {
        return listed;
    }
    let body = &document.text[paragraph.body.clone()];
    let pairs = words(body).map(|(word, _)| word).tuple_windows();
    let after_yes = pairs.filter_map(|(word, next)| word.eq_ignore_ascii_case("yes").then_some(next));
    let keys: Vec<String> =
        after_yes.filter_map(option_key).filter(|key| key.as_str() < "A").sorted().dedup().collect();
    let choice = |key: String| {
        let line = document.lines[..paragraph.lines.end].iter().rfind(|line| line.key.as_ref() == Some(&key));
        line.and_then(|line| document.choice(line)).unwrap_or(Choice { text: format!("option {key}"), key })
    };
    if keys.len() > 1 { keys.into_iter().map(choice).collect() } else { Vec::new() }
}
