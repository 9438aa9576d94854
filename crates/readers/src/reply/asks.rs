//! Finds what a reply asks of its reader. A question with its options and rephrasings is one ask.

mod form;
mod wording;

use std::ops::Range;

use owed_ledger::{Act, Choice, Event, Intent, Via, Weight};

use self::form::Form;
use super::options;
use crate::cues::Cue;
use crate::scene::Scene;
use crate::text::{Document, LineKind, Sentence};

const ASKS_MAX: usize = 12;

struct Ask {
    /// The strongest form among its sentences.
    form: Form,
    /// Indices of its sentences, in order.
    sentences: Vec<usize>,
    /// The lines of the list that it introduces.
    list: Range<usize>,
}

impl Ask {
    fn has_in_list(&self, document: &Document, sentence: &Sentence) -> bool {
        sentence.line < self.list.end && self.sentences.iter().all(|&own| document.sentences[own].line != sentence.line)
    }
}

pub(super) fn read(scene: &mut Scene, document: &Document) {
    // A dialog or a plan is the ask, and the words before it only introduce it.
    if scene.turn.events.iter().any(|event| matches!(event, Event::Dialog { .. } | Event::Plan { .. })) {
        return;
    }
    let mut asks = gather(document, scene.is_last_word());
    // Beside a real ask, an offer or a polite ending is the same ask in other words.
    if asks.iter().any(|ask| ask.form.is_needed()) {
        asks.retain(|ask| ask.form.is_needed());
    } else {
        asks = asks.into_iter().max_by_key(|ask| ask.form).into_iter().collect();
    }
    for ask in asks.iter().take(ASKS_MAX) {
        let act = act(scene, document, ask);
        let to_agent = scene.is_to_agent();
        scene.reading.waits_on_person |= act.weight == Weight::Needed && scene.is_last_word() && !to_agent;
        if to_agent && act.intent == Intent::AskAction {
            scene.push(Act { intent: Intent::Delegate, parent: scene.delegation_held(), ..act });
        } else {
            scene.push(act);
        }
    }
}

fn gather(document: &Document, is_last_word: bool) -> Vec<Ask> {
    let mut asks: Vec<Ask> = Vec::new();
    let ending = form::ending(document);
    for (index, sentence) in document.sentences.iter().enumerate() {
        if asks.last().is_some_and(|ask| ask.has_in_list(document, sentence)) {
            continue;
        }
        let Some(form) = form::of(document, index, is_last_word, ending) else { continue };
        let list = list_introduced(document, index);
        if document.leads_in(sentence) && form != Form::Choice && holds_questions(document, list.clone()) {
            continue;
        }
        if form == Form::Choice && are_separate_offers(document, list.clone()) {
            asks.extend(list.map(|line| Ask { form, sentences: vec![index], list: line..line + 1 }));
            continue;
        }
        match asks.last_mut().filter(|ask| is_same_ask(document, ask, sentence, form)) {
            Some(ask) => {
                ask.form = ask.form.max(form);
                ask.sentences.push(index);
                if ask.list.is_empty() {
                    ask.list = list;
                }
            }
            None => asks.push(Ask { form, sentences: vec![index], list }),
        }
    }
    asks
}

/// The list after the sentence's line, unless another sentence introduces it.
fn list_introduced(document: &Document, index: usize) -> Range<usize> {
    let line = document.sentences[index].line;
    let last =
        document.sentences_in(line..line + 1).last().filter(|last| last.range != document.sentences[index].range);
    if last.is_some_and(|last| last.has(Cue::Questions)) { 0..0 } else { options::list_after(document, line) }
}

fn holds_questions(document: &Document, lines: Range<usize>) -> bool {
    document.sentences_in(lines).iter().filter(|sentence| sentence.is_question).count() > 1
}

/// Bullets that each end in a question mark, with no "or" between them, can each be taken or left.
fn are_separate_offers(document: &Document, list: Range<usize>) -> bool {
    let is_offer = |line: usize| {
        let sentences = document.sentences_in(line..line + 1);
        document.lines[line].key.is_none()
            && matches!(sentences, [only] if only.is_question && !opens_with_or(document, only))
    };
    list.len() > 1 && list.into_iter().all(is_offer)
}

fn opens_with_or(document: &Document, sentence: &Sentence) -> bool {
    document.hits_of(sentence).iter().any(|hit| hit.cue == Cue::Either && hit.words.start == 0)
}

fn is_same_ask(document: &Document, ask: &Ask, sentence: &Sentence, form: Form) -> bool {
    let Some(last) = ask.sentences.last().map(|&index| &document.sentences[index]) else { return false };
    if last.line == sentence.line {
        return !(sentence.is_question && last.is_question && sentence.has(Cue::Further));
    }
    let (line, last_line) =
        (document.line_of(sentence), &document.lines[last.line.max(ask.list.end.saturating_sub(1))]);
    let is_near = line.paragraph <= last_line.paragraph + 2;
    let is_one_of_several = document.line_of(last).key.is_some() && sentence.is_question;

    let adds_nothing = sentence.has(Cue::Echo) && !is_one_of_several;
    // A question, its options at length, and then "Which do you want?".
    let closes_options = !is_one_of_several
        && line.key.is_none()
        && (sentence.has(Cue::Which) || (adds_nothing && !ask.list.is_empty()));
    let follows_up =
        (form < Form::Request || (form == Form::Request && ask.form <= form)) && line.kind == LineKind::Text;
    closes_options || (is_near && (opens_with_or(document, sentence) || adds_nothing || follows_up))
}

fn act(scene: &mut Scene, document: &Document, ask: &Ask) -> Act {
    let first = &document.sentences[ask.sentences[0]];
    let options = options(document, ask);
    let intent = match ask.form {
        Form::Offer if first.has(Cue::OpenQuestion) && options.is_empty() => Intent::Clarify,
        Form::Offer | Form::SoftOffer | Form::Choice => Intent::Offer,
        Form::Question if first.has(Cue::Request) => Intent::AskAction,
        Form::Question | Form::Closer => Intent::Clarify,
        Form::Request | Form::Imperative => Intent::AskAction,
    };
    // Separate offers share their lead-in, so each is known by its own line.
    let is_separate = ask.list.len() == 1 && ask.form == Form::Choice;
    let own = if is_separate { &document.lines[ask.list.start].range } else { &first.range };
    let is_optional = !ask.form.is_needed() || (ask.form == Form::Choice && first.has(Cue::SoftOffer));
    Act {
        text: wording::of(document, ask),
        weight: if is_optional { Weight::Minor } else { Weight::Needed },
        options,
        ..scene.act(intent, Via::Prose, own.clone())
    }
}

fn options(document: &Document, ask: &Ask) -> Vec<Choice> {
    let says = |cue: Cue| ask.sentences.iter().any(|&index| document.sentences[index].has(cue));
    let last = &document.sentences[ask.sentences[ask.sentences.len() - 1]];
    // The list under a request is its steps.
    if ask.form <= Form::Request && ask.form != Form::SoftOffer && !says(Cue::Echo) {
        return Vec::new();
    }
    let after = options::of_list(document, ask.list.clone());
    let looks_back = after.is_empty() && document.line_of(last).key.is_none() && says(Cue::OfThese);
    if looks_back { options::before(document, last.line) } else { after }
}
