//! Aider.

mod transcript;

use crate::host::{Files, Host};

pub(crate) static HOST: Host = Host {
    files: Files {
        folders: |home| home.named_by("AIDER_CHAT_HISTORY_FILE").into_iter().collect(),
        // People commit this file, so for one who never ran Aider it can only be a stranger's.
        in_projects: |home| home.folder.join(".aider").is_dir().then_some(HISTORY),
        is_transcript: |name| name == HISTORY,
        ..Files::NONE
    },
    ..Host::new("Aider", transcript::AGENT, transcript::FORMAT)
};

const HISTORY: &str = ".aider.chat.history.md";
