//! A chat has one record a line, and each names its parent. A message is a list of parts.

use std::path::Path;

use owed_ledger::{Anchor, Conversation, Format, Origin, TurnId};
use owed_transcripts::json::{self, Flag, Int, List, Object, Raw, Str};
use owed_transcripts::parser::BoxedParser;
use owed_transcripts::thread::{TurnDraft, remember};
use owed_transcripts::{FileFormat, Growth, SkipReason, text, time};
use serde::{Deserialize, Serialize};

use super::tools;
use crate::log::{self, Rows, Writer};
use crate::prompt::{self, prompt_anchor};

pub(super) const FORMAT: FileFormat = FileFormat {
    growth: Growth::Appended,
    by_record: recognize,
    restore: log::restore::<Chat>,
    ..FileFormat::named(Format::named("qwen-code"))
};
pub(super) const AGENT: &str = "qwen";

/// How many prompts back a rewind can reach.
const PROMPTS_MAX: usize = 64;
/// The id of one of the main agent's prompts is the session's id, this, and a number.
const PROMPT_ID_SEPARATOR: &str = "########";

#[derive(Clone, Default, Serialize, Deserialize)]
struct Chat {
    /// The latest prompts, each after a hash of its parent's id.
    prompts: Vec<(u64, TurnId)>,
    /// What hooks call the current prompt, once a request to the model has named it.
    anchor: Option<Anchor>,
    /// A client that resumes may count its prompts afresh, so only a higher number names a new one.
    highest_prompt: Option<u64>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Record<'a> {
    #[serde(borrow, rename = "type")]
    kind: Str<'a>,
    subtype: Str<'a>,
    provenance: Str<'a>,
    uuid: Str<'a>,
    parent_uuid: Str<'a>,
    session_id: Str<'a>,
    timestamp: Raw<'a>,
    cwd: Str<'a>,
    git_branch: Str<'a>,
    is_sidechain: Flag,
    message: Object<Message<'a>>,
    system_payload: Object<SystemPayload<'a>>,
    tool_call_result: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message<'a> {
    #[serde(borrow)]
    parts: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Part<'a> {
    #[serde(borrow)]
    text: Str<'a>,
    thought: Flag,
    function_call: Raw<'a>,
    function_response: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct SystemPayload<'a> {
    #[serde(borrow)]
    display_text: Str<'a>,
    custom_title: Str<'a>,
    phase: Str<'a>,
    raw_command: Str<'a>,
    compressed_history: List<Object<Message<'a>>>,
    ui_event: Object<Request<'a>>,
}

/// What the client notes of a request to the model.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Request<'a> {
    #[serde(borrow, rename = "event.name")]
    name: Str<'a>,
    prompt_id: Str<'a>,
    error_message: Str<'a>,
    status_code: Int,
}

fn recognize(line: &str, _: Option<&Path>) -> Option<BoxedParser> {
    let record: Record = json::first(line)?;
    let has_parts = record.message.0.as_ref().is_some_and(|message| message.parts.is_present());
    let id = record.session_id.filled().filter(|_| has_parts || record.system_payload.0.is_some())?;
    let folder = record.cwd.filled().map(text::name);
    Some(log::parser(Conversation { folder, ..log::conversation(FORMAT.name, Some(id), line) }, AGENT, Chat::default()))
}

impl Rows for Chat {
    fn read(&mut self, line: &str, writer: &mut Writer) -> Result<(), SkipReason> {
        json::each(
            line,
            |record: Record| if record.is_sidechain.0 { Ok(()) } else { self.read_record(&record, writer) },
        )
    }
}

impl Chat {
    fn read_record(&mut self, record: &Record, writer: &mut Writer) -> Result<(), SkipReason> {
        let id = writer.enter(&record.uuid, time::said_at(&record.timestamp));
        writer.note_branch(&record.git_branch);
        let parts = record.message.0.as_ref().map(Message::parts).unwrap_or_default();
        let none = SystemPayload::default();
        let payload = record.system_payload.0.as_ref().unwrap_or(&none);
        match &*record.kind {
            "user" => self.read_prompt(record, payload.display_text.or(&words(&parts)), id, writer),
            "assistant" => {
                self.anchor.into_iter().for_each(|anchor| writer.anchor_to(anchor));
                let calls = parts.objects().map(|part| &part.function_call).filter(|call| call.is_present());
                let events = calls.map(|call| tools::call(call, writer)).collect();
                writer.reply_or_stop(&words(&parts), events);
            }
            "tool_result" => {
                let responses = parts.objects().map(|part| &part.function_response).filter(|it| it.is_present());
                responses.for_each(|response| tools::read_result(response, &record.tool_call_result, writer));
            }
            "system" => self.read_system(record, payload, writer),
            _ => return Err(SkipReason::UnknownKind),
        }
        Ok(())
    }

    fn read_prompt(&mut self, record: &Record, words: &str, id: TurnId, writer: &mut Writer) {
        match (&*record.subtype, matches!(&*record.provenance, "" | "real_user")) {
            ("", true) => {
                self.anchor = None;
                remember(&mut self.prompts, (text::hash(0, &record.parent_uuid), id), PROMPTS_MAX);
                writer.prompt(words, Origin::Person);
            }
            ("mid_turn_user_message", true) => writer.queued_prompt(words),
            ("notification", _) => writer.prompt(words, Origin::External),
            _ => writer.prompt(words, Origin::Injected),
        }
    }

    fn read_system(&mut self, record: &Record, payload: &SystemPayload, writer: &mut Writer) {
        match &*record.subtype {
            "custom_title" => writer.conversation().title = payload.custom_title.filled().map(text::name),
            "slash_command" if payload.phase == "invocation" => {
                prompt::slash_command(payload.raw_command.trim()).into_iter().for_each(|draft| writer.push(draft));
            }
            "chat_compression" => {
                let summary = payload.compressed_history.objects().next().map(|first| words(&first.parts()));
                writer.push(TurnDraft::summary(&summary.unwrap_or_default()));
            }
            // It hangs where the first prompt that it takes back did.
            "rewind" => {
                let parent = text::hash(0, &record.parent_uuid);
                let place = self.prompts.iter().rposition(|(known, _)| *known == parent);
                if let Some((_, from)) = place.and_then(|place| self.prompts.drain(place..).next()) {
                    writer.rewind(from);
                }
            }
            _ => payload.ui_event.0.iter().for_each(|request| self.read_request(request, writer)),
        }
    }

    fn read_request(&mut self, request: &Request, writer: &mut Writer) {
        let number = request.prompt_id.split_once(PROMPT_ID_SEPARATOR).and_then(|(_, number)| number.parse().ok());
        if number > self.highest_prompt {
            (self.anchor, self.highest_prompt) = (Some(prompt_anchor(&request.prompt_id)), number);
        }
        if number.is_some() && request.name == "qwen-code.api_error" {
            let code = request.status_code.0.map(|code| code.to_string()).unwrap_or_default();
            writer.fail(&request.error_message, &code);
        }
    }
}

impl Message<'_> {
    fn parts(&self) -> List<Object<Part<'_>>> {
        self.parts.get()
    }
}

fn words(parts: &List<Object<Part>>) -> String {
    text::paragraphs(parts.objects().filter(|part| !part.thought.0).map(|part| &*part.text))
}
