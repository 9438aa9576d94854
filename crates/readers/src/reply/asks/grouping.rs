//! Gathers the sentences that may ask something. A question with its options and rephrasings is one ask.

use std::ops::Range;

use crate::cues::Cue;
use crate::reply::{CANDIDATE_ODDS, Reply, options};
use crate::text::{Document, LineKind, Sentence};

/// Only sentences with these log odds take others in, or the list below them.
const CREDIBLE_ODDS: f32 = -1.5;
/// Of more, the last are read: such a reply is a questionnaire or a quiz.
const GROUPS_MAX: usize = 48;

pub(in crate::reply) struct Group {
    /// Indices of its sentences, in order. There is at least one.
    pub(in crate::reply) sentences: Vec<usize>,
    /// The lines of the list that it introduces.
    pub(super) list: Range<usize>,
    /// It is one of several offers under one lead-in.
    pub(super) is_separate: bool,
    pub(super) is_credible: bool,
}

impl Group {
    pub(super) fn first(&self) -> usize {
        self.sentences[0]
    }

    pub(super) fn last(&self) -> usize {
        self.sentences[self.sentences.len() - 1]
    }

    pub(super) fn says(&self, document: &Document, cue: Cue) -> bool {
        self.sentences.iter().any(|&index| document.sentences[index].has(cue))
    }

    fn has_in_list(&self, document: &Document, sentence: &Sentence) -> bool {
        sentence.line < self.list.end && sentence.line != document.sentences[self.last()].line
    }
}

pub(super) fn gather(reply: &Reply) -> Vec<Group> {
    let document = reply.document;
    let (mut groups, mut doubtful): (Vec<Group>, Vec<Group>) = Default::default();
    for (index, sentence) in document.sentences.iter().enumerate() {
        let (odds, asks) = (reply.odds[index].ask, is_question(sentence));
        if (odds < CANDIDATE_ODDS && !asks) || groups.last().is_some_and(|last| last.has_in_list(document, sentence)) {
            continue;
        }
        let is_choice = sentence.has(Cue::Choice) && document.leads_in(sentence);
        let is_credible = odds >= CREDIBLE_ODDS || is_choice || (asks && odds >= CANDIDATE_ODDS);
        let list = list_introduced(document, index);
        let group = |list: Range<usize>, is_separate| Group { sentences: vec![index], list, is_separate, is_credible };
        if document.leads_in(sentence) && !is_choice && holds_questions(document, list.clone()) {
            continue;
        }
        if is_choice && are_separate_offers(document, list.clone()) {
            groups.extend(list.map(|line| group(line..line + 1, true)));
        } else if !is_credible {
            doubtful.push(group(list, false));
        } else if let Some(last) = groups.last_mut().filter(|last| is_same_ask(document, last, sentence)) {
            last.sentences.push(index);
            if last.list.is_empty() {
                last.list = list;
            }
        } else {
            groups.push(group(list, false));
        }
    }
    // A doubtful sentence beside a credible one is part of what that one says.
    let line = |index: usize| document.sentences[index].line;
    let asks_in = |at: usize| groups.iter().any(|group| group.sentences.iter().any(|&index| line(index) == at));
    doubtful.drain(..doubtful.len().saturating_sub(GROUPS_MAX));
    doubtful.retain(|group| !asks_in(line(group.first())));
    groups.extend(doubtful);
    groups.sort_by_key(Group::first);
    groups.split_off(groups.len().saturating_sub(GROUPS_MAX))
}

pub(super) fn is_question(sentence: &Sentence) -> bool {
    sentence.is_question || sentence.has(Cue::Asking)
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

fn is_same_ask(document: &Document, group: &Group, sentence: &Sentence) -> bool {
    let last = &document.sentences[group.last()];
    if last.line == sentence.line {
        return !(sentence.is_question && last.is_question && sentence.has(Cue::Further));
    }
    let (line, last_line) =
        (document.line_of(sentence), &document.lines[last.line.max(group.list.end.saturating_sub(1))]);
    let is_near = line.paragraph <= last_line.paragraph + 2;
    let is_one_of_several = document.line_of(last).key.is_some() && sentence.is_question;

    let adds_nothing = sentence.has(Cue::Echo) && !is_one_of_several;
    // A question, its options at length, and then "Which do you want?".
    let closes_options = !is_one_of_several
        && line.key.is_none()
        && (sentence.has(Cue::Which) || (adds_nothing && !group.list.is_empty()));
    let follows_up = !is_question(sentence) && !sentence.has(Cue::Choice) && line.kind == LineKind::Text;
    closes_options || (is_near && (opens_with_or(document, sentence) || adds_nothing || follows_up))
}
