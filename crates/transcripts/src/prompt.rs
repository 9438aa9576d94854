//! Text in a prompt's place: the person's words, or a wrapper that a host put there.
//!
//! A wrapper can only take a text away from the person. No text makes a turn theirs.

use std::borrow::Cow;

use owed_ledger::{Anchor, Event, Origin};

use crate::text::{self, opens_with};
use crate::thread::Draft;

/// Tags that open a message which no person typed.
const MACHINE_TAGS: &[(&str, Origin)] = &[
    ("task-notification", Origin::External),
    ("bash-notification", Origin::External),
    ("agent-notification", Origin::External),
    ("subagent_notification", Origin::External),
    ("local-command-stdout", Origin::External),
    ("local-command-stderr", Origin::External),
    ("bash-stdout", Origin::External),
    ("bash-stderr", Origin::External),
    ("channel", Origin::External),
    ("teammate-message", Origin::Peer),
    ("agent-message", Origin::Peer),
    ("cross-session-message", Origin::Peer),
    ("local-command-caveat", Origin::Injected),
    ("user-prompt-submit-hook", Origin::Injected),
    ("session-start-hook", Origin::Injected),
    ("scheduled-task", Origin::Injected),
    ("tick", Origin::Injected),
    ("environment_context", Origin::Injected),
    ("user_instructions", Origin::Injected),
    ("user_action", Origin::Injected),
    ("turn_aborted", Origin::Injected),
    ("skill", Origin::Injected),
    ("recommended_plugins", Origin::Injected),
    ("goal_context", Origin::Injected),
    ("codex_internal_context", Origin::Injected),
    ("heartbeat", Origin::Injected),
    ("hook_prompt", Origin::Injected),
    ("session_context", Origin::Injected),
    ("state_snapshot", Origin::Injected),
    ("intent_summary", Origin::Injected),
];

/// Sentences that do the same.
const MACHINE_OPENINGS: &[(&str, Origin)] = &[
    ("[SYSTEM NOTIFICATION", Origin::External),
    ("Another Claude session sent", Origin::Peer),
    ("Stop hook feedback:", Origin::Injected),
    ("Operation stopped by hook:", Origin::Injected),
    (OWN_OPENING, Origin::Injected),
    (SUMMARY_OPENING, Origin::Injected),
    (CAVEAT_OPENING, Origin::Injected),
    ("Base directory for this skill:", Origin::Injected),
    ("[Image: ", Origin::Injected),
    ("System: Please continue.", Origin::Injected),
    ("System: Potential loop detected.", Origin::Injected),
    ("[System: You successfully executed a tool", Origin::Injected),
    ("[System: You previously generated thoughts", Origin::Injected),
    ("[System: You previously returned an empty response", Origin::Injected),
    ("### [System Note: Conversation History Truncated]", Origin::Injected),
    ("[Continuing from previous AI thoughts...]", Origin::Injected),
    ("Here is the user's editor context as a JSON object.", Origin::Injected),
    ("Here is a summary of changes in the user's editor context,", Origin::Injected),
    ("User has manually exited Plan Mode.", Origin::Injected),
    ("- **Workspace Directories:**", Origin::Injected),
    ("# AGENTS.md instructions", Origin::Injected),
];

pub(crate) const CAVEAT_OPENING: &str = "Caveat: The messages below were generated";
/// Opens everything that owed says to an agent, since some hosts record that as a prompt.
pub const OWN_OPENING: &str = "[owed]";

pub(crate) const SUMMARY_OPENING: &str = "This session is being continued";

/// Tags that hosts put before or after the person's words.
const CONTEXT_TAGS: &[&str] =
    &["system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics", "hook_context"];
/// Codex's editors list open files first, and head the person's words with one of `REQUEST_HEADINGS`.
const EDITOR_OPENINGS: &[&str] =
    &["# Context from my IDE setup", "# Files mentioned by the user", "# In app browser", "# Selected text"];
const REQUEST_HEADINGS: &[&str] = &["My request for Codex:", "## My request:"];
const PASTES_OPENING: &str = "# Files pasted by the user:";

/// The anchor of every turn under one of a host's prompt ids: Claude Code's `promptId`, Codex's `turn_id`.
pub fn prompt_anchor(prompt_id: &str) -> Anchor {
    Anchor::of(&["prompt", prompt_id])
}

/// The origin of a prompt whose text has a known machine wrapper. It is never the person.
///
/// ```
/// use owed_ledger::Origin;
/// use owed_transcripts::prompt_origin;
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
    let mut text = text.trim();
    if let Some(marked) = with_attached_pastes_marked(text) {
        return Cow::Owned(marked);
    }
    if EDITOR_OPENINGS.iter().any(|opening| text.starts_with(opening)) {
        text = REQUEST_HEADINGS
            .iter()
            .find_map(|heading| text.split_once(heading))
            .map_or(text, |(_, words)| words.trim());
    }
    let mut words = Cow::Borrowed(text);
    for tag in CONTEXT_TAGS {
        if words.contains(tag) {
            words = Cow::Owned(without_element(&words, tag));
        }
    }
    words
}

/// Codex's app attaches a long paste as a file, and quotes its start. That is marked here as Claude Code marks a paste.
fn with_attached_pastes_marked(text: &str) -> Option<String> {
    let rest = text.strip_prefix(PASTES_OPENING)?;
    let (pastes, request) = rest.split_once("\n## My request").unwrap_or((rest, ""));
    let words = request.split_once(':').map_or("", |(_, words)| words.trim());
    let id = format!("id=\"{:04x}\"", text::hash(0, pastes) as u16);
    Some(format!("<pasted_content {id}>\n{}\n</pasted_content {id}>\n{words}", pastes.trim()).trim_end().to_owned())
}

/// As [`prompt_origin`], for words that have been through [`prompt_words`].
pub(crate) fn machine_origin(words: &str) -> Option<Origin> {
    let tagged = MACHINE_TAGS.iter().find(|(tag, _)| opens_with(words, tag));
    tagged
        .or_else(|| MACHINE_OPENINGS.iter().find(|(opening, _)| words.starts_with(opening)))
        .map(|&(_, origin)| origin)
}

/// The turn for a text that its host gives the origin `recorded`, unless it has no words.
pub(crate) fn read(text: &str, recorded: Origin) -> Option<Draft> {
    let words = prompt_words(text);
    let origin = machine_origin(&words).unwrap_or(recorded);
    let keep = if origin.is_prompt() || origin == Origin::Peer { text::speech } else { text::note };
    (!words.is_empty()).then(|| Draft::new(origin, keep(&words)))
}

/// The person's turn for a slash command as it was typed. A path is no command.
pub(crate) fn slash_command(words: &str) -> Option<Draft> {
    let (first, arguments) = words.split_once(char::is_whitespace).unwrap_or((words, ""));
    let is_name = |name: &&str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-_:".contains(c));
    first.strip_prefix('/').filter(is_name).map(|name| command(name, arguments))
}

pub(crate) fn command(name: &str, arguments: &str) -> Draft {
    Draft::new(Origin::Person, text::speech(arguments)).with(Event::Command { name: text::name(name) })
}

/// Removes every closed `<tag>…</tag>`.
pub(crate) fn without_element(text: &str, tag: &str) -> String {
    text::without_spans(text, &format!("<{tag}>"), &format!("</{tag}>"))
}
