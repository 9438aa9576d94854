//! The hook that runs before a tool call, and may stop it. It has no way to allow one.

use owed_ledger::{ToolCall, ToolEffect};
use owed_transcripts::calls;
use owed_transcripts::json::{self, Raw, Str};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Debug)]
pub struct BeforeTool {
    pub event: &'static str,
    /// The host's names for the tools that run commands, and for those that change files.
    pub(crate) shells: &'static [&'static str],
    pub(crate) editors: &'static [&'static str],
    /// The reply that puts a call to the person, with these words, if the host can.
    pub(crate) ask: Option<fn(&str) -> Value>,
    /// Whether the host gives up on that question when a script started it. Otherwise the call is refused.
    pub(crate) asks_unattended: bool,
    /// The permission modes in which it may answer that question itself.
    pub(crate) unasked_modes: &'static [&'static str],
    /// The reply that refuses a call, with these words for the agent.
    pub refuse: fn(&str) -> Value,
}

/// A call that is about to run.
#[derive(Debug)]
pub struct ProposedCall {
    pub call: ToolCall,
    /// Where it runs, if it says. It may be relative to the conversation's folder.
    pub folder: Option<String>,
    is_in_unasked_mode: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Proposal<'a> {
    #[serde(borrow)]
    tool_name: Str<'a>,
    /// Some hosts send a patch as it is.
    tool_input: Raw<'a>,
    permission_mode: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Arguments<'a> {
    #[serde(borrow)]
    command: Str<'a>,
    #[serde(alias = "filePath")]
    file_path: Str<'a>,
    notebook_path: Str<'a>,
    path: Str<'a>,
    #[serde(rename = "patchText", alias = "patch", alias = "input")]
    patch: Str<'a>,
    #[serde(alias = "dir_path", alias = "directory", alias = "working_directory")]
    workdir: Str<'a>,
    cwd: Str<'a>,
}

impl BeforeTool {
    /// What limits the hook to the tools that a rule can be about.
    pub fn matcher(&self) -> String {
        [self.shells, self.editors].concat().join("|")
    }

    /// `None` where the call can only be refused.
    pub fn asking(&self, proposed: &ProposedCall, is_attended: bool) -> Option<fn(&str) -> Value> {
        self.ask.filter(|_| (is_attended || self.asks_unattended) && !proposed.is_in_unasked_mode)
    }

    /// `None` for a call that names no command and no file.
    pub(super) fn read(&self, payload: &str) -> Option<ProposedCall> {
        let Proposal { tool_name, tool_input, permission_mode } = json::parse(payload);
        let Arguments { command, file_path, notebook_path, path, patch, workdir, cwd } = tool_input.object();
        let bare: Str = tool_input.get();
        let call = if self.editors.contains(&&*tool_name) || command.starts_with("apply_patch") {
            let named = [&file_path, &notebook_path, &path].into_iter().filter_map(Str::filled).map(str::to_owned);
            let paths: Vec<String> = named.chain(calls::patched_paths(patch.or(command.or(&bare)))).collect();
            (!paths.is_empty()).then(|| ToolCall { effect: ToolEffect::Writes, paths, ..ToolCall::default() })
        } else {
            let command = command.filled().filter(|_| self.shells.contains(&&*tool_name));
            command.map(|it| ToolCall { effect: ToolEffect::Runs, command: Some(it.to_owned()), ..ToolCall::default() })
        };
        let is_in_unasked_mode = self.unasked_modes.contains(&&*permission_mode);
        Some(ProposedCall {
            call: call?,
            folder: workdir.filled().or(cwd.filled()).map(str::to_owned),
            is_in_unasked_mode,
        })
    }
}

/// The reply that the hosts with a `PreToolUse` event take.
pub(crate) fn permission_decision(decision: &str, reason: &str) -> Value {
    let output =
        json!({"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason});
    json!({ "hookSpecificOutput": output })
}
