//! The chat in VS Code.

mod request;
mod transcript;

use crate::host::{Files, Host};

pub(crate) static HOST: Host = Host {
    files: Files {
        folders: |home| {
            let within = [WORKSPACES, "globalStorage/emptyWindowChatSessions"];
            home.editor_folders().flat_map(|user| within.map(|name| user.join(name))).collect()
        },
        // Every extension keeps its own files beside the chats.
        skips: |folder, name| {
            name != "chatsessions" && folder.parent().is_some_and(|above| above.ends_with(WORKSPACES))
        },
        ..Files::NONE
    },
    ..Host::new("VS Code chat", transcript::AGENT, transcript::FORMAT)
};

const WORKSPACES: &str = "workspaceStorage";
