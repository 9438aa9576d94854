//! The payloads of one conversation's hooks, one a line.

use owed_app::hook::{self, Payload};
use owed_app::items::{self, Query};
use owed_engine::Engine;
use owed_ledger::Format;

use crate::{Target, seeds};

pub(crate) const HOOK: Target = Target { name: "hook", feed, seeds: || seeds(&[include_str!("../seeds/hooks.jsonl")]) };

fn feed(bytes: &[u8]) -> bool {
    let engine = Engine::in_memory().unwrap();
    let host = [Format::ClaudeCode, Format::Codex, Format::GeminiCli][bytes.len() % 3];
    for line in bytes.split(|&byte| byte == b'\n').take(16) {
        // A path could name any file of this machine.
        let Some(payload) = Payload::read(line).ok().filter(|payload| !payload.names_transcript()) else {
            continue;
        };
        if let Ok(reply) = hook::respond(&engine, host, &payload, false) {
            assert!(reply.to_json(host, &payload.hook_event_name).is_none_or(|json| json.is_object()));
        }
    }
    !items::list(&engine, &Query { all: true, ..Query::default() }).unwrap().is_empty()
}
