//! Words from a conversation, put before an agent. They must read as quotation and never as our instruction.

use owed_ledger::{Item, ItemKind, Side, TEXT_CHARS_MAX, clip, is_unprintable, one_line};

/// An answer reaches the agent whole, and hosts bound what a hook may say.
pub const ANSWER_CHARS_MAX: usize = 2000;
const QUOTE_CHARS_MAX: usize = 240;

/// Bounded, on one line, and within quotation marks that it cannot close.
pub(crate) fn quote(words: &str) -> String {
    quote_up_to(words, QUOTE_CHARS_MAX)
}

/// A quotation of at most `chars_max` characters.
pub fn quote_up_to(words: &str, chars_max: usize) -> String {
    let line = one_line(words);
    let tame = |character: char| match character {
        '"' | '“' | '”' => Some('\''),
        '<' => Some('‹'),
        '>' => Some('›'),
        other => (!is_unprintable(other)).then_some(other),
    };
    format!("\"{}\"", clip(&line, chars_max).chars().filter_map(tame).collect::<String>())
}

/// One line of a list: `- promise k7m2qa: "I'll add a test."`
pub(crate) fn bullet(item: &Item) -> String {
    let kind = match item.kind {
        kind if kind.is_ask() => "question",
        ItemKind::Delegate => "request",
        ItemKind::ReportProblem => "problem",
        kind => kind.name(),
    };
    let note = if item.is_in_conflict() {
        " (the person gave answers that conflict, and none holds)"
    } else if item.went_ahead && item.holder.side == Side::Person {
        " (the work went ahead without an answer)"
    } else {
        ""
    };
    let check = item.check.as_ref().map(|check| {
        let failure =
            check.failure.as_ref().map(|it| format!(", which failed with {}", quote_up_to(it, TEXT_CHARS_MAX)));
        format!(
            " Only the person's check closes it: {}{}",
            quote_up_to(&check.command, TEXT_CHARS_MAX),
            failure.unwrap_or_default()
        )
    });
    let chars_max = if item.finding.is_some() { TEXT_CHARS_MAX } else { QUOTE_CHARS_MAX };
    format!("- {kind} {}: {}{note}{}", item.id.short(), quote_up_to(&item.text, chars_max), check.unwrap_or_default())
}

/// At most `count_max` bullets, the newest, and a count of the rest. `items` are oldest first.
pub(crate) fn bullets(items: &[Item], count_max: usize) -> String {
    let earlier = items.len().saturating_sub(count_max);
    let rest = (earlier > 0).then(|| format!("- and {earlier} earlier"));
    items[earlier..].iter().map(bullet).chain(rest).collect::<Vec<_>>().join("\n")
}

/// Without control characters, other than line ends and tabs.
pub(crate) fn printable(text: &str) -> String {
    text.replace(|character| is_unprintable(character) && !matches!(character, '\n' | '\t'), "")
}
