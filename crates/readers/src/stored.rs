//! A reading that came with its turn. Its fragments are used as they stand.

use std::ops::Range;

use owed_ledger::{Act, Fragment, Intent, ItemId, Link, ReadBy, Reading, Via};

use crate::answer;
use crate::marks::{self, Marks};
use crate::scene::Scene;
use crate::text::Document;

/// The model reader gives no probability of its own.
const MODEL_PROBABILITY: f32 = 0.85;

pub(crate) fn read(scene: &mut Scene, marks: &Marks, document: &Document, reading: &Reading) {
    let mut plain = answer::plain(scene, document).filter(|_| reading.by != ReadBy::Person);
    for fragment in reading.fragments.iter().filter(|fragment| fragment.intent.is_act()) {
        let Some(range) = bytes(document.text, fragment) else { continue };
        let words = Document::parse(&document.text[range.clone()]);
        let mut act = scene.act(fragment.intent, Via::Prose, range);
        let named = fragment.answers.iter().copied();
        if reading.by == ReadBy::Person {
            act.links.extend(named.map(|item| Link::manual(item, "you corrected the reading")));
        } else {
            act.links
                .extend(pointed_at(scene, marks, reading, fragment).map(|id| Link::explicit(id, "a pointer names it")));
            act.links.extend(plain.take().map(|(_, link)| link));
            let others: Vec<ItemId> = named.filter(|id| act.links.iter().all(|link| link.target != *id)).collect();
            let inferred = |item| Link::inferred(item, MODEL_PROBABILITY, "the model reader took it for the answer");
            act.links.extend(others.into_iter().map(inferred));
        }
        choose(scene, &words, &mut act);
        scene.push(act);
    }
}

/// The item named by the last pointer that begins before the fragment ends.
fn pointed_at(scene: &Scene, marks: &Marks, reading: &Reading, fragment: &Fragment) -> Option<ItemId> {
    let pointers = reading.pointers.iter().filter(|pointer| pointer.offset < fragment.end);
    let pointer = pointers.max_by_key(|pointer| pointer.offset)?;
    let mark = marks::mark(&pointer.mark).map(|(mark, _)| mark).or(Intent::from_name(&pointer.mark))?;
    marks.resolve(scene, mark, pointer.turn.as_ref()).map(|item| item.id)
}

fn choose(scene: &Scene, words: &Document, act: &mut Act) {
    for link in &mut act.links {
        link.chosen = scene.ledger.unsettled(link.target).map(|item| answer::chosen(words, item)).unwrap_or_default();
    }
}

/// `None` for a fragment that holds nothing of the text.
fn bytes(text: &str, fragment: &Fragment) -> Option<Range<usize>> {
    let byte = |code_point: usize| text.char_indices().nth(code_point).map_or(text.len(), |(at, _)| at);
    Some(byte(fragment.start)..byte(fragment.end)).filter(|range| !range.is_empty())
}
