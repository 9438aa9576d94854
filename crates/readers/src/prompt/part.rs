//! A fragment of the person's turn, as the classifier and the cues see it.

use std::ops::Range;

use owed_classifier::Distribution;
use owed_ledger::{Act, Intent, Via};

use crate::answer;
use crate::context::Context;
use crate::cues::Cue;
use crate::text::{Document, Keywords};

/// Later fragments are not read, since so long a turn is a document and not the person's own reply.
const PARTS_MAX: usize = 24;
/// A turn with more fragments than this is a specification. A "never" in it most likely describes the program.
pub(super) const BRIEF_PARTS_MAX: usize = 8;
const STANCE_PROBABILITY_MIN: f32 = 0.6;

pub(super) struct Part<'a> {
    pub(super) range: Range<usize>,
    pub(super) words: Document<'a>,
    pub(super) keywords: Keywords,
    /// It is `None` for a stored fragment, and for text that is not English.
    pub(super) distribution: Option<Distribution>,
    /// The classifier's likeliest intent, unless the cues know better.
    pub(super) intent: Intent,
    /// Its yes, no or not now.
    pub(super) stance: Option<Intent>,
}

pub(super) fn split<'a>(turn: &Document<'a>) -> Vec<Part<'a>> {
    let text = turn.text;
    let fragments = owed_classifier::classify_first(text, PARTS_MAX);
    let part = |fragment: owed_classifier::Fragment| {
        let own = &text[fragment.range.clone()];
        let words = turn.part(fragment.range.clone());
        let stance = answer::opening_stance(&words);
        let intent = intent(&words, fragment.distribution.best().0, stance);
        let distribution = words.language.is_english().then_some(fragment.distribution);
        Part { range: fragment.range, words, keywords: Keywords::specific(own), distribution, intent, stance }
    };
    fragments.into_iter().map(part).collect()
}

fn intent(words: &Document, classified: Intent, stance: Option<Intent>) -> Intent {
    let asks = words.sentences.last().is_some_and(|last| last.is_question || last.has(Cue::Asking));
    match classified {
        _ if !words.language.is_english() => match stance {
            Some(stance) => stance,
            None if words.has(Cue::CanYou) => Intent::Delegate,
            None if asks => Intent::Clarify,
            None => Intent::Report,
        },
        _ if words.has(Cue::Question) && !words.has(Cue::CanYou) && stance.is_none() => Intent::Clarify,
        Intent::Delegate | Intent::Propose => classified,
        _ if words.has(Cue::CanYou) => Intent::Delegate,
        _ if asks && words.sentences.first().is_some_and(|first| first.has(Cue::Lets)) => Intent::Delegate,
        _ if stance.is_none() && asks => Intent::Clarify,
        _ => classified,
    }
}

impl<'a> Part<'a> {
    /// A fragment whose intent is given.
    pub(super) fn stored(text: &'a str, range: Range<usize>, intent: Intent) -> Self {
        let own = &text[range.clone()];
        let stance = matches!(intent, Intent::Approve | Intent::Disagree | Intent::Defer).then_some(intent);
        let (words, keywords) = (Document::parse(own), Keywords::specific(own));
        Self { range, words, keywords, distribution: None, intent, stance }
    }

    /// The classifier's likeliest intents.
    pub(super) fn likeliest(&self) -> Vec<(Intent, f32)> {
        self.distribution.as_ref().map(|distribution| distribution.top(3)).unwrap_or_default()
    }

    /// Its yes, no or not now, by the cues or else by a classifier that is sure.
    pub(super) fn stance_on(&self, about: &Keywords) -> Option<Intent> {
        let classified = || {
            let (intent, probability) = self.distribution.as_ref()?.best();
            // "Don't add names" is a no only if names are what was asked about.
            let is_to_the_point = self.keywords.len() <= 1 || self.keywords.shared(about) > 0;
            let stance = match intent {
                Intent::Approve | Intent::Continue => Intent::Approve,
                Intent::Disagree | Intent::Defer => intent,
                _ => return None,
            };
            (probability >= STANCE_PROBABILITY_MIN && is_to_the_point && !self.is_question()).then_some(stance)
        };
        self.stance.or_else(classified)
    }

    pub(super) fn act(&self, context: &mut Context, intent: Intent) -> Act {
        Act { distribution: self.likeliest(), ..context.act(intent, Via::Prose, self.range.clone()) }
    }

    pub(super) fn is_question(&self) -> bool {
        self.intent == Intent::Clarify
    }

    /// How likely it is to have any of these intents.
    pub(super) fn probability(&self, intents: &[Intent]) -> f32 {
        match &self.distribution {
            Some(distribution) => intents.iter().map(|&intent| distribution.of(intent)).sum(),
            None => intents.contains(&self.intent).into(),
        }
    }

    /// The number or letter of its list item.
    pub(super) fn key(&self) -> Option<&str> {
        self.words.lines.first()?.key.as_deref()
    }
}
