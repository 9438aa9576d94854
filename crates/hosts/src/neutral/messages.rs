//! The message arrays of OpenAI's and Anthropic's APIs: bare, or as the `messages` of an object.

use std::borrow::Cow;

use owed_ledger::{Conversation, ConversationId, Event, Format, Origin, ToolCall};
use owed_transcripts::calls::{self, Awaited, Calls};
use owed_transcripts::json::{self, Content, Flag, FromText, List, Object, Raw, Str};
use owed_transcripts::naming::Naming;
use owed_transcripts::parser::{self, Parse};
use owed_transcripts::thread::TurnDraft;
use owed_transcripts::{FileFormat, Sink, SkipReason, text, time};
use serde::{Deserialize, Serialize};

use crate::prompt;

pub(super) const FORMAT: FileFormat = FileFormat {
    by_record: |line, _| recognizes(&json::parse(line)).then(|| parser::boxed(Parser::default())),
    is_export: |lead| lead.contains("\"role\"") && (lead.starts_with('[') || lead.contains("\"messages\"")),
    restore: parser::restore::<Parser>,
    ..FileFormat::named(Format::named("messages-array"))
};

#[derive(Clone, Default, Serialize, Deserialize)]
struct Parser {
    /// The messages outside any object.
    bare: Exchange,
    wrappers: u64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Exchange {
    naming: Naming,
    calls: Calls,
}

/// An object around messages, a message, a block of its content, or a call: they share most fields.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Record<'a> {
    #[serde(borrow)]
    messages: Raw<'a>,
    session_id: Raw<'a>,
    conversation_id: Raw<'a>,
    title: Str<'a>,
    id: Raw<'a>,
    role: Str<'a>,
    #[serde(rename = "type", deserialize_with = "owed_transcripts::json::keyword")]
    kind: Str<'a>,
    create_time: Raw<'a>,
    created_at: Raw<'a>,
    timestamp: Raw<'a>,
    content: Raw<'a>,
    text: Str<'a>,
    tool_calls: Raw<'a>,
    function: Raw<'a>,
    name: Str<'a>,
    arguments: Str<'a>,
    input: Raw<'a>,
    #[serde(alias = "tool_call_id", alias = "tool_use_id")]
    call_id: Str<'a>,
    output: Raw<'a>,
    is_error: Flag,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Arguments<'a> {
    #[serde(borrow)]
    command: Str<'a>,
    file_path: Str<'a>,
    path: Str<'a>,
}

impl<'de: 'a, 'a> FromText<'de> for Record<'a> {
    fn from_text(text: Cow<'de, str>) -> Self {
        Self { text: Str(Some(text)), ..Self::default() }
    }
}

/// Whether a record is a message, or has some.
fn recognizes(record: &Record) -> bool {
    let is_message = |message: &Record| {
        origin_of(&message.role).is_some() && (message.content.is_present() || message.tool_calls.is_present())
    };
    let mut is_found = is_message(record);
    _ = json::each_element(&record.messages, |message| {
        is_found = is_found || is_message(&message.object());
        Ok(())
    });
    is_found
}

fn origin_of(role: &str) -> Option<Origin> {
    match role.trim().to_ascii_lowercase().as_str() {
        "user" | "human" => Some(Origin::Person),
        "assistant" => Some(Origin::Assistant),
        "system" | "developer" => Some(Origin::Injected),
        "tool" | "function" => Some(Origin::External),
        _ => None,
    }
}

impl Parse for Parser {
    fn read_line(&mut self, line: &str, sink: &mut Sink) -> Result<(), SkipReason> {
        json::each(line, |record| self.read(&record, sink))
    }

    fn save(&self) -> Option<String> {
        serde_json::to_string(self).ok()
    }
}

impl Parser {
    fn read(&mut self, record: &Record, sink: &mut Sink) -> Result<(), SkipReason> {
        if !record.messages.is_present() {
            return self.bare.read(&Conversation::new("".into(), FORMAT.name), record, sink);
        }
        // An object's `id` is left alone: data sets number their rows with it.
        let id = record.conversation_id.id().or_else(|| record.session_id.id()).unwrap_or_default();
        let mut conversation = Conversation::new(ConversationId(id_apart_from_hosts(&id)), FORMAT.name);
        conversation.title = record.title.filled().map(text::name);
        let naming = Naming::numbered(if id.is_empty() { self.wrappers } else { 0 });
        let mut exchange = Exchange { naming, calls: Calls::default() };
        self.wrappers += 1;
        json::each_element(&record.messages, |message| exchange.read(&conversation, &message.object(), sink))
    }
}

/// The id may be a host's, whose own transcript names the turns otherwise.
fn id_apart_from_hosts(id: &str) -> String {
    if id.is_empty() { String::new() } else { format!("messages-{}", text::name(id)) }
}

impl Exchange {
    fn read(&mut self, conversation: &Conversation, message: &Record, sink: &mut Sink) -> Result<(), SkipReason> {
        let at = [&message.create_time, &message.created_at, &message.timestamp].into_iter().find_map(time::said_at);
        for draft in self.drafts(message)? {
            self.naming.add(conversation.clone(), None, at, draft, sink);
        }
        Ok(())
    }

    fn drafts(&mut self, message: &Record) -> Result<Vec<TurnDraft>, SkipReason> {
        let blocks: Content<Record> = message.content.get();
        let of_kind = |kind: &'static str| blocks.0.iter().filter(move |block| block.kind == kind);
        let is_text = |block: &&Record| matches!(&*block.kind, "" | "text" | "input_text" | "output_text");
        let words = || text::paragraphs(blocks.0.iter().filter(is_text).map(|block| &*block.text));
        Ok(match (origin_of(&message.role), &*message.kind) {
            (Some(Origin::Person), _) => {
                let mut drafts: Vec<_> = of_kind("tool_result").map(|block| self.result(block)).collect();
                // A harness adds its own notes to tool results, so words beside those may not be the person's.
                let origin = if drafts.is_empty() { Origin::Person } else { Origin::Unknown };
                drafts.extend(prompt::read(&words(), origin));
                drafts
            }
            (Some(Origin::Assistant), _) => {
                let listed: List<Object<Record>> = message.tool_calls.get();
                let events = of_kind("tool_use").chain(listed.objects()).map(|call| self.call(call)).collect();
                TurnDraft::reply(&words(), events).into_iter().collect()
            }
            (Some(Origin::External), _) | (None, "function_call_output") => vec![self.result(message)],
            (Some(origin), _) => prompt::read(&words(), origin).into_iter().collect(),
            (None, "function_call") => vec![TurnDraft::event(Origin::Assistant, self.call(message))],
            (None, "reasoning") => Vec::new(),
            (None, _) => return Err(SkipReason::UnknownRole),
        })
    }

    fn call(&mut self, call: &Record) -> Event {
        let function: Record = call.function.object();
        let arguments: Arguments = json::parse(function.arguments.or(call.arguments.or(call.input.json())));
        let digest = ToolCall {
            call: text::name(call.call_id.or(&call.id.id().unwrap_or_default())),
            name: text::name(function.name.or(&call.name)),
            paths: [&arguments.file_path, &arguments.path]
                .into_iter()
                .filter_map(Str::filled)
                .map(text::name)
                .collect(),
            ..ToolCall::default()
        };
        Event::Call(match arguments.command.filled() {
            Some(command) => self.calls.run(digest, command),
            None => digest,
        })
    }

    fn result(&mut self, result: &Record) -> TurnDraft {
        let (call, failed) = (text::name(&result.call_id), result.is_error.0);
        let output = json::text_of(if result.output.is_present() { &result.output } else { &result.content });
        match self.calls.take(&call) {
            Some(Awaited::Command(sought)) => calls::command_result(call, failed, None, &output, sought),
            _ => calls::result(call, failed, None, if failed { &output } else { "" }),
        }
    }
}
