//! The fields of Claude Code's records that matter here.

use std::borrow::Cow;

use owed_transcripts::json::{Content, Flag, FromText, Object, Raw, Str};
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Record<'a> {
    #[serde(borrow, rename = "type")]
    pub(super) kind: Str<'a>,
    pub(super) subtype: Str<'a>,
    pub(super) uuid: Str<'a>,
    pub(super) parent_uuid: Str<'a>,
    pub(super) session_id: Str<'a>,
    pub(super) agent_id: Str<'a>,
    pub(super) prompt_id: Str<'a>,
    pub(super) timestamp: Raw<'a>,
    pub(super) cwd: Str<'a>,
    pub(super) relocated_cwd: Str<'a>,
    pub(super) git_branch: Str<'a>,
    pub(super) entrypoint: Str<'a>,
    pub(super) prompt_source: Str<'a>,
    pub(super) origin: Object<Sender<'a>>,
    pub(super) is_sidechain: Flag,
    pub(super) is_meta: Flag,
    pub(super) is_compact_summary: Flag,
    pub(super) is_visible_in_transcript_only: Flag,
    pub(super) is_api_error_message: Flag,
    pub(super) error: Str<'a>,
    pub(super) message: Object<Message<'a>>,
    pub(super) tool_use_result: Raw<'a>,
    pub(super) plan_content: Str<'a>,
    pub(super) attachment: Object<Box<Attachment<'a>>>,
    pub(super) operation: Str<'a>,
    pub(super) reason: Str<'a>,
    pub(super) content: Raw<'a>,
    pub(super) custom_title: Str<'a>,
    pub(super) ai_title: Str<'a>,
    pub(super) summary: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Sender<'a> {
    #[serde(borrow)]
    pub(super) kind: Str<'a>,
    pub(super) name: Str<'a>,
    pub(super) from: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Message<'a> {
    #[serde(borrow)]
    pub(super) id: Str<'a>,
    pub(super) model: Str<'a>,
    pub(super) stop_reason: Str<'a>,
    pub(super) content: Content<Block<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Block<'a> {
    #[serde(borrow, rename = "type", deserialize_with = "owed_transcripts::json::keyword")]
    pub(super) kind: Str<'a>,
    pub(super) text: Str<'a>,
    pub(super) id: Str<'a>,
    pub(super) name: Str<'a>,
    pub(super) input: Object<Box<Input<'a>>>,
    pub(super) tool_use_id: Str<'a>,
    pub(super) content: Raw<'a>,
    pub(super) is_error: Flag,
}

/// The arguments of any tool.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Input<'a> {
    #[serde(borrow)]
    pub(super) command: Str<'a>,
    pub(super) run_in_background: Flag,
    pub(super) file_path: Str<'a>,
    pub(super) old_string: Raw<'a>,
    pub(super) new_string: Raw<'a>,
    pub(super) notebook_path: Str<'a>,
    pub(super) path: Str<'a>,
    pub(super) url: Str<'a>,
    pub(super) questions: Raw<'a>,
    pub(super) plan: Str<'a>,
    pub(super) todos: Raw<'a>,
    pub(super) subject: Str<'a>,
    #[serde(rename = "taskId")]
    pub(super) task_id: Raw<'a>,
    pub(super) status: Str<'a>,
    pub(super) subagent_type: Str<'a>,
    pub(super) description: Str<'a>,
    pub(super) prompt: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Attachment<'a> {
    #[serde(borrow, rename = "type")]
    pub(super) kind: Str<'a>,
    pub(super) prompt: Raw<'a>,
    pub(super) command_mode: Str<'a>,
    pub(super) origin: Object<Sender<'a>>,
    pub(super) is_meta: Flag,
    pub(super) content: Raw<'a>,
}

impl<'de: 'a, 'a> FromText<'de> for Block<'a> {
    fn from_text(text: Cow<'de, str>) -> Self {
        Self { kind: Str(Some("text".into())), text: Str(Some(text)), ..Self::default() }
    }
}

impl Message<'_> {
    pub(super) fn blocks(&self, kind: &'static str) -> impl Iterator<Item = &Block<'_>> {
        self.content.0.iter().filter(move |block| block.kind == kind)
    }
}

impl Record<'_> {
    /// Whether a program drove the client. Editors use the same SDK, under entry points of their own.
    pub(super) fn is_scripted(&self) -> bool {
        match &*self.entrypoint {
            "" => self.prompt_source == "sdk",
            "mcp" | "claude-code-github-action" => true,
            entrypoint => entrypoint.starts_with("sdk"),
        }
    }
}
