//! Cline, as its command line and its newer extensions keep sessions.

mod transcript;

use crate::host::{Files, Host, Writes};

pub(crate) static HOST: Host = Host {
    writes: Writes::Logs,
    files: Files {
        folders: |home| {
            let data =
                home.named_by("CLINE_DATA_DIR").unwrap_or_else(|| home.moved_or("CLINE_DIR", ".cline").join("data"));
            vec![home.named_by("CLINE_SESSION_DATA_DIR").unwrap_or_else(|| data.join("sessions"))]
        },
        skips: |folder, name| {
            !name.ends_with(ENDING) && folder.parent().is_some_and(|it| it.ends_with(".cline/data/sessions"))
        },
        is_transcript: |name| name.ends_with(ENDING),
        ..Files::NONE
    },
    resume: Some("cline --id"),
    ..Host::new("Cline", transcript::AGENT, transcript::FORMAT)
};

const ENDING: &str = ".messages.json";
