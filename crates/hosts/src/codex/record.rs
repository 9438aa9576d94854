//! The fields of Codex's records that matter here.

use owed_transcripts::json::{Content, Int, Object, Raw, Str, TextBlock};
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Envelope<'a> {
    #[serde(borrow, rename = "type")]
    pub(super) kind: Str<'a>,
    pub(super) timestamp: Raw<'a>,
    pub(super) payload: Object<Payload<'a>>,
    pub(super) record_type: Str<'a>,
}

/// Every kind of payload in one struct, so that a line is parsed once.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Payload<'a> {
    #[serde(borrow, rename = "type")]
    pub(super) kind: Str<'a>,
    pub(super) id: Str<'a>,
    pub(super) turn_id: Str<'a>,
    pub(super) cwd: Str<'a>,
    pub(super) source: Raw<'a>,
    pub(super) thread_source: Str<'a>,
    pub(super) originator: Str<'a>,
    pub(super) forked_from_id: Str<'a>,
    pub(super) parent_thread_id: Str<'a>,
    pub(super) thread_name: Str<'a>,
    pub(super) role: Str<'a>,
    pub(super) author: Str<'a>,
    pub(super) content: Raw<'a>,
    pub(super) message: Str<'a>,
    /// Of a message that repeats a dialog.
    pub(super) questions: Raw<'a>,
    /// Set by old clients on the context that they sent as the person's message.
    #[serde(rename = "kind")]
    pub(super) message_kind: Str<'a>,
    pub(super) name: Str<'a>,
    pub(super) call_id: Str<'a>,
    pub(super) arguments: Str<'a>,
    pub(super) input: Str<'a>,
    pub(super) action: Raw<'a>,
    pub(super) output: Content<TextBlock<'a>>,
    pub(super) item: Object<Item<'a>>,
    pub(super) reason: Str<'a>,
    pub(super) num_turns: Int,
    pub(super) error: Raw<'a>,
    pub(super) codex_error_info: Raw<'a>,
    pub(super) rate_limits: Raw<'a>,
    pub(super) git: Raw<'a>,
    /// Of that `git`.
    pub(super) branch: Str<'a>,
    pub(super) history_mode: Str<'a>,
    pub(super) history_base: Object<Box<HistoryBase<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct HistoryBase<'a> {
    /// In spite of its name, the id of a rollout.
    #[serde(borrow)]
    pub(super) thread_id: Str<'a>,
    pub(super) end_byte_offset: Int,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Item<'a> {
    #[serde(borrow, rename = "type")]
    pub(super) kind: Str<'a>,
    pub(super) id: Str<'a>,
    pub(super) content: Raw<'a>,
    pub(super) text: Str<'a>,
    pub(super) command: Raw<'a>,
    pub(super) aggregated_output: Raw<'a>,
}

/// A `source` that is an object: the thread is a subagent's, or Codex's own.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Source<'a> {
    #[serde(borrow)]
    subagent: Raw<'a>,
    internal: Raw<'a>,
    thread_spawn: Raw<'a>,
    parent_thread_id: Str<'a>,
}

impl Payload<'_> {
    pub(super) fn is_between_machines(&self) -> bool {
        let source: Source = self.source.object();
        source.subagent.is_present()
            || source.internal.is_present()
            || matches!(&*self.thread_source, "subagent" | "guardian_review" | "memory_consolidation")
    }

    pub(super) fn is_scripted(&self) -> bool {
        matches!(&*self.source.get::<Str>(), "exec" | "mcp")
            || self.originator == "codex_exec"
            || self.originator.starts_with("codex_sdk")
            || self.thread_source == "automation"
    }

    pub(super) fn parent(&self) -> Option<String> {
        let source: Source = self.source.object();
        let subagent: Source = source.subagent.object();
        let spawn: Source = subagent.thread_spawn.object();
        [&self.parent_thread_id, &spawn.parent_thread_id, &self.forked_from_id]
            .into_iter()
            .find_map(Str::filled)
            .map(owed_transcripts::text::name)
    }
}
