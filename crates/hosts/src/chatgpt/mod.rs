//! ChatGPT, of which there are only exports.

mod export;

use crate::host::{Host, Writes};

pub(crate) static HOST: Host = Host {
    pasted_label: Some("chatgpt"),
    writes: Writes::Exports,
    ..Host::new("ChatGPT", export::AGENT, export::FORMAT)
};
