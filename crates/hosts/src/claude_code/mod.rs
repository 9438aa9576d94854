//! Claude Code.

mod live;
mod prompts;
mod queue;
mod record;
mod rewinds;
mod session;
mod tools;
mod transcript;
mod wrappers;

use std::path::PathBuf;
use std::time::Duration;

use owed_protocols::plan::{AgentRun, Authority, Power};

use crate::headless::{ModelCommand, model_option, rules_option};
use crate::home::Home;
use crate::hook::{BeforeTool, Form, Hooks, Layout, Servers, SettingsFiles, Setup, WaitingHook, permission_decision};
use crate::host::{Files, Host, McpClient, NamedIn, Variables, Writes};

pub(crate) static HOST: Host = Host {
    aliases: &["claude"],
    pasted_label: Some("claude"),
    writes: Writes::Originals,
    files: Files {
        folders: |home| vec![folder(home).join("projects")],
        skips: |_, name| NOT_TRANSCRIPTS.contains(&name) || name.ends_with(".meta.json"),
        project_folder: Some(".claude"),
        instructions: Some("claude.md"),
        ..Files::NONE
    },
    wrappers: wrappers::WRAPPERS,
    variables: Variables {
        conversation: Some("CLAUDE_CODE_SESSION_ID"),
        agent: Some("CLAUDE_CODE_CHILD_SESSION"),
        others: &["CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SESSION_ATTENDED"],
    },
    resume: Some("claude --resume"),
    hooks: Some(HOOKS),
    live: Some(live::LIVE),
    mcp: Some(McpClient {
        name: "claude-code",
        conversation: NamedIn::Environment,
        call_key: Some("claudecode/toolUseId"),
    }),
    model: Some(MODEL),
    run: Some(run),
    ..Host::new("Claude Code", transcript::AGENT, transcript::FORMAT)
};

const FOLDER_VARIABLE: &str = "CLAUDE_CONFIG_DIR";
const NOT_TRANSCRIPTS: &[&str] = &["tool-results", "memory", "file-history", "journal.jsonl", "history.jsonl"];

const HOOKS: Hooks = Hooks {
    events: ["SessionStart", "UserPromptSubmit", "Stop"],
    other_events: &[
        "SessionEnd",
        "PreCompact",
        "PostCompact",
        "SubagentStart",
        "SubagentStop",
        "StopFailure",
        "Notification",
        "PreToolUse",
        "PostToolUse",
        "PermissionRequest",
    ],
    payload: |text| owed_transcripts::json::from_str(text),
    reply: |reply, event| reply.to_json(event, "block"),
    before_tool: Some(BeforeTool {
        event: "PreToolUse",
        shells: &["Bash", "PowerShell"],
        editors: &["Edit", "MultiEdit", "Write", "NotebookEdit"],
        ask: Some(|reason| permission_decision("ask", reason)),
        asks_unattended: true,
        refuse: |reason| permission_decision("deny", reason),
    }),
    setup: Setup {
        files: |home| SettingsFiles {
            folder: folder(home),
            hooks: folder(home).join("settings.json"),
            // This file lies beside the folder, unless that was moved.
            form: Form::Settings { layout: &LAYOUT, servers: home.moved_or(FOLDER_VARIABLE, "").join(".claude.json") },
        },
        next_step: "Restart Claude Code. It asks before it first uses each of owed's tools.",
    },
};

const LAYOUT: Layout = Layout {
    names_hooks: false,
    timeout_unit: Duration::from_secs(1),
    // Most versions reject `Interrupt`, and the file of the running session shows an interruption anyway.
    state_events: &[("PermissionRequest", None), ("StopFailure", None), ("SessionEnd", None)],
    waiting: Some(WaitingHook {
        events: &["SessionStart", "Stop", "StopFailure"],
        switch: "asyncRewake",
        // Without these, the model and the person are told that a hook has failed.
        texts: &[("rewakeMessage", "A message from owed:"), ("rewakeSummary", "A message from owed")],
    }),
    servers: Servers::Json,
    off_switch: ("disableAllHooks", true),
    plugins: Some("enabledPlugins"),
};

/// `--safe-mode` drops hooks, plugins and memory, and unlike `--bare` keeps a subscription's sign-in.
const MODEL: ModelCommand = ModelCommand {
    program: "claude",
    arguments: &[
        "--print",
        "--tools",
        "",
        "--safe-mode",
        "--strict-mcp-config",
        "--disable-slash-commands",
        "--no-session-persistence",
    ],
    variables: &[],
    settings: None,
};

fn folder(home: &Home) -> PathBuf {
    home.moved_or(FOLDER_VARIABLE, ".claude")
}

/// `dontAsk` refuses whatever no rule allows.
fn run(run: &AgentRun) -> String {
    let allowed = rules_option("--allowedTools", &run.granted, rule);
    let disallowed = rules_option("--disallowedTools", &run.withheld, rule);
    format!("claude --print --permission-mode dontAsk{}{allowed}{disallowed}", model_option(run))
}

fn rule(Authority { kind, target, .. }: &Authority) -> Option<String> {
    match kind {
        Power::Edit => Some(format!("Edit(/{})", target.trim_start_matches("./"))),
        Power::Run => Some(format!("Bash({target} *)")),
        Power::Fetch => Some(format!("WebFetch(domain:{target})")),
        Power::Other => None,
    }
}
