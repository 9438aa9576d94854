//! Qwen Code.

mod tools;
mod transcript;

use std::path::PathBuf;
use std::time::Duration;

use owed_transcripts::json;

use crate::home::Home;
use crate::hook::{BeforeTool, Form, Hooks, Layout, Payload, SettingsFiles, Setup, permission_decision};
use crate::host::{Files, Host, Variables, Wrappers, Writes};
use crate::live::{Live, Wake};

pub(crate) static HOST: Host = Host {
    aliases: &["qwen"],
    writes: Writes::Logs,
    files: Files {
        folders: |home| vec![home.named_by("QWEN_RUNTIME_DIR").unwrap_or_else(|| folder(home)).join("projects")],
        // In a project's folder, only `chats` holds conversations.
        skips: |folder, name| name != "chats" && folder.parent().is_some_and(|it| it.ends_with(".qwen/projects")),
        instructions: Some("qwen.md"),
        ..Files::NONE
    },
    wrappers: Wrappers { context_tags: &["qwen:user-prompt-submit-context"], ..Wrappers::NONE },
    variables: Variables { conversation: Some("QWEN_CODE_SESSION_ID"), agent: Some("QWEN_CODE"), ..Variables::NONE },
    resume: Some("qwen --resume"),
    resumes_only_in_folder: true,
    hooks: Some(HOOKS),
    live: Some(Live {
        first_prompt: Some(|prompt| vec![format!("--prompt-interactive={prompt}")]),
        ..Live::new(Wake::Never)
    }),
    ..Host::new("Qwen Code", transcript::AGENT, transcript::FORMAT)
};

const HOOKS: Hooks = Hooks {
    events: ["SessionStart", "UserPromptSubmit", "Stop"],
    other_events: &["PreToolUse", "PermissionRequest", "PostToolUse", "Notification", "StopFailure", "SessionEnd"],
    is_foreign: |_| false,
    payload,
    reply: |reply, event| reply.to_json(event, "block"),
    before_tool: Some(BeforeTool {
        event: "PreToolUse",
        shells: &["run_shell_command"],
        editors: &["edit", "write_file", "notebook_edit"],
        ask: Some(|reason| permission_decision("ask", reason)),
        asks_unattended: true,
        unasked_modes: &[],
        refuse: |reason| permission_decision("deny", reason),
    }),
    setup: Setup {
        files: |home| SettingsFiles {
            folder: folder(home),
            hooks: folder(home).join("settings.json"),
            form: Form::Hooks(&LAYOUT),
        },
        next_step: "Restart Qwen Code.",
    },
};

/// Newer clients count a timeout in seconds, but still read one of 1000 or more as milliseconds.
const LAYOUT: Layout = Layout {
    names_hooks: true,
    // Only its notice of being idle shows that the person interrupted it.
    state_events: &[("PermissionRequest", None), ("Notification", None), ("StopFailure", None), ("SessionEnd", None)],
    off_switch: Some(("disableAllHooks", true)),
    ..Layout::new(Duration::from_millis(1))
};

fn folder(home: &Home) -> PathBuf {
    home.moved_or("QWEN_HOME", ".qwen")
}

/// The prompt's hook also fires, with no words, each time that a tool's result goes to the model.
fn payload(text: &str) -> Result<Payload, json::Error> {
    let mut payload: Payload = json::from_str(text)?;
    if payload.hook_event_name == "UserPromptSubmit" && payload.prompt.as_deref() == Some("") {
        "PostToolUse".clone_into(&mut payload.hook_event_name);
    }
    Ok(payload)
}
