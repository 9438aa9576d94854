//! An item is something that one party owes another, with the evidence for its state.

use serde::{Deserialize, Serialize};

use crate::{
    Act, ActId, Basis, Choice, Entry, Finding, Intent, ItemId, Link, RecordedAt, SaidAt, TurnId, Via, Weight,
    is_default,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub id: ItemId,
    pub kind: ItemKind,
    pub opened: Place,
    /// How many items the conversation opened before it.
    pub rank: u32,
    pub text: String,
    /// What it refers to, in its author's words.
    #[serde(default, skip_serializing_if = "is_default")]
    pub subject: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub options: Vec<Choice>,
    /// Several options may be chosen.
    #[serde(default, skip_serializing_if = "is_default")]
    pub multi_select: bool,
    pub author: Party,
    /// Who has the next move.
    pub holder: Party,
    /// The author named the holder, so nobody else on the holder's side can settle it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub addressed: bool,
    pub via: Via,
    #[serde(default, skip_serializing_if = "is_default")]
    pub finding: Option<Finding>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub weight: Weight,
    /// How likely it was to deserve the list when it was opened, where a reader judged that.
    #[serde(default, skip_serializing_if = "is_default")]
    pub likelihood: Option<f32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub due: Option<SaidAt>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub parent: Option<ItemId>,
    /// The ask that stands for this proposal on the list.
    #[serde(default, skip_serializing_if = "is_default")]
    pub asked_as: Option<ItemId>,
    pub state: State,
    /// An agent did the work without the person's answer.
    #[serde(default, skip_serializing_if = "is_default")]
    pub went_ahead: bool,
    /// The agent went ahead and the person has not spoken since.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unnoticed: bool,
    /// The person has written in its conversation since it was opened, and while it was open.
    #[serde(default, skip_serializing_if = "is_default")]
    pub written_since: bool,
    /// The person reopened it, so no reader may drop it from the list.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pinned: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub snoozed_until: Option<SaidAt>,
    /// Only this, or the person's command, closes it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub check: Option<Box<ItemCheck>>,
    /// The command that an agent has proposed as its check. It does not run.
    #[serde(default, skip_serializing_if = "is_default")]
    pub proposed_check: Option<String>,
    /// Every act that bore on it, oldest first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub evidence: Vec<Evidence>,
}

/// A command by which the person tells whether the work is done.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ItemCheck {
    /// The act that gave it.
    pub act: ActId,
    pub command: String,
    /// How it last failed.
    pub failure: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ItemKind {
    AskAction,
    Clarify,
    Offer,
    Propose,
    Delegate,
    Promise,
    Agreement,
    ReportProblem,
    Verify,
    Claim,
    Reservation,
    Pause,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Party {
    pub name: String,
    pub side: Side,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Side {
    Person,
    Agent,
}

/// Where in a conversation something happened, on both clocks.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    /// `None` for a command.
    pub turn: Option<TurnId>,
    pub position: u32,
    pub said: SaidAt,
    pub recorded: RecordedAt,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    Open,
    /// It stopped mattering without an answer. A late answer still closes it.
    Superseded,
    Closed(Closing),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Closing {
    pub outcome: Outcome,
    pub basis: Basis,
    pub at: Place,
    /// It is `None` only in stores of an earlier release, which closed a promise at its deadline.
    pub by: Option<Party>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub chosen: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Accepted,
    Declined,
    Answered,
    Deferred,
    Kept,
    Withdrawn,
    Lapsed,
    Dismissed,
}

/// An act that was linked to an item, and what the kernel made of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub at: Place,
    pub author: String,
    pub intent: Intent,
    pub text: String,
    pub link: Link,
    pub effect: Effect,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    Closed(Outcome),
    /// It bears on the item and leaves it open.
    LeftOpen,
    /// It would have closed the item, had it come from the party that the item waits on.
    NotTheirs,
    /// It would have closed the item, but a child is still open.
    ChildOpen,
    /// It would have closed the item with this outcome, but the person also gave another answer, so neither holds.
    Conflicted(Outcome),
    WentAhead,
    Superseded,
    Snoozed,
    Reminded,
    Escalated,
    Reopened,
    CheckGiven,
    CheckProposed,
    /// It would have closed the item, but only the item's check can.
    AwaitsCheck,
}

impl Item {
    pub fn is_open(&self) -> bool {
        self.state == State::Open
    }

    /// The act that closes it without saying yes or no to it.
    pub fn settling_intent(&self) -> Intent {
        match self.kind {
            ItemKind::Offer | ItemKind::Propose => Intent::Extend,
            ItemKind::AskAction | ItemKind::Clarify | ItemKind::Verify => Intent::Report,
            ItemKind::ReportProblem if self.holder.side == Side::Person => Intent::Explain,
            ItemKind::Pause => Intent::Discharge,
            _ => Intent::Fulfil,
        }
    }

    pub fn closing(&self) -> Option<&Closing> {
        match &self.state {
            State::Closed(closing) => Some(closing),
            State::Open | State::Superseded => None,
        }
    }

    /// Whether it says that its agent is blocked, failed or stalled.
    pub fn is_stuck(&self) -> bool {
        self.kind == ItemKind::ReportProblem && self.via == Via::Tool && self.finding.is_none()
    }

    /// Whether its holder has been reminded of it.
    pub fn was_reminded(&self) -> bool {
        self.effects_since_check().any(|effect| effect == Effect::Reminded)
    }

    /// Whether an agent left it undone after a reminder.
    pub fn was_escalated(&self) -> bool {
        self.effects_since_check().any(|effect| effect == Effect::Escalated)
    }

    /// A new check gives the holder a new start.
    fn effects_since_check(&self) -> impl Iterator<Item = Effect> {
        self.evidence.iter().rev().map(|evidence| evidence.effect).take_while(|&effect| effect != Effect::CheckGiven)
    }

    /// Whether the person has given it answers that differ, and is yet to say which holds.
    pub fn is_in_conflict(&self) -> bool {
        let mut effects = self.evidence.iter().map(|evidence| evidence.effect);
        let last_answer = effects.rfind(|effect| matches!(effect, Effect::Closed(_) | Effect::Conflicted(_)));
        matches!(last_answer, Some(Effect::Conflicted(_)))
    }

    /// Who must move next: the holder's side, unless the item has gone to the person.
    pub fn waits_on(&self) -> Side {
        if self.is_open() && self.was_escalated() { Side::Person } else { self.holder.side }
    }

    /// Whether it belongs on the list when it is not snoozed.
    pub fn is_worth_raising(&self) -> bool {
        let matters = self.weight == Weight::Needed && self.asked_as.is_none() && self.kind != ItemKind::Verify;
        self.is_open() && (matters || self.unnoticed || self.pinned)
    }

    /// How likely it is to need settling: its reader's probability, unless the person or the agent's deeds have told.
    pub fn chance_of_mattering(&self) -> f32 {
        let by_reader = self.likelihood.unwrap_or(f32::from(self.weight == Weight::Needed));
        if self.pinned || self.unnoticed { 1.0 } else { by_reader }
    }

    /// Whether the default list shows it at `now`.
    pub fn is_listed(&self, now: SaidAt) -> bool {
        self.is_worth_raising() && self.snoozed_until.is_none_or(|end| end <= now)
    }

    /// Whether it is unfinished work whose deadline lies before `now`.
    pub fn is_overdue(&self, now: SaidAt) -> bool {
        self.is_open() && self.kind.is_undertaking() && self.due.is_some_and(|due| due < now)
    }
}

impl ItemKind {
    /// The kind of item that an act with this intent opens.
    pub fn opened_by(intent: Intent) -> Option<Self> {
        Some(match intent {
            Intent::AskAction => Self::AskAction,
            Intent::Clarify => Self::Clarify,
            Intent::Offer => Self::Offer,
            Intent::Propose => Self::Propose,
            Intent::Delegate => Self::Delegate,
            Intent::Promise => Self::Promise,
            Intent::ReportProblem => Self::ReportProblem,
            Intent::Verify => Self::Verify,
            Intent::Claim => Self::Claim,
            Intent::Reservation => Self::Reservation,
            Intent::Pause => Self::Pause,
            _ => return None,
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::AskAction => "ask-action",
            Self::Clarify => "clarify",
            Self::Offer => "offer",
            Self::Propose => "propose",
            Self::Delegate => "delegate",
            Self::Promise => "promise",
            Self::Agreement => "agreement",
            Self::ReportProblem => "report-problem",
            Self::Verify => "verify",
            Self::Claim => "claim",
            Self::Reservation => "reservation",
            Self::Pause => "pause",
        }
    }

    /// Whether it waits for an answer.
    pub fn is_ask(self) -> bool {
        matches!(self, Self::AskAction | Self::Clarify | Self::Offer | Self::Propose)
    }

    /// Whether a yes to it makes an agreement or a standing.
    pub fn is_offer_or_proposal(self) -> bool {
        matches!(self, Self::Offer | Self::Propose)
    }

    /// Whether it is work that its holder took on.
    pub fn is_undertaking(self) -> bool {
        matches!(self, Self::Promise | Self::Agreement)
    }

    /// Whether it is work, which a check can tell to be done.
    pub fn takes_check(self) -> bool {
        self.is_undertaking() || self == Self::Delegate
    }

    /// Whether only its own protocol or condition ends it.
    pub fn is_gate(self) -> bool {
        matches!(self, Self::Claim | Self::Reservation | Self::Pause)
    }
}

impl Act {
    /// Whether it opens an item that waits for an answer.
    pub fn is_ask(&self) -> bool {
        ItemKind::opened_by(self.intent).is_some_and(ItemKind::is_ask)
    }
}

impl Outcome {
    pub fn name(self) -> &'static str {
        match self {
            Self::Accepted => "accepted",
            Self::Declined => "declined",
            Self::Answered => "answered",
            Self::Deferred => "deferred",
            Self::Kept => "kept",
            Self::Withdrawn => "withdrawn",
            Self::Lapsed => "lapsed",
            Self::Dismissed => "dismissed",
        }
    }
}

impl Side {
    #[must_use]
    pub fn other(self) -> Self {
        match self {
            Self::Person => Self::Agent,
            Self::Agent => Self::Person,
        }
    }
}

impl Place {
    pub fn of(entry: &Entry) -> Self {
        Self { turn: entry.turn.clone(), position: entry.position, said: entry.said, recorded: entry.recorded }
    }
}
