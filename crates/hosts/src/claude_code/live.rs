//! A running client keeps its conversation and status in `sessions/PID.json`, which a crash leaves behind.

use std::fs;
use std::path::Path;

use owed_ledger::ConversationId;
use owed_transcripts::json::{self, Raw, Str};
use owed_transcripts::{text, time};
use serde::Deserialize;

use crate::home::Home;
use crate::live::{Live, Open, Signal, Wake};

pub(super) const LIVE: Live = Live {
    process_variable: Some("CLAUDE_PID"),
    is_headless,
    open_conversations,
    ..Live::new(Wake::WaitingHook { unprompted_replies_max: 8 })
};

const FILE_BYTES_MAX: u64 = 1 << 20;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Running<'a> {
    #[serde(borrow)]
    session_id: Str<'a>,
    started_at: Raw<'a>,
    pid_domain: Str<'a>,
    status: Str<'a>,
    waiting_for: Str<'a>,
    status_updated_at: Raw<'a>,
}

fn is_headless(home: &Home) -> bool {
    (home.variable)("CLAUDE_CODE_ENTRYPOINT").is_some_and(|entry| entry.as_encoded_bytes().starts_with(b"sdk"))
        || (home.variable)("CLAUDE_CODE_SESSION_ATTENDED").is_some_and(|attended| attended == "0")
}

/// One file that cannot be understood spoils the list, since a conversation that the list lacks counts as closed.
fn open_conversations(home: &Home) -> Option<Vec<Open>> {
    let mut open = Vec::new();
    for entry in fs::read_dir(super::folder(home).join("sessions")).ok()? {
        let path = entry.ok()?.path();
        let Some(process) = process_named_by(&path) else { continue };
        let text = match owed_files::read(&path, FILE_BYTES_MAX) {
            Err(error) if error.is_missing() => continue,
            read => read.ok()?,
        };
        let running = json::first::<Running>(&text).filter(Running::shares_our_process_ids)?;
        open.extend(running.session_id.filled().map(|id| Open {
            conversation: ConversationId(text::name(id)),
            process,
            opened: time::said_at(&running.started_at),
            status: running.signal().zip(time::said_at(&running.status_updated_at)),
        }));
    }
    Some(open)
}

fn process_named_by(file: &Path) -> Option<u32> {
    file.file_name()?.to_str()?.strip_suffix(".json")?.parse().ok()
}

impl Running<'_> {
    /// A client in a container may share the folder.
    fn shares_our_process_ids(&self) -> bool {
        let is_ours = |own: &Path| self.pid_domain.ends_with(&*own.to_string_lossy());
        !self.pid_domain.contains("pid:[") || fs::read_link("/proc/self/ns/pid").is_ok_and(|own| is_ours(&own))
    }

    fn signal(&self) -> Option<Signal> {
        match &*self.status {
            "idle" => Some(Signal::Idle),
            "busy" => Some(Signal::Working),
            // An open dialog may be a menu that the person called up.
            "waiting" if self.waiting_for != "dialog open" => Some(Signal::Blocked { call: None }),
            _ => None,
        }
    }
}
