//! Items and turns as users and programs see them. The JSON of these types is public: fields may be added, no more.

use jiff::Timestamp;
use owed_ledger::{
    ActId, Anchor, Basis, Choice, Conversation, ConversationId, Finding, Format, Item, ItemId, ItemKind, Origin,
    Outcome, Place, SaidAt, Side, State, Turn, TurnId, Via,
};
use serde::Serialize;

use super::irreversible::irreversible;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ItemView {
    pub id: ItemId,
    pub conversation: ConversationId,
    pub turn: Option<TurnId>,
    pub kind: ItemKind,
    pub text: String,
    /// What it refers to, in the agent's words.
    pub about: Option<String>,
    pub author: String,
    pub holder: String,
    pub waits_on: Side,
    pub via: Via,
    pub state: StateView,
    pub outcome: Option<Outcome>,
    pub link: Option<Basis>,
    pub closed_by: Option<TurnId>,
    pub went_ahead: bool,
    /// The person gave it answers that differ, so none holds.
    pub in_conflict: bool,
    /// It says that its agent is blocked, failed or stalled.
    pub stuck: bool,
    /// What calls or the repository show, where no words opened it.
    pub finding: Option<Finding>,
    /// The command that alone closes it, and how that last failed.
    pub check: Option<String>,
    pub check_failure: Option<String>,
    /// The check that an agent proposed. It does not run until the person accepts it.
    pub proposed_check: Option<String>,
    pub listed: bool,
    /// As `listed`, on the list of whoever it belongs to.
    #[serde(skip)]
    pub(crate) listed_for_owner: bool,
    /// Its holder was reminded and stopped again, so while it is open it waits on the person.
    pub escalated: bool,
    /// Who must act for it to move: the holder, or whoever an open part of it was handed on to.
    pub next_move: Option<String>,
    pub options: Vec<Choice>,
    /// Several options may be chosen.
    pub multi_select: bool,
    /// The keys of the options that the answer chose.
    pub chosen: Vec<String>,
    pub at: Option<Timestamp>,
    pub closed_at: Option<Timestamp>,
    pub due: Option<Timestamp>,
    /// It is open, and its deadline has passed.
    pub overdue: bool,
    /// How likely a reader thought it, when it was said, to deserve the list.
    pub likelihood: Option<f32>,
    /// How many pieces of open work settling it would free, on average. It is 0 outside a store.
    pub frees: f32,
    pub snoozed_until: Option<Timestamp>,
    pub parent: Option<ItemId>,
    pub project: Option<String>,
    pub folder: Option<String>,
    /// Its conversation's title, where the source gives one.
    pub title: Option<String>,
    /// That title, or else the first request.
    pub goal: Option<String>,
    pub branch: Option<String>,
    /// The person has written in its conversation since.
    pub written_since: bool,
    /// What it asks for that cannot be undone, such as "force-push".
    pub irreversible: Option<&'static str>,
    #[serde(skip)]
    pub(crate) format: Format,
    /// The host's command that resumes the conversation.
    pub resume: Option<String>,
    /// Where its conversation is read, and for whom. `None` outside a store.
    pub machine: Option<String>,
    pub person: Option<String>,
    /// It is not another person's.
    pub yours: bool,
    /// This store reads its conversation.
    #[serde(skip)]
    pub is_here: bool,
    /// When it was said or, where the host records no times, first seen; then its place in the conversation.
    #[serde(skip)]
    pub(crate) order: (SaidAt, u32),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum StateView {
    Open,
    Closed,
    Superseded,
}

#[derive(Debug, Clone, Serialize)]
pub struct TurnView {
    pub id: TurnId,
    /// Counted from 1 within the conversation.
    pub number: u32,
    pub origin: Origin,
    pub author: String,
    pub at: Option<Timestamp>,
    pub text: String,
}

pub(crate) fn timestamp(said: SaidAt) -> Option<Timestamp> {
    Timestamp::from_microsecond(said.known()?.0).ok()
}

/// When it was said or, where the host records no times or impossible ones, first seen.
pub(crate) fn said_or_seen(place: &Place) -> SaidAt {
    place.said.known().map_or(SaidAt(place.recorded.0), |said| said.at_latest(place.recorded))
}

impl ItemView {
    /// The item as it stands at `now`, when its deadline or its snooze may have passed.
    pub fn new(item: Item, conversation: &Conversation, now: SaidAt) -> Self {
        let closing = item.closing();
        Self {
            id: item.id,
            conversation: conversation.id.clone(),
            kind: item.kind,
            waits_on: item.waits_on(),
            escalated: item.was_escalated(),
            next_move: item
                .is_open()
                .then(|| if item.was_escalated() { Turn::PERSON } else { &item.holder.name }.to_owned()),
            via: item.via,
            state: match item.state {
                State::Open => StateView::Open,
                State::Superseded => StateView::Superseded,
                State::Closed(_) => StateView::Closed,
            },
            outcome: closing.map(|closing| closing.outcome),
            link: closing.map(|closing| closing.basis),
            closed_by: closing.and_then(|closing| closing.at.turn.clone()),
            went_ahead: item.went_ahead,
            in_conflict: item.is_in_conflict(),
            stuck: item.is_stuck(),
            finding: item.finding,
            check: item.check.as_ref().map(|check| check.command.clone()),
            check_failure: item.check.as_ref().filter(|_| item.is_open()).and_then(|check| check.failure.clone()),
            proposed_check: item.proposed_check.clone().filter(|_| closing.is_none()),
            listed: item.is_listed(now),
            listed_for_owner: item.is_listed(now),
            chosen: closing.map(|closing| closing.chosen.clone()).unwrap_or_default(),
            at: timestamp(item.opened.said),
            closed_at: closing.and_then(|closing| timestamp(closing.at.said)),
            due: item.due.and_then(timestamp),
            overdue: item.is_overdue(now),
            likelihood: item.likelihood,
            frees: 0.0,
            snoozed_until: item.snoozed_until.filter(|&end| end > now).and_then(timestamp),
            parent: item.parent,
            project: conversation.project().map(str::to_owned),
            folder: conversation.folder.clone(),
            title: conversation.title.clone(),
            goal: conversation.title.clone(),
            branch: conversation.branch.clone(),
            written_since: item.written_since,
            irreversible: irreversible(&item),
            format: conversation.format,
            resume: owed_hosts::resume_command(conversation),
            machine: None,
            person: None,
            yours: true,
            is_here: true,
            order: (said_or_seen(&item.opened), item.rank),
            turn: item.opened.turn,
            text: item.text,
            about: item.subject,
            author: item.author.name,
            holder: item.holder.name,
            options: item.options,
            multi_select: item.multi_select,
        }
    }

    /// Whether its host dated it after the time at which we first saw it.
    pub(super) fn is_misdated(&self) -> bool {
        self.at.is_some_and(|at| at.as_microsecond() > self.order.0.0)
    }

    pub fn is_closed(&self) -> bool {
        self.state == StateView::Closed
    }

    /// Whether it counts as waiting on that side. A pause is listed, but holds nobody up.
    pub fn is_pending_with(&self, side: Side) -> bool {
        self.listed && self.waits_on == side && self.kind != ItemKind::Pause
    }

    /// Changes with whatever an answer rests on. Its age and its snooze are no part of that.
    pub fn version(&self) -> String {
        let marks = (self.went_ahead, self.escalated, self.in_conflict);
        let state = format!("{:?}", (self.kind, self.state, self.outcome, self.closed_at, marks));
        let options = self.options.iter().flat_map(|option| [option.key.as_str(), &option.text]);
        ActId::of(Anchor::of(&[&state, &self.text]), &options.collect::<Vec<_>>()).to_string()
    }

    pub fn is_snoozed(&self) -> bool {
        self.snoozed_until.is_some() && !self.is_closed()
    }

    /// Whether the next move is yours, and not an agent's or another person's.
    pub fn awaits_you(&self) -> bool {
        self.yours && !self.is_closed() && self.waits_on == Side::Person
    }

    pub fn takes_words(&self) -> bool {
        self.awaits_you() && !self.escalated && !self.kind.is_gate()
    }

    pub fn takes_yes_or_no(&self) -> bool {
        let is_one_thing = self.options.is_empty() && !owed_readers::is_either_or(&self.text);
        self.takes_words() && self.kind.is_ask() && self.kind != ItemKind::Clarify && is_one_thing
    }

    pub fn can_be_reopened(&self) -> bool {
        let is_over = self.is_closed() && self.kind.is_gate();
        self.yours && !self.listed && !is_over
    }

    pub fn can_be_done(&self) -> bool {
        !self.is_closed() && !self.kind.is_ask() && (!self.kind.is_gate() || self.kind == ItemKind::Pause)
    }
}

impl TurnView {
    pub fn new(turn: Turn, position: u32) -> Self {
        let Turn { id, origin, author, at, text, .. } = turn;
        Self { id, number: position + 1, origin, author, at: at.and_then(timestamp), text }
    }
}
