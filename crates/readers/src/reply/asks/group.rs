//! The sentences that together make one ask: a question with its options and rephrasings.

use std::ops::Range;

use crate::cues::Cue;
use crate::text::{Document, Sentence};

#[derive(Clone)]
pub(in crate::reply) struct Group {
    /// Indices of its sentences, in order. There is at least one.
    pub(in crate::reply) sentences: Vec<usize>,
    /// The lines of the list that it introduces.
    pub(super) list: Range<usize>,
    pub(super) shape: Shape,
    /// Its words alone make it likely enough to be an ask.
    pub(super) is_credible: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Running,
    /// One of several offers under one lead-in. Its sentence is the lead-in, and its list is its own line.
    SeparateOffer,
    /// One entry of a list of questions. `asking` is the share of the entries that hold a question.
    Entry {
        asking: f32,
        lead_in: Option<usize>,
    },
}

impl Group {
    pub(super) fn new(index: usize, list: Range<usize>, shape: Shape, is_credible: bool) -> Self {
        Self { sentences: vec![index], list, shape, is_credible }
    }

    pub(super) fn first(&self) -> usize {
        self.sentences[0]
    }

    pub(super) fn last(&self) -> usize {
        self.sentences[self.sentences.len() - 1]
    }

    pub(super) fn says(&self, document: &Document, cue: Cue) -> bool {
        self.sentences.iter().any(|&index| document.sentences[index].has(cue))
    }

    pub(super) fn is_question(&self, document: &Document) -> bool {
        self.sentences.iter().any(|&index| is_question(&document.sentences[index]))
    }

    pub(super) fn has_in_list(&self, document: &Document, sentence: &Sentence) -> bool {
        sentence.line < self.list.end && sentence.line != document.sentences[self.last()].line
    }
}

pub(super) fn is_question(sentence: &Sentence) -> bool {
    sentence.is_question || sentence.has(Cue::Asking)
}
