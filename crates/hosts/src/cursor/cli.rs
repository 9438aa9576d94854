//! Cursor's command line. The editor's folder reads its transcripts, but only these can be resumed by a command.

use owed_ledger::Format;
use owed_transcripts::FileFormat;

use crate::host::Host;

pub(crate) static HOST: Host = Host {
    resume: Some("cursor-agent --resume"),
    resumes_only_in_folder: true,
    hooked_as: Some(&super::HOST),
    ..Host::new("Cursor CLI", "cursor", FileFormat::named(Format::named("cursor-cli")))
};
