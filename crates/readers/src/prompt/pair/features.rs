//! What the scores know of an ask and the turn that may answer it.

use owed_ledger::{Event, Intent, ItemKind, Reason, Weight};

use super::{Pair, Prompt};
use crate::context::Context;
use crate::cues::Cue;
use crate::prompt::part::Part;
use crate::score::{Feature, Subject, Wording, down, free, magnitude, share, up};
use crate::text::Keywords;
use crate::{history, shipping};

/// How many of the turn's first sentences have their words weighed.
const SENTENCES_MAX: usize = 3;

impl Pair<'_> {
    /// `answers_another` says that the turn has already settled a newer ask.
    pub(in crate::prompt) fn features(&self, context: &Context, answers_another: bool) -> Vec<Feature> {
        let [answers, consents, ..] = self.odds(context);
        let mut features = Vec::with_capacity(64);
        features.extend([
            up("odds of an answer", answers),
            free("odds of a yes", consents),
            free("answers another", answers_another),
        ]);
        features.extend(self.of_ask(context));
        features.extend(self.of_turn(context));
        features.extend(self.of_both(context));
        features
    }

    fn odds(&self, context: &Context) -> [f32; 6] {
        let mut bag = context.scorer.bag(Wording::Answer);
        let (turn, kind) = (self.prompt.document, self.item.kind as u8);
        bag.fact(1, u64::from(kind) * 2 + u64::from(self.is_meant()));
        bag.fact(2, context.history.age(self.item).min(3) as u64);
        self.asked.sentences.iter().take(2).for_each(|sentence| bag.cues(3, &self.asked, sentence));
        if self.place().is_some() || self.is_meant() {
            self.asked.sentences.iter().take(1).for_each(|sentence| bag.sentence(7, &self.asked, sentence));
            for (place, sentence) in turn.sentences.iter().take(SENTENCES_MAX).enumerate() {
                bag.sentence(4 + u8::from(place > 0), turn, sentence);
            }
            bag.fact(64 + kind, self.prompt.parts.len().min(3) as u64);
            if let Some(first) = turn.sentences.first() {
                bag.cues(16 + kind, turn, first);
                bag.fact(6, turn.words_of(first).first().map_or(0, |word| word.hash));
            }
            let intents = self.prompt.parts.iter().take(2).map(|part| part.intent as u64);
            intents.zip([32, 48]).for_each(|(intent, role)| bag.fact(role + kind, intent));
        }
        bag.weigh(Subject::Item(self.item.id))
    }

    fn of_ask(&self, context: &Context) -> [Feature; 19] {
        let (item, says) = (self.item, |cue: Cue| self.asked.has(cue));
        [
            free("offer", item.kind.is_offer_or_proposal()),
            free("errand", item.kind == ItemKind::AskAction),
            up("likelihood", item.likelihood.unwrap_or(f32::from(item.weight == Weight::Needed))),
            down("age", magnitude(context.history.age(item))),
            up("open", item.is_open()),
            up("meant", self.is_meant()),
            down("newer asks", magnitude(self.place().unwrap_or(self.prompt.fresh.len()))),
            free("fresh asks", magnitude(self.prompt.fresh.len())),
            down("worked since", context.history.worked_since(item)),
            down("wrote since", context.history.wrote_since(item)),
            down("spoke since", context.history.spoke_since(item)),
            free("discussed", history::was_discussed(item)),
            free("has options", !item.options.is_empty()),
            free("either", says(Cue::Either)),
            up("what next", says(Cue::WhatNext)),
            up("asks for a view", says(Cue::Check)),
            free("open question", says(Cue::OpenQuestion)),
            free("shipping", shipping::cues().any(says)),
            free("keywords asked", magnitude(self.about.len())),
        ]
    }

    fn of_turn(&self, context: &Context) -> [Feature; 17] {
        let Prompt { document, parts, said, .. } = self.prompt;
        let opening = |intents: &[Intent]| parts.first().map_or(0.0, |first| first.probability(intents));
        let anywhere = |intents: &[Intent]| parts.iter().map(|part| part.probability(intents)).fold(0.0, f32::max);
        let own_bytes: usize = parts.iter().map(|part| part.range.len()).sum();
        let has_literal = document.text.contains(['/', '`', '@', '\\']) || document.text.contains("[Image");
        [
            free("fragments", magnitude(parts.len())),
            free("keywords said", magnitude(said.len())),
            down("opens with a question", parts.first().is_some_and(Part::is_question)),
            down("share of questions", share(parts.iter().filter(|part| part.is_question()).count(), parts.len())),
            down("turns aside", self.turns_aside()),
            up("opens approving", opening(&[Intent::Approve, Intent::Continue])),
            free("opens refusing", opening(&[Intent::Disagree, Intent::Defer, Intent::Withdraw])),
            free("opens directing", opening(&[Intent::Delegate, Intent::Extend, Intent::Prioritize])),
            free("opens telling", opening(&[Intent::Report, Intent::Explain])),
            free("opens complaining", opening(&[Intent::ReportProblem])),
            free("proposes", anywhere(&[Intent::Propose, Intent::Redirect, Intent::Qualify])),
            up("says how it went", parts.iter().any(|part| part.words.has(Cue::DidIt))).because(&Reason::SaysHowItWent),
            up("gives a view", document.has(Cue::Opinion) || document.has(Cue::Lets)),
            free("share pasted", 1.0 - share(own_bytes, document.text.len())),
            free("names a thing", has_literal),
            free("command", history::command(context.turn).is_some()),
            down("queued", context.turn.events.contains(&Event::Queued)),
        ]
    }

    fn of_both(&self, context: &Context) -> [Feature; 17] {
        let Prompt { document, parts, said, topic, .. } = self.prompt;
        let topic = topic.get_or_init(|| Keywords::of(&context.history.reply));
        let closest = self.closest_part().map(|index| &parts[index].keywords);
        let shared = closest.map_or(0, |keywords| keywords.shared(&self.about));
        let is_asked_for = |event: &Event| matches!(event, Event::Shell { command } if self.about.occur_in(command));
        let is_named = |name: &str| self.about.occur_in(name) || topic.occur_in(name);
        let ran_it =
            context.turn.events.iter().any(is_asked_for) || history::command(context.turn).is_some_and(is_named);
        let stance = self.stance_part().and_then(|index| parts[index].stance_on(&self.about));
        let is_handed = document.text.contains(['/', '`', '@']) && self.item.kind != ItemKind::Offer && self.is_meant();
        let (asked, named) = (shipping::named(&self.asked), shipping::named(document));
        let in_command = history::command(context.turn)
            .is_some_and(|name| shipping::STEP_WORDS.iter().any(|word| name.contains(word)));
        let names_step = asked.iter().any(|step| named.contains(step)) || (in_command && !asked.is_empty());
        [
            up("names the same step", names_step).because(&Reason::SharesWords),
            up("share of the ask, pastes included", share(context.said().shared(&self.about), self.about.len())),
            up("keywords on the topic", magnitude(context.said().shared(topic))),
            free("keywords for each ask", magnitude(said.len() / self.prompt.fresh.len().max(1))),
            up("has its number", self.numbered_part().is_some()).because(&Reason::ByNumber),
            down("lacks its number", self.own_key().is_some() && self.numbered_part().is_none()),
            up("picks an option", self.picking_part().is_some()).because(&Reason::NamesOption),
            up("opens with a key", self.opens_with_key()).because(&Reason::OpensWithChoice),
            up("takes a stance", stance.is_some() && self.is_meant()).because(&Reason::TakesStance),
            up("says yes", stance == Some(Intent::Approve)),
            up("ran it", ran_it).because(&Reason::RanCommand),
            up("hands something over", is_handed).because(&Reason::HandsOver),
            up("shared keywords", magnitude(shared)).because(&Reason::SharesWords),
            up("share of the ask", share(said.shared(&self.about), self.about.len())).because(&Reason::SharesWords),
            up("share of the fragment", share(shared, closest.map_or(0, |keywords| keywords.len()))),
            up("share on the topic", if said.is_empty() { 1.0 } else { share(said.shared(topic), said.len()) }),
            free("English", document.language.is_english()),
        ]
    }
}
