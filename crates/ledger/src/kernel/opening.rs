//! How items and standings begin.

use super::{Changes, Ledger};
use crate::rules::Speaker;
use crate::{
    Act, Closing, Entry, Intent, Item, ItemId, ItemKind, Origin, Party, Place, Reach, Side, Standing, StandingKind,
    StandingState, State, TEXT_CHARS_MAX, Terms, Via, Weight, clip,
};

/// The limit holds for rules and grants, and separately for agreements and proposals.
const RECENT_STANDINGS_MAX: usize = 96;

impl ItemId {
    /// The id of the agreement that accepting this offer opens.
    #[must_use]
    pub fn agreement(self) -> Self {
        self.derive("agreement")
    }
}

impl Ledger {
    pub(super) fn open_by(&mut self, entry: &Entry, act: &Act, speaker: &Speaker, changes: &mut Changes) {
        let author = if speaker.is_record { self.parties.latest(Side::Agent) } else { speaker.party.clone() };
        if let Some(kind) = ItemKind::opened_by(act.intent) {
            let (holder, addressed) = self.holder(kind, entry, act, &author);
            let item = Item {
                options: act.options.clone(),
                multi_select: act.multi_select,
                addressed,
                subject: act.subject.clone(),
                finding: act.finding,
                weight: act.weight,
                likelihood: act.likelihood,
                due: act.due,
                parent: act.parent,
                ..Item::new(act.id, kind, Place::of(entry), &act.text, (author, holder), act.via)
            };
            self.insert(item, changes);
            if let Some(proposal) = act.about.and_then(|id| self.items.get_mut(&id)).filter(|item| item.is_open()) {
                proposal.asked_as = Some(act.id);
                changes.touched.insert(proposal.id);
            }
            return;
        }
        let kind = match act.intent {
            Intent::Constrain => StandingKind::Rule,
            Intent::Withdraw if act.terms.lifts && author.side == Side::Person && speaker.verified => {
                StandingKind::Lift
            }
            // An agent cannot grant itself anything.
            Intent::Grant if author.side == Side::Person || act.to.is_some() || entry.to.is_some() => {
                StandingKind::Grant
            }
            _ => return,
        };
        // Words that a script may have sent bind only the agent that got them.
        let reach = if speaker.verified { act.terms.reach } else { Reach::Conversation };
        let (text, since, terms) = (act.text.clone(), Place::of(entry), Terms { reach, ..act.terms.clone() });
        let state = StandingState::InForce;
        self.establish(Standing { id: act.id, kind, text, author, since, state, terms }, changes);
    }

    /// Opens what follows from accepting an offer or a proposal.
    pub(super) fn agree(&mut self, accepted: &Item, closing: &Closing, changes: &mut Changes) {
        let (id, kind, state) = match accepted.kind {
            ItemKind::Offer => (accepted.id.agreement(), StandingKind::Agreement, StandingState::InForce),
            ItemKind::Propose => (accepted.id, StandingKind::Proposal, StandingState::Pending),
            _ => return,
        };
        let chosen = accepted.options.iter().filter(|option| closing.chosen.contains(&option.key));
        let chosen = chosen.map(|option| option.text.as_str()).collect::<Vec<_>>().join("; ");
        let text = clip(if chosen.is_empty() { &accepted.text } else { &chosen }, TEXT_CHARS_MAX);
        let acceptor = closing.by.clone().unwrap_or_else(|| accepted.holder.clone());
        if kind == StandingKind::Agreement {
            // Between a person and an agent the work falls to the agent, whoever laid out the options.
            let parties = match (accepted.author.side, acceptor.side) {
                (Side::Person, Side::Agent) => (accepted.author.clone(), acceptor.clone()),
                _ => (acceptor.clone(), accepted.author.clone()),
            };
            let agreement = Item::new(id, ItemKind::Agreement, closing.at.clone(), &text, parties, accepted.via);
            self.insert(
                Item { addressed: true, due: accepted.due, subject: accepted.subject.clone(), ..agreement },
                changes,
            );
        }
        // An option alone, such as "SQLite", says little once its question is out of sight.
        let question = clip(accepted.text.lines().next().unwrap_or_default(), TEXT_CHARS_MAX / 2);
        let text = if chosen.is_empty() { text } else { clip(&format!("{question} → {chosen}"), TEXT_CHARS_MAX) };
        let (since, terms) = (closing.at.clone(), Terms::default());
        self.establish(Standing { id, kind, text, author: acceptor, since, state, terms }, changes);
    }

    /// The holder, and whether they were named.
    fn holder(&self, kind: ItemKind, entry: &Entry, act: &Act, author: &Party) -> (Party, bool) {
        if kind.is_undertaking() {
            return (author.clone(), true);
        }
        if kind.is_gate() {
            return (self.parties.latest(Side::Person), false);
        }
        let between_agents = author.side == Side::Agent && (kind == ItemKind::Delegate || entry.origin == Origin::Peer);
        match act.to.as_ref().or(entry.to.as_ref()) {
            Some(name) => {
                (self.parties.named(name, if between_agents { Side::Agent } else { author.side.other() }), true)
            }
            None if entry.origin == Origin::Peer => (self.parties.latest(Side::Agent), false),
            None => (self.parties.latest(author.side.other()), false),
        }
    }

    fn insert(&mut self, mut item: Item, changes: &mut Changes) {
        if self.unsettled(item.id).is_some() {
            return;
        }
        item.rank = self.opened_count;
        self.opened_count += 1;
        changes.opened.push(item.id);
        changes.touched.insert(item.id);
        self.open.push(item.id);
        self.index.follow(&item);
        self.items.insert(item.id, item);
    }

    fn establish(&mut self, standing: Standing, changes: &mut Changes) {
        changes.touched.insert(standing.id);
        let is_accepted = matches!(standing.kind, StandingKind::Agreement | StandingKind::Proposal);
        let recent = &mut self.recent_standings[usize::from(is_accepted)];
        recent.retain(|&id| id != standing.id);
        recent.push_back(standing.id);
        if recent.len() > RECENT_STANDINGS_MAX {
            recent.pop_front();
        }
        self.standings.insert(standing.id, standing);
    }
}

impl Item {
    fn new(id: ItemId, kind: ItemKind, opened: Place, text: &str, (author, holder): (Party, Party), via: Via) -> Self {
        Self {
            id,
            kind,
            opened,
            rank: 0,
            text: text.to_owned(),
            subject: None,
            options: Vec::new(),
            multi_select: false,
            author,
            holder,
            addressed: false,
            via,
            finding: None,
            weight: Weight::Needed,
            likelihood: None,
            due: None,
            parent: None,
            asked_as: None,
            state: State::Open,
            went_ahead: false,
            unnoticed: false,
            written_since: false,
            pinned: false,
            snoozed_until: None,
            check: None,
            proposed_check: None,
            evidence: Vec::new(),
        }
    }
}
