//! Claude Code.

mod live;
mod prompts;
mod protected;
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
use owed_transcripts::json::{self, Fields};

use crate::headless::{ModelCommand, model_option, rules_option};
use crate::home::Home;
use crate::hook::{BeforeTool, Form, Hooks, Layout, SettingsFiles, Setup, TaskLists, WaitingHook, permission_decision};
use crate::host::{Files, Host, McpClient, NamedIn, Variables, Writes};

pub(crate) static HOST: Host = Host {
    aliases: &["claude"],
    pasted_label: Some("claude"),
    writes: Writes::Originals,
    files: Files {
        folders,
        skips: |_, name| NOT_TRANSCRIPTS.contains(&name) || name.ends_with(".meta.json"),
        instructions: Some("claude.md"),
        ..Files::NONE
    },
    wrappers: wrappers::WRAPPERS,
    variables: Variables {
        conversation: Some("CLAUDE_CODE_SESSION_ID"),
        agent: Some("CLAUDE_CODE_CHILD_SESSION"),
        others: &["CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SESSION_ATTENDED"],
        ..Variables::NONE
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
    protected: protected::NAMES,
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
    is_foreign,
    payload: |text| json::from_str(text),
    reply: |reply, event| reply.to_json(event, "block"),
    before_tool: Some(BeforeTool {
        event: "PreToolUse",
        shells: &["Bash", "PowerShell"],
        editors: &["Edit", "MultiEdit", "Write", "NotebookEdit"],
        ask: Some(|reason| permission_decision("ask", reason)),
        asks_unattended: true,
        // Some versions approve a hook's question in the first two, and the third asks nothing.
        unasked_modes: &["bypassPermissions", "auto", "dontAsk"],
        refuse: |reason| permission_decision("deny", reason),
    }),
    setup: Setup {
        files: |home| SettingsFiles {
            folder: folder(home),
            hooks: folder(home).join("settings.json"),
            form: Form::Settings { layout: &LAYOUT, servers: servers_file(home) },
        },
        next_step: "Restart Claude Code. It asks before it first uses each of owed's tools.",
    },
};

const LAYOUT: Layout = Layout {
    refuses_comments: true,
    // Most versions reject `Interrupt`, and the file of the running session shows an interruption anyway.
    state_events: &[("PermissionRequest", None), ("StopFailure", None), ("SessionEnd", None)],
    waiting: Some(WaitingHook {
        events: &["SessionStart", "Stop", "StopFailure"],
        switch: "asyncRewake",
        // Without these, the model and the person are told that a hook has failed.
        texts: &[("rewakeMessage", "A message from owed:"), ("rewakeSummary", "A message from owed")],
    }),
    off_switch: Some(("disableAllHooks", true)),
    task_lists: Some(TaskLists {
        switch: Some("env.CLAUDE_CODE_ENABLE_TODO_TOOLS"),
        advice: "set CLAUDE_CODE_ENABLE_TODO_TOOLS to 1, in your shell or under `env` in settings.json",
    }),
    plugins: Some("enabledPlugins"),
    ..Layout::new(Duration::from_secs(1))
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

/// Some releases kept their projects under `XDG_CONFIG_HOME`.
fn folders(home: &Home) -> Vec<PathBuf> {
    let former = home.moved_or("XDG_CONFIG_HOME", ".config").join("claude/projects");
    let is_used = |former: &PathBuf| home.named_by(FOLDER_VARIABLE).is_none() && former.is_dir();
    [folder(home).join("projects")].into_iter().chain(Some(former).filter(is_used)).collect()
}

/// The usual file lies beside the folder, unless that was moved. An older one inside it outranks that.
fn servers_file(home: &Home) -> PathBuf {
    let older = Some(folder(home).join(".config.json")).filter(|file| file.metadata().is_ok_and(|it| it.len() > 0));
    older.unwrap_or_else(|| home.moved_or(FOLDER_VARIABLE, "").join(".claude.json"))
}

/// Editors run these hooks too. Each sends a field that this host never does.
fn is_foreign(payload: &str) -> bool {
    let fields: Fields = json::value(json::trim(payload)).unwrap_or_default();
    ["conversation_id", "hookEventName", "timestamp"].iter().any(|&field| fields.0.contains_key(field))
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
