//! OpenCode.

mod database;
mod info;
mod run;
mod session;
mod tools;
mod transcript;

use std::path::Path;

use crate::hook::{BeforeTool, Form, Hooks, Moment, Payload, SettingsFiles, Setup, permission_decision};
use crate::host::{Files, Host, Writes};
use crate::live::{Live, Wake};

pub(crate) static HOST: Host = Host {
    writes: Writes::Originals,
    files: Files {
        folders: |home| {
            let data = home.moved_or("XDG_DATA_HOME", ".local/share").join("opencode");
            let named = home.named_by("OPENCODE_DB").map(|name| data.join(name)).filter(|file| file.is_file());
            [data].into_iter().chain(named).collect()
        },
        // Its data folder also holds its keys, and whole checkouts.
        skips: |folder, name| is_data_folder(folder) && !database::is_named(name),
        is_transcript: database::is_named,
        ..Files::NONE
    },
    resume: Some("opencode --session"),
    hooks: Some(HOOKS),
    unheard: &[Moment::Start],
    live: Some(Live {
        process_variable: Some("OPENCODE_PID"),
        // It ignores `--prompt` when it resumes.
        first_prompt: None,
        ..Live::new(Wake::WaitingHook { unprompted_replies_max: u32::MAX })
    }),
    run: Some(run::command),
    ..Host::new("OpenCode", session::AGENT, transcript::FORMAT)
};

/// It has no hooks of its own, so our plugin makes these events out of its events.
const HOOKS: Hooks = Hooks {
    events: ["SessionStart", "UserPromptSubmit", "Stop"],
    other_events: &["PreToolUse", "PermissionRequest", "PermissionReplied", "StopFailure", "Interrupt", "SessionEnd"],
    is_foreign: |_| false,
    payload: Payload::beside_current_transcript,
    reply: |reply, event| reply.to_json(event, "block"),
    before_tool: Some(BeforeTool {
        event: "PreToolUse",
        shells: &["bash", "shell"],
        editors: &["edit", "multiedit", "write", "patch", "apply_patch"],
        // A plugin can only make the call fail.
        ask: None,
        asks_unattended: false,
        unasked_modes: &[],
        refuse: |reason| permission_decision("deny", reason),
    }),
    setup: Setup {
        files: |home| {
            let folder = home.moved_or("XDG_CONFIG_HOME", ".config").join("opencode");
            let form = Form::Script(include_str!("plugin.js"));
            SettingsFiles { hooks: folder.join("plugins").join("owed.js"), folder, form }
        },
        next_step: "Restart OpenCode, so that it loads the plugin.",
    },
};

/// A person's project may have the same name, but not these files.
fn is_data_folder(folder: &Path) -> bool {
    let own = ["opencode.db", "auth.json", "log", "storage"];
    folder.ends_with("opencode") && own.iter().any(|name| folder.join(name).exists())
}
