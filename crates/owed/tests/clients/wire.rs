//! The least of each vendor's streaming format that its client accepts.

use serde_json::{Value, json};

use crate::client::Host;

pub(crate) const LIMIT_HEAD: &str = "429 Too Many Requests\r\ncontent-type: application/json\r\nx-should-retry: false";

pub(crate) fn is_completion(host: Host, path: &str) -> bool {
    path.ends_with(match host {
        Host::ClaudeCode => "/messages",
        Host::Codex => "/responses",
        Host::GeminiCli => ":streamGenerateContent",
    })
}

/// A request that is no part of the conversation, such as one for its title.
pub(crate) fn is_aside(host: Host, body: &Value) -> bool {
    match host {
        Host::Codex => body["text"]["format"]["schema"]["properties"]["title"].is_object(),
        Host::ClaudeCode | Host::GeminiCli => body["tools"].as_array().is_none_or(Vec::is_empty),
    }
}

pub(crate) fn messages(host: Host, body: &Value) -> &[Value] {
    let key = match host {
        Host::ClaudeCode => "messages",
        Host::Codex => "input",
        Host::GeminiCli => "contents",
    };
    body[key].as_array().unwrap()
}

pub(crate) fn is_from_model(message: &Value) -> bool {
    message["role"] == "assistant" || message["role"] == "model" || message["type"] == "function_call"
}

pub(crate) fn text(host: Host, id: &str, text: &str) -> String {
    match host {
        Host::ClaudeCode => anthropic(
            id,
            &json!({"type": "text", "text": ""}),
            &json!({"type": "text_delta", "text": text}),
            "end_turn",
        ),
        Host::Codex => {
            let content = json!([{"type": "output_text", "text": text}]);
            openai(id, &json!({"type": "message", "id": format!("msg_{id}"), "role": "assistant", "content": content}))
        }
        Host::GeminiCli => google(&json!({"text": text})),
    }
}

/// A call of an MCP server's tool or, with no `server`, of the host's own.
pub(crate) fn call(host: Host, id: &str, server: Option<&str>, tool: &str, arguments: &Value) -> String {
    match host {
        Host::ClaudeCode => {
            let name = server.map_or_else(|| tool.to_owned(), |server| format!("mcp__{server}__{tool}"));
            let block = json!({"type": "tool_use", "id": format!("toolu_{id}"), "name": name, "input": {}});
            anthropic(
                id,
                &block,
                &json!({"type": "input_json_delta", "partial_json": arguments.to_string()}),
                "tool_use",
            )
        }
        Host::Codex => {
            let item = json!({
                "type": "function_call", "call_id": format!("call_{id}"), "name": tool,
                "namespace": server.map(|server| format!("mcp__{server}")), "arguments": arguments.to_string(),
            });
            openai(id, &item)
        }
        Host::GeminiCli => {
            let name = server.map_or_else(|| tool.to_owned(), |server| format!("mcp_{server}_{tool}"));
            google(&json!({"functionCall": {"name": name, "args": arguments}}))
        }
    }
}

pub(crate) fn limit(host: Host) -> String {
    let kind = if host == Host::Codex { "usage_limit_reached" } else { "rate_limit_error" };
    json!({"type": "error", "error": {"type": kind, "message": "The limit is reached."}}).to_string()
}

fn anthropic(id: &str, block: &Value, delta: &Value, stop_reason: &str) -> String {
    let message = json!({
        "id": format!("msg_{id}"), "type": "message", "role": "assistant", "model": "scripted", "content": [],
        "usage": {"input_tokens": 1, "output_tokens": 1},
    });
    named_events(&[
        json!({"type": "message_start", "message": message}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": {"output_tokens": 1}}),
        json!({"type": "message_stop"}),
    ])
}

fn openai(id: &str, item: &Value) -> String {
    named_events(&[
        json!({"type": "response.created", "response": {"id": id}}),
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": {"id": id}}),
    ])
}

fn google(part: &Value) -> String {
    let candidate = json!({"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"});
    format!("data: {}\n\n", json!({"candidates": [candidate]}))
}

fn named_events(events: &[Value]) -> String {
    events.iter().map(|event| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap())).collect()
}
