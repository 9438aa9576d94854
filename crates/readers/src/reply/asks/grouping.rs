//! Gathers the sentences that may ask something into groups.

use std::ops::Range;

use super::entries;
use super::group::{Group, Shape, is_question};
use crate::cues::Cue;
use crate::reply::{CANDIDATE_ODDS, Reply, options};
use crate::text::{Document, LineKind, Sentence};

/// A sentence needs these log odds to join other sentences in one group.
const CREDIBLE_ODDS: f32 = -1.5;
/// A reply with more groups is a questionnaire or a quiz, and only its last ones are read.
const GROUPS_MAX: usize = 48;

pub(super) fn gather(reply: &Reply) -> Vec<Group> {
    let document = reply.document;
    let (mut groups, mut doubtful): (Vec<Group>, Vec<Group>) = Default::default();
    // The lines before this one belong to a list of questions.
    let mut taken_to = 0;
    for (index, sentence) in document.sentences.iter().enumerate() {
        if sentence.line < taken_to || groups.last().is_some_and(|last| last.has_in_list(document, sentence)) {
            continue;
        }
        if let Some((listed, end)) = entries::from(reply, index) {
            // A lead-in such as "I have two questions:" is not itself an ask.
            let leads = |group: &Group| {
                document.sentences[group.last()].line + 1 == sentence.line && !group.is_question(document)
            };
            groups.pop_if(|last| last.shape == Shape::Running && leads(last));
            doubtful.pop_if(|last| leads(last));
            groups.extend(listed);
            taken_to = end;
            continue;
        }
        let (odds, asks) = (reply.odds[index].ask, is_question(sentence));
        let is_choice = sentence.has(Cue::Choice) && document.leads_in(sentence);
        if (odds < CANDIDATE_ODDS || sentence.has(Cue::NothingNeeded)) && !asks && !is_choice {
            continue;
        }
        let is_credible = odds >= CREDIBLE_ODDS || is_choice || (asks && odds >= CANDIDATE_ODDS);
        let list = list_introduced(document, index, is_choice);
        if is_choice && are_separate_offers(document, list.clone()) {
            groups.extend(list.map(|line| Group::new(index, line..line + 1, Shape::SeparateOffer, true)));
        } else if !is_credible {
            doubtful.push(Group::new(index, list, Shape::Running, false));
        } else if let Some(last) = groups.last_mut().filter(|last| is_same_ask(document, last, sentence)) {
            last.sentences.push(index);
            if last.list.is_empty() {
                last.list = list;
            }
        } else {
            groups.push(Group::new(index, list, Shape::Running, true));
        }
    }
    // A doubtful sentence on the same line as a credible one belongs to that ask, and makes none of its own.
    let line = |index: usize| document.sentences[index].line;
    let asks_in = |at: usize| groups.iter().any(|group| group.sentences.iter().any(|&index| line(index) == at));
    doubtful.drain(..doubtful.len().saturating_sub(GROUPS_MAX));
    doubtful.retain(|group| !asks_in(line(group.first())));
    groups.extend(doubtful);
    groups.sort_by_key(Group::first);
    groups.split_off(groups.len().saturating_sub(GROUPS_MAX))
}

/// The list after the sentence's line, unless its entries are questions in their own right.
fn list_introduced(document: &Document, index: usize, is_choice: bool) -> Range<usize> {
    let sentence = &document.sentences[index];
    let list = options::list_after(document, sentence.line);
    let entries = document.sentences_in(list.clone());
    let stands_alone = |entry: &&Sentence| {
        is_question(entry) && (!is_question(sentence) || entry.has_any(&[Cue::Question, Cue::Addressed, Cue::Offer]))
    };
    let last = document.sentences_in(sentence.line..sentence.line + 1).last();
    let announces_more = last.is_some_and(|last| last.has(Cue::Questions) && !is_question(last));
    let is_own = is_choice || (!announces_more && entries.iter().filter(stands_alone).count() < 2);
    if is_own { list } else { 0..0 }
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
        return !(last.is_question && sentence.has(Cue::Further));
    }
    let (line, last_line) =
        (document.line_of(sentence), &document.lines[last.line.max(group.list.end.saturating_sub(1))]);
    let is_near = line.paragraph <= last_line.paragraph + 2;
    let is_one_of_several = matches!(group.shape, Shape::Entry { .. }) && sentence.is_question;

    let adds_nothing = sentence.has(Cue::Echo) && !is_one_of_several;
    // A question, its options at length, and then "Which do you want?".
    let closes_options = !is_one_of_several
        && line.key.is_none()
        && (sentence.has(Cue::Which) || (adds_nothing && !group.list.is_empty()));
    let is_new_offer = sentence.has_any(&[Cue::Choice, Cue::SoftOffer]) && !group.is_question(document);
    let follows_up =
        !is_question(sentence) && !is_new_offer && !sentence.has(Cue::Choice) && line.kind == LineKind::Text;
    closes_options || (is_near && (opens_with_or(document, sentence) || adds_nothing || follows_up))
}
