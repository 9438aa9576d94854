//! OpenAI's Chat Completions, which most other servers also speak.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::prompt::Prompt;
use crate::{Error, REPLY_TOKENS_MAX};

/// The request has no `temperature`, because reasoning models reject it.
pub(crate) fn request(model: &str, prompt: &Prompt) -> Value {
    json!({
        "model": model,
        "messages": [{"role": "system", "content": prompt.instructions}, {"role": "user", "content": prompt.input}],
        "max_completion_tokens": REPLY_TOKENS_MAX,
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "answer", "strict": true, "schema": prompt.schema},
        },
    })
}

#[derive(Deserialize)]
pub(crate) struct Completion {
    choices: Vec<Choice>,
}

#[derive(Deserialize)]
struct Choice {
    message: Message,
    finish_reason: Option<String>,
}

#[derive(Deserialize)]
struct Message {
    content: Option<String>,
    refusal: Option<String>,
}

pub(crate) fn text(completion: Completion) -> Result<String, Error> {
    let Some(Choice { message, finish_reason }) = completion.choices.into_iter().next() else {
        return Err(Error::Nonsense("it is empty".to_owned()));
    };
    match finish_reason.as_deref() {
        _ if message.refusal.is_some_and(|refusal| !refusal.is_empty()) => Err(Error::Refused),
        Some("content_filter") => Err(Error::Refused),
        Some("length") => Err(Error::Nonsense("it was cut off".to_owned())),
        _ => Ok(message.content.unwrap_or_default()),
    }
}
