//! The trained scores. Words are weighed by linear models, and boosted trees weigh those results with everything else.

mod bag;
mod feature;
mod weights;

use std::cell::RefCell;

use owed_ledger::{ItemId, Reason};
use serde::Serialize;

pub(crate) use self::bag::Bag;
pub(crate) use self::feature::{Feature, down, free, magnitude, share, up};
pub use self::weights::Weights;

/// What the trees are asked, in the order of the weights.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Question {
    /// Do these sentences put something to the person?
    Ask,
    /// If they do, does the work wait on it?
    Needed,
    Promise,
    Problem,
    /// If it is a problem, does it leave the requested work undone?
    Blocking,
    /// Does the person's turn answer the ask?
    Answers,
    /// If it does, is it a yes?
    Consents,
    /// Does the agent's reply pass the request over?
    Dropped,
    /// Does the agent's reply show the work to be done?
    Kept,
    /// Is the item still worth raising?
    Worth,
}

/// What is put into a bag. Each kind has its own weights, and gives several scores at once.
#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Wording {
    /// One sentence of an agent's.
    Sentence,
    /// An ask and the person's turn after it.
    Answer,
    /// A piece of work and the agent's reply after it.
    Report,
    /// An item that has been open for a while.
    Item,
}

/// What a score is about, so that training can find its label.
#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Subject {
    /// Bytes of the turn's text.
    Words(usize, usize),
    Item(ItemId),
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Score {
    pub(crate) probability: f32,
    /// The probability reaches the question's threshold, so the answer is yes.
    pub(crate) holds: bool,
}

/// One thing that a [`Scorer`] was asked.
#[derive(Debug, Clone, Serialize)]
#[serde(untagged)]
pub enum Sample {
    Bag { wording: Wording, subject: Subject, words: Vec<u32>, signs: Vec<u32> },
    Features { question: Question, subject: Subject, features: Vec<Feature> },
}

/// Answers the questions with one set of weights.
pub struct Scorer<'w> {
    weights: Weights<'w>,
    /// What it was asked, for training.
    trace: Option<RefCell<Vec<Sample>>>,
}

impl<'w> Scorer<'w> {
    pub(crate) fn shipped() -> Self {
        Self { weights: Weights::SHIPPED, trace: None }
    }

    pub fn tracing(weights: Weights<'w>) -> Self {
        Self { weights, trace: Some(RefCell::default()) }
    }

    /// What it was asked since the last call.
    pub fn take_samples(&self) -> Vec<Sample> {
        self.trace.as_ref().map(RefCell::take).unwrap_or_default()
    }

    pub(crate) fn bag(&self, wording: Wording) -> Bag<'_> {
        Bag::new(self, wording)
    }

    pub(crate) fn score(&self, question: Question, subject: Subject, features: &[Feature]) -> Score {
        let forest = self.weights.forest(question);
        match &self.trace {
            Some(trace) => trace.borrow_mut().push(Sample::Features { question, subject, features: features.to_vec() }),
            None => debug_assert!(forest.fits(features), "the features of {question:?} have changed: train again"),
        }
        let probability = rounded(1.0 / (1.0 + (-forest.margin(features)).exp()));
        Score { probability, holds: probability >= forest.threshold() }
    }

    /// The reason of the feature that is present and moved the score furthest towards `verdict`.
    pub(crate) fn reason(&self, question: Question, features: &[Feature], verdict: bool) -> Option<Reason> {
        let shifts = self.weights.forest(question).shifts(features);
        let pulls = features.iter().zip(shifts).map(|(feature, shift)| (feature, if verdict { shift } else { -shift }));
        let telling = pulls.filter(|&(feature, pull)| feature.reason.is_some() && feature.value > 0.0 && pull > 0.0);
        telling.max_by(|a, b| a.1.total_cmp(&b.1)).and_then(|(feature, _)| feature.reason.cloned())
    }
}

/// Rounds to two digits. A score is no more exact than that, and rounding hides how platforms differ in `exp`.
pub(crate) fn rounded(probability: f32) -> f32 {
    (probability * 100.0).round() / 100.0
}
