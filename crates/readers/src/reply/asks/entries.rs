//! A numbered list of questions or decisions, in which each entry is one ask with all that stands under it.

use std::ops::Range;

use super::grouping::{Group, Shape, is_question};
use crate::cues::Cue;
use crate::reply::{Reply, options};
use crate::score::share;
use crate::text::Document;

/// If such a list begins with this sentence: a group for each entry, and the line after the list.
pub(super) fn from(reply: &Reply, index: usize) -> Option<(Vec<Group>, usize)> {
    let document = reply.document;
    let first = document.sentences[index].line;
    let begins_line = index == 0 || document.sentences[index - 1].line != first;
    if !begins_line || document.lines[first].key.as_deref() != Some("1") {
        return None;
    }
    let entries = extents(document, first);
    let asks = |lines: &&Range<usize>| document.sentences_in((*lines).clone()).iter().any(is_question);
    let asking = share(entries.iter().filter(asks).count(), entries.len());
    let lead_in = reply.lead_in(index).filter(|&lead| document.sentences[lead].line + 2 >= first);
    let is_announced = lead_in.is_some_and(|lead| document.sentences[lead].has(Cue::Questions));
    if entries.len() < 2 || (asking <= 0.5 && !is_announced) {
        return None;
    }
    let end = entries.last()?.end;
    let groups = entries.into_iter().filter_map(|lines| group(document, lines, Shape::Entry { asking, lead_in }));
    Some((groups.collect(), end))
}

/// The lines of each entry.
fn extents(document: &Document, first: usize) -> Vec<Range<usize>> {
    let starts: Vec<usize> = options::series(&document.lines, first).collect();
    let last = &document.lines[starts[starts.len() - 1]];
    let after = document.lines[starts[starts.len() - 1] + 1..].iter();
    let under_last = after.take_while(|line| line.indent > last.indent || line.paragraph == last.paragraph).count();
    let ends = starts.iter().skip(1).copied().chain([starts[starts.len() - 1] + 1 + under_last]);
    starts.iter().zip(ends).map(|(&start, end)| start..end).collect()
}

/// The entry's title and its questions, or with no question its whole first line.
fn group(document: &Document, lines: Range<usize>, shape: Shape) -> Option<Group> {
    let start = document.sentences.partition_point(|sentence| sentence.line < lines.start);
    let all = start..start + document.sentences_in(lines.clone()).len();
    let question = all.clone().find(|&index| is_question(&document.sentences[index]));
    let line = document.sentences.get(question.unwrap_or(start))?.line;
    let belongs = |&index: &usize| {
        let sentence = &document.sentences[index];
        index == start || (sentence.line == line && (question.is_none() || is_question(sentence)))
    };
    let sentences: Vec<usize> = all.filter(belongs).collect();
    let list = options::list_after(document, line);
    let list = list.start.min(lines.end)..list.end.min(lines.end);
    (!sentences.is_empty()).then_some(Group { sentences, list, shape, is_credible: true })
}
