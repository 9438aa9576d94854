//! What an agent's work does to an ask that still waits on the person.

use owed_ledger::{Intent, Item, Reason, Via, Weight};

use super::Verdict;
use crate::context::{BY_RULE, Context};
use crate::cues::Cue;
use crate::history::is_write;
use crate::text::{Document, Keywords, Sentence};
use crate::tracks::call_texts;

/// The agent answered its own ask, or did the work, before the person had said anything.
pub(super) fn judge(context: &Context, reply: &Document, ask: &Item) -> Option<Verdict> {
    let has_person_spoken = context.history.heard_since(ask) || context.turn.origin.is_prompt();
    if ask.weight == Weight::Minor || ask.went_ahead || has_person_spoken {
        return None;
    }
    if reply.sentences.iter().take(2).any(|sentence| sentence.has(Cue::GoingAhead) && !sentence.is_question) {
        return Some((Intent::Approve, BY_RULE, Reason::AnsweredItself));
    }
    let is_about_work = ask.kind.is_offer_or_proposal() || ask.via != Via::Prose;
    (is_about_work && does_it(context, reply, ask)).then_some((Intent::Fulfil, BY_RULE, Reason::DidItUnasked))
}

fn does_it(context: &Context, reply: &Document, ask: &Item) -> bool {
    if context.tracks.of(ask).is_some_and(|(_, topic)| context.history.shipped.made_since(ask, &topic.steps) > 0) {
        return true;
    }
    let about = Keywords::of_item(ask);
    let doing = Keywords::of_all(call_texts(context.turn).chain([reply.text]));
    if context.turn.events.iter().any(is_write) {
        about.shared(&doing) * 3 >= about.len().max(1)
    } else if context.is_last_word() {
        let says_so =
            |sentence: &Sentence| sentence.has(Cue::Done) && about.resemble(&Keywords::of(reply.text_of(sentence)));
        reply.sentences.iter().any(says_so)
    } else {
        about.resemble(&doing)
    }
}
