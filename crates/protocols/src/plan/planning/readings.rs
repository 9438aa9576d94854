//! Checks each reading against the turns, and works out what the person has settled.

use itertools::Itertools;
use owed_ledger::Origin;

use super::{Act, Pass, Reading};
use crate::ground::{Channel, Citation, Context, Moment, Utterance, quotes};
use crate::plan::contract::Fit;
use crate::plan::lines::{find, lines};
use crate::plan::settled::{AcceptanceChoice, Proposer, SetLine, Settled};
use crate::plan::sheet::option_letters;
use crate::plan::{Refusal, Said, Setback, Sheet};

/// Words that only agree, and so name no uncertainty.
const ASSENT: &str = "accept ahead anyway fine for go good i is it just ok okay please proceed run sure take that the \
    this plan unit yes";
const UNCERTAINTY_LETTERS_MIN: usize = 8;

pub(super) struct ReadingCheck<'a> {
    pub(super) context: &'a Context,
    pub(super) latest: Option<&'a Sheet>,
    pub(super) pass: &'a Pass,
}

pub(super) struct Taking {
    pub(super) said: Said,
    pub(super) keeps_start: bool,
    channel: Channel,
}

impl ReadingCheck<'_> {
    pub(super) fn stop(&self) -> Result<Option<Said>, Refusal> {
        self.readings(&[Act::Stop]).next().map(|reading| Ok(self.reply(reading)?.1)).transpose()
    }

    pub(super) fn returns_from(&self, stop: Option<&Said>) -> Result<bool, Refusal> {
        let (Some(stop), Some(reading)) = (stop, self.readings(&[Act::Return]).next()) else { return Ok(false) };
        let (_, said) = self.said(reading, Moment::START)?;
        let message = "those words do not come after the person's stop; wait until they return to the plan";
        (said.moment > stop.moment).then_some(true).ok_or_else(|| Refusal::new(message))
    }

    pub(super) fn taking(&self) -> Result<Option<Taking>, Refusal> {
        let Some(reading) = self.readings(&[Act::Take, Act::TakeAndKeepStart]).next() else { return Ok(None) };
        let (utterance, said) = self.reply(reading)?;
        if self.context.has_prompt_after(said.moment) {
            return Err(Refusal::new("the person has said more since; only their latest turn can take the plan"));
        }
        let keeps_start = self.readings(&[Act::TakeAndKeepStart]).next().is_some();
        Ok(Some(Taking { said, keeps_start, channel: utterance.channel() }))
    }

    /// Why the taking would take something that the person has not seen, if it would.
    ///
    /// The turn may itself settle acceptance or a fit, whose consequences every sheet shows.
    pub(super) fn unseen(&self, taking: &Taking) -> Option<Setback> {
        let (Pass { draft, start, agents, .. }, shown) = (self.pass, self.latest?);
        let is_same = draft.proposes_same_as(&shown.draft) && *start == shown.start;
        if !is_same || lines(draft, start, &shown.settled, agents) != shown.lines {
            return Some(Setback::Changed);
        }
        if self.pass.warnings.iter().any(|warning| !shown.warnings.contains(warning)) {
            return Some(Setback::NewWarning);
        }
        if taking.channel.is_direct() {
            return (!shown.printed).then_some(Setback::Changed);
        }
        // A host folds a tool's result away, so the person sees only what the agent wrote out.
        let between = self.context.turns().iter().take(taking.said.moment.position as usize);
        let replies = between.skip((shown.moment.position as usize).saturating_sub(1));
        let written: Vec<_> = replies.filter(|turn| turn.origin == Origin::Assistant).map(|turn| &*turn.text).collect();
        let written = written.join("\n");
        let commands = shown.lines.iter().filter_map(|line| line.command.as_ref());
        let mut vital = commands.chain(draft.units.iter().map(|unit| &unit.id));
        vital.find(|text| !quotes(&written, text)).map(|text| Setback::NotPassedOn { missing: text.clone() })
    }

    pub(super) fn settled(&self) -> Result<Settled, Refusal> {
        let mut settled = self.latest.map(|sheet| sheet.settled.clone()).unwrap_or_default();
        settled.fits.retain(|unit, _| self.is_as_shown(unit));
        settled.fitting.retain(|unit, _| self.is_as_shown(unit));
        settled.answers.retain(|text, _| self.pass.draft.questions.iter().any(|question| question.text == *text));
        self.settle_acceptance(&mut settled)?;
        self.settle_fits(&mut settled)?;
        self.settle_unjudged(&mut settled)?;
        self.settle_answers(&mut settled)?;
        self.settle_lines(&mut settled)?;
        Ok(settled)
    }

    fn settle_acceptance(&self, settled: &mut Settled) -> Result<(), Refusal> {
        for reading in self.readings(&[Act::StateAcceptance, Act::LeaveAcceptanceOpen, Act::WaiveAcceptance]) {
            let (_, said) = self.said(reading, Moment::START)?;
            let choice = match reading.act {
                Act::StateAcceptance => AcceptanceChoice::Stated(said.quote.clone()),
                Act::LeaveAcceptanceOpen => AcceptanceChoice::Reserved,
                _ => AcceptanceChoice::Waived,
            };
            if settled.acceptance.as_ref().is_some_and(|(was, by)| *was != choice && by.moment >= said.moment) {
                return Err(Refusal::new("the person has settled acceptance; only a later turn of theirs changes it"));
            }
            settled.acceptance = Some((choice, said));
        }
        Ok(())
    }

    fn settle_fits(&self, settled: &mut Settled) -> Result<(), Refusal> {
        for reading in self.readings(&[Act::AcceptFit]) {
            let (id, (_, said)) = (reading.line.as_deref().unwrap_or_default(), self.reply(reading)?);
            let unit =
                self.pass.draft.unit(id).filter(|unit| settled.fit_of(unit) != Some(Fit::Fits) && self.is_as_shown(id));
            let unit = unit
                .ok_or_else(|| Refusal::new(format!("the last sheet shows no unit `{id}` whose fit is in question")))?;
            if unit.fit != Some(Fit::Overflows) && !names_something(&said.quote, id) {
                return Err(Refusal::new(format!(
                    "agreeing is not enough for unit `{id}`: the words must say what is uncertain"
                )));
            }
            settled.fits.insert(id.to_owned(), said);
        }
        Ok(())
    }

    /// Words that name no unit are about all whose fit the draft leaves out.
    fn settle_unjudged(&self, settled: &mut Settled) -> Result<(), Refusal> {
        for reading in self.readings(&[Act::SayFits]) {
            let (_, said) = self.reply(reading)?;
            let mut units = self.latest.map(Sheet::unjudged).unwrap_or_default();
            units.retain(|id| self.is_as_shown(id) && reading.line.as_ref().is_none_or(|named| named == id));
            if units.is_empty() {
                return Err(Refusal::new("the last sheet shows no such unit whose fit nobody has judged"));
            }
            settled.fitting.extend(units.into_iter().map(|id| (id.to_owned(), said.clone())));
        }
        Ok(())
    }

    /// An option's letter stands for that option. Any other words are the answer as they are.
    fn settle_answers(&self, settled: &mut Settled) -> Result<(), Refusal> {
        for reading in self.readings(&[Act::Answer]) {
            let (number, (_, said)) = (reading.line.as_deref().unwrap_or_default(), self.reply(reading)?);
            let shown =
                number.parse::<usize>().ok().and_then(|it| self.latest?.draft.questions.get(it.checked_sub(1)?));
            let question = shown.ok_or_else(|| Refusal::new(format!("the last sheet has no question `{number}`")))?;
            let answer = match said.quote.to_lowercase().parse::<char>().ok().filter(char::is_ascii_lowercase) {
                None => &said.quote,
                Some(letter) => {
                    let chosen = question.options.iter().zip(option_letters()).find(|(_, its)| *its == letter);
                    &chosen.ok_or_else(|| Refusal::new(format!("question {number} has no option {letter}")))?.0.action
                }
            };
            // A draft that no longer asks has the answer in its own lines.
            if self.pass.draft.questions.iter().any(|still| still.text == question.text) {
                settled.answers.insert(question.text.clone(), (answer.clone(), said.clone()));
            }
        }
        Ok(())
    }

    /// A line that the person set changes, or goes, only by a later turn of theirs.
    fn settle_lines(&self, settled: &mut Settled) -> Result<(), Refusal> {
        let now = lines(&self.pass.draft, &self.pass.start, settled, self.pass.agents);
        let before = self.latest.map_or(&[][..], |sheet| &sheet.lines);
        let is_kept = |key: &str| find(before, key).zip(find(&now, key)).is_some_and(|(was, is)| was.says_same_as(is));
        let earlier = settled.lines.clone();
        for reading in self.readings(&[Act::Set]) {
            let (key, (_, said)) = (reading.line.as_deref().unwrap_or_default(), self.said(reading, Moment::START)?);
            if find(&now, key).or(find(before, key)).is_none() {
                let keys = now.iter().map(|line| &line.key).join(", ");
                return Err(Refusal::new(format!("no line has the id `{key}`; the ids are: {keys}")));
            }
            if earlier.get(key).is_none_or(|setting| setting.said.moment < said.moment) {
                let proposer = if is_kept(key) { Proposer::Draft } else { Proposer::Person };
                settled.lines.insert(key.to_owned(), SetLine { proposer, said });
            }
        }
        if let Some((key, setting)) =
            earlier.iter().find(|&(key, it)| !is_kept(key) && settled.lines.get(key) == Some(it))
        {
            let said = setting.said.cited();
            return Err(Refusal::new(format!(
                "the person set `{key}` with {said}; put it back, or quote a later turn of theirs that sets it"
            )));
        }
        settled.lines.retain(|key, _| find(&now, key).is_some());
        Ok(())
    }

    /// Whether the unit has the obligations and the fit that the latest sheet showed.
    fn is_as_shown(&self, id: &str) -> bool {
        let value = |draft: &crate::plan::Draft| {
            let unit = draft.unit(id)?;
            let obligations: Vec<_> =
                unit.covers().iter().filter_map(|id| Some(draft.obligation(id)?.lower())).collect();
            Some((unit.fit, obligations))
        };
        self.latest.is_some_and(|sheet| value(&sheet.draft) == value(&self.pass.draft))
    }

    fn readings(&self, acts: &[Act]) -> impl Iterator<Item = &Reading> {
        self.pass.readings.iter().filter(|reading| acts.contains(&reading.act))
    }

    /// Checks that the person said the reading's words after the latest sheet.
    fn reply(&self, reading: &Reading) -> Result<(Utterance, Said), Refusal> {
        let message = "the person has seen no sheet yet; show the first one, then wait for their reply";
        self.said(reading, self.latest.ok_or_else(|| Refusal::new(message))?.moment)
    }

    fn said(&self, reading: &Reading, after: Moment) -> Result<(Utterance, Said), Refusal> {
        let utterance = self.context.person(&Citation::of(&reading.quote), after);
        let utterance = utterance.map_err(|unfounded| Refusal::new(unfounded.to_string()))?;
        let (turn, moment) = (utterance.turn().clone(), utterance.moment());
        Ok((utterance, Said { turn, moment, quote: reading.quote.trim().to_owned() }))
    }
}

fn names_something(words: &str, unit: &str) -> bool {
    let words = words.replace(unit, " ").to_lowercase();
    let words = owed_text::words(&words).flat_map(|(word, _)| word.split(['\'', '’']));
    let telling = words.filter(|word| ASSENT.split(' ').all(|assent| assent != *word));
    telling.map(|word| word.chars().count()).sum::<usize>() >= UNCERTAINTY_LETTERS_MIN
}
