//! A conversation of claude.ai's export, or one that a browser extension saved.

use owed_ledger::{Conversation, ConversationId, Event, Format, Origin, ToolCall};
use owed_transcripts::json::{self, List, Object, Raw, Str};
use owed_transcripts::parser::{self, Stateless};
use owed_transcripts::thread::TurnDraft;
use owed_transcripts::tree::{self, Node};
use owed_transcripts::{FileFormat, Sink, SkipReason, text, time};
use serde::Deserialize;

use crate::prompt;

pub(super) const FORMAT: FileFormat = FileFormat {
    by_record: |line, _| is_conversation(&json::parse(line)).then(|| parser::boxed(PARSER)),
    is_export: |lead| lead.contains("\"chat_messages\""),
    restore: |_| Some(parser::boxed(PARSER)),
    ..FileFormat::named(Format::named("claude-ai-export"))
};
pub(super) const AGENT: &str = "claude";

const PARSER: Stateless = Stateless(|line, sink| json::each(line, |record| read(&record, sink)));

#[derive(Default, Deserialize)]
#[serde(default)]
struct Record<'a> {
    #[serde(borrow)]
    uuid: Str<'a>,
    name: Str<'a>,
    current_leaf_message_uuid: Str<'a>,
    chat_messages: List<Object<Message<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message<'a> {
    #[serde(borrow)]
    uuid: Str<'a>,
    parent_message_uuid: Str<'a>,
    sender: Str<'a>,
    created_at: Raw<'a>,
    text: Raw<'a>,
    content: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Block<'a> {
    #[serde(borrow, rename = "type", deserialize_with = "owed_transcripts::json::keyword")]
    kind: Str<'a>,
    text: Str<'a>,
    id: Str<'a>,
    name: Str<'a>,
}

/// The fields that tell the format.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Probe<'a> {
    #[serde(borrow)]
    chat_messages: Raw<'a>,
}

fn is_conversation(probe: &Probe) -> bool {
    probe.chat_messages.is_present()
}

fn read(record: &Record, sink: &mut Sink) -> Result<(), SkipReason> {
    let id = ConversationId(text::name(record.uuid.filled().ok_or(SkipReason::MissingId)?));
    let title = record.name.filled().map(text::name);
    let conversation = Conversation { title, ..Conversation::new(id, FORMAT.name) };
    let messages: Vec<&Message> = record.chat_messages.objects().collect();
    let id =
        |(place, message): (usize, &&Message)| message.uuid.filled().map_or_else(|| place.to_string(), str::to_owned);
    let ids: Vec<String> = messages.iter().enumerate().map(id).collect();
    // Older exports name no parents, and are a plain sequence.
    let mut outcome = Ok(());
    let nodes = messages.iter().enumerate().map(|(place, message)| Node {
        id: &ids[place],
        parent: message.parent_message_uuid.filled().or_else(|| Some(&ids[place.checked_sub(1)?])),
        at: time::said_at(&message.created_at),
        draft: draft(message).inspect_err(|&reason| outcome = Err(reason)).unwrap_or_default(),
    });
    tree::read(&conversation, AGENT, nodes.collect(), &record.current_leaf_message_uuid, sink);
    outcome
}

fn draft(message: &Message) -> Result<Option<TurnDraft>, SkipReason> {
    let blocks: List<Object<Block>> = message.content.get();
    let of_kind = |kind: &'static str| blocks.objects().filter(move |block| block.kind == kind);
    // Where there are blocks, `text` is empty or has the thinking mixed in.
    let words = if blocks.0.is_empty() {
        message.text.get::<Str>().to_string()
    } else {
        text::paragraphs(of_kind("text").map(|block| &*block.text))
    };
    Ok(match message.sender.trim().to_ascii_lowercase().as_str() {
        "human" | "user" => prompt::read(&words, Origin::Person),
        "assistant" => {
            let call = |block: &Block| ToolCall {
                call: text::name(&block.id),
                name: text::name(&block.name),
                ..ToolCall::default()
            };
            let words = prompt::without_element(&words, "antThinking");
            let words = text::without_spans(&words, "<antArtifact", "</antArtifact>");
            TurnDraft::reply(&words, of_kind("tool_use").map(call).map(Event::Call).collect())
        }
        _ => return Err(SkipReason::UnknownRole),
    })
}
