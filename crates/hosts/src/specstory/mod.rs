//! SpecStory, which copies other hosts' conversations into a project.

mod tools;
mod transcript;

use owed_transcripts::naming::UNNAMED_AGENT;

use crate::host::Host;

pub(crate) static HOST: Host = Host {
    original: |id| id.strip_prefix(transcript::ID_PREFIX),
    ..Host::new("SpecStory", UNNAMED_AGENT, transcript::FORMAT)
};
