//! A conversation of ChatGPT's export.

use owed_ledger::{Conversation, ConversationId, Event, Format, Origin, ToolCall};
use owed_transcripts::json::{self, Fields, Flag, List, Raw, Str};
use owed_transcripts::parser::{self, Stateless};
use owed_transcripts::thread::TurnDraft;
use owed_transcripts::tree::{self, Node};
use owed_transcripts::{FileFormat, Sink, SkipReason, text, time};
use serde::Deserialize;

use crate::prompt;

pub(super) const FORMAT: FileFormat = FileFormat {
    by_record: |line, _| is_conversation(&json::parse(line)).then(|| parser::boxed(PARSER)),
    is_export: |lead| lead.contains("\"mapping\"") && lead.contains("\"create_time\""),
    restore: |_| Some(parser::boxed(PARSER)),
    ..FileFormat::named(Format::named("chatgpt-export"))
};
pub(super) const AGENT: &str = "chatgpt";

const PARSER: Stateless = Stateless(|line, sink| json::each(line, |record| read(&record, sink)));

/// Private-use characters around a citation or a widget, which the page draws.
const WIDGET: (&str, &str) = ("\u{e200}", "\u{e201}");

#[derive(Default, Deserialize)]
#[serde(default)]
struct Record<'a> {
    #[serde(borrow)]
    conversation_id: Str<'a>,
    id: Str<'a>,
    title: Str<'a>,
    create_time: Raw<'a>,
    current_node: Raw<'a>,
    mapping: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry<'a> {
    #[serde(borrow)]
    parent: Str<'a>,
    message: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message<'a> {
    #[serde(borrow)]
    author: Raw<'a>,
    recipient: Str<'a>,
    channel: Str<'a>,
    create_time: Raw<'a>,
    content: Raw<'a>,
    metadata: Raw<'a>,
}

/// A message's author, content or metadata, or a part of its content.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Detail<'a> {
    #[serde(borrow)]
    role: Str<'a>,
    #[serde(deserialize_with = "owed_transcripts::json::keyword")]
    content_type: Str<'a>,
    parts: List<Raw<'a>>,
    text: Str<'a>,
    is_visually_hidden_from_conversation: Flag,
    is_user_system_message: Flag,
}

fn is_conversation(record: &Record) -> bool {
    record.mapping.is_present() && (record.current_node.is_present() || record.create_time.is_present())
}

fn read(record: &Record, sink: &mut Sink) -> Result<(), SkipReason> {
    if !record.mapping.json().starts_with('{') {
        return Err(SkipReason::UnknownKind);
    }
    let Fields(mapping) = json::value(record.mapping.json()).ok_or(SkipReason::TooMany)?;
    let entries: Vec<(&String, Entry)> = mapping.iter().map(|(id, entry)| (id, entry.object())).collect();
    let nodes = entries.iter().map(|(id, entry)| {
        let message: Message = entry.message.object();
        Node { id, parent: entry.parent.filled(), at: time::said_at(&message.create_time), draft: draft(id, &message) }
    });
    // The oldest exports have no id.
    let by_start = format!("{:016x}", text::hash(text::hash(0, &record.title), record.create_time.json()));
    let id = ConversationId(text::name(record.conversation_id.or(record.id.or(&by_start))));
    let title = record.title.filled().map(text::name);
    let conversation = Conversation { title, ..Conversation::new(id, FORMAT.name) };
    tree::read(&conversation, AGENT, nodes.collect(), &record.current_node.get::<Str>(), sink);
    Ok(())
}

fn draft(id: &str, message: &Message) -> Option<TurnDraft> {
    let (content, metadata): (Detail, Detail) = (message.content.object(), message.metadata.object());
    if metadata.is_visually_hidden_from_conversation.0 || metadata.is_user_system_message.0 {
        return None;
    }
    let is_shown = matches!(&*content.content_type, "text" | "multimodal_text") && message.channel != "analysis";
    match (&*message.author.object::<Detail>().role.trim().to_ascii_lowercase(), message.recipient.or("all")) {
        ("user", _) if is_shown => prompt::read(&words(&content), Origin::Person),
        ("assistant", "all") if is_shown => {
            TurnDraft::reply(&text::without_spans(&words(&content), WIDGET.0, WIDGET.1), Vec::new())
        }
        ("assistant", tool) if tool != "all" => {
            let call = ToolCall { call: text::name(id), name: text::name(tool), ..ToolCall::default() };
            Some(TurnDraft::event(Origin::Assistant, Event::Call(call)))
        }
        _ => None,
    }
}

/// Parts are strings, images, or the transcription of what was spoken.
fn words(content: &Detail) -> String {
    let text = |part: &Raw| part.get::<Str>().or(&part.object::<Detail>().text).to_owned();
    text::paragraphs(content.parts.0.iter().map(text))
}
