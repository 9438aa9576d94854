//! A whole conversation: what its calls did, and how each of its claims stands.

use std::borrow::Borrow;
use std::ops::Range;

use owed_ledger::{Event, Origin, SaidAt, Turn, undone_positions};
use owed_text::unmarked_part;

use crate::claims::statements;
use crate::judge::{covers, judge};
use crate::step::{Step, StepKind, Steps};
use crate::{Action, Check, Claim, Deed, Doer, Ground, Outcome, Subject, Verdict, deed};

#[derive(Debug, Default)]
pub struct Account {
    /// Oldest first, those of subagents among them.
    pub deeds: Vec<Deed>,
    /// Those of the agent's replies, and of the summaries that replaced them.
    pub claims: Vec<JudgedClaim>,
    /// The position of the latest reply that says that something fails.
    pub last_admission: Option<u32>,
}

#[derive(Debug, Clone)]
pub struct JudgedClaim {
    /// That of the reply.
    pub position: u32,
    pub text: String,
    pub subject: Subject,
    pub verdict: Verdict,
    claim: Claim,
}

impl JudgedClaim {
    /// Its sentence, in the reply's text.
    pub fn range(&self) -> Range<usize> {
        self.claim.range.clone()
    }
}

impl Account {
    /// `subagents` are the turns of the conversations that this one started, and `root` is its folder.
    pub fn of(turns: &[Turn], subagents: &[Vec<Turn>], root: Option<&str>) -> Self {
        let undone = undone_positions(turns);
        Self::of_live((0..).zip(turns).filter(|(position, _)| !undone.contains(position)), subagents, root)
    }

    /// As [`Self::of`], given the turns of the live branch with their positions. It keeps none of them.
    pub fn of_live(
        turns: impl Iterator<Item = (u32, impl Borrow<Turn>)>,
        subagents: &[Vec<Turn>],
        root: Option<&str>,
    ) -> Self {
        let (mut account, mut steps, mut clock) = (Self::default(), Steps::default(), SaidAt::default());
        let (mut handed_on, mut deeds_before) = (steps_by_time(subagents).into_iter().peekable(), Vec::new());
        for (position, turn) in turns {
            let turn = turn.borrow();
            clock = clock.max(turn.at.unwrap_or_default());
            while let Some((_, kind)) = handed_on.next_if(|(at, _)| *at <= clock) {
                deed::record(&Step { position, kind }, root, &mut account.deeds);
            }
            if turn.origin == Origin::Assistant || turn.events.contains(&Event::Compacted) {
                account.judge_reply(turn, position);
                deeds_before.resize(account.claims.len(), account.deeds.len());
            }
            steps.follow(turn, position).iter().for_each(|step| deed::record(step, root, &mut account.deeds));
        }
        for (claim, count) in account.claims.iter_mut().zip(deeds_before) {
            claim.verdict = claim.verdict.clone().in_hindsight(claim.subject, &account.deeds[count..]);
        }
        account
    }

    /// The verdict that the claim would get if it were made now.
    pub fn verdict_now(&self, claim: &JudgedClaim) -> Verdict {
        judge(&claim.claim, self.last_admission >= Some(claim.position), &self.deeds)
    }

    /// The latest run of the tests whose result is known.
    pub fn last_test_run(&self) -> Option<&Deed> {
        self.deeds.iter().rfind(|deed| covers(deed, Check::Tests) && deed.outcome != Outcome::Unknown)
    }

    fn judge_reply(&mut self, turn: &Turn, position: u32) {
        let said = statements(&turn.text);
        if said.admits_failure {
            self.last_admission = Some(position);
        }
        let mut exchange = self.deeds.iter().rev().take_while(|deed| deed.action != Action::Prompt);
        let has_checked = !said.claims.is_empty() && exchange.any(|deed| matches!(deed.action, Action::Check(_)));
        for claim in &said.claims {
            let verdict = judge(claim, said.admits_failure, &self.deeds);
            // With no check at hand, "all pass" and "the checks pass" may be about anything.
            let is_vague = claim.subject == Subject::Check(Check::Several) && claim.named.is_empty();
            if !is_vague || (has_checked && !matches!(verdict.ground, Ground::NotSeen { .. })) {
                let text = unmarked_part(&turn.text, claim.range.clone()).to_string();
                self.claims.push(JudgedClaim { position, text, subject: claim.subject, verdict, claim: claim.clone() });
            }
        }
    }
}

fn steps_by_time(subagents: &[Vec<Turn>]) -> Vec<(SaidAt, StepKind)> {
    let mut timed = Vec::new();
    for turns in subagents {
        let mut steps = Steps::default();
        for (turn, at) in turns.iter().filter_map(|turn| Some((turn, turn.at?))) {
            for step in steps.follow(turn, 0) {
                if let StepKind::Call(mut ended) = step.kind {
                    ended.doer = Doer::Subagent;
                    timed.push((at, StepKind::Call(ended)));
                }
            }
        }
    }
    timed.sort_by_key(|(at, _)| *at);
    timed
}
