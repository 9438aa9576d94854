//! Nothing but keys reaches an idle client, so its window must show that they are safe to send.

use crate::live::{Live, Wake};

pub(super) const LIVE: Live = Live { first_prompt: None, ..Live::new(Wake::Keys { is_idle, is_input_empty }) };

/// The input box opens with one of these, by its mode. So do earlier prompts above it.
const PROMPT_MARKS: [char; 3] = ['>', '*', '!'];
const PLACEHOLDER: &str = "Type your message or @path/to/file";

fn is_idle(title: &str) -> bool {
    title.split_whitespace().take(2).eq(["◇", "Ready"])
}

fn is_input_empty(screen: &str) -> bool {
    let mut lines = screen.lines().map(|line| line.trim_matches(|c: char| c == '│' || c.is_whitespace()));
    let input = lines.rfind(|line| line.starts_with(PROMPT_MARKS));
    input.and_then(|line| line.strip_prefix(['>', '*'])).is_some_and(|rest| rest.trim_start() == PLACEHOLDER)
}
