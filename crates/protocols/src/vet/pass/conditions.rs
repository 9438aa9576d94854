//! The person's conditions for looking at a claim again.

use super::PassBuilder;
use crate::ground::{Moment, quotes};
use crate::vet::claim::{Condition, Watch};
use crate::vet::detect::commands;
use crate::vet::judgment::{Choice, LookAgain};
use crate::vet::log::{Cause, Fact};
use crate::vet::refusal::{Checked, filled};
use crate::vet::{Challenge, Refusal, TrackedClaim};

impl PassBuilder<'_> {
    pub(super) fn condition(&self, LookAgain { when, date, file, command }: &LookAgain) -> Checked<Condition> {
        let given = [("look_again.date", date), ("look_again.file", file), ("look_again.command", command)];
        given.into_iter().try_for_each(|(field, text)| text.iter().try_for_each(|text| filled(field, text)))?;
        filled("look_again.when", when)?;
        let world = self.inputs.world;
        let watch = match (date, file, command) {
            (None, None, None) => None,
            (Some(date), None, None) => {
                let unreadable =
                    || Refusal::new("look_again.date", format_args!("`{date}` is no date like 2030-01-31"));
                Some(Watch::Date { at: world.instant(date).ok_or_else(unreadable)? })
            }
            (None, Some(path), None) => Some(Watch::File { path: path.clone(), modified: world.modified(path) }),
            (None, None, Some(command)) => Some(Watch::Command { command: command.trim().to_owned() }),
            _ => return Err(Refusal::new("look_again", "give at most one of date, file and command")),
        };
        Ok(Condition { when: when.clone(), watch })
    }

    /// Reopens each claim whose condition has been met.
    pub(super) fn look_again(&mut self) {
        let reopened: Vec<Fact> = self.run.claims.iter().filter_map(|held| self.reopening(held)).collect();
        reopened.into_iter().for_each(|fact| self.record(fact));
    }

    fn reopening(&self, held: &TrackedClaim) -> Option<Fact> {
        let reply = held.reply()?;
        let Condition { when, watch } = reply.condition.as_ref()?;
        let sign = self.sign_of(watch.as_ref()?, reply.words.moment)?;
        let earlier = held.challenge().cloned().unwrap_or_else(super::claims::placeholder_challenge);
        let ways_out = earlier.options.iter().filter(|option| option.hand_to.is_some()).cloned();
        let challenge = Challenge {
            text: Some(format!("{sign}, but that alone may not settle it")),
            basis: format!("the earlier challenge: {}", earlier.gist()),
            options: [Choice::drop_it(), Choice::keep()].into_iter().chain(ways_out).collect(),
            ..earlier
        };
        let cause = Some(Cause::ConditionMet { when: when.clone() });
        Some(Fact::Challenged { id: held.id, challenge: Box::new(challenge), cause })
    }

    /// What shows that the condition was met after the person set it.
    fn sign_of(&self, watch: &Watch, set: Moment) -> Option<String> {
        let world = self.inputs.world;
        match watch {
            Watch::Date { at } => (self.inputs.now >= *at).then(|| "the date has come".to_owned()),
            Watch::File { path, modified } => (world.modified(path) != *modified).then(|| format!("{path} changed")),
            Watch::Command { command } => {
                let mut ran = commands(self.inputs.context.turns());
                ran.retain(|ran| ran.position >= set.position as usize && quotes(ran.command, command));
                let passed = ran.last().is_some_and(|ran| ran.passed() == Some(true)) || world.passes(command);
                passed.then(|| format!("`{command}` passed"))
            }
        }
    }
}
