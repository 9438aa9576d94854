//! What an agent's turn does to an ask that still waits on the person.

use owed_ledger::{Intent, Item, ItemKind, Via, Weight};

use super::{Verdict, deeds};
use crate::cues::Cue;
use crate::history::is_write;
use crate::scene::Scene;
use crate::text::{Document, Keywords, Sentence};
use crate::upkeep;

pub(super) fn judge(scene: &Scene, reply: &Document, ask: &Item) -> Option<Verdict> {
    if ask.weight == Weight::Minor {
        None
    } else if scene.history.heard_since(ask) {
        overtaken(scene, reply, ask)
    } else {
        went_ahead(scene, reply, ask).filter(|_| !ask.went_ahead)
    }
}

/// The agent answered its own ask, or did the work, before the person had said anything.
fn went_ahead(scene: &Scene, reply: &Document, ask: &Item) -> Option<Verdict> {
    if reply.sentences.iter().take(2).any(|sentence| sentence.has(Cue::GoingAhead) && !sentence.is_question) {
        return Some((Intent::Approve, 0.85, "the agent gave itself the answer"));
    }
    let is_about_work = matches!(ask.kind, ItemKind::Offer | ItemKind::Propose) || ask.via != Via::Prose;
    let about = Keywords::of_item(ask);
    let doing = Keywords::of_all(deeds(scene).chain([reply.text]));
    let does_it = if scene.turn.events.iter().any(is_write) {
        about.shared(&doing) * 3 >= about.len().max(1)
    } else if scene.is_last_word() {
        let says_so =
            |sentence: &Sentence| sentence.has(Cue::Done) && about.resemble(&Keywords::of(reply.text_of(sentence)));
        reply.sentences.iter().any(says_so)
    } else {
        about.resemble(&doing)
    };
    (is_about_work && does_it).then_some((Intent::Fulfil, 0.7, "the agent did the work that it had asked about"))
}

/// The person spoke without answering, and the agent's reply shows that the offer was not simply lost.
fn overtaken(scene: &Scene, reply: &Document, offer: &Item) -> Option<Verdict> {
    if offer.kind != ItemKind::Offer || offer.via != Via::Prose || !scene.is_last_word() {
        return None;
    }
    let about = Keywords::telling(&offer.text);
    let covers = |text: &str| Keywords::of(text).shared(&about) * 3 >= about.len().max(2) * 2;
    let mut reports = reply.sentences.iter().filter(|sentence| !sentence.is_question && !sentence.has(Cue::SoftOffer));
    if scene.history.wrote_since(offer) && reports.any(|sentence| covers(reply.text_of(sentence))) {
        return Some((Intent::Supersede, 0.65, "later work covered it"));
    }
    let asks_again =
        scene.reading.acts.iter().any(|act| act.intent == Intent::Offer && Keywords::of(&act.text).resemble(&about));
    let stays_on_it =
        scene.history.age(offer) <= 2 && !upkeep::was_discussed(offer) && !asks_again && covers(reply.text);
    stays_on_it.then_some((Intent::Qualify, 0.6, "the talk stayed on the same matter"))
}
