//! Cursor's editor. Its command line writes the same files and runs the same hooks.

pub(crate) mod cli;
mod hooks;
mod place;
mod transcript;

use crate::hook::Moment;
use crate::host::{Files, Host, Variables};

pub(crate) static HOST: Host = Host {
    files: Files {
        folders: |home| vec![home.folder.join(".cursor/projects")],
        // A project's folder also holds terminals' output and tools' descriptions.
        skips: |folder, name| {
            name != place::TRANSCRIPTS && folder.parent().is_some_and(|it| it.ends_with(".cursor/projects"))
        },
        ..Files::NONE
    },
    variables: Variables { agent: Some("CURSOR_AGENT"), hook: Some("CURSOR_VERSION"), ..Variables::NONE },
    hooks: Some(hooks::HOOKS),
    // The hook can only let a prompt through or block it.
    unheard: &[Moment::Prompt],
    ..Host::new("Cursor", transcript::AGENT, transcript::FORMAT)
};
