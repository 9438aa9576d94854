//! Defects that a reply admits and does not mend in the same breath.

use owed_ledger::{Act, Intent, ItemKind, Via, Weight};

use crate::cues::Cue;
use crate::scene::Scene;
use crate::text::{Document, Keywords, LineKind};

const PROBLEMS_MAX: usize = 3;

pub(super) fn read(scene: &mut Scene, document: &Document) {
    // In the middle of its work an agent names a problem in order to fix it.
    if !scene.is_last_word() {
        return;
    }
    let admissions = document.sentences.iter().enumerate().filter(|(index, sentence)| {
        let mut rest_of_line = document.sentences[index + 1..].iter().take_while(|next| next.line == sentence.line);
        sentence.has_any(&[Cue::Unresolved, Cue::Trouble])
            && !sentence.is_question
            && !sentence.has(Cue::NoTrouble)
            && !document.leads_in(sentence)
            && document.line_of(sentence).kind != LineKind::Heading
            && !rest_of_line.any(|next| next.has(Cue::Mended))
    });
    for (_, sentence) in admissions.take(PROBLEMS_MAX) {
        let about = Keywords::of(document.text_of(sentence));
        let earlier = scene.open().filter(|item| item.kind == ItemKind::ReportProblem && item.via == Via::Prose);
        for earlier in earlier.filter(|item| Keywords::of(&item.text).resemble(&about)) {
            if scene.wrote(earlier) && !scene.has_linked(earlier) {
                scene.supersede(earlier.id, 0.8, "it was reported again");
            }
        }
        let weight = if sentence.has(Cue::Unresolved) { Weight::Needed } else { Weight::Minor };
        let act = scene.act(Intent::ReportProblem, Via::Prose, sentence.range.clone());
        scene.push(Act { weight, ..act });
    }
}
