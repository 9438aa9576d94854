//! A message's content as a list of typed blocks, which several hosts borrow from one model's API.

use std::borrow::Cow;

use owed_transcripts::json::{Content, Flag, FromText, Raw, Str};
use owed_transcripts::text;
use serde::Deserialize;

/// The words of a prompt that is only a pasted image.
const IMAGE: &str = "[Image]";

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Block<'a> {
    #[serde(borrow, rename = "type", deserialize_with = "owed_transcripts::json::keyword")]
    kind: Str<'a>,
    text: Str<'a>,
    pub(crate) id: Str<'a>,
    pub(crate) name: Str<'a>,
    #[serde(alias = "arguments")]
    pub(crate) input: Raw<'a>,
    pub(crate) tool_use_id: Str<'a>,
    pub(crate) content: Raw<'a>,
    pub(crate) is_error: Flag,
}

#[derive(Default, Deserialize)]
#[serde(transparent)]
pub(crate) struct Blocks<'a>(#[serde(borrow)] Content<Block<'a>>);

impl<'de: 'a, 'a> FromText<'de> for Block<'a> {
    fn from_text(text: Cow<'de, str>) -> Self {
        Self { kind: Str(Some("text".into())), text: Str(Some(text)), ..Self::default() }
    }
}

impl Blocks<'_> {
    pub(crate) fn words(&self) -> String {
        let words = text::paragraphs(self.of(&["text"]).map(|block| &*block.text));
        if words.is_empty() && self.of(&["image"]).next().is_some() { IMAGE.to_owned() } else { words }
    }

    pub(crate) fn calls(&self) -> impl Iterator<Item = &Block<'_>> {
        self.of(&["tool_use", "toolcall"])
    }

    pub(crate) fn results(&self) -> impl Iterator<Item = &Block<'_>> {
        self.of(&["tool_result"])
    }

    fn of(&self, kinds: &'static [&str]) -> impl Iterator<Item = &Block<'_>> {
        self.0.0.iter().filter(move |block| kinds.contains(&&*block.kind))
    }
}
