//! One message of Gemini CLI, as turns.

use std::borrow::Cow;

use owed_ledger::{Conversation, Event, Failure, Origin};
use owed_transcripts::json::{Content, Flag, FromText, Raw, Str};
use owed_transcripts::thread::TurnDraft;
use owed_transcripts::{SkipReason, text};
use serde::Deserialize;

use super::record::Record;
use super::tools;
use crate::failure;
use crate::prompt::{self, machine_origin, prompt_words};

/// The client appends the files that a prompt mentions under this line.
const REFERENCES_HEADING: &str = "--- Content from referenced";
const SHELL_OPENING: &str = "I ran the following shell command:\n```sh\n";
/// The client says this when it finds that the model should go on. So may the person.
const CONTINUE: &str = "Please continue.";
const API_ERROR_OPENING: &str = "[API Error: ";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Part<'a> {
    #[serde(borrow)]
    text: Str<'a>,
    thought: Flag,
    #[serde(rename = "functionResponse")]
    function_response: Raw<'a>,
}

impl<'de: 'a, 'a> FromText<'de> for Part<'a> {
    fn from_text(text: Cow<'de, str>) -> Self {
        Self { text: Str(Some(text)), ..Self::default() }
    }
}

pub(super) fn is_summary(message: &Record) -> bool {
    let is_snapshot =
        || ["state_snapshot", "scratchpad"].iter().any(|tag| text::opens_with(words(&message.content).trim(), tag));
    message.kind == "user" && message.content.json().contains("</state_snapshot>") && is_snapshot()
}

pub(super) fn read(
    message: &Record,
    is_last_prompt: impl Fn(&str) -> bool,
    conversation: &mut Conversation,
) -> Result<Vec<TurnDraft>, SkipReason> {
    let content = words(&message.content);
    let draft = match &*message.kind {
        "gemini" => return Ok(reply(&content, message)),
        "user" if is_summary(message) => Some(TurnDraft::summary(&content)),
        "user" if text::opens_with(&content, "session_context") => {
            conversation.folder = conversation.folder.take().or_else(|| workspace(&content));
            None
        }
        "user" if sends_back(message, is_last_prompt) => prompt::read(&content, Origin::Injected),
        "user" => Some(words(&message.display_content))
            .filter(|shown| !shown.is_empty() && prompt::prompt_origin(&content).is_none())
            .or(Some(content))
            .and_then(|words| prompt(&words)),
        "info" if content == "Request cancelled." => Some(TurnDraft::event(Origin::Person, Event::Interrupted)),
        // The other errors are those of the person's commands.
        "error" if let Some(error) = content.strip_prefix(API_ERROR_OPENING) => Some(failure::turn(api_error(error))),
        "info" | "warning" | "error" => None,
        _ => return Err(SkipReason::UnknownKind),
    };
    Ok(draft.into_iter().collect())
}

/// Whether the client or a hook sends the agent back to work. The request before is then shown in place of their words.
fn sends_back(message: &Record, is_last_prompt: impl Fn(&str) -> bool) -> bool {
    if !message.display_content.is_present() {
        return false;
    }
    let (sent, shown) = (bare(&words(&message.content)), shown(message));
    has_response(&message.display_content.get())
        || sent != shown && is_last_prompt(&shown) && (sent == CONTINUE || !is_expanded(&shown))
}

/// A prompt as it was typed, as far as the client kept that.
pub(super) fn shown(message: &Record) -> String {
    bare(&words(if message.display_content.is_present() { &message.display_content } else { &message.content }))
}

/// A prompt without what the client and its hooks add.
pub(super) fn bare(content: &str) -> String {
    prompt_words(content.split_once(REFERENCES_HEADING).map_or(content, |(words, _)| words)).trim().to_owned()
}

/// Whether the client may send other words for these: a command, or a mention of a file.
pub(super) fn is_expanded(typed: &str) -> bool {
    typed.starts_with('/') || typed.contains('@')
}

fn has_response(parts: &Content<Part>) -> bool {
    parts.0.iter().any(|part| part.function_response.is_present())
}

/// The text of some parts. A tool's response has none, whatever comes with it.
fn words(content: &Raw) -> String {
    let parts: Content<Part> = content.get();
    if has_response(&parts) {
        return String::new();
    }
    parts.0.iter().filter(|part| !part.thought.0).map(|part| &*part.text).collect()
}

fn prompt(content: &str) -> Option<TurnDraft> {
    let words = bare(content);
    if let Some(origin) = machine_origin(&words) {
        return Some(TurnDraft::new(origin, text::note(&words)));
    }
    if let Some(rest) = words.strip_prefix(SHELL_OPENING) {
        let command = text::note(rest.split_once("\n```").map_or(rest, |(command, _)| command));
        return Some(TurnDraft::event(Origin::Person, Event::Shell { command }));
    }
    prompt::slash_command(&words)
        .or_else(|| (!words.is_empty()).then(|| TurnDraft::new(Origin::Person, text::speech(&words))))
}

/// The model's turn, then one for each of its calls that has ended.
fn reply(content: &str, message: &Record) -> Vec<TurnDraft> {
    let (events, results): (Vec<_>, Vec<_>) = message.tool_calls.objects().map(tools::read).unzip();
    let reply = TurnDraft::reply(content, events.into_iter().flatten().collect());
    reply.into_iter().chain(results.into_iter().flatten()).collect()
}

/// A bracket closes the error, and advice may follow.
fn api_error(rest: &str) -> Failure {
    failure::read(rest.rsplit_once(']').map_or(rest, |(error, _)| error), "")
}

/// The first folder that the opening context lists.
fn workspace(context: &str) -> Option<String> {
    let (_, list) = context.split_once("Workspace Directories:")?;
    list.lines().nth(1)?.trim().strip_prefix("- ").map(text::name)
}
