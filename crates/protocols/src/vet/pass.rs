//! One look at the conversation: check a judgment, read the person's replies, then end the run or draw a round.

mod answers;
mod claims;
mod conditions;
mod ending;

use owed_ledger::{Event, Origin, SaidAt, Turn};

use super::judgment::Quote;
use super::log::{Fact, Pass};
use super::refusal::{Checked, each, filled, require};
use super::run::Showing;
use super::words::{conveys, span};
use super::{ClaimId, Judgment, Place, Refusal, Run, Source, TrackedClaim, Words, World, detect};
use crate::ground::{Citation, Context, Moment, Utterance, quotes};

/// What a pass looks at, beside the judgment.
#[derive(Clone, Copy)]
pub struct PassInputs<'a> {
    pub context: &'a Context,
    pub world: &'a dyn World,
    pub now: SaidAt,
    /// Who made the judgment, as a round names them.
    pub judge: &'a str,
    /// The round goes to the person's own terminal.
    pub direct: bool,
}

/// A pass under way, on a copy of the run.
struct PassBuilder<'a> {
    before: &'a Run,
    run: Run,
    inputs: PassInputs<'a>,
    moment: Moment,
    facts: Vec<Fact>,
}

impl Run {
    /// The next pass, to be stored and then applied. A run that has not begun needs the judgment's action.
    pub fn pass(&self, judgment: &Judgment, inputs: PassInputs<'_>) -> Result<Pass, Refusal> {
        require(self.ending.is_none(), "run", "it has ended; give an action to start another")?;
        let moment = inputs.context.end(inputs.now);
        let mut pass = PassBuilder { before: self, run: self.clone(), inputs, moment, facts: Vec::new() };
        pass.aim(judgment)?;
        let plain_closing = pass.read_plain_replies(judgment);
        each("answers", &judgment.answers, |reading| pass.answer(reading))?;
        each("claims", &judgment.claims, |claim| pass.select(claim))?;
        each("revisions", &judgment.revisions, |revision| pass.revise(revision))?;
        pass.raise(detect(inputs.context.turns(), &pass.run.action, inputs.world, inputs.now));
        pass.challenge_the_rest(judgment)?;
        let judged = judgment.closing.as_ref().map(|reading| pass.closing(reading).map_err(|no| no.within("closing")));
        let closing = judged.transpose()?.flatten();
        // This comes last, since it may run a command, and a judgment that is refused must have no effect.
        pass.look_again();
        pass.end_or_show(plain_closing.or(closing));
        Ok(Pass { moment, facts: pass.facts })
    }
}

impl PassBuilder<'_> {
    fn record(&mut self, fact: Fact) {
        self.run.apply_fact(&fact, self.moment);
        self.facts.push(fact);
    }

    fn aim(&mut self, judgment: &Judgment) -> Checked {
        let action = judgment.action.as_deref().map(str::trim);
        if self.before.rounds.is_empty() {
            let action =
                action.ok_or_else(|| Refusal::new("action", "no vetting is open; say what is about to be done"))?;
            filled("action", action)?;
            self.record(Fact::Aimed { action: action.to_owned(), by: None });
            self.record(Fact::Searched { what: detect::searched(self.inputs.context.turns()) });
        } else if let Some(action) = action.filter(|action| *action != self.run.action) {
            filled("action", action)?;
            let Some(quote) = &judgment.because else {
                let open = &self.run.action;
                let problem = format!(
                    "the vetting of \"{open}\" is still open; leave the action out to carry on, \
                     or quote the person's change of target in `because`"
                );
                return Err(Refusal::new("action", problem));
            };
            let said = self.person("because", &Citation::of(quote), self.run.began)?;
            self.record(Fact::Aimed { action: action.to_owned(), by: Some(Words::of(&said, quote)) });
        }
        if let Some(what) = judgment.searched.clone().filter(|what| !self.run.searched.contains(what)) {
            filled("searched", &what)?;
            self.record(Fact::Searched { what });
        }
        each("leans_on", &judgment.leans_on, |quote| {
            let source = self.source(quote)?;
            if !self.run.leans_on.contains(&source) {
                self.record(Fact::LeansOn { source });
            }
            Ok(())
        })
    }

    fn claim_named(&self, name: &str) -> Checked<TrackedClaim> {
        let held = ClaimId::parse(name).and_then(|id| self.run.claim(id));
        held.cloned().ok_or_else(|| Refusal::new("claim", format_args!("there is no claim `{name}` in this vetting")))
    }

    fn source(&self, quote: &Quote) -> Checked<Source> {
        filled("quote", &quote.quote)?;
        let Some(path) = &quote.file else {
            let hint = "if a file says it, name that in `file`";
            let cited = self.inputs.context.source(&quote.citation());
            return cited.map(Source::from).map_err(|why| Refusal::new("quote", format_args!("{why}; {hint}")));
        };
        let PassInputs { world, now, .. } = self.inputs;
        let unreadable = || Refusal::new("file", format_args!("`{path}` is not a text file in this project"));
        let text = world.text(path).ok_or_else(unreadable)?;
        require(quotes(&text, &quote.quote), "quote", format_args!("`{path}` does not say that; copy its words"))?;
        let place = Place::File { path: path.clone(), age: world.edited(path).map(|edited| span(edited, now)) };
        Ok(Source { quote: quote.quote.trim().to_owned(), place })
    }

    fn person(&self, field: &str, citation: &Citation, shown: Moment) -> Checked<Utterance> {
        self.inputs.context.person(citation, shown).map_err(|why| Refusal::new(field, why))
    }

    fn had_seen_listed(&self, said: &Utterance, held: &TrackedClaim) -> bool {
        let source = &held.claim.source;
        self.had_seen(said, &held.listed, |reply| conveys(reply, &source.opening()) || conveys(reply, &source.quote))
    }

    /// Whether one of these rounds had reached the person: on their terminal, or in a reply that `passes_it_on`.
    ///
    /// Hosts fold a tool's result away, so handing a round to the agent does not show it to anyone.
    fn had_seen(&self, said: &Utterance, rounds: &[Showing], passes_it_on: impl Fn(&str) -> bool) -> bool {
        let mut rounds = rounds.iter().filter(|round| said.is_after(round.moment)).peekable();
        let Some(first) = rounds.peek().map(|round| round.moment.position as usize) else { return false };
        // The reply that made the call may have been under way, and so counted, when the round was drawn.
        let between = self.inputs.context.turns().get(first.saturating_sub(1)..said.moment().position as usize);
        let replies = between.unwrap_or_default().iter().filter(|turn| turn.origin == Origin::Assistant);
        rounds.any(|round| round.direct) || replies.map(on_screen).any(|reply| passes_it_on(&reply))
    }
}

/// A reply's text, with the questions of its dialogs.
fn on_screen(turn: &Turn) -> String {
    let mut parts = vec![turn.text.as_str()];
    for event in &turn.events {
        let Event::Dialog { questions, .. } = event else { continue };
        for question in questions {
            parts.push(&question.text);
            parts.extend(question.options.iter().map(|option| option.text.as_str()));
        }
    }
    parts.join("\n")
}
