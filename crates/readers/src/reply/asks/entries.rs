//! A list of questions or decisions, in which each entry is one ask with all that stands under it.

use std::ops::Range;

use super::group::{Group, Shape, is_question};
use crate::cues::Cue;
use crate::reply::{Reply, options};
use crate::score::share;
use crate::text::{Document, Line, LineKind};

/// If such a list begins with this sentence: a group for each entry, and the line after the list.
pub(super) fn from(reply: &Reply, index: usize) -> Option<(Vec<Group>, usize)> {
    let document = reply.document;
    let first = document.sentences[index].line;
    let begins_line = index == 0 || document.sentences[index - 1].line != first;
    if !begins_line {
        return None;
    }
    let entries = extents(document, &starts(&document.lines, first))?;
    let asks = |lines: &&Range<usize>| document.sentences_in((*lines).clone()).iter().any(is_question);
    let asking = share(entries.iter().filter(asks).count(), entries.len());
    let lead_in = reply.lead_in(index).filter(|&lead| document.sentences[lead].line + 2 >= first);
    let is_announced = lead_in.is_some_and(|lead| document.sentences[lead].has(Cue::Questions));
    if entries.len() < 2 || (asking <= 0.5 && !(is_announced && document.lines[first].key.is_some())) {
        return None;
    }
    let end = entries.last()?.end;
    let groups = entries.into_iter().filter_map(|lines| group(document, lines, Shape::Entry { asking, lead_in }));
    Some((groups.collect(), end))
}

/// The first line of each entry, if a list begins at `first`.
fn starts(lines: &[Line], first: usize) -> Vec<usize> {
    let is_bullet = |line: &Line| line.kind == LineKind::Item && line.key.is_none();
    if lines[first].key.as_deref() == Some("1") {
        options::series(lines, first).collect()
    } else if is_bullet(&lines[first]) && lines[..first].last().is_none_or(|before| before.kind != LineKind::Item) {
        let list =
            (first..lines.len()).take_while(|&at| is_bullet(&lines[at]) || lines[at].indent > lines[first].indent);
        list.filter(|&at| lines[at].indent <= lines[first].indent).collect()
    } else {
        Vec::new()
    }
}

/// The lines of each entry.
fn extents(document: &Document, starts: &[usize]) -> Option<Vec<Range<usize>>> {
    let &last_start = starts.last()?;
    let last = &document.lines[last_start];
    let after = document.lines[last_start + 1..].iter();
    let under_last = after.take_while(|line| line.indent > last.indent || line.paragraph == last.paragraph).count();
    let ends = starts.iter().skip(1).copied().chain([last_start + 1 + under_last]);
    Some(starts.iter().zip(ends).map(|(&start, end)| start..end).collect())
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
