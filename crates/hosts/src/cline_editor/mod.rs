//! Cline's older extension for editors, whose tasks no command resumes.

mod transcript;

use crate::host::{Files, Host, Writes};

pub(crate) static HOST: Host = Host {
    writes: Writes::Logs,
    files: Files {
        folders: |home| {
            home.editor_folders().map(|user| user.join("globalStorage").join(EXTENSION).join("tasks")).collect()
        },
        // The history that the model saw lies beside the log, and would be a second conversation.
        skips: |folder, name| {
            name != LOG && folder.parent().is_some_and(|it| it.ends_with("tasks")) && folder.join(LOG).exists()
        },
        is_transcript: |name| name == LOG,
        ..Files::NONE
    },
    ..Host::new("Cline's older extension", transcript::AGENT, transcript::FORMAT)
};

const EXTENSION: &str = "saoudrizwan.claude-dev";
const LOG: &str = "ui_messages.json";
