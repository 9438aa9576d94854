//! Views as Markdown, to paste elsewhere.

use std::fmt::Write;

use owed_app::digest::{Digest, Tone};
use owed_ledger::{is_unprintable, one_line};

use super::time;

pub(crate) fn digest(digest: &Digest, is_full: bool) -> String {
    let mut text = format!("# What the agents did since {}\n", time::local(digest.since));
    for conversation in &digest.conversations {
        let (place, goal) = (escaped(&conversation.place()), escaped(&conversation.goal));
        let _ =
            write!(text, "\n## {place}: {goal}\n\n- State: {} ({})\n", conversation.state.name(), conversation.agent);
        for line in conversation.lines(is_full) {
            let label = line.label.split_at_checked(1).map(|(first, rest)| format!("{}{rest}: ", first.to_uppercase()));
            let label = label.unwrap_or_default();
            let label = if line.tone == Tone::Alarm { format!("**{}** ", label.trim_end()) } else { label };
            let _ = writeln!(text, "- {label}{}", escaped(&line.text));
        }
    }
    if digest.conversations.is_empty() {
        text.push_str("\nNo conversation.\n");
    }
    text
}

/// So that a conversation's words stay words, and bring no link, image or HTML with them. Code spans are kept.
fn escaped(words: &str) -> String {
    let words = one_line(words).replace(is_unprintable, "\u{fffd}");
    let has_plain_spans = words.matches('`').count().is_multiple_of(2) && !words.contains("``");
    let (mut text, mut is_code) = (String::new(), false);
    for character in words.chars() {
        match character {
            '`' if has_plain_spans => is_code = !is_code,
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '&' | '~' if !is_code => text.push('\\'),
            _ => {}
        }
        text.push(character);
    }
    text
}
