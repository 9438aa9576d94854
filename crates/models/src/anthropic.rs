//! Anthropic's Messages API.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::prompt::Prompt;
use crate::{Error, REPLY_TOKENS_MAX};

pub(crate) const VERSION: &str = "2026-10-21";

pub(crate) fn request(model: &str, prompt: &Prompt) -> Value {
    json!({
        "model": model,
        "max_tokens": REPLY_TOKENS_MAX,
        "system": prompt.instructions,
        "messages": [{"role": "user", "content": prompt.input}],
        "output_config": {"format": {"type": "json_schema", "schema": prompt.schema}},
    })
}

#[derive(Deserialize)]
pub(crate) struct Message {
    content: Vec<Block>,
    stop_reason: Option<String>,
}

#[derive(Deserialize)]
struct Block {
    /// A block of thinking has no text.
    text: Option<String>,
}

pub(crate) fn text(message: Message) -> Result<String, Error> {
    match message.stop_reason.as_deref() {
        Some("refusal") => Err(Error::Refused),
        Some("max_tokens" | "model_context_window_exceeded") => Err(Error::Nonsense("it was cut off".to_owned())),
        _ => Ok(message.content.into_iter().filter_map(|block| block.text).collect()),
    }
}
