use jiff::Timestamp;
use owed_ledger::{ActId, ConversationId, ItemId};
use owed_protocols::vet::{
    Challenge, ClaimAnswer, ClaimId, Counts, Outcome, Source, Standing, TrackedClaim, plain_text,
};
use serde::Serialize;

use super::StoredRun;
use super::items::item_of;

#[derive(Debug, Serialize)]
pub struct RunView {
    pub id: ActId,
    pub conversation: ConversationId,
    pub action: String,
    pub state: RunState,
    /// When it last changed.
    pub at: Timestamp,
    /// The protocol that the person sent it on to.
    pub next: Option<String>,
    pub counts: Counts,
    pub claims: Vec<ClaimView>,
    /// The round, or the trace.
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum RunState {
    Open,
    Vetted,
    Stopped,
    Routed,
}

#[derive(Debug, Serialize)]
pub struct ClaimView {
    pub id: ClaimId,
    /// Its ledger item, while it waits.
    pub item: Option<ItemId>,
    /// `open`, `answered` or `handed-on`.
    pub state: &'static str,
    pub source: Source,
    pub suspicion: String,
    pub challenge: Option<Challenge>,
    /// The person's words.
    pub answer: Option<String>,
}

impl RunView {
    pub(super) fn of(stored: &StoredRun) -> Self {
        let run = &stored.run;
        Self {
            id: stored.id,
            conversation: stored.conversation.clone(),
            action: run.action().to_owned(),
            state: match run.ending().map(|ending| &ending.outcome) {
                None => RunState::Open,
                Some(Outcome::Vetted) => RunState::Vetted,
                Some(Outcome::Stopped) => RunState::Stopped,
                Some(Outcome::Routed { .. }) => RunState::Routed,
            },
            at: Timestamp::from_microsecond(run.updated().0).unwrap_or_default(),
            next: run.next().map(|(target, _)| target.to_owned()),
            counts: run.counts(),
            claims: run.claims().iter().map(|held| ClaimView::of(stored, held)).collect(),
            text: plain_text(&run.page()),
        }
    }
}

impl ClaimView {
    fn of(stored: &StoredRun, held: &TrackedClaim) -> Self {
        Self {
            id: held.id,
            item: item_of(stored, held),
            state: match held.standing() {
                Standing::Open => "open",
                Standing::Answered(ClaimAnswer::Synthesis { .. }) => "answered",
                Standing::Answered(ClaimAnswer::Elsewhere { .. }) | Standing::Handed(_) => "handed-on",
            },
            source: held.claim.source.clone(),
            suspicion: held.claim.suspicion.clone(),
            challenge: held.challenge().cloned(),
            answer: held.answered_by().map(|words| words.quote.clone()),
        }
    }
}
