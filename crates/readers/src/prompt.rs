//! Reads the person's unmarked prose: what it answers, and what it asks for.

mod linking;
mod pair;
mod part;
mod requests;
mod stated_rules;

use std::ops::Range;

use owed_ledger::{Act, Intent, Link, Via};

use self::part::Part;
use crate::answer;
use crate::context::Context;
use crate::text::Document;

/// The inferred links of fragments whose intents are given, each with its fragment's index.
pub(crate) fn links(
    context: &mut Context,
    document: &Document,
    fragments: &[(Range<usize>, Intent)],
) -> Vec<(usize, Link)> {
    let parts: Vec<Part> =
        fragments.iter().map(|(range, intent)| Part::stored(document.text, range.clone(), *intent)).collect();
    let answers = linking::answers(context, document, &parts).into_iter().filter(|answer| answer.settles());
    answers.map(|answer| (answer.part.unwrap_or(0), answer.link)).collect()
}

pub(crate) fn read(context: &mut Context, document: &Document) {
    let parts = part::split(document);
    if let Some((intent, link)) = answer::plain(context, document) {
        let act = context.act(intent, Via::Prose, 0..document.text.len());
        let distribution = parts.first().map(Part::likeliest).unwrap_or_default();
        context.push(Act { distribution, ..act.linked(link) });
        return;
    }
    let mut answers = linking::answers(context, document, &parts);
    let rules = stated_rules::find(document, &parts);
    for (index, part) in parts.iter().enumerate() {
        let own: Vec<_> = answers.extract_if(.., |answer| answer.part == Some(index)).collect();
        if own.iter().all(|answer| !answer.settles()) && !rules.iter().any(|rule| rule.is_all_of(part, document)) {
            let act = requests::act(context, part, &parts);
            context.push(act);
        }
        for answer in own {
            let act = part.act(context, answer.intent);
            context.push(act.linked(answer.link));
        }
    }
    rules.into_iter().for_each(|rule| rule.push(context));
    // What is left was answered by the turn as a whole: a pasted log, say.
    for answer in answers {
        let act = context.act(answer.intent, Via::Prose, 0..document.text.len());
        context.push(act.linked(answer.link));
    }
}
