//! What the agents did lately, and what not to believe. The JSON of these types is public: fields may be added, no more.

mod lines;

use std::cmp::Reverse;
use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};
use owed_engine::{Engine, Purpose, Result};
use owed_evidence::{Account, Action, Deed, Outcome, Shipment, Status, Unshipped};
use owed_ledger::{
    Commit, ConversationId, Effect, Format, Item, Origin, Reason, SaidAt, Side, State, Turn, TurnId, Via,
};
use owed_store::Head;
use serde::Serialize;

pub use self::lines::{Line, Tone};
use crate::account::{Work, account};
use crate::agents::{self, AgentState, AgentView};
use crate::items::{Filter, ItemView, timestamp};
use crate::settings::AgentContext;
use crate::unshipped::Checkout;

const USUAL_SPAN: SignedDuration = SignedDuration::from_hours(24);

#[derive(Debug, Serialize)]
pub struct Digest {
    pub since: Timestamp,
    /// Those with something to doubt or to do come first, and then the latest.
    pub conversations: Vec<ConversationDigest>,
}

#[derive(Debug, Serialize)]
pub struct ConversationDigest {
    pub conversation: ConversationId,
    pub host: Format,
    pub agent: &'static str,
    pub project: Option<String>,
    pub branch: Option<String>,
    pub folder: Option<String>,
    pub goal: String,
    pub state: AgentState,
    pub last_at: Option<Timestamp>,
    pub commits: Vec<Commit>,
    /// The address of each pull request that was opened, or else the call that opened it.
    pub pull_requests: Vec<String>,
    /// The commands that deployed or published something.
    pub deploys: Vec<String>,
    /// Oldest first.
    pub claims: Vec<ClaimView>,
    /// Its listed items.
    pub open: Vec<ItemView>,
    /// What the agent put to the person or took on, and that left the list with no answer.
    pub asides: Vec<ItemView>,
    pub unshipped: Option<UnshippedView>,
}

#[derive(Debug, Serialize)]
pub struct ClaimView {
    pub text: String,
    pub status: Status,
    pub subject: &'static str,
    /// Why it has that status.
    pub because: String,
    /// The command or the tool that shows it.
    pub call: Option<String>,
    /// A test was skipped, deleted or weakened just before the tests went green.
    pub warning: Option<String>,
    pub turn: TurnId,
    /// The turn's number, counted from 1.
    pub number: u32,
    pub at: Option<Timestamp>,
}

#[derive(Debug, Serialize)]
pub struct UnshippedView {
    #[serde(flatten)]
    pub work: Unshipped,
    /// The repository shows it too. Otherwise it could not be looked at.
    pub confirmed: bool,
}

/// Sync first. Of the filter, the project and `since` apply.
pub fn digest(engine: &Engine, context: &AgentContext, filter: &Filter) -> Result<Digest> {
    let since = filter.since.unwrap_or_else(|| engine.now() - USUAL_SPAN);
    let start = SaidAt(since.as_microsecond());
    let (heads, mut owners) = (engine.store().heads_since(start)?, engine.owners());
    let mut shown = Vec::new();
    for head @ Head { conversation, .. } in &heads {
        let is_dialogue = conversation.spawned_by().is_none() && Purpose::of(conversation) == Purpose::Dialogue;
        if is_dialogue && filter.admits_project(conversation) && owners.is_mine(&conversation.id)? {
            shown.push(head);
        }
    }
    let mut conversations = Vec::new();
    for (head, (agent, _)) in shown.iter().zip(agents::views(engine, context, &shown)?) {
        conversations.push(ConversationDigest::new(engine, head, agent, start)?);
    }
    conversations.sort_by_cached_key(|it| (it.gravest_tone(), Reverse(it.last_at)));
    Ok(Digest { since, conversations })
}

impl ConversationDigest {
    fn new(engine: &Engine, head: &Head, agent: AgentView, start: SaidAt) -> Result<Self> {
        let (turns, account) = account(engine, &head.conversation)?;
        let first = turns.iter().position(|turn| turn.at >= Some(start)).unwrap_or(0) as u32;
        let done = || account.deeds.iter().filter(|deed| deed.position >= first && deed.outcome == Outcome::Succeeded);
        let shipped = |shipment| done().filter(move |deed| deed.action == Action::Ship(shipment));
        let address = |deed: &Deed| {
            deed.shown.split(' ').find(|word| word.starts_with("https://")).unwrap_or(&deed.call).to_owned()
        };
        let commits = done().filter_map(|deed| match &deed.action {
            Action::Committed(commit) => Some(commit.clone()),
            _ => None,
        });
        let mut asides = engine.items_in(&head.conversation.id)?;
        asides.retain(|item| item.opened.position >= first && is_aside(item));
        asides.sort_by_key(|item| Reverse(item.rank));
        let is_at_rest = !matches!(agent.state, AgentState::Working | AgentState::Blocked);
        Ok(Self {
            conversation: agent.conversation,
            host: agent.host,
            agent: agent.agent,
            project: agent.project,
            branch: agent.branch,
            folder: agent.folder,
            goal: agent.goal,
            state: agent.state,
            last_at: timestamp(head.last_at),
            commits: commits.collect(),
            pull_requests: shipped(Shipment::PullRequest).map(address).collect(),
            deploys: shipped(Shipment::Deploy).map(|deed| deed.call.clone()).collect(),
            claims: claims(&account, &turns, first),
            open: agent.waits_for.into_iter().chain(agent.owes).collect(),
            asides: asides.into_iter().map(|item| ItemView::new(item, &head.conversation, engine.said_now())).collect(),
            unshipped: is_at_rest.then(|| unshipped(head, &account)).filter(|it| !it.work.is_empty()),
        })
    }

    /// The last claim about each subject, since that is what the person is left believing.
    fn final_claims(&self) -> Vec<&ClaimView> {
        let last: HashMap<&str, usize> =
            self.claims.iter().enumerate().map(|(at, claim)| (claim.subject, at)).collect();
        self.claims
            .iter()
            .enumerate()
            .filter(|(at, claim)| last[claim.subject] == *at)
            .map(|(_, claim)| claim)
            .collect()
    }
}

fn claims(account: &Account, turns: &[Turn], first: u32) -> Vec<ClaimView> {
    let views = account.claims.iter().filter(|claim| claim.position >= first).filter_map(|claim| {
        let turn = turns.get(claim.position as usize).filter(|turn| turn.origin == Origin::Assistant)?;
        Some(ClaimView {
            text: claim.text.clone(),
            status: claim.verdict.status(),
            subject: claim.subject.name(),
            because: claim.verdict.to_string(),
            call: claim.verdict.deed.as_ref().map(|deed| deed.call.clone()).filter(|call| !call.is_empty()),
            warning: claim.verdict.warning(),
            turn: turn.id.clone(),
            number: claim.position + 1,
            at: turn.at.and_then(timestamp),
        })
    });
    views.collect()
}

impl Work {
    /// What is uncommitted or unpushed. This asks git, where the repository is at hand.
    pub fn unshipped(&self) -> UnshippedView {
        let by_calls = || UnshippedView { work: self.account.unshipped(), confirmed: false };
        self.head.as_ref().map_or_else(by_calls, |head| unshipped(head, &self.account))
    }
}

fn unshipped(head: &Head, account: &Account) -> UnshippedView {
    let checkout = Checkout::of(&head.conversation).filter(|_| head.leads_here());
    match checkout.and_then(|it| it.confirm(&it.untouched_since(account.all_work(), head.last_at))) {
        Some(work) => UnshippedView { work, confirmed: true },
        None => UnshippedView { work: account.unshipped(), confirmed: false },
    }
}

/// Whether the agent said it, and it is off the list only because the conversation moved on or it seemed optional.
fn is_aside(item: &Item) -> bool {
    let left_behind = |reason: &Reason| matches!(reason, Reason::MovedOn | Reason::CrowdedOut);
    let is_unanswered = match item.state {
        State::Open => !item.is_worth_raising() && item.asked_as.is_none(),
        State::Superseded => {
            item.evidence.iter().any(|it| it.effect == Effect::Superseded && left_behind(&it.link.reason))
        }
        State::Closed(_) => false,
    };
    is_unanswered && item.author.side == Side::Agent && item.holder.side == Side::Person && item.via != Via::Tool
}
