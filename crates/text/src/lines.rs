//! The block structure of Markdown as agents and people write it.
//!
//! `pulldown-cmark` is 4 times slower, and misses what matters most here: options written as "A)" or "Option 3:".

use std::ops::Range;

/// A line this long that stops in mid-sentence was wrapped.
const WRAPPED_BYTES_MIN: usize = 60;

/// Gives what follows a word such as "Option" at the start of a text. The caller knows those words.
pub type StripName = fn(&str) -> Option<&str>;

/// A line of text, with any lines that it was wrapped on to, or a whole fenced block or paste.
#[derive(Debug, Clone)]
pub struct Line {
    /// Its content, without the list marker or the heading's hashes.
    pub range: Range<usize>,
    pub kind: LineKind,
    /// The number or letter that it opens with.
    pub key: Option<String>,
    /// A word such as "Option" stands before its key.
    pub is_named: bool,
    pub indent: usize,
    /// Lines with no blank line between them share a paragraph.
    pub paragraph: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LineKind {
    Text,
    Heading,
    Item,
    Table,
    Quote,
    Code,
    Paste,
}

impl LineKind {
    /// Whether it holds the writer's own sentences.
    pub fn is_prose(self) -> bool {
        matches!(self, Self::Text | Self::Heading | Self::Item)
    }
}

/// The lines of `text` that are not blank or rules.
pub fn lines(text: &str, strip_name: StripName) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    let (mut offset, mut paragraph) = (0, 0);
    let mut fence: Option<&str> = None;
    for (raw, is_paste) in crate::lines_and_pastes(text) {
        let indent = raw.len() - raw.trim_start().len();
        let (content, start) = (raw.trim(), offset + indent);
        let end = start + content.len();
        offset += raw.len();
        let block = |kind, paragraph| Line { range: start..end, kind, key: None, is_named: false, indent, paragraph };
        if is_paste && fence.is_none() {
            lines.push(block(LineKind::Paste, paragraph + 1));
            paragraph += 2;
        } else if let Some(opening) = fence {
            fence = fence.filter(|_| !content.starts_with(opening));
            if let Some(code) = lines.last_mut() {
                code.range.end = end;
            }
        } else if let Some(opening) = opening_fence(content) {
            fence = Some(opening);
            lines.push(block(LineKind::Code, paragraph));
        } else if content.chars().all(|c| matches!(c, '-' | '*' | '_' | '=' | '─' | '`')) {
            paragraph += 1;
        } else {
            let (kind, key, rest) = classify(content, strip_name);
            let is_named =
                key.is_some() && content[..content.len() - rest.len()].matches(char::is_alphabetic).count() > 1;
            let line = Line { range: end - rest.len()..end, kind, key, is_named, indent, paragraph };
            match lines.last_mut() {
                Some(last) if continues(text, last, &line) => last.range.end = end,
                _ => lines.push(line),
            }
        }
    }
    lines
}

/// The backticks or tildes with which a trimmed line opens a block of code.
pub fn opening_fence(content: &str) -> Option<&str> {
    let mark = content.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let (fence, info) = content.split_at(content.len() - content.trim_start_matches(mark).len());
    (fence.len() >= 3 && !info.contains(mark)).then_some(fence)
}

fn continues(text: &str, last: &Line, line: &Line) -> bool {
    matches!((last.kind, line.kind), (LineKind::Text | LineKind::Item, LineKind::Text))
        && last.paragraph == line.paragraph
        && last.range.len() >= WRAPPED_BYTES_MIN
        && text[last.range.clone()].ends_with(|c: char| c.is_alphanumeric() || c == ',')
        && text[line.range.clone()].starts_with(char::is_lowercase)
}

fn classify(content: &str, strip_name: StripName) -> (LineKind, Option<String>, &str) {
    if content.starts_with('>') {
        return (LineKind::Quote, None, content);
    }
    if content.starts_with(['|', '│', '┌', '├', '└']) {
        let first_cell = key(content.trim_start_matches(['|', ' ']), strip_name);
        return first_cell.map_or((LineKind::Table, None, content), |(key, rest)| (LineKind::Table, Some(key), rest));
    }
    let title = content.strip_prefix('#').and_then(|rest| rest.trim_start_matches('#').strip_prefix(' '));
    let bullet = content.strip_prefix(['-', '*', '+', '•', '・']).and_then(|rest| rest.strip_prefix(' '));
    let body = title.or(bullet).unwrap_or(content).trim_start();
    let (key, rest) = key(body, strip_name).map_or((None, body), |(key, rest)| (Some(key), rest));
    let kind = match (title, bullet, &key) {
        (Some(_), ..) => LineKind::Heading,
        (None, None, None) if is_bold(body) => LineKind::Heading,
        (None, None, None) => LineKind::Text,
        _ => LineKind::Item,
    };
    (kind, key, rest)
}

fn is_bold(body: &str) -> bool {
    let inner = body.strip_prefix("**").and_then(|rest| rest.trim_end_matches(':').strip_suffix("**"));
    inner.is_some_and(|inner| !inner.contains("**") && !inner.ends_with(['.', '!']))
}

/// Splits off "1.", "b)", "2 -", "(2)", "**A.**" or "Option 3:".
fn key(body: &str, strip_name: StripName) -> Option<(String, &str)> {
    let body = body.trim_start_matches(['*', '(', '（']);
    let named = strip_name(body);
    let body = named.unwrap_or(body);
    let end = body.find(|c: char| !c.is_ascii_alphanumeric() && !('０'..='９').contains(&c))?;
    let (key, rest) = body.split_at(end);
    let key = option_key(key)?;
    let rest = match rest.trim_start_matches('*').strip_prefix(['.', ')', '）', '、', '．']) {
        Some(rest) if !rest.starts_with(|c: char| c.is_ascii_alphanumeric()) => rest,
        _ if key.starts_with(char::is_numeric) && (rest.starts_with(" - ") || rest.starts_with(": ")) => rest,
        _ if named.is_some() && rest.trim_start_matches(['*', ' ']).starts_with([':', '：', '-', '—', '–', '(']) => {
            rest
        }
        _ => return None,
    };
    Some((key, rest.trim_start_matches(['*', ' ', ':', '：', '—', '–', '-'])))
}

/// The usual spelling of a word that could name an option: a small number or an early letter.
pub fn option_key(word: &str) -> Option<String> {
    let narrow =
        |c: char| if ('０'..='９').contains(&c) { char::from_u32(c as u32 - 0xFEE0).unwrap_or(c) } else { c };
    if word.chars().nth(2).is_some() {
        return None;
    }
    let key: String = word.chars().map(narrow).map(|c| c.to_ascii_uppercase()).collect();
    matches!(key.as_bytes(), [b'1'..=b'9'] | [b'1'..=b'9', b'0'..=b'9'] | [b'A'..=b'H']).then_some(key)
}
