//! Finds what a reply asks of its reader. A question with its options and rephrasings is one ask.

mod form;

use std::ops::Range;

use owed_ledger::{Act, Event, Intent, TEXT_CHARS_MAX, Via, Weight, clip};

use self::form::Form;
use super::options;
use crate::cues::Cue;
use crate::scene::Scene;
use crate::text::{Document, Keywords, LineKind, Sentence};

const ASKS_MAX: usize = 12;
/// An ask such as "Thoughts?" is shown after the sentence that it refers to, if that is no longer than this.
const CONTEXT_BYTES_MAX: usize = 200;
const LIST_CHARS_MAX: usize = 240;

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
        let to_agent = scene.turn.to.as_ref().is_some_and(|name| !scene.history.is_person(name));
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
    let follows_up =
        (form < Form::Request || (form == Form::Request && ask.form <= form)) && line.kind == LineKind::Text;
    is_near && (opens_with_or(document, sentence) || adds_nothing || follows_up)
}

fn act(scene: &mut Scene, document: &Document, ask: &Ask) -> Act {
    let sentences = || ask.sentences.iter().map(|&index| &document.sentences[index]);
    let first = &document.sentences[ask.sentences[0]];
    let intent = match ask.form {
        Form::Offer | Form::SoftOffer | Form::Choice => Intent::Offer,
        Form::Question if first.has(Cue::Request) => Intent::AskAction,
        Form::Question | Form::Closer => Intent::Clarify,
        Form::Request | Form::Imperative => Intent::AskAction,
    };
    // Separate offers share their lead-in, so each is known by its own line.
    let own = if ask.list.len() == 1 && ask.form == Form::Choice {
        &document.lines[ask.list.start].range
    } else {
        &first.range
    };
    let mut act = scene.act(intent, Via::Prose, own.clone());
    act.text = clip(&words(document, ask), TEXT_CHARS_MAX);
    let is_optional = ask.form == Form::Choice && first.has(Cue::SoftOffer);
    act.weight = if ask.form.is_needed() && !is_optional { Weight::Needed } else { Weight::Minor };
    let key = document.line_of(first).key.as_ref();
    if intent != Intent::AskAction || sentences().any(|sentence| sentence.has(Cue::Echo)) {
        act.options = options::of_list(document, ask.list.clone());
        if act.options.is_empty() && key.is_none() && sentences().any(|sentence| sentence.has(Cue::OfThese)) {
            act.options = options::before(document, first.line);
        }
    }
    if let Some(key) = key {
        act.text = clip(&format!("{key}. {}", act.text), TEXT_CHARS_MAX);
    }
    act
}

/// The ask's sentences, with what it takes to understand them.
fn words(document: &Document, ask: &Ask) -> String {
    let mut parts: Vec<String> = Vec::new();
    for &index in &ask.sentences {
        let sentence = &document.sentences[index];
        parts.push(document.text_of(sentence).to_owned());
        if document.leads_in(sentence) {
            let follows = if ask.list.is_empty() { sentence.line + 1..sentence.line + 2 } else { ask.list.clone() };
            let lines =
                document.lines.get(follows).unwrap_or_default().iter().filter(|line| line.kind != LineKind::Table);
            let entries = lines.map(|line| document.text[line.range.clone()].trim_matches('`').trim());
            parts.push(clip(&entries.collect::<Vec<_>>().join("; "), LIST_CHARS_MAX));
        }
    }
    let first = &document.sentences[ask.sentences[0]];
    let before = ask.sentences[0].checked_sub(1).map(|index| &document.sentences[index]);
    let context = before.filter(|before| before.line == first.line && before.range.len() <= CONTEXT_BYTES_MAX);
    if let Some(context) = context.filter(|_| Keywords::of_all(parts.iter().map(String::as_str)).len() < 2) {
        parts.insert(0, document.text_of(context).to_owned());
    }
    parts.join(" ").replace("**", "")
}
