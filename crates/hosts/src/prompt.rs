//! Text in a prompt's place: the person's words, or a wrapper that a host put there.
//!
//! A wrapper can show that a text is not the person's. Nothing in a text can show that it is theirs.

use std::borrow::Cow;

use owed_ledger::{Anchor, Event, Origin};
use owed_transcripts::text::{self, opens_with};
use owed_transcripts::thread::TurnDraft;

use crate::HOSTS;
use crate::host::Wrappers;

/// Opens everything that owed says to an agent, since some hosts record that as a prompt.
pub const OWN_OPENING: &str = "[owed]";

/// The anchor of every turn under one of a host's prompt ids.
pub fn prompt_anchor(prompt_id: &str) -> Anchor {
    Anchor::of(&["prompt", prompt_id])
}

/// The origin of a prompt whose text has a known machine wrapper. It is never the person.
///
/// ```
/// use owed_ledger::Origin;
/// use owed_hosts::prompt_origin;
///
/// assert_eq!(prompt_origin("<task-notification>yes</task-notification>"), Some(Origin::External));
/// assert_eq!(prompt_origin("what is a <task-notification>?"), None);
/// ```
pub fn prompt_origin(text: &str) -> Option<Origin> {
    let words = prompt_words(text);
    if words.is_empty() && !text.trim().is_empty() {
        return Some(Origin::Injected);
    }
    machine_origin(&words)
}

/// A prompt without the context that hosts and editors put around it. It is not redacted.
pub fn prompt_words(text: &str) -> Cow<'_, str> {
    let text = text.trim();
    if let Some(marked) = wrappers().find_map(|wrappers| (wrappers.mark_pastes)(text)) {
        return Cow::Owned(marked);
    }
    let mut words = Cow::Borrowed(wrappers().find_map(|wrappers| (wrappers.request)(text)).unwrap_or(text));
    for tag in wrappers().flat_map(|wrappers| wrappers.context_tags) {
        if words.contains(tag) {
            words = Cow::Owned(without_element(&words, tag));
        }
    }
    words
}

/// As [`prompt_origin`], for words that have been through [`prompt_words`].
pub(crate) fn machine_origin(words: &str) -> Option<Origin> {
    let by_host = wrappers().find_map(|wrappers| {
        let tagged = wrappers.tags.iter().find(|(tag, _)| opens_with(words, tag));
        tagged.or_else(|| wrappers.openings.iter().find(|(opening, _)| words.starts_with(opening)))
    });
    by_host.map(|&(_, origin)| origin).or_else(|| words.starts_with(OWN_OPENING).then_some(Origin::Injected))
}

/// The turn for a prompt that another program copied out of a host's transcript.
pub(crate) fn read_copied(text: &str) -> Option<TurnDraft> {
    wrappers().find_map(|wrappers| (wrappers.read_copied)(text))
}

/// Every host's wrappers count in every transcript, since a copy or a paste does not say which host it came from.
fn wrappers() -> impl Iterator<Item = &'static Wrappers> {
    HOSTS.iter().map(|host| &host.wrappers)
}

/// The turn for a text that its host gives the origin `recorded`, unless it has no words.
pub(crate) fn read(text: &str, recorded: Origin) -> Option<TurnDraft> {
    let words = prompt_words(text);
    let origin = machine_origin(&words).unwrap_or(recorded);
    let keep = if origin.is_prompt() || origin == Origin::Peer { text::speech } else { text::note };
    (!words.is_empty()).then(|| TurnDraft::new(origin, keep(&words)))
}

/// The person's turn for a slash command as it was typed. A path is no command.
pub(crate) fn slash_command(words: &str) -> Option<TurnDraft> {
    let (first, arguments) = words.split_once(char::is_whitespace).unwrap_or((words, ""));
    let is_name = |name: &&str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-_:".contains(c));
    first.strip_prefix('/').filter(is_name).map(|name| command(name, arguments))
}

pub(crate) fn command(name: &str, arguments: &str) -> TurnDraft {
    TurnDraft::new(Origin::Person, text::speech(arguments)).with(Event::Command { name: text::name(name) })
}

/// Removes every closed `<tag>…</tag>`.
pub(crate) fn without_element(text: &str, tag: &str) -> String {
    text::without_spans(text, &format!("<{tag}>"), &format!("</{tag}>"))
}
