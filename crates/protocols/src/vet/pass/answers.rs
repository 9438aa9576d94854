//! Taking the person's words as answers.

use owed_ledger::Origin;

use super::PassBuilder;
use super::ending::CheckedClosing;
use crate::ground::{Citation, Unfounded, Utterance, quotes};
use crate::vet::claim::Condition;
use crate::vet::holding::is_unsure;
use crate::vet::judgment::{Choice, Reading, ReadingKind};
use crate::vet::log::{Fact, Reply};
use crate::vet::page::is_copy;
use crate::vet::refusal::{Checked, filled, require};
use crate::vet::reply::{self, PlainReply};
use crate::vet::run::Showing;
use crate::vet::words::conveys;
use crate::vet::{Challenge, ClaimAnswer, Deficit, Judgment, Refusal, TrackedClaim, Words};

impl PassBuilder<'_> {
    /// Reads the replies that need no judge, such as "A2" or "stop". Returns a closing among them.
    pub(super) fn read_plain_replies(&mut self, judgment: &Judgment) -> Option<CheckedClosing> {
        let latest_round = self.before.rounds.last()?.moment;
        let first_reply = self.inputs.context.utterances_after(latest_round).into_iter().next();
        let mut unheard = self.inputs.context.utterances_after(self.run.began);
        unheard.retain(|said| !self.run.heard.contains(said.turn()));
        // Words that change the action are not also an answer.
        unheard.retain(|said| judgment.because.as_deref() != Some(said.words()));
        let mut closed = None;
        for said in unheard {
            let follows_round = first_reply.as_ref() == Some(&said) || self.follows_a_copy(&said);
            let problem = match reply::read(&said, self.before, follows_round) {
                PlainReply::Closing(reading) => {
                    self.closing(&reading).map(|closing| closed = closing).err().map(|refusal| refusal.problem)
                }
                // A judge's reading of free words outranks ours. Option numbers are always read here.
                PlainReply::Worded(..) if !judgment.answers.is_empty() => None,
                PlainReply::Picks(readings) => self.answer_all(&readings),
                PlainReply::Worded(readings, untaken) => {
                    self.answer_all(&readings).or(untaken.map(|why| why.to_string()))
                }
            };
            self.record(Fact::Heard { words: Words::of(&said, said.words()), problem });
        }
        closed
    }

    /// Takes every reading that it can, and returns the problem with the first that it cannot.
    fn answer_all(&mut self, readings: &[Reading]) -> Option<String> {
        let outcome = readings.iter().map(|reading| self.answer(reading)).fold(Ok(()), Result::and);
        outcome.err().map(|refusal| refusal.problem)
    }

    pub(super) fn answer(&mut self, reading: &Reading) -> Checked {
        let held = self.claim_named(&reading.claim)?;
        let id = held.id;
        let challenged = held.challenges.last().map_or(&[][..], |posed| &posed.shown);
        let needs_challenge = reading.option.is_some()
            || (reading.kind == ReadingKind::Answer
                && reading.hand_to.is_none()
                && !held.is_handed()
                && !held.challenges.is_empty());
        let said = self.reply_after(reading, if needs_challenge { challenged } else { &held.listed })?;
        if let PlainReply::Picks(picks) = reply::read(&said, self.before, false) {
            let is_picked = picks.is_empty() || picks.iter().any(|pick| pick.claim == id.to_string());
            require(is_picked, "claim", format_args!("that reply picks options for other claims, and none for {id}"))?;
        }
        let is_answer = reading.option.is_some() || !is_unsure(said.words());
        require(is_answer, "quote", format_args!("the person says that they do not know, so {id} stays open"))?;
        let words = Words::of(&said, &reading.quote);
        if let Some((_, earlier)) = held.replies.last() {
            if earlier.words.turn == words.turn {
                return Ok(());
            }
            require(said.is_after(earlier.words.moment), "quote", format_args!("a later turn answered {id}"))?;
        }
        let was_shown = |challenge: &Challenge| self.had_seen(&said, challenged, |it| conveys(it, challenge.gist()));
        let met_challenge = held.challenge().is_some_and(was_shown);
        let saw_claim = self.had_seen_listed(&said, &held);
        let unseen = format_args!("{id} was not put to the person before that reply; show the round word for word");
        require(met_challenge || (saw_claim && !needs_challenge), "quote", unseen)?;
        if reading.kind == ReadingKind::VetHere {
            let answered = format_args!("{id} is answered; only a fresh challenge reopens it");
            require(held.reply().is_none(), "kind", answered)?;
            if !held.kept_here {
                self.record(Fact::KeptHere { id, words });
            }
            return Ok(());
        }
        let chosen = reading.option.map(|number| self.option(&held, number, &said)).transpose()?;
        let over =
            held.dissent.iter().filter(|(text, shown)| self.had_seen(&said, shown, |reply| conveys(reply, text)));
        let reply = Reply {
            answer: answer_of(reading, chosen, &said, &words)?,
            condition: self.condition_of(reading, chosen, &said)?,
            chose: chosen.map(|option| option.does.clone()),
            over: over.map(|(text, _)| text.clone()).collect(),
            met_challenge,
            words,
        };
        self.record(Fact::Answered { id, reply });
        Ok(())
    }

    /// Whether the agent had just shown the latest round again.
    fn follows_a_copy(&self, said: &Utterance) -> bool {
        let earlier = self.inputs.context.turns().iter().take(said.moment().position as usize).rev();
        let mut reply = earlier.take_while(|turn| turn.origin != Origin::Person);
        self.before.rounds.last().is_some_and(|round| said.is_after(round.moment)) && reply.any(is_copy)
    }

    fn reply_after(&self, reading: &Reading, rounds: &[Showing]) -> Checked<Utterance> {
        let citation = Citation { turn: reading.turn.clone(), quote: reading.quote.clone() };
        match rounds.first() {
            Some(round) => self.person("quote", &citation, round.moment),
            None => Err(Refusal::new("quote", Unfounded::TooEarly)),
        }
    }

    fn option<'a>(&self, held: &'a TrackedClaim, number: usize, said: &Utterance) -> Checked<&'a Choice> {
        let missing = || Refusal::new("option", format_args!("{} has no option {number}", held.id));
        let posed = held.challenges.last().ok_or_else(missing)?;
        let option = posed.challenge.options.get(number.wrapping_sub(1)).ok_or_else(missing)?;
        let command = option.look_again.as_ref().and_then(|look_again| look_again.command.as_ref());
        let offers_it =
            |reply: &str| conveys(reply, &option.does) && command.is_none_or(|command| quotes(reply, command));
        let unseen = format_args!("option {number} was not put to the person; show the round word for word");
        require(self.had_seen(said, &posed.shown, offers_it), "option", unseen).map(|()| option)
    }

    fn condition_of(&self, reading: &Reading, chosen: Option<&Choice>, said: &Utterance) -> Checked<Option<Condition>> {
        if let Some(offered) = chosen.and_then(|option| option.look_again.as_ref()) {
            return self.condition(offered).map(Some);
        }
        let Some(own) = &reading.look_again else { return Ok(None) };
        let is_approved = own.command.as_ref().is_none_or(|command| quotes(said.words(), command));
        require(is_approved, "look_again.command", "the person did not name that command; leave it out")?;
        self.condition(own).map(Some)
    }
}

fn answer_of(reading: &Reading, chosen: Option<&Choice>, said: &Utterance, words: &Words) -> Checked<ClaimAnswer> {
    let deficit = match chosen.map_or(&reading.hand_to, |option| &option.hand_to) {
        None => return Ok(ClaimAnswer::Synthesis { words: words.quote.clone() }),
        Some(deficit) => deficit.clone(),
    };
    require(deficit != Deficit::Suspect, "hand_to", "that is this protocol; use the kind vet-here")?;
    if let Deficit::Named(name) = &deficit {
        filled("hand_to", name)?;
        let is_theirs = quotes(&said.words().to_lowercase(), &name.to_lowercase());
        require(is_theirs, "hand_to", "it is missing-fact, convention, or a name in the person's own words")?;
    }
    Ok(ClaimAnswer::Elsewhere { deficit })
}
