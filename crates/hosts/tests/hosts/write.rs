//! Records as the hosts write them.

use serde_json::Value;

/// `record` with the fields of `more` added.
pub(crate) fn with(mut record: Value, more: Value) -> Value {
    record.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    record
}

pub(crate) mod claude {
    use serde_json::{Value, json};

    /// Chains `records` into session `s1`, filling in the fields that they leave out.
    pub(crate) fn session(records: impl IntoIterator<Item = Value>) -> Vec<Value> {
        let chain = |(number, record): (usize, Value)| {
            let common = json!({
                "uuid": format!("u{number}"), "parentUuid": format!("u{}", number - 1), "sessionId": "s1",
                "cwd": "/src/shop", "timestamp": format!("2026-03-01T10:00:{:02}Z", number % 60),
            });
            super::with(common, record)
        };
        (1..).zip(records).map(chain).collect()
    }

    pub(crate) fn user(content: impl Into<Value>) -> Value {
        json!({"type": "user", "message": {"role": "user", "content": content.into()}})
    }

    pub(crate) fn block(message: &str, block: Value) -> Value {
        json!({"type": "assistant", "message": {"id": message, "content": [block]}})
    }

    pub(crate) fn says(message: &str, text: &str) -> Value {
        block(message, json!({"type": "text", "text": text}))
    }

    pub(crate) fn calls(message: &str, call: &str, name: &str, input: Value) -> Value {
        block(message, json!({"type": "tool_use", "id": call, "name": name, "input": input}))
    }

    pub(crate) fn result(call: &str, output: &str, outcome: Value) -> Value {
        let record = user(json!([{"type": "tool_result", "tool_use_id": call, "content": output}]));
        super::with(record, json!({"toolUseResult": outcome}))
    }

    pub(crate) fn error(call: &str, output: &str) -> Value {
        let record = user(json!([{"type": "tool_result", "tool_use_id": call, "content": output, "is_error": true}]));
        super::with(record, json!({"toolUseResult": format!("Error: {output}")}))
    }

    pub(crate) fn stop() -> Value {
        json!({"type": "system", "subtype": "turn_duration"})
    }

    pub(crate) fn queue(operation: &str, content: Option<&str>) -> Value {
        json!({"type": "queue-operation", "operation": operation, "content": content, "uuid": null})
    }

    pub(crate) fn attached(prompt: &str) -> Value {
        json!({"type": "attachment", "attachment": {"type": "queued_command", "commandMode": "prompt", "prompt": prompt}})
    }
}

pub(crate) mod codex {
    use serde_json::{Value, json};

    pub(crate) fn line(kind: &str, payload: Value) -> Value {
        json!({"timestamp": "2026-03-01T10:00:00Z", "type": kind, "payload": payload})
    }

    pub(crate) fn meta(id: &str, more: Value) -> Value {
        line("session_meta", super::with(json!({"id": id, "cwd": "/src/shop", "source": "cli"}), more))
    }

    pub(crate) fn event(kind: &str, more: Value) -> Value {
        line("event_msg", super::with(json!({"type": kind}), more))
    }

    pub(crate) fn start(turn: &str) -> Value {
        event("task_started", json!({"turn_id": turn}))
    }

    pub(crate) fn stop() -> Value {
        event("task_complete", json!({}))
    }

    pub(crate) fn user(text: &str) -> Value {
        event("user_message", json!({"message": text}))
    }

    pub(crate) fn says(text: &str) -> Value {
        event("agent_message", json!({"message": text}))
    }

    pub(crate) fn completed(kind: &str, text: &str) -> Value {
        event("item_completed", json!({"item": {"type": kind, "content": [{"type": "text", "text": text}]}}))
    }

    /// A message of the model's log.
    pub(crate) fn message(role: &str, text: &str) -> Value {
        line(
            "response_item",
            json!({"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}),
        )
    }

    pub(crate) fn calls(call: &str, name: &str, arguments: Value) -> Value {
        line(
            "response_item",
            json!({"type": "function_call", "call_id": call, "name": name, "arguments": arguments.to_string()}),
        )
    }

    pub(crate) fn result(call: &str, output: impl ToString) -> Value {
        line("response_item", json!({"type": "function_call_output", "call_id": call, "output": output.to_string()}))
    }
}

pub(crate) mod gemini {
    use serde_json::{Value, json};

    pub(crate) fn header() -> Value {
        json!({"sessionId": "g1", "projectHash": "ab12"})
    }

    pub(crate) fn message(id: &str, kind: &str, content: impl Into<Value>) -> Value {
        json!({"id": id, "timestamp": "2026-03-01T10:00:00Z", "type": kind, "content": content.into()})
    }

    pub(crate) fn calls(id: &str, text: &str, name: &str, arguments: Value, output: &str) -> Value {
        let result = json!([{"functionResponse": {"response": {"output": output}}}]);
        let call = json!({"id": "c", "name": name, "args": arguments, "status": "success", "result": result});
        super::with(message(id, "gemini", text), json!({"toolCalls": [call]}))
    }
}
