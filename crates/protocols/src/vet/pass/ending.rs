//! Whether the person has ended the run.

use super::PassBuilder;
use crate::ground::{Citation, Moment, Utterance};
use crate::vet::contract::{self, Closing};
use crate::vet::holding::{holds_back, is_refusal, is_unsure};
use crate::vet::judgment::{ClosingKind, ClosingReading};
use crate::vet::log::{Ending, Fact};
use crate::vet::refusal::{Checked, filled, require};
use crate::vet::words::tokens;
use crate::vet::{Outcome, Refusal, TrackedClaim, Words};

/// A closing that was checked.
pub(super) struct CheckedClosing {
    closing: Closing,
    by: Words,
}

impl PassBuilder<'_> {
    /// Checks a closing. Returns `None` if it only names the protocol that follows, since that ends nothing.
    pub(super) fn closing(&mut self, reading: &ClosingReading) -> Checked<Option<CheckedClosing>> {
        let citation = Citation::of(&reading.quote);
        if reading.kind == ClosingKind::Then {
            // It is often said in the very prompt that starts the run, which lies just before it.
            let earlier = self.inputs.context.utterances_after(Moment::START);
            let opening = earlier.iter().rfind(|said| !said.is_after(self.run.began));
            let said = self.person("quote", &citation, opening.map_or(self.run.began, Utterance::moment))?;
            let chain = (target(reading, &said)?, Words::of(&said, &reading.quote));
            if self.run.chain.as_ref() != Some(&chain) {
                self.record(Fact::Chained { target: chain.0, words: chain.1 });
            }
            return Ok(None);
        }
        let unshown = || Refusal::new("kind", "nothing closes before the person has seen a round; leave it out");
        let said = self.person("quote", &citation, self.before.rounds.last().ok_or_else(unshown)?.moment)?;
        let is_latest = self.latest_reply().as_ref() == Some(&said);
        require(is_latest, "quote", "the person has spoken since; read their latest turn")?;
        let closing = match reading.kind {
            ClosingKind::Acknowledged => {
                let open = "claims were open in that round, so an acknowledgement ends nothing; ask for their answers";
                require(self.before.counts().open == 0, "kind", open).map(|()| Closing::Done)?
            }
            ClosingKind::Stop => Closing::Stop,
            ClosingKind::Route => Closing::Route(target(reading, &said)?),
            ClosingKind::Done | ClosingKind::Then => Closing::Done,
        };
        Ok(Some(CheckedClosing { closing, by: Words::of(&said, &reading.quote) }))
    }

    pub(super) fn end_or_show(&mut self, closed: Option<CheckedClosing>) {
        if let Some(ending) = self.ending(closed) {
            return self.record(Fact::Ended { ending });
        }
        let direct = self.inputs.direct;
        let reaches_further = self.before.rounds.last().is_none_or(|last| direct && !last.direct);
        // An unchanged round is not recorded again, since a closing counts only if it comes after the latest round.
        if reaches_further || self.facts.iter().any(Fact::is_news) {
            self.record(Fact::Shown { detailed: self.run.detailed().map(|held| held.id).collect(), direct });
        }
    }

    fn ending(&self, closed: Option<CheckedClosing>) -> Option<Ending> {
        let was_open =
            |held: &TrackedClaim| held.is_open() && self.before.claim(held.id).is_some_and(TrackedClaim::is_open);
        let done_too_soon = closed.as_ref().is_some_and(|closed| closed.closing == Closing::Done)
            && self.run.claims.iter().any(was_open);
        let (closing, by) = match closed {
            Some(CheckedClosing { by, .. }) if done_too_soon => (Some(Closing::Stop), by),
            Some(CheckedClosing { closing, by }) => (Some(closing), by),
            None => (None, self.last_word()?),
        };
        let standings: Vec<_> = self.run.claims.iter().map(TrackedClaim::standing).collect();
        let outcome = contract::outcome(&standings, closing.as_ref())?;
        if outcome != Outcome::Vetted {
            return Some(Ending { outcome, by, done_too_soon });
        }
        // However the rest was read, and by whom, the person's latest words may be against going ahead.
        let said = self.inputs.context.utterances_after(self.run.began).pop()?;
        if !self.saw_all_handed_on(&said) || is_unsure(said.words()) {
            return None;
        }
        if holds_back(said.words(), &self.run.action) || closing.is_none() && is_refusal(said.words()) {
            let outcome = contract::outcome(&standings, Some(&Closing::Stop))?;
            return Some(Ending { outcome, by: Words::of(&said, said.words()), done_too_soon });
        }
        Some(Ending { outcome, by, done_too_soon })
    }

    /// The answer that this pass took, or else the person's reply to the latest round. Without either, nothing ends.
    fn last_word(&self) -> Option<Words> {
        let answer = self.facts.iter().rev().find_map(|fact| match fact {
            Fact::Answered { reply, .. } => Some(reply.words.clone()),
            _ => None,
        });
        answer.or_else(|| self.latest_reply().map(|said| Words::of(&said, said.words())))
    }

    fn latest_reply(&self) -> Option<Utterance> {
        self.inputs.context.utterances_after(self.before.rounds.last()?.moment).pop()
    }

    /// Whether the person saw every claim that was handed on. Otherwise a judge could end a run by handing on all.
    fn saw_all_handed_on(&self, said: &Utterance) -> bool {
        let mut handed = self.run.claims.iter().filter(|held| held.is_handed());
        handed.all(|held| self.had_seen_listed(said, held))
    }
}

/// The protocol that the person named.
fn target(reading: &ClosingReading, said: &Utterance) -> Checked<String> {
    let canonical = |name: &str| if name == "apportion" { "plan".to_owned() } else { name.to_owned() };
    let given = reading.target.as_deref().unwrap_or_default();
    filled("target", given)?;
    let target = canonical(&given.trim().trim_start_matches('/').to_lowercase());
    let spoken: Vec<String> = tokens(said.words()).map(|token| canonical(&token)).collect();
    let is_named = |token: String| spoken.iter().any(|word| word.starts_with(&token));
    let named = tokens(&target).next().is_some() && tokens(&target).all(is_named);
    require(named, "target", format_args!("the person did not name `{target}`")).map(|()| target)
}
