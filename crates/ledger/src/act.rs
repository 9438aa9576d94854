//! What readers and commands hand to the kernel.

use serde::{Deserialize, Serialize};

use crate::{
    ActId, Choice, Intent, ItemId, Origin, Reason, RecordedAt, SaidAt, TEXT_CHARS_MAX, Terms, Turn, TurnId, clip,
    is_default,
};

/// One turn or one command, as the kernel sees it.
///
/// The entry holds the origin and its acts do not, so a reader, which makes only acts, cannot speak for the person.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// `None` for a command.
    pub turn: Option<TurnId>,
    /// How many turns came before it.
    pub position: u32,
    pub origin: Origin,
    pub author: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub to: Option<String>,
    /// The running maximum of the conversation's timestamps.
    pub said: SaidAt,
    pub recorded: RecordedAt,
    #[serde(default, skip_serializing_if = "is_default")]
    pub acts: Vec<Act>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Act {
    pub id: ActId,
    pub intent: Intent,
    pub via: Via,
    /// Its own words, starting at the sentence that matters.
    pub text: String,
    /// Where it lies in the turn's text, in code points.
    #[serde(default, skip_serializing_if = "is_default")]
    pub span: Option<(usize, usize)>,
    /// The bracket after a mark.
    #[serde(default, skip_serializing_if = "is_default")]
    pub label: Option<String>,
    /// The classifier's likeliest intents, likeliest first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub distribution: Vec<(Intent, f32)>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub options: Vec<Choice>,
    /// Those of the rule that it sets or ends.
    #[serde(default, skip_serializing_if = "is_default")]
    pub terms: Terms,
    #[serde(default, skip_serializing_if = "is_default")]
    pub weight: Weight,
    /// Several of its options may be chosen.
    #[serde(default, skip_serializing_if = "is_default")]
    pub multi_select: bool,
    /// How likely it is that the item deserves the list, where a reader judged that.
    #[serde(default, skip_serializing_if = "is_default")]
    pub likelihood: Option<f32>,
    /// The addressee, where it is not the turn's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub to: Option<String>,
    /// A promise's deadline, or the end of a snooze.
    #[serde(default, skip_serializing_if = "is_default")]
    pub due: Option<SaidAt>,
    /// The item that cannot be done while the one opened here is open.
    #[serde(default, skip_serializing_if = "is_default")]
    pub parent: Option<ItemId>,
    /// The proposal that this ask is about; only the ask is listed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub about: Option<ItemId>,
    /// The words of its reply that the item opened here refers to.
    #[serde(default, skip_serializing_if = "is_default")]
    pub subject: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub finding: Option<Finding>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub links: Vec<Link>,
}

/// How an act was found. `Tool` covers the host's structure and our own commands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Via {
    Mark,
    Prose,
    Tool,
}

/// A problem that nobody reported, and that an agent's calls or its repository show.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Finding {
    /// The agent claimed something that its calls contradict.
    Contradiction,
    /// A call broke one of the person's rules.
    Breach,
    /// Work was left uncommitted or unpushed.
    Unshipped,
    /// An answer of the person's may not have reached the agent.
    Undelivered,
}

/// Whether the item that an act opens deserves a place on the list.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Weight {
    #[default]
    Needed,
    /// A courtesy, an optional extra, or something too uncertain to raise.
    Minor,
}

/// Ties an act to an earlier item or standing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub target: ItemId,
    pub basis: Basis,
    /// How likely the link is right: 1 unless it is inferred.
    pub probability: f32,
    pub reason: Reason,
    /// The keys of the options chosen.
    #[serde(default, skip_serializing_if = "is_default")]
    pub chosen: Vec<String>,
}

/// How a link is known.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    Explicit,
    Inferred,
    Manual,
}

impl Entry {
    /// `clock` is the latest timestamp among this turn and those before it.
    pub fn of_turn(turn: &Turn, position: u32, clock: SaidAt, recorded: RecordedAt, acts: Vec<Act>) -> Self {
        Self {
            turn: Some(turn.id.clone()),
            position,
            origin: turn.origin,
            author: turn.author.clone(),
            to: turn.to.clone(),
            said: clock,
            recorded,
            acts,
        }
    }
}

impl Act {
    pub fn new(id: ActId, intent: Intent, via: Via, text: &str) -> Self {
        Self {
            id,
            intent,
            via,
            text: clip(text, TEXT_CHARS_MAX),
            span: None,
            label: None,
            distribution: Vec::new(),
            options: Vec::new(),
            terms: Terms::default(),
            weight: Weight::default(),
            multi_select: false,
            likelihood: None,
            to: None,
            due: None,
            parent: None,
            about: None,
            subject: None,
            finding: None,
            links: Vec::new(),
        }
    }

    #[must_use]
    pub fn linked(mut self, link: Link) -> Self {
        self.links.push(link);
        self
    }
}

impl Link {
    /// A link with a lower probability settles nothing.
    pub const LIKELY: f32 = 0.5;
    /// A yes with a lower probability closes its item but makes no agreement, so no agent is sent to act on it.
    pub const SURE: f32 = 0.85;

    pub fn explicit(target: ItemId, reason: Reason) -> Self {
        Self { target, basis: Basis::Explicit, probability: 1.0, reason, chosen: Vec::new() }
    }

    pub fn inferred(target: ItemId, probability: f32, reason: Reason) -> Self {
        Self { basis: Basis::Inferred, probability, ..Self::explicit(target, reason) }
    }

    pub fn manual(target: ItemId, reason: Reason) -> Self {
        Self { basis: Basis::Manual, ..Self::explicit(target, reason) }
    }

    #[must_use]
    pub fn choosing(self, chosen: Vec<String>) -> Self {
        Self { chosen, ..self }
    }
}
