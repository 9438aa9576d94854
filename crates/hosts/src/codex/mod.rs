//! Codex.

mod commands;
mod failures;
mod lineage;
mod live;
mod record;
mod running;
mod session;
mod stamps;
mod titles;
mod tools;
mod transcript;
mod wrappers;

use std::path::PathBuf;
use std::time::Duration;

use crate::headless::{ModelCommand, model_option};
use crate::home::Home;
use crate::hook::{BeforeTool, Form, Hooks, Layout, Servers, SettingsFiles, Setup, TaskLists, permission_decision};
use crate::host::{Files, Host, McpClient, NamedIn, Variables, Writes};

pub(crate) static HOST: Host = Host {
    pasted_label: Some("codex"),
    writes: Writes::Originals,
    files: Files {
        folders: |home| lineage::ROOTS.iter().map(|root| folder(home).join(root)).collect(),
        skips: |_, name| ["history.jsonl", titles::INDEX].contains(&name),
        ..Files::NONE
    },
    wrappers: wrappers::WRAPPERS,
    variables: Variables { conversation: Some("CODEX_THREAD_ID"), agent: Some("CODEX_THREAD_ID"), ..Variables::NONE },
    resume: Some("codex resume"),
    hooks: Some(HOOKS),
    live: Some(live::LIVE),
    mcp: Some(McpClient { name: "codex-mcp-client", conversation: NamedIn::Meta("threadId"), call_key: None }),
    model: Some(MODEL),
    // Its sandbox opens the network wholly or not at all, so no `fetch` line opens it.
    run: Some(|run| format!("codex exec --sandbox workspace-write --color never{}", model_option(run))),
    ..Host::new("Codex", transcript::AGENT, transcript::FORMAT)
};

const FOLDER_VARIABLE: &str = "CODEX_HOME";

const HOOKS: Hooks = Hooks {
    events: ["SessionStart", "UserPromptSubmit", "Stop"],
    other_events: &["PreToolUse", "PermissionRequest", "Interrupt", "SessionEnd"],
    is_foreign: |_| false,
    payload: |text| owed_transcripts::json::from_str(text),
    reply: |reply, event| reply.to_json(event, "block"),
    before_tool: Some(BeforeTool {
        event: "PreToolUse",
        shells: &["Bash"],
        editors: &["apply_patch"],
        // It takes `ask` for a fault of the hook, and runs the call.
        ask: None,
        asks_unattended: false,
        unasked_modes: &[],
        refuse: |reason| permission_decision("deny", reason),
    }),
    setup: Setup {
        files: |home| SettingsFiles {
            folder: folder(home),
            hooks: folder(home).join("hooks.json"),
            form: Form::Settings { layout: &LAYOUT, servers: folder(home).join("config.toml") },
        },
        next_step: "Restart Codex and trust owed's hooks, when it asks or in /hooks. Until then it skips them.",
    },
};

const LAYOUT: Layout = Layout {
    refuses_comments: true,
    state_events: &[
        ("PermissionRequest", None),
        ("Interrupt", Some(Duration::from_secs(3))),
        ("SessionEnd", Some(Duration::from_secs(3))),
    ],
    servers: Servers::Toml { variables: &[FOLDER_VARIABLE] },
    off_switch: Some(("features.hooks", false)),
    task_lists: Some(TaskLists {
        switch: Some("tools.update_plan.enabled"),
        advice: "set `enabled = true` under [tools.update_plan] in config.toml",
    }),
    ..Layout::new(Duration::from_secs(1))
};

/// Features are set with `-c`, which unlike `--disable` passes over a name that this version does not know.
const MODEL: ModelCommand = ModelCommand {
    program: "codex",
    arguments: &[
        "exec",
        "--ephemeral",
        "--skip-git-repo-check",
        "--sandbox=read-only",
        "--color=never",
        "-capproval_policy=never",
        "-cagents.enabled=false",
        "-cweb_search=disabled",
        "-cfeatures.apps=false",
        "-cfeatures.goals=false",
        "-cfeatures.hooks=false",
        "-cfeatures.image_generation=false",
        "-cfeatures.multi_agent=false",
        "-cfeatures.plugins=false",
        "-cfeatures.shell_tool=false",
        "-cfeatures.sleep_tool=false",
        "-cfeatures.unified_exec=false",
        "-cfeatures.view_image=false",
    ],
    variables: &[],
    settings: None,
};

fn folder(home: &Home) -> PathBuf {
    home.moved_or(FOLDER_VARIABLE, ".codex")
}
