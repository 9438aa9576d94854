//! Factory Droid.

mod tools;
mod transcript;

use std::path::PathBuf;
use std::time::Duration;

use owed_ledger::Origin;

use crate::home::Home;
use crate::hook::{BeforeTool, Form, Hooks, Layout, Payload, SettingsFiles, Setup, Shape, permission_decision};
use crate::host::{Files, Host, Wrappers, Writes};
use crate::live::{Live, Wake};

pub(crate) static HOST: Host = Host {
    aliases: &["factory"],
    writes: Writes::Logs,
    files: Files {
        folders: |home| {
            let former = Some(folder(home).join("projects")).filter(|folder| folder.is_dir());
            [folder(home).join("sessions")].into_iter().chain(former).collect()
        },
        skips: |_, name| name.ends_with(".settings.json"),
        ..Files::NONE
    },
    wrappers: Wrappers { tags: &[("system-notification", Origin::External)], ..Wrappers::NONE },
    resume: Some("droid --resume"),
    hooks: Some(HOOKS),
    live: Some(Live { first_prompt: None, ..Live::new(Wake::Never) }),
    ..Host::new("Factory Droid", transcript::AGENT, transcript::FORMAT)
};

const HOOKS: Hooks = Hooks {
    events: ["SessionStart", "UserPromptSubmit", "Stop"],
    other_events: &["PreToolUse", "Notification", "SessionEnd"],
    is_foreign: |_| false,
    payload: Payload::beside_current_transcript,
    reply: |reply, event| reply.to_json(event, "block"),
    before_tool: Some(BeforeTool {
        event: "PreToolUse",
        shells: &["Execute"],
        editors: &["Create", "Edit", "MultiEdit", "ApplyPatch"],
        // With its autonomy set high, it takes a reply that asks and runs the call anyway.
        ask: None,
        asks_unattended: false,
        unasked_modes: &[],
        refuse: |reason| permission_decision("deny", reason),
    }),
    setup: Setup { files: settings_files, next_step: "Restart Droid." },
};

const IN_SETTINGS: Layout = Layout {
    state_events: &[("Notification", None), ("SessionEnd", None)],
    off_switch: Some(("hooks.hooksDisabled", true)),
    ..Layout::new(Duration::from_secs(1))
};

/// The manual wraps this file's events in `hooks`, but the client then runs none of them.
const IN_OWN_FILE: Layout =
    Layout { shape: Shape::BareGroups, off_switch: Some(("hooksDisabled", true)), ..IN_SETTINGS };

fn folder(home: &Home) -> PathBuf {
    home.moved_or("FACTORY_HOME_OVERRIDE", "").join(".factory")
}

/// An event in a file of hooks hides that event in the settings, so we never start such a file.
fn settings_files(home: &Home) -> SettingsFiles {
    let folder = folder(home);
    let own_file = ["hooks.json", "hooks/hooks.json"].map(|name| folder.join(name)).into_iter().find(|it| it.is_file());
    let (hooks, layout) = own_file.map_or((folder.join("settings.json"), &IN_SETTINGS), |file| (file, &IN_OWN_FILE));
    SettingsFiles { folder, hooks, form: Form::Hooks(layout) }
}
