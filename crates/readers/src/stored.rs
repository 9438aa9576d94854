//! A reading that came with its turn. Its fragments are used as they stand.

use std::ops::Range;

use owed_ledger::{Fragment, Intent, ItemId, Link, ReadBy, Reading, Reason, Side, Via, Weight};

use crate::context::{BY_RULE, Context};
use crate::marks::{self, Marks};
use crate::text::Document;
use crate::{answer, prompt};

pub(crate) fn read(context: &mut Context, marks: &Marks, document: &Document, reading: &Reading) {
    let is_own = |fragment: &Fragment| reading.by == ReadBy::Person || !touches_paste(document.text, fragment);
    let acts = reading.fragments.iter().filter(|fragment| fragment.intent.is_act() && is_own(fragment));
    let (fragments, spans): (Vec<&Fragment>, Vec<_>) =
        acts.filter_map(|fragment| Some((fragment, (bytes(document.text, fragment)?, fragment.intent)))).unzip();
    let is_prompt = context.side() == Side::Person;
    let mut plain = answer::plain(context, document).filter(|_| is_prompt).map(|(_, link)| link);
    let is_linked_as_usual = is_prompt && reading.by == ReadBy::Feed && reading.pointers.is_empty();
    let mut inferred = if is_linked_as_usual { prompt::links(context, document, &spans) } else { Vec::new() };
    for (index, (fragment, (range, intent))) in fragments.into_iter().zip(spans).enumerate() {
        let named = fragment.answers.iter().copied();
        let links: Vec<Link> = if reading.by == ReadBy::Person {
            named.map(|item| Link::manual(item, Reason::Corrected)).collect()
        } else {
            let pointed =
                pointed_at(context, marks, reading, fragment).map(|item| Link::explicit(item, Reason::Pointer));
            let judged = named.map(|item| Link::inferred(item, BY_RULE, Reason::ModelAnswered));
            let usual = inferred.extract_if(.., |(fragment, _)| *fragment == index).map(|(_, link)| link);
            pointed.into_iter().chain(plain.take()).chain(judged).chain(usual).collect()
        };
        let words = document.part(range.clone());
        let mut act = context.act(intent, Via::Prose, range);
        for mut link in links {
            if let Some(item) = context.ledger.unsettled(link.target).filter(|_| link.chosen.is_empty()) {
                link.chosen = answer::chosen(&words, item);
            }
            if act.links.iter().all(|surer| surer.target != link.target) {
                act.links.push(link);
            }
        }
        // A request of the person's is not listed while the agent works on it, however it was read.
        if is_prompt && reading.by != ReadBy::Person && context.turn.to.is_none() {
            act.weight = Weight::Minor;
        }
        context.push(act);
    }
}

/// The item named by the last pointer that begins before the fragment ends.
fn pointed_at(context: &Context, marks: &Marks, reading: &Reading, fragment: &Fragment) -> Option<ItemId> {
    let pointers = reading.pointers.iter().filter(|pointer| pointer.offset < fragment.end);
    let pointer = pointers.max_by_key(|pointer| pointer.offset)?;
    let mark = marks::mark(&pointer.mark).map(|(mark, _)| mark).or(Intent::from_name(&pointer.mark))?;
    marks.resolve(context, mark, pointer.turn.as_ref()).map(|item| item.id)
}

fn touches_paste(text: &str, fragment: &Fragment) -> bool {
    owed_text::pastes(text)
        .any(|paste| bytes(text, fragment).is_some_and(|own| own.start < paste.end && paste.start < own.end))
}

/// `None` for a fragment that holds nothing of the text.
fn bytes(text: &str, fragment: &Fragment) -> Option<Range<usize>> {
    let byte = |code_point: usize| text.char_indices().nth(code_point).map_or(text.len(), |(at, _)| at);
    Some(byte(fragment.start)..byte(fragment.end)).filter(|range| !range.is_empty())
}
