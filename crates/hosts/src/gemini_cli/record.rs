use owed_transcripts::json::{List, Object, Raw, Str};
use serde::Deserialize;

use super::tools;

/// A header, a message, a change to the header, or a whole document.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Record<'a> {
    #[serde(borrow)]
    pub(super) session_id: Str<'a>,
    pub(super) start_time: Raw<'a>,
    pub(super) summary: Str<'a>,
    pub(super) messages: List<Raw<'a>>,
    #[serde(rename = "$set")]
    pub(super) set: Raw<'a>,
    #[serde(rename = "$patch")]
    pub(super) patch: Raw<'a>,
    #[serde(rename = "$rewindTo")]
    pub(super) rewind_to: Str<'a>,
    pub(super) id: Str<'a>,
    #[serde(rename = "type", deserialize_with = "owed_transcripts::json::keyword")]
    pub(super) kind: Str<'a>,
    pub(super) timestamp: Raw<'a>,
    pub(super) content: Raw<'a>,
    pub(super) display_content: Raw<'a>,
    pub(super) tool_calls: List<Object<tools::Call<'a>>>,
}
