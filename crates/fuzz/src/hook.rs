//! The payloads of one conversation's hooks, one a line.

use owed_app::agents::HookCaller;
use owed_app::hook;
use owed_app::items::{self, Query};
use owed_engine::Engine;

pub(crate) fn feed(bytes: &[u8]) -> bool {
    let engine = Engine::in_memory().unwrap();
    let (host, hooks) = owed_hosts::with_hooks().nth(bytes.len() % owed_hosts::with_hooks().count()).unwrap();
    for line in bytes.split(|&byte| byte == b'\n').take(16) {
        // A path could name any file of this machine.
        let Some(payload) = hooks.read(line).ok().filter(|payload| payload.transcript_path.is_none()) else {
            continue;
        };
        if let Some((before_tool, proposed)) = hooks.before_tool.as_ref().zip(payload.proposed.as_ref()) {
            let reply = hook::guard(&engine, (host.format, before_tool), &payload, proposed);
            assert!(reply.into_iter().flatten().all(|json| json.is_object()));
        } else if let Ok((reply, _)) = hook::respond(&engine, host.format, &payload, &HookCaller::default()) {
            assert!((hooks.reply)(&reply, &payload.hook_event_name).is_none_or(|json| json.is_object()));
        }
    }
    !items::list(&engine, &Query { all: true, ..Query::default() }).unwrap().is_empty()
}
