//! Pi.

mod transcript;

use crate::host::{Files, Host, Variables, Writes};

pub(crate) static HOST: Host = Host {
    writes: Writes::Logs,
    files: Files {
        folders: |home| {
            let usual = home.moved_or("PI_CODING_AGENT_DIR", ".pi/agent").join("sessions");
            [usual].into_iter().chain(home.named_by("PI_CODING_AGENT_SESSION_DIR")).collect()
        },
        ..Files::NONE
    },
    variables: Variables { conversation: Some("PI_SESSION_ID"), agent: Some("PI_CODING_AGENT"), ..Variables::NONE },
    resume: Some("pi --session"),
    // Anywhere else it offers to fork the session.
    resumes_only_in_folder: true,
    ..Host::new("Pi", transcript::AGENT, transcript::FORMAT)
};
