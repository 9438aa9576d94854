//! A conversation of ChatGPT's export.

use owed_ledger::{Conversation, ConversationId, Event, Format, Origin, ToolCall};
use serde::Deserialize;

use crate::batch::Sink;
use crate::json::{self, Fields, Flag, List, Raw, Str};
use crate::thread::Draft;
use crate::tree::{self, Node};
use crate::{SkipReason, prompt, text, time};

/// Private-use characters around a citation or a widget, which the page draws.
const WIDGET: (&str, &str) = ("\u{e200}", "\u{e201}");

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Record<'a> {
    #[serde(borrow)]
    conversation_id: Str<'a>,
    id: Str<'a>,
    title: Str<'a>,
    create_time: Raw<'a>,
    current_node: Str<'a>,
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
    #[serde(deserialize_with = "crate::json::keyword")]
    content_type: Str<'a>,
    parts: List<Raw<'a>>,
    text: Str<'a>,
    is_visually_hidden_from_conversation: Flag,
    is_user_system_message: Flag,
}

pub(crate) fn read(record: &Record, sink: &mut Sink) -> Result<(), SkipReason> {
    if !record.mapping.json().starts_with('{') {
        return Err(SkipReason::UnknownKind);
    }
    let Fields(mapping) = json::value(record.mapping.json()).ok_or(SkipReason::TooMany)?;
    let entries: Vec<(&String, Entry)> = mapping.iter().map(|(id, entry)| (id, entry.object())).collect();
    let nodes = entries.iter().map(|(id, entry)| {
        let message: Message = entry.message.object();
        Node { id, parent: entry.parent.filled(), at: time::said_at(message.create_time), draft: draft(id, &message) }
    });
    // The oldest exports have no id.
    let by_start = format!("{:016x}", text::hash(text::hash(0, &record.title), record.create_time.json()));
    let id = ConversationId(text::name(record.conversation_id.or(record.id.or(&by_start))));
    let title = record.title.filled().map(text::name);
    let conversation = Conversation { title, ..Conversation::new(id, Format::ChatGpt) };
    tree::read(&conversation, nodes.collect(), &record.current_node, sink);
    Ok(())
}

fn draft(id: &str, message: &Message) -> Option<Draft> {
    let (content, metadata): (Detail, Detail) = (message.content.object(), message.metadata.object());
    if metadata.is_visually_hidden_from_conversation.0 || metadata.is_user_system_message.0 {
        return None;
    }
    let is_shown = matches!(&*content.content_type, "text" | "multimodal_text") && message.channel != "analysis";
    match (&*message.author.object::<Detail>().role.trim().to_ascii_lowercase(), message.recipient.or("all")) {
        ("user", _) if is_shown => prompt::read(&words(&content), Origin::Person),
        ("assistant", "all") if is_shown => {
            Draft::reply(&text::without_spans(&words(&content), WIDGET.0, WIDGET.1), Vec::new())
        }
        ("assistant", tool) if tool != "all" => {
            let call = ToolCall { call: text::name(id), name: text::name(tool), ..ToolCall::default() };
            Some(Draft::event(Origin::Assistant, Event::Call(call)))
        }
        _ => None,
    }
}

/// Parts are strings, images, or the transcription of what was spoken.
fn words(content: &Detail) -> String {
    let text = |part: &Raw| part.get::<Str>().or(&part.object::<Detail>().text).to_owned();
    text::paragraphs(content.parts.0.iter().map(text))
}
