//! OpenCode.

mod database;
mod info;
mod session;
mod tools;
mod transcript;

use std::path::Path;

use crate::host::{Files, Host, Writes};

pub(crate) static HOST: Host = Host {
    writes: Writes::Originals,
    files: Files {
        folders: |home| vec![home.moved_or("XDG_DATA_HOME", ".local/share").join("opencode")],
        // Its data folder also holds its keys, and whole checkouts.
        skips: |folder, name| is_data_folder(folder) && !database::is_named(name),
        is_transcript: database::is_named,
        ..Files::NONE
    },
    resume: Some("opencode --session"),
    ..Host::new("OpenCode", session::AGENT, transcript::FORMAT)
};

/// A person's project may have the same name, but not these files.
fn is_data_folder(folder: &Path) -> bool {
    let own = ["opencode.db", "auth.json", "log", "storage"];
    folder.ends_with("opencode") && own.iter().any(|name| folder.join(name).exists())
}
