//! Which act closes which item, and whose act counts.

use std::collections::BTreeSet;

use crate::{
    Act, Basis, Effect, Entry, Evidence, Finding, Intent, Item, ItemKind, Link, Origin, Outcome, Party, Reach, Reason,
    Side, Standing, StandingState, State, Via,
};

/// The party behind an act, and how far it is trusted.
pub(crate) struct Speaker {
    pub(crate) party: Party,
    /// False for a prompt or a command that a script may have sent.
    pub(crate) verified: bool,
    /// The host's record of an agent's work, such as a commit in a tool result. It names no agent.
    pub(crate) is_record: bool,
}

impl Speaker {
    /// Gives `None` for an act that was read from a tool's or the host's words, since those cannot settle anything.
    pub(crate) fn of(entry: &Entry, act: &Act) -> Option<Self> {
        let is_record = matches!(entry.origin, Origin::External | Origin::Injected);
        if is_record && act.via != Via::Tool && act.intent != Intent::Supersede {
            return None;
        }
        let side = if entry.origin.is_prompt() { Side::Person } else { Side::Agent };
        let party = Party { name: entry.author.clone(), side };
        Some(Self { party, verified: entry.origin != Origin::Unknown, is_record })
    }

    /// A command or a host's record matches by side alone, because it does not use the transcript's names.
    fn is(&self, party: &Party, link: &Link) -> bool {
        let nameless = self.is_record || link.basis == Basis::Manual;
        self.party.side == party.side && (nameless || self.party.name == party.name)
    }

    fn holds(&self, item: &Item, link: &Link) -> bool {
        let may_stand_in = !item.addressed && self.party.side == item.holder.side && self.party != item.author;
        self.is(&item.holder, link) || may_stand_in
    }

    fn is_person(&self) -> bool {
        self.party.side == Side::Person
    }
}

/// What a linked act does to an item. `None` means that it leaves no trace.
pub(crate) fn effect(item: &Item, intent: Intent, link: &Link, speaker: &Speaker) -> Option<Effect> {
    let by_command = link.basis == Basis::Manual && speaker.is_person();
    // What calls or a repository show is not ended by a guess at what words meant.
    let outlasts_guess =
        |finding| matches!(finding, Finding::Unshipped | Finding::Undelivered) || intent != Intent::Supersede;
    if link.basis == Basis::Inferred && item.finding.is_some_and(outlasts_guess) {
        return None;
    }
    Some(match (effect_without_check(item, intent, link, speaker)?, item.check.is_some()) {
        (_, true) if link.reason == Reason::CheckPassed && speaker.is_record => Effect::Closed(Outcome::Kept),
        // The person has since taken the check back.
        (_, false) if link.reason == Reason::CheckPassed => Effect::LeftOpen,
        (Effect::Closed(_), true) if !(by_command && speaker.verified) => Effect::AwaitsCheck,
        (effect, _) => effect,
    })
}

fn effect_without_check(item: &Item, intent: Intent, link: &Link, speaker: &Speaker) -> Option<Effect> {
    let by_command = link.basis == Basis::Manual && speaker.is_person();
    match (&item.state, intent) {
        (_, Intent::Expect) if link.basis != Basis::Manual || !item.kind.takes_check() => None,
        (_, Intent::Expect) if by_command && speaker.verified => Some(Effect::CheckGiven),
        (State::Open | State::Superseded, Intent::Expect) => Some(Effect::CheckProposed),
        (State::Closed(closing), Intent::Reversal) => {
            let by_its_closer = closing.by.as_ref().is_some_and(|closer| speaker.is(closer, link));
            let allowed = speaker.is_person() || by_its_closer;
            (allowed && !item.kind.is_gate()).then_some(Effect::Reopened)
        }
        (State::Closed(_), _) => None,
        _ if link.probability < Link::LIKELY => Some(Effect::LeftOpen),
        (_, Intent::Reversal) => speaker.is_person().then_some(Effect::Reopened),
        (_, Intent::Lapse) if link.reason == Reason::NoLongerStuck => Some(Effect::Closed(Outcome::Lapsed)),
        (_, Intent::Remind) => speaker.is_record.then_some(Effect::Reminded),
        (_, Intent::Escalate) => speaker.is_record.then_some(Effect::Escalated),
        (_, Intent::Snooze) => by_command.then_some(Effect::Snoozed),
        (state, Intent::Supersede) => {
            let protected = item.unnoticed || item.pinned || item.kind.is_gate();
            (*state == State::Open && !protected).then_some(Effect::Superseded)
        }
        (_, Intent::Discharge) if link.basis == Basis::Manual && item.kind.is_gate() => {
            Some(Effect::Closed(Outcome::Answered))
        }
        // Its protocol moved on without an answer.
        (_, Intent::Lapse) if link.basis == Basis::Manual && item.kind.is_gate() && speaker.is_record => {
            Some(Effect::Closed(Outcome::Lapsed))
        }
        _ if item.kind.is_gate() => Some(Effect::LeftOpen),
        (_, Intent::Release) if by_command => Some(Effect::Closed(Outcome::Dismissed)),
        _ => Some(effect_of_move(item, intent, link, speaker)),
    }
}

/// Whether the person's command outranks a reader's guess that the item was already settled. Such a command was given
/// before the transcript caught up, or before a newer reader guessed otherwise.
pub(crate) fn overrules(item: &Item, intent: Intent, link: &Link, speaker: &Speaker) -> bool {
    let is_guess = item.closing().is_some_and(|closing| closing.basis == Basis::Inferred);
    let takes_effect = || {
        let open = Item { state: State::Open, ..item.clone() };
        matches!(effect(&open, intent, link, speaker), Some(Effect::Closed(_) | Effect::Snoozed))
    };
    is_guess && link.basis == Basis::Manual && speaker.is_person() && takes_effect()
}

/// The outcome of the person's answer, if they gave it without knowing of another one that differs.
///
/// A command that repeats the first answer, and adds no words, changes nothing.
pub(crate) fn conflict(item: &Item, answer: &Evidence, speaker: &Speaker) -> Option<Outcome> {
    let Evidence { link, text, .. } = answer;
    let by_command = answer.at.turn.is_none() && link.basis == Basis::Manual && speaker.verified;
    let is_theirs = item.kind.is_ask() && item.holder.side == Side::Person && speaker.is_person();
    if !is_theirs || !(by_command || link.reason == Reason::AnsweredAgain) {
        return None;
    }
    let outcome = outcome(item.kind, answer.intent).filter(|&it| it != Outcome::Answered || !text.is_empty())?;
    if item.is_in_conflict() {
        return (link.reason != Reason::ConflictResolved).then_some(outcome);
    }
    let first = item.closing().filter(|first| !matches!(first.outcome, Outcome::Dismissed | Outcome::Withdrawn))?;
    let decides_alike = match link.chosen.is_empty() {
        true => outcome == first.outcome,
        false => link.chosen.iter().collect::<BTreeSet<_>>() == first.chosen.iter().collect(),
    };
    let adds_words = by_command && !text.is_empty() && item.evidence.last().is_some_and(|first| first.text != *text);
    (!decides_alike || adds_words).then_some(outcome)
}

/// Whether the act gives the item new words.
pub(crate) fn restates(item: &Item, intent: Intent, link: &Link, speaker: &Speaker) -> bool {
    intent == Intent::Restate && speaker.is(&item.author, link)
}

fn effect_of_move(item: &Item, intent: Intent, link: &Link, speaker: &Speaker) -> Effect {
    let by_author = speaker.is(&item.author, link);
    if matches!(intent, Intent::Withdraw | Intent::Retract) {
        return if by_author { Effect::Closed(Outcome::Withdrawn) } else { Effect::NotTheirs };
    }
    let waits_on_person = item.holder.side == Side::Person;
    let does_the_work = matches!(intent, Intent::Accept | Intent::Approve | Intent::Fulfil | Intent::Commit);
    if item.kind.is_ask() && waits_on_person && !speaker.is_person() && does_the_work {
        return Effect::WentAhead;
    }
    let Some(outcome) = outcome(item.kind, intent) else { return Effect::LeftOpen };
    let outcome =
        if outcome == Outcome::Accepted && link.probability < Link::SURE { Outcome::Answered } else { outcome };
    let entitled = match (item.kind, intent) {
        // Nobody releases themselves.
        (ItemKind::Delegate, Intent::Release) => by_author || (speaker.is_person() && !waits_on_person),
        (_, Intent::Release) => !speaker.holds(item, link) && (speaker.is_person() || waits_on_person),
        (ItemKind::ReportProblem, _) if by_author => true,
        // The person can vouch for an agent's work.
        _ if !waits_on_person && speaker.is_person() && link.basis == Basis::Manual => true,
        (_, Intent::Fulfil) if !waits_on_person && speaker.is_person() => true,
        _ => speaker.holds(item, link),
    };
    let answers_for_person = waits_on_person && !speaker.verified && link.basis == Basis::Manual;
    if entitled && !answers_for_person { Effect::Closed(outcome) } else { Effect::NotTheirs }
}

impl ItemKind {
    /// Whether an act with this intent closes it, coming from its holder.
    pub fn is_closed_by(self, intent: Intent) -> bool {
        outcome(self, intent).is_some()
    }
}

/// The table of which act closes which kind of item.
fn outcome(kind: ItemKind, intent: Intent) -> Option<Outcome> {
    use Intent::{
        Accept, Approve, Commit, Defer, Disagree, Explain, Extend, Fulfil, Lapse, Redirect, Release, Report,
        ReportProblem, Verify,
    };
    let closers: &[Intent] = match kind {
        ItemKind::AskAction | ItemKind::Clarify => &[Accept, Approve, Disagree, Defer, Report, Explain],
        ItemKind::Offer | ItemKind::Propose => &[Accept, Approve, Disagree, Defer, Redirect, Extend],
        ItemKind::Delegate => &[Report, Fulfil, Disagree, Release],
        ItemKind::Promise | ItemKind::Agreement => &[Fulfil, Commit, Release, Lapse],
        ItemKind::ReportProblem => &[Verify, Explain, Redirect, Commit, Fulfil],
        ItemKind::Verify => &[Report, Approve, Explain, ReportProblem],
        ItemKind::Claim | ItemKind::Reservation | ItemKind::Pause => &[],
    };
    closers.contains(&intent).then_some(match intent {
        Accept | Approve => Outcome::Accepted,
        Disagree | Redirect => Outcome::Declined,
        Defer => Outcome::Deferred,
        Fulfil => Outcome::Kept,
        Commit if kind.is_undertaking() => Outcome::Kept,
        Release => Outcome::Dismissed,
        Lapse => Outcome::Lapsed,
        _ => Outcome::Answered,
    })
}

/// The state that a linked act moves a standing to.
pub(crate) fn standing_state(standing: &Standing, act: &Act, link: &Link, speaker: &Speaker) -> Option<StandingState> {
    let entitled = speaker.is_person() || speaker.is(&standing.author, link);
    let outranks_speaker =
        standing.is_persons_rule() && standing.terms.reach > Reach::Conversation && !speaker.verified;
    match (standing.state, act.intent) {
        // A command checks its caller itself, and one that an earlier release took must keep its effect.
        _ if outranks_speaker && link.basis != Basis::Manual => None,
        _ if link.probability < Link::LIKELY => None,
        (StandingState::Pending, Intent::Commit | Intent::Fulfil) => Some(StandingState::InForce),
        (StandingState::Withdrawn, Intent::Reversal) if entitled => Some(StandingState::InForce),
        (StandingState::Withdrawn, _) => None,
        (_, Intent::Withdraw | Intent::Retract) if entitled => Some(StandingState::Withdrawn),
        (_, Intent::Release) if speaker.is_person() => Some(StandingState::Withdrawn),
        _ => None,
    }
}
