//! Whether one sentence asks something of the reader, and how.

use crate::cues::Cue;
use crate::reply::options;
use crate::text::{Document, LineKind, Sentence};

/// How many lines back a list's lead-in is looked for.
const LIST_LINES_MAX: usize = 40;

/// From the weakest to the strongest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Form {
    /// "Let me know if anything is unclear."
    Closer,
    /// "Open the page to see it."
    Imperative,
    /// "If you want, I can add tests."
    SoftOffer,
    /// "Please paste the log."
    Request,
    /// "Which port does it use?"
    Question,
    /// "We could either:"
    Choice,
    /// "Want me to fix it?"
    Offer,
}

impl Form {
    pub(super) fn is_needed(self) -> bool {
        self >= Self::Request
    }
}

/// The line at which the reply's ending begins: its last two paragraphs of running text, and the lists among them.
pub(super) fn ending(document: &Document) -> usize {
    let running =
        document.lines.iter().enumerate().rev().filter(|(_, line)| line.kind == LineKind::Text && line.indent == 0);
    running.map(|(index, _)| index).nth(1).unwrap_or(0)
}

pub(super) fn of(document: &Document, index: usize, is_last_word: bool, ending: usize) -> Option<Form> {
    let sentence = &document.sentences[index];
    let at_end = is_last_word && sentence.line >= ending;
    if sentence.is_question || sentence.has(Cue::Asking) {
        question(document, index, is_last_word, at_end)
    } else {
        statement(document, sentence, is_last_word, at_end)
    }
}

fn question(document: &Document, index: usize, is_last_word: bool, at_end: bool) -> Option<Form> {
    let sentence = &document.sentences[index];
    let line = document.line_of(sentence);
    let next = document.sentences.get(index + 1).filter(|next| next.line <= sentence.line + 1);
    let is_self_answered = next.is_some_and(|next| {
        next.has(Cue::SelfAnswer) && document.line_of(next).kind != LineKind::Item
            || next.line == sentence.line && next.has(Cue::SelfAnswer)
    });
    let is_plain = line.kind == LineKind::Text;
    if sentence.has(Cue::Offer)
        && (is_last_word || !is_self_answered)
        && (is_plain || sentence.has(Cue::Addressed) || at_end)
    {
        return Some(Form::Offer);
    }
    if is_self_answered || sentence.has(Cue::Musing) {
        return None;
    }
    if sentence.has(Cue::Closer) {
        return at_end.then_some(Form::Closer);
    }
    let is_addressed = sentence.has(Cue::Addressed);
    let ends_reply = index + 1 == document.sentences.len();
    if sentence.has(Cue::Framing) && !is_addressed && !ends_reply {
        return None;
    }
    if !is_last_word {
        return (is_addressed && is_plain).then_some(Form::Question);
    }
    let list = options::list_after(document, sentence.line);
    let has_options =
        !list.is_empty() && document.lines[list.start].key.is_some() && list.end + 3 >= document.lines.len();
    let is_asked = match line.kind {
        LineKind::Text => {
            is_addressed
                || has_options
                || (at_end && ends_line_or_reply(document, index))
                || sentence.has(Cue::Questions)
        }
        LineKind::Heading => has_options || (is_addressed && (at_end || !list.is_empty())) || ends_reply,
        _ => is_addressed && at_end,
    };
    (is_asked || is_among_questions(document, sentence)).then_some(Form::Question)
}

/// A question that its own paragraph goes on from is rhetorical, unless the reply ends there.
fn ends_line_or_reply(document: &Document, index: usize) -> bool {
    let line = document.sentences[index].line;
    let is_last_line = document.sentences.last().is_some_and(|last| last.line == line);
    is_last_line || document.sentences_in(line..line + 1).last().is_some_and(|last| last.is_question)
}

/// Whether its list or section is introduced as questions for the reader.
fn is_among_questions(document: &Document, sentence: &Sentence) -> bool {
    let introduces = |&index: &usize| {
        let line = &document.lines[index];
        let last = document.sentences_in(index..index + 1).last();
        let leads = line.kind == LineKind::Heading
            || (line.kind == LineKind::Text && last.is_some_and(|last| document.leads_in(last)));
        leads && line.key.is_none() && last.is_some_and(|last| !last.is_question)
    };
    let lead = (0..sentence.line).rev().take(LIST_LINES_MAX).find(introduces);
    lead.is_some_and(|lead| {
        document.sentences_in(lead..lead + 1).iter().any(|lead| lead.has_any(&[Cue::Questions, Cue::Request]))
    })
}

fn statement(document: &Document, sentence: &Sentence, is_last_word: bool, at_end: bool) -> Option<Form> {
    let line = document.line_of(sentence);
    let is_running = line.kind == LineKind::Text;
    if !is_last_word {
        let is_watched = sentence.has_any(&[Cue::Instruction, Cue::Imperative]) && document.has(Cue::Watching);
        return (is_running && (sentence.has(Cue::Request) || is_watched) && !sentence.has(Cue::Closer))
            .then_some(Form::Request);
    }
    let is_addressed = sentence.has_any(&[Cue::Offer, Cue::Addressed]);
    let asks_for_choice = sentence.has(Cue::Choice) || (sentence.has(Cue::Question) && is_addressed);
    if asks_for_choice && document.leads_in(sentence) && (at_end || is_addressed) {
        return Some(Form::Choice);
    }
    let offers =
        (sentence.has(Cue::SoftOffer) && (at_end || is_running)) || (sentence.has(Cue::Could) && at_end && is_running);
    if offers && !sentence.has(Cue::Request) {
        return Some(Form::SoftOffer);
    }
    if sentence.has(Cue::Closer) {
        return at_end.then_some(Form::Closer);
    }
    if (sentence.has(Cue::Request) && (at_end || is_running))
        || (sentence.has(Cue::Instruction) && at_end && is_running)
    {
        return Some(Form::Request);
    }
    (sentence.has(Cue::Imperative) && !sentence.has(Cue::Announcement) && at_end && is_running)
        .then_some(Form::Imperative)
}
