//! claude.ai, of which there are only exports.

mod export;

use crate::host::{Host, Writes};

pub(crate) static HOST: Host =
    Host { writes: Writes::Exports, ..Host::new("claude.ai", export::AGENT, export::FORMAT) };
