//! The person's own words, at our prompt or on the page. No judge reads them, so we ask where a guess could do harm.

use owed_engine::{OWED, Result};
use owed_protocols::ground::{Context, Utterance};
use owed_protocols::vet::ClaimId;

use super::{Judgment, Vetting};
use crate::gate;

/// What came of a reply. Unless it was taken, nothing was stored.
#[derive(Debug, PartialEq, Eq)]
#[must_use]
pub enum Heard {
    Taken,
    /// It could be about any of these claims.
    NeedsLetter(Vec<ClaimId>),
    /// It would end the vetting as passed, which `warning` tells the person. Send it again once they have confirmed it.
    NeedsConfirming {
        warning: String,
    },
}

impl Vetting<'_> {
    /// Takes what was typed at our prompt.
    pub fn hear(&mut self, words: &str, is_confirmed: bool) -> Result<Heard> {
        let context = gate::context(self.engine, &self.conversation)?;
        let said = gate::typed(self.engine, &context, words, self.caller)?;
        self.hear_in(context, said, is_confirmed)
    }

    pub(super) fn hear_in(&mut self, mut context: Context, said: Utterance, is_confirmed: bool) -> Result<Heard> {
        let run = &self.stored.run;
        if run.needs_a_letter(&said) {
            return Ok(Heard::NeedsLetter(run.detailed().map(|held| held.id).collect()));
        }
        let words = said.words().to_owned();
        context.push_typed(said);
        let pass = self.next_pass(&context, &Judgment::default(), OWED)?;
        let free = run.free_words_vetted_by(&pass);
        if !free.is_empty() && !is_confirmed {
            let mut warning =
                format!("“{words}” would end the vetting as passed, which lets “{}” go ahead.", run.action());
            let earlier: Vec<_> = free.into_iter().filter(|quote| *quote != words).collect();
            if !earlier.is_empty() {
                warning = format!("{warning} You also said “{}”.", earlier.join("” and “"));
            }
            return Ok(Heard::NeedsConfirming { warning });
        }
        self.save(pass).map(|()| Heard::Taken)
    }
}
