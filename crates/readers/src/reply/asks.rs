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
        if asks.last().is_some_and(|ask| ask.list.contains(&sentence.line)) {
            continue;
        }
        let Some(form) = form::of(document, index, is_last_word, ending) else { continue };
        let list = list_introduced(document, index);
        if !sentence.is_question && form != Form::Choice && holds_questions(document, list.clone()) {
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

fn is_same_ask(document: &Document, ask: &Ask, sentence: &Sentence, form: Form) -> bool {
    let Some(last) = ask.sentences.last().map(|&index| &document.sentences[index]) else { return false };
    if last.line == sentence.line {
        return !(sentence.is_question && last.is_question && sentence.has(Cue::Further));
    }
    let (line, last_line) =
        (document.line_of(sentence), &document.lines[last.line.max(ask.list.end.saturating_sub(1))]);
    let is_near = line.paragraph <= last_line.paragraph + 2;
    let is_one_of_several = document.line_of(last).key.is_some() && sentence.is_question;
    let opens_with_or = document.hits_of(sentence).iter().any(|hit| hit.cue == Cue::Either && hit.words.start == 0);
    let adds_nothing = sentence.has(Cue::Echo) && !is_one_of_several;
    let follows_up = form <= Form::Request && line.kind == LineKind::Text;
    is_near && (opens_with_or || adds_nothing || follows_up)
}

fn act(scene: &mut Scene, document: &Document, ask: &Ask) -> Act {
    let sentences = || ask.sentences.iter().map(|&index| &document.sentences[index]);
    let first = &document.sentences[ask.sentences[0]];
    let intent = match ask.form {
        Form::Offer | Form::SoftOffer | Form::Choice => Intent::Offer,
        Form::Question if first.has(Cue::Request) => Intent::AskAction,
        Form::Question | Form::Closer => Intent::Clarify,
        Form::Request | Form::Instruction => Intent::AskAction,
    };
    let mut act = scene.act(intent, Via::Prose, first.range.clone());
    act.text = clip(&words(document, ask), TEXT_CHARS_MAX);
    act.weight = if ask.form.is_needed() { Weight::Needed } else { Weight::Minor };
    act.label = document.line_of(first).key.clone();
    if intent != Intent::AskAction || sentences().any(|sentence| sentence.has(Cue::Echo)) {
        act.options = options::of_list(document, ask.list.clone());
        if act.options.is_empty() && act.label.is_none() && sentences().any(|sentence| sentence.has(Cue::OfThese)) {
            act.options = options::before(document, first.line);
        }
    }
    if let Some(key) = act.label.take() {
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
