//! Gemini CLI.

mod launch;
mod live;
mod messages;
mod record;
mod run;
mod tools;
mod transcript;
mod wrappers;

use std::path::PathBuf;
use std::time::Duration;

use serde_json::json;

use crate::headless::ModelCommand;
use crate::home::Home;
use crate::hook::{BeforeTool, Form, Hooks, Layout, Moment, Payload, SettingsFiles, Setup, TaskLists};
use crate::host::{Files, Host, McpClient, NamedIn, Variables, Writes};

pub(crate) static HOST: Host = Host {
    aliases: &["gemini"],
    pasted_label: Some("gemini"),
    writes: Writes::Originals,
    files: Files {
        folders: |home| {
            // The client cannot write to its usual folder from inside the macOS sandbox.
            let sandboxed = home.moved_or(HOME_VARIABLE, "").join(".cache/.gemini/tmp");
            [folder(home).join("tmp")].into_iter().chain(sandboxed.is_dir().then_some(sandboxed)).collect()
        },
        // In a project's folder, only `chats` holds transcripts.
        skips: |folder, name| name != "chats" && folder.parent().is_some_and(|above| above.ends_with(".gemini/tmp")),
        ..Files::NONE
    },
    wrappers: wrappers::WRAPPERS,
    variables: Variables { conversation: Some("GEMINI_SESSION_ID"), agent: Some("GEMINI_CLI"), ..Variables::NONE },
    resume: Some("gemini --resume"),
    resumes_only_in_folder: true,
    hooks: Some(HOOKS),
    // It loads the history last, and so loses what was said before.
    unheard: &[Moment::Start],
    live: Some(live::LIVE),
    mcp: Some(McpClient { name: "gemini-cli-mcp-client", conversation: NamedIn::Nothing, call_key: None }),
    model: Some(MODEL),
    run: Some(run::command),
    ..Host::new("Gemini CLI", transcript::AGENT, transcript::FORMAT)
};

const HOME_VARIABLE: &str = "GEMINI_CLI_HOME";

const HOOKS: Hooks = Hooks {
    events: ["SessionStart", "BeforeAgent", "AfterAgent"],
    other_events: &["PreCompress", "BeforeTool", "AfterTool", "Notification", "SessionEnd"],
    is_foreign: |_| false,
    // Its payload repeats every reply since the person's prompt.
    payload: Payload::beside_current_transcript,
    reply: |reply, event| reply.to_json(event, "deny"),
    before_tool: Some(BeforeTool {
        event: "BeforeTool",
        shells: &["run_shell_command"],
        editors: &["write_file", "replace"],
        ask: Some(|reason| json!({"decision": "ask", "systemMessage": reason})),
        asks_unattended: false,
        unasked_modes: &[],
        refuse: |reason| json!({"decision": "deny", "reason": reason}),
    }),
    setup: Setup {
        files: |home| {
            let settings = folder(home).join("settings.json");
            let form = Form::Settings { layout: &LAYOUT, servers: settings.clone() };
            SettingsFiles { folder: folder(home), hooks: settings, form }
        },
        next_step: "Restart Gemini CLI, in a folder that you have told it to trust.",
    },
};

const LAYOUT: Layout = Layout {
    names_hooks: true,
    state_events: &[("Notification", None), ("SessionEnd", None)],
    off_switch: Some(("hooksConfig.enabled", false)),
    off_list: Some("hooksConfig.disabled"),
    task_lists: Some(TaskLists { switch: None, advice: "it offers the tool only to Gemini 2 models" }),
    ..Layout::new(Duration::from_millis(1))
};

/// The folder's settings count only if the variable trusts it; `--skip-trust` comes too late for them.
const MODEL: ModelCommand = ModelCommand {
    program: "gemini",
    arguments: &["--extensions=none", "--allowed-mcp-server-names=none"],
    variables: &[("GEMINI_CLI_TRUST_WORKSPACE", "true")],
    settings: Some((".gemini/settings.json", r#"{"hooksConfig": {"enabled": false}, "tools": {"core": []}}"#)),
};

fn folder(home: &Home) -> PathBuf {
    home.moved_or(HOME_VARIABLE, "").join(".gemini")
}
