//! The person's rules once they are found, by marks or in prose: how far each reaches, what ends it, and what breaks it.

use owed_evidence::rule::{self, Ban, Watch};
use owed_ledger::{Intent, ItemId, Link, Reach, ReadBy, Reason, Side, Standing, StandingState, Via};
use serde::{Deserialize, Serialize};

use crate::context::{BY_RULE, Context};
use crate::cues::Cue;
use crate::text::{Document, Keywords};

const WATCHES_MAX: usize = 64;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rules {
    watches: Vec<Watch>,
    /// The latest breach of each rule that has one.
    breaches: Vec<(ItemId, ItemId)>,
}

/// Which of the rules the words of a lift end: those that hold all of its subject, and the least besides.
pub fn lifted_by<'a>(lift: &str, rules: impl IntoIterator<Item = &'a Standing>) -> Vec<ItemId> {
    let (subject, is_revoking) = (subject(lift), Document::parse(lift).has(Cue::Revoke));
    let fit = |rule: &Standing| {
        let own = self::subject(&rule.text);
        // "From now on you can run the tests" takes nothing from "always run the tests".
        let can_end = !subject.is_empty() && (is_revoking || !rule::bans(&rule.text, &rule.terms).is_empty());
        (can_end && subject.shared(&own) == subject.len()).then_some((own.len(), rule.id))
    };
    let fitting: Vec<(usize, ItemId)> = rules.into_iter().filter_map(fit).collect();
    let least = fitting.iter().map(|&(length, _)| length).min();
    fitting.into_iter().filter(|&(length, _)| Some(length) == least).map(|(_, id)| id).collect()
}

fn subject(words: &str) -> Keywords {
    let words = words.replace(['`', '"', '“', '”'], " ");
    let document = Document::parse(&words);
    let beyond = document.sentences.iter().flat_map(|sentence| document.words_beyond(sentence, &[Cue::AboutRules]));
    Keywords::of_all(beyond.map(|word| &words[word.range.clone()]))
}

/// Completes the acts of a prompt that set or end a rule.
pub(crate) fn complete(context: &mut Context) {
    let ledger = context.ledger;
    let in_force = || ledger.recent_standings().filter(|it| it.is_persons_rule() && it.state == StandingState::InForce);
    let mut replaced = Vec::new();
    // A stored reading gives each fragment an intent, and no terms.
    let read_by = context.turn.reading.as_ref().map(|reading| reading.by);
    for act in context.reading.acts.iter_mut().filter(|act| matches!(act.intent, Intent::Constrain | Intent::Withdraw))
    {
        let words = Document::parse(&act.text);
        act.terms.lifts |= read_by.is_some() && act.intent == Intent::Withdraw && words.has(Cue::Revoke);
        if act.intent == Intent::Constrain {
            let is_only_models_view = read_by == Some(ReadBy::Model)
                && !words.has(Cue::Rule)
                && !rule::bans_in(&act.text).iter().any(Ban::is_policy);
            if is_only_models_view || words.has(Cue::ForNow) || words.has(Cue::ThisConversation) {
                act.terms.reach = Reach::Conversation;
            } else if words.has(Cue::Everywhere) {
                act.terms.reach = Reach::Everywhere;
            }
            let older = in_force().filter(|older| older.terms.reach <= act.terms.reach);
            replaced.extend(older.filter(|older| rule::contradicts(&act.text, &older.text)).map(|older| older.id));
        } else if act.terms.lifts {
            // "Forget that rule" means the latest.
            let latest = in_force().next().filter(|_| subject(&act.text).is_empty()).map(|rule| rule.id);
            let named = lifted_by(&act.text, in_force()).into_iter().chain(latest);
            act.links.extend(named.map(|rule| Link::inferred(rule, BY_RULE, Reason::CalledOff)));
        }
    }
    for older in replaced {
        let act = context.keyed_act(Intent::Withdraw, Via::Prose, &format!("replaces {older}"), "");
        context.push(act.linked(Link::inferred(older, BY_RULE, Reason::RuleReplaced)));
    }
}

impl Rules {
    /// Lists the calls that break a rule of this conversation. While one breach of a rule is open, it stands for the next.
    pub(crate) fn read(&mut self, context: &mut Context) {
        let ledger = context.ledger;
        if context.side() == Side::Person {
            let holds = |id| ledger.recent_standings().any(|it| it.id == id && it.state == StandingState::InForce);
            self.watches.retain(|watch| holds(watch.rule));
            for act in context.reading.acts.iter().filter(|act| act.intent == Intent::Constrain) {
                self.watches.extend(Watch::all_of(act.id, &act.text, &act.terms, None));
            }
            self.watches.drain(..self.watches.len().saturating_sub(WATCHES_MAX));
        }
        for (index, breach) in Watch::follow(&mut self.watches, context.turn) {
            let id = self.watches[index].rule;
            let rule = ledger.recent_standings().find(|rule| rule.id == id && rule.state == StandingState::InForce);
            self.breaches.retain(|&(_, item)| ledger.unsettled(item).is_some_and(|item| item.is_open()));
            if let Some(rule) = rule.filter(|_| self.breaches.iter().all(|&(broken, _)| broken != id)) {
                self.breaches.push((id, context.push(breach.act(&rule.text))));
            }
        }
    }
}
