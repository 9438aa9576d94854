//! What an agent's last word does to the items that it holds: questions, requests, agreements and promises.

use owed_ledger::{Intent, Item, ItemId, ItemKind, Weight};
use serde::{Deserialize, Serialize};

use super::{Verdict, deeds};
use crate::cues::Cue;
use crate::history::is_write;
use crate::scene::Scene;
use crate::text::{Document, Keywords, Sentence};
use crate::{answer, remember};

const TOUCHED_MAX: usize = 96;
/// A message with more requests than this is a specification.
const ERRANDS_MAX: usize = 5;
/// A reply this long can itself be the work: a draft, a list, an explanation.
const DELIVERY_BYTES_MIN: usize = 300;

/// The items that an agent's words or calls have mentioned since they opened.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Touched(Vec<ItemId>);

impl Touched {
    pub(super) fn note(&mut self, scene: &Scene, reply: &Document, item: &Item) {
        if item.kind.is_ask() || self.has(item) {
            return;
        }
        let about = Keywords::telling(&item.text);
        // "Fix it" and "Shall I do that?" have no words of their own to look for.
        let is_vague = || Keywords::of(&item.text).len() < 2 || Document::parse(&item.text).has(Cue::AsDescribed);
        if reply.mentions(&about) || deeds(scene).any(|deed| about.occur_in(deed)) || is_vague() {
            remember(&mut self.0, item.id, TOUCHED_MAX);
        }
    }

    fn has(&self, item: &Item) -> bool {
        self.0.contains(&item.id)
    }
}

pub(super) fn judge(scene: &Scene, reply: &Document, item: &Item, touched: &Touched) -> Option<Verdict> {
    let has_worked = scene.history.worked_since(item) || scene.turn.events.iter().any(is_write);
    let puts_off = scene.reading.acts.iter().any(|act| act.intent == Intent::Promise);
    let says_done = reply.has(Cue::Done);
    let delivers = || {
        (has_worked || says_done || (reply.text.len() >= DELIVERY_BYTES_MIN && !puts_off)) && !is_excepted(reply, item)
    };
    let stance = answer::opening_stance(reply);
    let (is_touched, is_minor) = (touched.has(item), item.weight == Weight::Minor);
    match item.kind {
        ItemKind::Clarify | ItemKind::AskAction if !puts_off || stance.is_some() || delivers() => {
            Some((stance.unwrap_or(Intent::Explain), 0.8, "the agent replied to it"))
        }
        ItemKind::Offer | ItemKind::Propose if !is_minor => Some((stance?, 0.8, "the agent replied to it")),
        ItemKind::Delegate if stance == Some(Intent::Disagree) && !has_worked => {
            Some((Intent::Disagree, 0.7, "the agent said no"))
        }
        ItemKind::Delegate if is_minor && !is_touched && has_worked && is_one_of_several(scene, item, touched) => {
            Some((Intent::Prioritize, 0.6, "the agent dealt with the rest of your message and never mentioned this"))
        }
        ItemKind::Delegate if (is_touched || is_minor || (says_done && item.addressed)) && delivers() => {
            Some((Intent::Report, 0.75, "the agent worked on it and reported back"))
        }
        ItemKind::Agreement if is_touched && delivers() => {
            Some((Intent::Fulfil, 0.8, "the agent worked on it and reported back"))
        }
        ItemKind::Promise if is_touched && delivers() => {
            Some((Intent::Fulfil, 0.7, "the agent came back to it and reported"))
        }
        _ => None,
    }
}

/// Whether the reply says of this very item that it is not done, or is still to come.
fn is_excepted(reply: &Document, item: &Item) -> bool {
    let excepts =
        |sentence: &&Sentence| sentence.has(Cue::NotDone) || (sentence.has(Cue::Promise) && !sentence.has(Cue::Hedge));
    let mut exceptions = reply.sentences.iter().filter(excepts);
    exceptions.any(|sentence| Keywords::of(&item.text).resemble(&Keywords::of(reply.text_of(sentence))))
}

/// Whether it is one of a few requests that one message strung together, and the agent has taken up another.
fn is_one_of_several(scene: &Scene, item: &Item, touched: &Touched) -> bool {
    let is_request = |other: &&Item| other.opened.position == item.opened.position && other.kind == ItemKind::Delegate;
    let requests: Vec<&Item> = scene.open().filter(is_request).collect();
    let is_strung_on = |request: &&Item| {
        let words = Document::parse(&request.text);
        words.has(Cue::AndAlso) || words.lines.iter().any(|line| line.key.is_some())
    };
    let words = Document::parse(&item.text);
    words.sentences.first().is_some_and(|first| first.has(Cue::Errand) && !words.leads_in(first))
        && requests.len() <= ERRANDS_MAX
        && requests.iter().any(|request| touched.has(request))
        && requests.iter().any(is_strung_on)
}
