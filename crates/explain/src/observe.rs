//! The observables: what the ledger can say of one item. docs/patterns.md lists them for the writers of patterns.

use jiff::SignedDuration;
use owed_app::remind::{Condition, Occasion, SinceOpened, is_handed_on, occasion_for};
use owed_app::settings::WatchSettings;
use owed_ledger::{Basis, Effect, Evidence, Intent, Item, ItemKind, Outcome, Reason, SaidAt, Side, State};
use owed_patterns::{Observations, Pattern};

use crate::turn_index::TurnIndex;

/// This many asks in one turn compete for one reply.
const CROWD: usize = 3;

/// An item in its conversation at one moment.
pub(crate) struct Subject<'a> {
    pub(crate) item: &'a Item,
    pub(crate) index: &'a TurnIndex,
    pub(crate) moment: Moment,
}

/// What holds for all of a conversation's items at one time.
#[derive(Clone, Copy)]
pub(crate) struct Moment {
    pub(crate) now: SaidAt,
    has_work_handed_on: bool,
    idle: SignedDuration,
}

impl Moment {
    pub(crate) fn among<'a>(items: impl IntoIterator<Item = &'a Item>, now: SaidAt, watch: &WatchSettings) -> Self {
        let has_work_handed_on = items.into_iter().any(|item| is_handed_on(item) && item.is_listed(now));
        Self { now, has_work_handed_on, idle: watch.idle_time() }
    }
}

/// Gives how likely it is to hold.
type Observer = fn(&Subject<'_>) -> f32;

/// Each with its name and its meaning.
const OBSERVERS: [(&str, &str, Observer); 23] = [
    ("asked", "It is a question or an offer", |it| it.item.kind.is_ask().into()),
    ("promised", "It is a promise", |it| it.item.kind.is_undertaking().into()),
    ("requested", "It is a request", |it| (it.item.kind == ItemKind::Delegate).into()),
    ("problem", "It is a reported problem", |it| (it.item.kind == ItemKind::ReportProblem).into()),
    ("doubted", "It is a doubt about an action", |it| {
        matches!(it.item.kind, ItemKind::Claim | ItemKind::Reservation).into()
    }),
    ("paused", "It is a pause of reminders", |it| (it.item.kind == ItemKind::Pause).into()),
    ("waits-on-person", "It waits on you", |it| (it.item.holder.side == Side::Person).into()),
    ("matters", "It matters", |it| it.matters()),
    ("closed", "It is closed", |it| it.item.closing().is_some().into()),
    ("answered", "It was answered or done", |it| it.answered()),
    ("recorded", "It was closed in so many words", |it| {
        it.item.closing().is_some_and(|closing| closing.basis != Basis::Inferred).into()
    }),
    ("went-ahead", "The agent went ahead anyway", |it| it.likeliest(|evidence| evidence.effect == Effect::WentAhead)),
    ("passed-over", "You wrote again and left it", |it| {
        (it.item.holder.side == Side::Person && it.prompts_since() > 0).into()
    }),
    ("asked-back", "The reply was a question", |it| it.likeliest(|evidence| it.asks_back(evidence))),
    ("crowded", "It was one of three or more questions", |it| (it.crowd() >= CROWD).into()),
    ("chased", "You had to bring it up again", |it| it.likeliest(|evidence| it.chases(evidence))),
    ("dated", "It has a deadline", |it| it.item.due.is_some().into()),
    ("overdue", "Its deadline has passed", |it| it.item.is_overdue(it.moment.now).into()),
    ("countable", "It ends at a set time or turn", |it| {
        (it.item.kind == ItemKind::Pause && Condition::of(&it.item.text).is_countable()).into()
    }),
    ("committed-since", "There was a commit since", |it| {
        (!it.while_open(it.index.commits.after(it.position())).is_empty()).into()
    }),
    ("compacted-since", "The conversation was summarised since", |it| it.compaction().is_some().into()),
    ("raised-since-compaction", "It came up after that summary", |it| {
        it.likeliest(|evidence| it.compaction().is_some_and(|at| evidence.at.position > at))
    }),
    ("reminder-due", "A reminder was due", |it| it.occasion().is_some().into()),
];

/// This observable has no observer, since only the store knows whether a reminder went out.
const NUDGED: &str = "nudged";

/// These say only what an item is and whether it is open.
const BASICS: [&str; 9] =
    ["asked", "promised", "requested", "problem", "doubted", "waits-on-person", "matters", "closed", "answered"];

pub(crate) fn meanings() -> impl Iterator<Item = (&'static str, &'static str)> {
    OBSERVERS.iter().map(|&(name, meaning, _)| (name, meaning)).chain([(NUDGED, "A reminder went out")])
}

pub(crate) fn observables() -> Vec<&'static str> {
    meanings().map(|(name, _)| name).collect()
}

/// Whether the pattern asks about more than an item's kind and state.
pub(crate) fn turns_on_events(pattern: &Pattern) -> bool {
    pattern.observables().iter().any(|name| !BASICS.contains(&name.as_str()))
}

/// What keeps a pattern from being evaluated, in words: a part that is not bound, or a name that is not observed.
pub(crate) fn missing(pattern: &Pattern, has_store: bool) -> Vec<String> {
    let is_observed = |name: &str| OBSERVERS.iter().any(|&(known, ..)| known == name) || (has_store && name == NUDGED);
    let mut missing = Vec::new();
    for (part, binding) in [("IF", pattern.observe_if()), ("THEN", pattern.observe_then())] {
        match binding {
            None => missing.push(format!("its {part}")),
            Some(it) => missing.extend(it.observables.iter().filter(|it| !is_observed(it)).map(|it| format!("`{it}`"))),
        }
    }
    missing
}

impl Subject<'_> {
    pub(crate) fn observe(&self, was_nudged: Option<bool>) -> Observations {
        // No reading is good to more than two digits, and rounding lets like items share one evaluation.
        let observed =
            OBSERVERS.iter().map(|(name, _, observer)| (*name, (f64::from(observer(self)) * 100.0).round() / 100.0));
        observed.chain(was_nudged.map(|nudged| (NUDGED, nudged.into()))).collect()
    }

    pub(crate) fn position(&self) -> u32 {
        self.item.opened.position
    }

    /// The first position after its opening. A command has that of the turn which follows it.
    pub(crate) fn next_position(&self) -> u32 {
        self.position() + u32::from(self.item.opened.turn.is_some())
    }

    pub(crate) fn outcome(&self) -> Option<Outcome> {
        self.item.closing().map(|closing| closing.outcome)
    }

    /// The act that closed or superseded it.
    pub(crate) fn ending(&self) -> Option<&Evidence> {
        let ends = |evidence: &&Evidence| matches!(evidence.effect, Effect::Closed(_) | Effect::Superseded);
        self.item.evidence.iter().rfind(ends).filter(|_| !self.item.is_open())
    }

    /// Those of `events` that came before its ending.
    pub(crate) fn while_open<'e, T>(&self, events: &'e [(u32, T)]) -> &'e [(u32, T)] {
        let end = self.ending().map_or(u32::MAX, |ending| ending.at.position);
        &events[..events.partition_point(|&(at, _)| at < end)]
    }

    pub(crate) fn prompts_since(&self) -> usize {
        self.while_open(self.index.prompts.from(self.next_position())).len()
    }

    /// Whether an agent has made a call or spoken after it.
    pub(crate) fn has_gone_on(&self) -> bool {
        let next = self.next_position();
        !self.index.calls.from(next).is_empty() || !self.index.replies.from(next).is_empty()
    }

    /// Whether its agent is stuck, or has asked the person and done nothing since.
    pub(crate) fn is_standstill(&self) -> bool {
        let item = self.item;
        let asks = item.kind.is_ask() && item.holder.side == Side::Person && item.is_worth_raising();
        let has_worked = item.went_ahead || !self.index.calls.from(self.next_position()).is_empty();
        item.is_stuck() || (asks && self.prompts_since() == 0 && !has_worked)
    }

    /// How many asks its turn held.
    pub(crate) fn crowd(&self) -> usize {
        if self.item.opened.turn.is_some() { self.index.asks.count_at(self.position()) } else { 0 }
    }

    /// Where the host last summarised the conversation while it was open.
    pub(crate) fn compaction(&self) -> Option<u32> {
        self.while_open(self.index.compactions.from(self.next_position())).last().map(|&(at, ())| at)
    }

    pub(crate) fn occasion(&self) -> Option<Occasion> {
        let Moment { now, has_work_handed_on, idle } = self.moment;
        let (has_stopped, has_prompt) = (self.index.stopped_idle_from(self.position()), self.prompts_since() > 0);
        let last_prompt = self.index.prompts.from(0).last().map(|&(_, said)| said).unwrap_or_default();
        occasion_for(self.item, &SinceOpened { has_stopped, has_work_handed_on, has_prompt, last_prompt, now, idle })
    }

    pub(crate) fn asks_back(&self, evidence: &Evidence) -> bool {
        let is_question = evidence.intent == Intent::Clarify || evidence.text.contains(owed_text::is_question_mark);
        self.item.kind.is_ask() && evidence.effect == Effect::LeftOpen && self.is_holders(evidence) && is_question
    }

    pub(crate) fn chases(&self, evidence: &Evidence) -> bool {
        let is_prompt = self.index.prompts.count_at(evidence.at.position) > 0 && evidence.at.turn.is_some();
        self.item.holder.side == Side::Agent
            && is_prompt
            && matches!(evidence.effect, Effect::LeftOpen | Effect::Reopened)
    }

    fn is_holders(&self, evidence: &Evidence) -> bool {
        evidence.author == self.item.holder.name
    }

    fn matters(&self) -> f32 {
        let item = self.item;
        let is_called_off = matches!(self.outcome(), Some(Outcome::Withdrawn | Outcome::Dismissed));
        let ending = self.ending().filter(|_| is_called_off || item.state == State::Superseded);
        item.chance_of_mattering() * ending.map_or(1.0, |ending| 1.0 - ending.link.probability)
    }

    fn answered(&self) -> f32 {
        match self.outcome() {
            Some(Outcome::Withdrawn | Outcome::Dismissed | Outcome::Lapsed) => 0.0,
            Some(_) => self.ending().map_or(1.0, |ending| ending.link.probability),
            // A reply that left it open may have been an answer after all, as far as the readers thought so.
            None => {
                let since_reopened = self.item.evidence.iter().rev().take_while(|it| it.effect != Effect::Reopened);
                let replies = since_reopened.filter(|it| it.effect == Effect::LeftOpen && self.is_holders(it));
                let guessed = replies.filter(|reply| reply.link.basis == Basis::Inferred);
                guessed.map(|reply| reply.link.probability * self.closing_share(reply)).fold(0.0, f32::max)
            }
        }
    }

    fn closing_share(&self, reply: &Evidence) -> f32 {
        // The probability of such a link is already that of an answer.
        if reply.link.reason == Reason::MayAnswer {
            return 1.0;
        }
        let distribution = self.index.distributions.get(&(self.item.id, reply.at.position)).into_iter().flatten();
        let closing = distribution.filter(|(intent, _)| self.item.kind.is_closed_by(*intent));
        closing.map(|(_, share)| share).sum::<f32>().clamp(0.0, 1.0)
    }

    fn likeliest(&self, counts: impl Fn(&Evidence) -> bool) -> f32 {
        let counted = self.item.evidence.iter().filter(|evidence| counts(evidence));
        counted.map(|evidence| evidence.link.probability).fold(0.0, f32::max)
    }
}
