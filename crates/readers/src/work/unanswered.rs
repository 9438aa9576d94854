//! What an agent's work does to an ask that still waits on the person.

use owed_ledger::{Intent, Item, ItemKind, Reason, Via, Weight};

use super::Verdict;
use crate::cues::Cue;
use crate::history::is_write;
use crate::scene::{BY_RULE, Scene};
use crate::text::{Document, Keywords, Sentence};
use crate::tracks::deeds;

/// The agent answered its own ask, or did the work, before the person had said anything.
pub(super) fn judge(scene: &Scene, reply: &Document, ask: &Item) -> Option<Verdict> {
    if ask.weight == Weight::Minor || ask.went_ahead || scene.history.heard_since(ask) || scene.turn.origin.is_prompt()
    {
        return None;
    }
    if reply.sentences.iter().take(2).any(|sentence| sentence.has(Cue::GoingAhead) && !sentence.is_question) {
        return Some((Intent::Approve, BY_RULE, Reason::AnsweredItself));
    }
    let is_about_work = matches!(ask.kind, ItemKind::Offer | ItemKind::Propose) || ask.via != Via::Prose;
    (is_about_work && does_it(scene, reply, ask)).then_some((Intent::Fulfil, BY_RULE, Reason::DidItUnasked))
}

fn does_it(scene: &Scene, reply: &Document, ask: &Item) -> bool {
    if scene.tracks.of(ask).is_some_and(|(_, matter)| scene.history.shipped.made_since(ask, &matter.steps) > 0) {
        return true;
    }
    let about = Keywords::of_item(ask);
    let doing = Keywords::of_all(deeds(scene.turn).chain([reply.text]));
    if scene.turn.events.iter().any(is_write) {
        about.shared(&doing) * 3 >= about.len().max(1)
    } else if scene.is_last_word() {
        let says_so =
            |sentence: &Sentence| sentence.has(Cue::Done) && about.resemble(&Keywords::of(reply.text_of(sentence)));
        reply.sentences.iter().any(says_so)
    } else {
        about.resemble(&doing)
    }
}
