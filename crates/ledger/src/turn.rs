use serde::{Deserialize, Serialize};

use crate::{Anchor, Event, Reading, SaidAt, TurnId, is_default};

/// Who a turn came from, by the host's record and never by what its text claims.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    Person,
    Assistant,
    /// Tool results and notifications.
    External,
    /// Another agent.
    Peer,
    /// Text that the host added: summaries, hook output, expanded commands.
    Injected,
    /// A prompt that a script may have sent.
    Unknown,
}

/// One message of a conversation, with its secrets already redacted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    pub id: TurnId,
    pub anchor: Anchor,
    pub origin: Origin,
    pub author: String,
    /// The addressee, where the conversation has more than two parties.
    #[serde(default, skip_serializing_if = "is_default")]
    pub to: Option<String>,
    /// The host's timestamp. These step backwards, so position gives the order.
    #[serde(default, skip_serializing_if = "is_default")]
    pub at: Option<SaidAt>,
    /// The author's own words, without the host's wrappers.
    #[serde(default, skip_serializing_if = "is_default")]
    pub text: String,
    /// What the host recorded as structure. In a reply these come after the text.
    #[serde(default, skip_serializing_if = "is_default")]
    pub events: Vec<Event>,
    /// A reading to use as it stands.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reading: Option<Reading>,
    /// The turn may still grow, or came from a hook's payload. A later copy replaces it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub provisional: bool,
}

impl Origin {
    pub fn name(self) -> &'static str {
        match self {
            Self::Person => "person",
            Self::Assistant => "assistant",
            Self::External => "external",
            Self::Peer => "peer",
            Self::Injected => "injected",
            Self::Unknown => "unknown",
        }
    }

    /// Whether turns of this origin stand in the person's place in the dialogue.
    pub fn is_prompt(self) -> bool {
        matches!(self, Self::Person | Self::Unknown)
    }
}

impl Turn {
    /// The author of the person's turns, unless the transcript names one.
    pub const PERSON: &str = "you";

    pub fn new(id: TurnId, anchor: Anchor, origin: Origin, author: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            id,
            anchor,
            origin,
            author: author.into(),
            to: None,
            at: None,
            text: text.into(),
            events: Vec::new(),
            reading: None,
            provisional: false,
        }
    }

    /// Whether a party to the conversation spoke, as opposed to a tool or the host.
    pub fn is_speech(&self) -> bool {
        match self.origin {
            Origin::Person | Origin::Unknown => true,
            Origin::Assistant | Origin::Peer => !self.text.is_empty(),
            Origin::External | Origin::Injected => false,
        }
    }
}
