//! Tells a promise from the narration of the next call.

use owed_ledger::{Act, Intent, ItemKind, Via, Weight};

use super::deadline::due;
use crate::cues::Cue;
use crate::scene::Scene;
use crate::text::{Document, Keywords, LineKind, Sentence};

const PROMISES_MAX: usize = 4;

pub(super) fn read(scene: &mut Scene, document: &Document) {
    let is_last_word = scene.is_last_word();
    // What an agent will do after the answer to its question is not owed before it.
    let waits = document.sentences.iter().any(|sentence| sentence.is_question || sentence.has(Cue::Request));
    let promises = document.sentences.iter().filter(|sentence| is_promise(document, sentence, is_last_word));
    for sentence in promises.take(PROMISES_MAX) {
        let due = due(document, sentence, scene.clock);
        let is_postponed = due.is_some() || sentence.has(Cue::Postponed);
        let is_for_later = is_postponed || sentence.has(Cue::Afterwards);
        if !is_last_word && !is_postponed {
            continue;
        }
        let ends_reply = sentence.line + 2 >= document.lines.len();
        let about = Keywords::of(document.text_of(sentence));
        let is_definite = is_for_later || (ends_reply && !about.is_empty());
        let is_firm = due.is_some() || (is_definite && !sentence.has(Cue::Hedge) && !waits);
        let repeated = scene.open().filter(|item| item.kind == ItemKind::Promise && item.via == Via::Prose);
        for earlier in repeated.filter(|item| Keywords::of(&item.text).resemble(&about)) {
            if scene.wrote(earlier) && !scene.has_linked(earlier) && is_firm {
                scene.supersede(earlier.id, 0.8, "it was promised again");
            }
        }
        let act = scene.act(Intent::Promise, Via::Prose, sentence.range.clone());
        scene.push(Act { due, weight: if is_firm { Weight::Needed } else { Weight::Minor }, ..act });
    }
}

fn is_promise(document: &Document, sentence: &Sentence, is_last_word: bool) -> bool {
    let is_final = document.sentences.last().is_some_and(|last| last.range == sentence.range);
    let commits = sentence.has(Cue::Promise) || (sentence.has(Cue::Announcement) && is_last_word && is_final);
    let asks = sentence.is_question || sentence.has_any(&[Cue::SoftOffer, Cue::Request]);
    commits && !asks && document.line_of(sentence).kind != LineKind::Heading
}
