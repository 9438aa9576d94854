//! The features that asks, promises and problems share: where a sentence stands, and what stands around it.

use owed_ledger::Origin;

use super::{NO_ODDS, Odds, Reply};
use crate::context::Context;
use crate::score::{Feature, down, free, magnitude, up};
use crate::text::LineKind;

/// How many sentences back a list's lead-in is looked for.
const LEAD_SENTENCES_MAX: usize = 30;

impl Reply<'_> {
    /// `odds` picks the odds in question. The sentences from `first` to `last` are judged together.
    pub(super) fn placement(
        &self,
        context: &Context,
        first: usize,
        last: usize,
        odds: fn(&Odds) -> f32,
    ) -> Vec<Feature> {
        let document = self.document;
        let (sentence, ending) = (&document.sentences[first], &document.sentences[last]);
        let line = document.line_of(sentence);
        let at = |index: Option<usize>| index.and_then(|index| self.odds.get(index)).map_or(NO_ODDS, odds);
        let best = |all: &[Odds]| all.iter().map(odds).fold(NO_ODDS, f32::max);
        let own = best(&self.odds[first..=last]);
        let (earlier, later) = (best(&self.odds[..first]), best(&self.odds[last + 1..]));
        let paragraphs_after =
            document.lines.last().map_or(0, |end| end.paragraph - document.line_of(ending).paragraph);
        let ends_line = document.sentences.get(last + 1).is_none_or(|next| next.line != ending.line);
        vec![
            up("odds", own),
            free("odds before", at(first.checked_sub(1))),
            free("odds after", at(Some(last + 1))),
            free("odds of its lead-in", at(self.lead_in(first))),
            free("best earlier odds", earlier),
            free("best later odds", later),
            up("lead over the best other", own - earlier.max(later)),
            up("last word", self.is_last_word),
            down("from a peer", context.turn.origin == Origin::Peer),
            down("sentences after", magnitude(document.sentences.len() - last - 1)),
            down("paragraphs after", magnitude(paragraphs_after)),
            free("sentences before", magnitude(first)),
            free("words", magnitude(document.words_of(sentence).len())),
            free("ends its line", ends_line),
            free("heading", line.kind == LineKind::Heading),
            free("list entry", line.kind == LineKind::Item),
            free("numbered", line.key.is_some()),
            free("indented", line.indent > 0),
            free("leads in", document.leads_in(ending)),
            free("question", sentence.is_question || ending.is_question),
            free("English", document.language.is_english()),
            free("calls in this exchange", magnitude(context.history.exchange_calls)),
        ]
    }

    /// The heading or the line with a colon that the sentence stands under.
    pub(super) fn lead_in(&self, index: usize) -> Option<usize> {
        let document = self.document;
        let leads = |&before: &usize| {
            let sentence = &document.sentences[before];
            let line = document.line_of(sentence);
            let is_title =
                line.kind == LineKind::Heading || (line.kind == LineKind::Text && document.leads_in(sentence));
            is_title && line.key.is_none() && sentence.line < document.sentences[index].line
        };
        (0..index).rev().take(LEAD_SENTENCES_MAX).find(leads)
    }
}
