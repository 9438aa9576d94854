//! Cursor has its own names for the events, the payload's fields and the replies.

use std::path::PathBuf;
use std::time::Duration;

use owed_ledger::ConversationId;
use owed_transcripts::json;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::hook::{BeforeTool, Form, Hooks, Layout, Payload, Reply, SettingsFiles, Setup, Shape};

pub(super) const HOOKS: Hooks = Hooks {
    events: ["sessionStart", "beforeSubmitPrompt", "stop"],
    other_events: &["preToolUse", "Interrupt", "StopFailure", "sessionEnd"],
    is_foreign: |_| false,
    payload,
    reply,
    before_tool: Some(BeforeTool {
        event: "preToolUse",
        shells: &["Shell"],
        editors: &["Write", "Delete"],
        // It takes a reply that asks, and runs the call anyway.
        ask: None,
        asks_unattended: false,
        unasked_modes: &[],
        refuse: |reason| json!({"permission": "deny", "agent_message": reason, "user_message": reason}),
    }),
    setup: Setup {
        files: |home| {
            let folder = home.folder.join(".cursor");
            SettingsFiles { hooks: folder.join("hooks.json"), folder, form: Form::Hooks(&LAYOUT) }
        },
        next_step: "Cursor loads the hooks by itself. Restart it if it does not.",
    },
};

const LAYOUT: Layout = Layout {
    shape: Shape::Flat,
    appends_payload: true,
    state_events: &[("sessionEnd", None)],
    ..Layout::new(Duration::from_secs(1))
};

#[derive(Deserialize)]
struct Sent {
    hook_event_name: String,
    conversation_id: ConversationId,
    transcript_path: Option<PathBuf>,
    workspace_roots: Option<Vec<String>>,
    prompt: Option<String>,
    status: Option<String>,
    loop_count: Option<u32>,
}

fn payload(text: &str) -> Result<Payload, json::Error> {
    let sent: Sent = json::from_str(text)?;
    // It also stops when the work was cut short, and must not be sent back then.
    let event = match (sent.hook_event_name.as_str(), sent.status.as_deref()) {
        ("stop", Some("aborted")) => "Interrupt".to_owned(),
        ("stop", Some("error")) => "StopFailure".to_owned(),
        _ => sent.hook_event_name,
    };
    let mut payload = Payload::new(event, sent.conversation_id);
    payload.transcript_path = sent.transcript_path;
    payload.cwd = sent.workspace_roots.and_then(|roots| roots.into_iter().next());
    payload.prompt = sent.prompt;
    payload.stop_hook_active = sent.loop_count > Some(0);
    Ok(payload)
}

/// It has no way to tell the person.
fn reply(reply: &Reply, _event: &str) -> Option<Value> {
    let field = if reply.sends_back { "followup_message" } else { "additional_context" };
    reply.for_agent.as_ref().map(|words| json!({ field: words }))
}
