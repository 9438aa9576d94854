//! Defects that a reply admits and does not mend in the same breath.

use owed_ledger::{Act, Intent, ItemKind, Via, Weight};

use crate::cues::Cue;
use crate::scene::Scene;
use crate::text::{Document, Keywords, LineKind, Sentence};

const PROBLEMS_MAX: usize = 3;

pub(super) fn read(scene: &mut Scene, document: &Document) {
    let is_last_word = scene.is_last_word();
    let weighed = document
        .sentences
        .iter()
        .enumerate()
        .filter_map(|(index, sentence)| Some((sentence, weight(document, index)?)));
    // In the middle of its work an agent names a problem in order to fix it, unless it sets the problem aside.
    let admissions =
        weighed.filter(|(sentence, _)| is_last_word || (sentence.has(Cue::Unresolved) && sentence.has(Cue::SetAside)));
    for (sentence, weight) in admissions.take(PROBLEMS_MAX) {
        let about = Keywords::of(document.text_of(sentence));
        let earlier = scene.open().filter(|item| item.kind == ItemKind::ReportProblem && item.via == Via::Prose);
        let earlier: Vec<_> = earlier.filter(|item| Keywords::of(&item.text).resemble(&about)).collect();
        if !is_last_word && !earlier.is_empty() {
            continue;
        }
        for earlier in earlier {
            if scene.wrote(earlier)
                && !scene.has_linked(earlier)
                && (weight == Weight::Needed || earlier.weight == weight)
            {
                scene.supersede(earlier.id, 0.8, "it was reported again");
            }
        }
        let act = scene.act(Intent::ReportProblem, Via::Prose, sentence.range.clone());
        scene.push(Act { weight, ..act });
    }
}

/// `None` unless the sentence admits a problem.
fn weight(document: &Document, index: usize) -> Option<Weight> {
    let sentence = &document.sentences[index];
    let weight = match () {
        () if sentence.has(Cue::Unresolved) || opens_defects(document, index) => Weight::Needed,
        () if sentence.has(Cue::Trouble) => Weight::Minor,
        () => return None,
    };
    let mut rest_of_line = document.sentences[index + 1..].iter().take_while(|next| next.line == sentence.line);
    let is_title = document.leads_in(sentence) || document.line_of(sentence).kind == LineKind::Heading;
    // "If it still fails" admits nothing, and "it still fails if" does.
    let mut cues = document.hits_of(sentence).iter().map(|hit| hit.cue);
    let first = cues.find(|cue| matches!(cue, Cue::Unresolved | Cue::Trouble | Cue::NoTrouble));
    let is_imagined = first == Some(Cue::NoTrouble) && sentence.has_any(&[Cue::Unresolved, Cue::Trouble]);
    let is_over = is_imagined || sentence.has(Cue::Mended) || rest_of_line.any(|next| next.has(Cue::Mended));
    (!is_title && !is_over && !sentence.is_question).then_some(weight)
}

/// Whether it is the first sentence under a heading such as "Known issues".
fn opens_defects(document: &Document, index: usize) -> bool {
    let is_title =
        |title: &Sentence| document.leads_in(title) || document.words_beyond(title, &[Cue::Defects]).next().is_none();
    let before = index.checked_sub(1).map(|before| &document.sentences[before]);
    before.is_some_and(|title| {
        let is_above = title.line + 1 == document.sentences[index].line;
        title.has(Cue::Defects) && !title.has(Cue::Mended) && is_above && is_title(title)
    })
}
