//! What is kept of a text. It is redacted before it is cut.
//!
//! Every string of a turn comes through here, except a native turn's text. That is only redacted, so that
//! the offsets of its reading hold.

use owed_evidence::output::{searched_part, telling_lines};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::redact;

/// The most that is kept of a prompt, a reply or a plan.
pub(crate) const SPEECH_BYTES_MAX: usize = 256 << 10;
/// The most that is kept of a compaction summary, which vetting quotes.
pub(crate) const SUMMARY_BYTES_MAX: usize = 32 << 10;
/// The most that is kept of other text that a host added, and of a command, a brief, a question or a task.
pub(crate) const NOTE_BYTES_MAX: usize = 2 << 10;
/// The most that is kept of an id, a name, a path or a title.
const NAME_BYTES_MAX: usize = 512;
/// The most that is kept of the end of a tool's output.
const OUTPUT_BYTES_MAX: usize = 300;
const RESULT_LINE_BYTES_MAX: usize = 160;

/// A passage that grows past this loses its middle. Far more stays than a turn keeps, for redaction's sake.
const PASSAGE_BYTES_MAX: usize = 16 * SPEECH_BYTES_MAX;

/// Redacts and trims `text`. Past `bytes_max` its middle goes, since a request is at one end of a pasted log.
pub fn keep(text: &str, bytes_max: usize) -> String {
    let text = redact(text.trim());
    if text.len() <= bytes_max {
        return text.into_owned();
    }
    let head = text.floor_char_boundary(bytes_max - bytes_max / 4);
    let tail = text.ceil_char_boundary(text.len() - bytes_max / 4);
    format!("{} … {}", &text[..head], &text[tail..])
}

pub fn speech(text: &str) -> String {
    keep(text, SPEECH_BYTES_MAX)
}

pub fn note(text: &str) -> String {
    keep(text, NOTE_BYTES_MAX)
}

pub fn name(text: &str) -> String {
    keep(text, NAME_BYTES_MAX)
}

/// The redacted end of a tool's output.
pub fn output_end(output: &str) -> String {
    let output = output.trim();
    let cut = |text: &str| text.ceil_char_boundary(text.len().saturating_sub(OUTPUT_BYTES_MAX));
    // Only a private key spans lines, so without one the last lines can be redacted alone.
    let start = match output[..cut(output)].rfind('\n') {
        Some(newline) if !output.contains(redact::PRIVATE_KEY) => newline,
        _ => 0,
    };
    let lines = without_colours(&output[start..]);
    let lines = redact(&lines);
    lines[cut(&lines)..].trim_start().to_owned()
}

/// As [`output_end`], after the earlier lines that say how a check or a push went.
pub fn output_with_results(output: &str) -> String {
    let end = output_end(output);
    if output.len() <= OUTPUT_BYTES_MAX || output.contains(redact::PRIVATE_KEY) {
        return end;
    }
    let searched = without_colours(searched_part(output));
    // The first line of the end is likely cut, and a cut line may read as something else.
    let whole_lines = end.split_once('\n').map_or("", |(_, rest)| rest);
    let earlier = telling_lines(&searched).into_iter().filter(|line| !whole_lines.contains(line));
    earlier.map(|line| keep(line, RESULT_LINE_BYTES_MAX) + "\n").chain([end.clone()]).collect()
}

/// Drops the codes that colour a terminal. Other control characters are left for whoever shows the text.
pub fn without_colours(output: &str) -> String {
    // `tput sgr0` puts this before the code that ends a colour.
    let output = if output.contains("\x1b(B") { &output.replace("\x1b(B", "") } else { output };
    let mut pieces = output.split("\x1b[");
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let code_end = piece.trim_start_matches(|c: char| c.is_ascii_digit() || matches!(c, ';' | ':' | '?'));
        plain.push_str(code_end.strip_prefix(|c: char| c.is_ascii_alphabetic()).unwrap_or(code_end));
    }
    plain
}

/// What the first `<tag>…</tag>` holds. The closing tag may be missing.
pub fn inside<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    Some(rest.split_once(&format!("</{tag}>")).map_or(rest, |(content, _)| content).trim())
}

/// Whether `text` starts with the opening tag `<tag>` or `<tag …>`.
pub fn opens_with(text: &str, tag: &str) -> bool {
    text.strip_prefix('<')
        .and_then(|rest| rest.strip_prefix(tag))
        .is_some_and(|rest| rest.starts_with(['>', ' ', '\n']))
}

/// Removes every stretch from an `open` to the next `close`.
pub fn without_spans(mut text: &str, open: &str, close: &str) -> String {
    let mut kept = String::new();
    while let Some((before, rest)) = text.split_once(open)
        && let Some((_, after)) = rest.split_once(close)
    {
        kept.push_str(before);
        text = after;
    }
    (kept + text).trim().to_owned()
}

/// Trims a passage, and drops the Markdown rule that parts it from the next.
pub fn without_rule(passage: &str) -> &str {
    passage.trim().strip_suffix("\n---").unwrap_or(passage).trim()
}

pub fn paragraphs(blocks: impl Iterator<Item = impl AsRef<str>>) -> String {
    let mut passage = String::new();
    for block in blocks.filter(|block| !block.as_ref().trim().is_empty()) {
        append_line(&mut passage, block.as_ref().trim());
        passage.push('\n');
    }
    passage
}

pub fn append_line(passage: &mut String, line: &str) {
    if passage.len() > PASSAGE_BYTES_MAX {
        let end = PASSAGE_BYTES_MAX / 4;
        passage.replace_range(passage.floor_char_boundary(end)..passage.floor_char_boundary(passage.len() - end), "");
    }
    passage.push_str(line);
    passage.push('\n');
}

/// Calls `read` with each line of some text, whichever way they end, and without the spaces at its end.
pub fn each_line(text: &str, read: impl FnMut(&str)) {
    text.trim_end_matches(['\n', '\r']).split('\r').map(str::trim_end).for_each(read);
}

pub fn hash(seed: u64, text: &str) -> u64 {
    xxh3_64_with_seed(text.as_bytes(), seed)
}
