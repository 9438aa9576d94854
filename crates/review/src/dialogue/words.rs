//! Shortens one turn's words.

use owed_ledger::{Origin, clip, one_line};

/// A block this short is usually a command for the person to run.
const CODE_CHARS_MAX: usize = 80;

/// At most about `chars_max` characters, without code and tables. People put what matters first, and agents last.
pub(super) fn abridge(text: &str, origin: Origin, chars_max: usize) -> String {
    if chars_max == 0 {
        return String::new();
    }
    let prose = without_blocks(text);
    let Some(excess) = prose.chars().count().checked_sub(chars_max + 1) else { return prose };
    let head = if origin.is_prompt() { chars_max * 2 / 3 } else { chars_max / 4 };
    let byte = |chars: usize| prose.char_indices().nth(chars).map_or(prose.len(), |(at, _)| at);
    let (head, tail) = (&prose[..byte(head)], &prose[byte(head + excess + 1)..]);
    // Half a word could be taken for another.
    let in_word = |character: char| character.is_ascii_alphanumeric();
    format!("{} … {}", head.trim_end_matches(in_word).trim_end(), tail.trim_start_matches(in_word).trim_start())
}

fn without_blocks(text: &str) -> String {
    let mut kept: Vec<String> = Vec::new();
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty()).peekable();
    while let Some(line) = lines.next() {
        if let Some(fence) = owed_text::opening_fence(line) {
            let code: Vec<&str> = lines.by_ref().take_while(|line| !line.starts_with(fence)).collect();
            kept.push(format!("[code: {}]", clip(&one_line(&code.join(" ")), CODE_CHARS_MAX)));
        } else if line.starts_with('|') {
            while lines.next_if(|line| line.starts_with('|')).is_some() {}
            kept.push("[table]".to_owned());
        } else {
            kept.push(one_line(&owed_text::unmarked(line)));
        }
    }
    kept.join("\n")
}
