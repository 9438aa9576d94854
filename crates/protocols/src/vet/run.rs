//! Where a run stands: a fold of its log.

use owed_ledger::{SaidAt, TurnId};
use serde::Serialize;

use super::contract::{self, Standing};
use super::judgment::Certificate;
use super::log::{Cause, Ending, Fact, Pass, Reply};
use super::{Challenge, Claim, ClaimId, Outcome, Source, Words};
use crate::ground::Moment;

/// A round puts at most this many open claims to the person, who would skim a longer one.
const DETAILED_MAX: usize = 4;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Run {
    pub(super) action: String,
    pub(super) began: Moment,
    pub(super) leans_on: Vec<Source>,
    pub(super) searched: Vec<String>,
    pub(super) claims: Vec<TrackedClaim>,
    pub(super) heard: Vec<TurnId>,
    pub(super) chain: Option<(String, Words)>,
    pub(super) rounds: Vec<Showing>,
    /// The facts of the latest pass that did more than show a round again.
    pub(super) latest: Vec<Fact>,
    pub(super) ending: Option<Ending>,
    updated: SaidAt,
    passes: usize,
}

/// A claim with its history.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TrackedClaim {
    pub id: ClaimId,
    pub claim: Claim,
    /// The number of the pass that last opened it, if it is open.
    pub open_since: Option<usize>,
    pub(super) certificate: Certificate,
    pub(super) kept_here: bool,
    /// The rounds that listed it with its present certificate.
    pub(super) listed: Vec<Showing>,
    pub(super) challenges: Vec<PosedChallenge>,
    /// Every answer, with how many challenges came before it.
    pub(super) replies: Vec<(usize, Reply)>,
    pub(super) dissent: Vec<(String, Vec<Showing>)>,
}

/// One challenge, put to the claim as it was then worded.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct PosedChallenge {
    pub(super) wording: String,
    pub(super) challenge: Challenge,
    pub(super) cause: Option<Cause>,
    pub(super) moment: Moment,
    pub(super) shown: Vec<Showing>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Showing {
    pub(super) moment: Moment,
    /// The round was on the person's own terminal. Otherwise an agent was to pass it on.
    pub(super) direct: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    pub claims: usize,
    pub open: usize,
    pub answered: usize,
    /// By a certificate or by the person.
    pub handed_on: usize,
    /// Conditions for looking again.
    pub unmet: usize,
    pub dissent: usize,
}

impl Run {
    pub fn replay<'a>(passes: impl IntoIterator<Item = &'a Pass>) -> Self {
        let mut run = Self::default();
        passes.into_iter().for_each(|pass| run.apply(pass));
        run
    }

    pub fn apply(&mut self, pass: &Pass) {
        if self.ending.is_some() || pass.is_empty() {
            return;
        }
        pass.facts.iter().for_each(|fact| self.apply_fact(fact, pass.moment));
        if pass.facts.iter().any(|fact| !matches!(fact, Fact::Shown { .. })) {
            self.latest.clone_from(&pass.facts);
        }
        for held in &mut self.claims {
            held.open_since = held.is_open().then(|| held.open_since.unwrap_or(self.passes));
        }
        self.updated = pass.moment.at;
        self.passes += 1;
    }

    pub fn action(&self) -> &str {
        &self.action
    }

    pub fn claims(&self) -> &[TrackedClaim] {
        &self.claims
    }

    pub fn ending(&self) -> Option<&Ending> {
        self.ending.as_ref()
    }

    pub fn updated(&self) -> SaidAt {
        self.updated
    }

    /// The protocol that the person sent the run on to, with their words.
    pub fn next(&self) -> Option<(&str, &Words)> {
        let Ending { outcome, by, .. } = self.ending()?;
        match outcome {
            Outcome::Routed { target } => Some((target, by)),
            Outcome::Vetted => self.chain.as_ref().map(|(target, words)| (target.as_str(), words)),
            Outcome::Stopped => None,
        }
    }

    /// The open claims whose challenges the round puts.
    pub fn detailed(&self) -> impl Iterator<Item = &TrackedClaim> {
        self.claims.iter().filter(|held| held.is_open()).take(DETAILED_MAX)
    }

    pub fn counts(&self) -> Counts {
        let mut counts = Counts { claims: self.claims.len(), ..Counts::default() };
        for held in &self.claims {
            match held.standing() {
                Standing::Open => counts.open += 1,
                Standing::Answered(contract::ClaimAnswer::Synthesis { .. }) => counts.answered += 1,
                Standing::Answered(_) | Standing::Handed(_) => counts.handed_on += 1,
            }
            counts.unmet += usize::from(held.reply().is_some_and(|reply| reply.condition.is_some()));
            counts.dissent += held.reply().map_or(0, |reply| reply.over.len());
        }
        counts
    }

    pub(super) fn claim(&self, id: ClaimId) -> Option<&TrackedClaim> {
        self.claims.iter().find(|held| held.id == id)
    }

    pub(super) fn apply_fact(&mut self, fact: &Fact, moment: Moment) {
        match fact {
            Fact::Aimed { action, by } => {
                self.began = if by.is_none() { moment } else { self.began };
                self.action.clone_from(action);
            }
            Fact::LeansOn { source } => self.leans_on.push(source.clone()),
            Fact::Searched { what } => self.searched.push(what.clone()),
            Fact::Heard { words, .. } => self.heard.push(words.turn.clone()),
            Fact::Selected { id, claim, certificate } => self.claims.push(TrackedClaim::new(*id, claim, certificate)),
            Fact::Chained { target, words } => self.chain = Some((target.clone(), words.clone())),
            Fact::Shown { detailed, direct } => self.show(detailed, Showing { moment, direct: *direct }),
            Fact::Ended { ending } => self.ending = Some(ending.clone()),
            Fact::Reworded { id, source } => self.edit(*id, |held| held.claim.source = source.clone()),
            Fact::Certified { id, certificate } => self.edit(*id, |held| {
                held.certificate = certificate.clone();
                held.listed.clear();
            }),
            Fact::KeptHere { id, .. } => self.edit(*id, |held| {
                held.certificate = Certificate::suspect("you said to vet it here");
                held.kept_here = true;
            }),
            Fact::Challenged { id, challenge, cause } => self.edit(*id, |held| {
                let (wording, challenge) = (held.claim.source.quote.clone(), Challenge::clone(challenge));
                held.challenges.push(PosedChallenge {
                    wording,
                    challenge,
                    cause: cause.clone(),
                    moment,
                    shown: vec![],
                });
            }),
            Fact::Dissented { id, text } => self.edit(*id, |held| held.dissent.push((text.clone(), Vec::new()))),
            Fact::Answered { id, reply } => {
                self.edit(*id, |held| held.replies.push((held.challenges.len(), reply.clone())))
            }
        }
    }

    fn edit(&mut self, id: ClaimId, change: impl FnMut(&mut TrackedClaim)) {
        self.claims.iter_mut().filter(|held| held.id == id).take(1).for_each(change);
    }

    fn show(&mut self, detailed: &[ClaimId], showing: Showing) {
        self.rounds.push(showing);
        for held in &mut self.claims {
            held.listed.push(showing);
            if detailed.contains(&held.id) {
                let challenge = held.challenges.last_mut().map(|posed| &mut posed.shown);
                let dissent = held.dissent.iter_mut().map(|(_, shown)| shown);
                challenge.into_iter().chain(dissent).for_each(|shown| shown.push(showing));
            }
        }
    }
}

impl TrackedClaim {
    fn new(id: ClaimId, claim: &Claim, certificate: &Certificate) -> Self {
        Self {
            id,
            claim: claim.clone(),
            open_since: None,
            certificate: certificate.clone(),
            kept_here: false,
            listed: Vec::new(),
            challenges: Vec::new(),
            replies: Vec::new(),
            dissent: Vec::new(),
        }
    }

    pub fn standing(&self) -> Standing {
        contract::standing(&self.certificate.claimed_by, self.reply().map(|reply| &reply.answer))
    }

    pub fn is_open(&self) -> bool {
        self.standing() == Standing::Open
    }

    /// Whether its certificate hands it on, with no answer from the person.
    pub(super) fn is_handed(&self) -> bool {
        matches!(self.standing(), Standing::Handed(_))
    }

    pub fn challenge(&self) -> Option<&Challenge> {
        self.challenges.last().map(|posed| &posed.challenge)
    }

    /// The words of the answer that counts now.
    pub fn answered_by(&self) -> Option<&Words> {
        self.reply().map(|reply| &reply.words)
    }

    /// The answer that counts now. There is none if a challenge came after the latest answer.
    pub(super) fn reply(&self) -> Option<&Reply> {
        self.replies.last().filter(|(challenges, _)| *challenges == self.challenges.len()).map(|(_, reply)| reply)
    }
}
