//! Fits the weights, for the `train` example and the tests. The binary never calls it.
//!
//! Only basic arithmetic in a fixed order is used, so every platform arrives at the same bytes.

use std::collections::{BTreeMap, BTreeSet};

use owed_ledger::Intent;
use owed_text::is_question;

use crate::distribution::{Distribution, INTENT_COUNT, INTENTS, Scores};
use crate::features::{self, Token, mix};
use crate::weights::{self, Weights};

const EPOCHS: u32 = 30;
const RATE: f32 = 0.25;
/// Shrinks a feature's weights each time it is seen.
const DECAY: f32 = 0.002;
/// The share of features hidden at each step, so that no sentence is learnt by one cue alone.
const DROPOUT_PERCENT: u32 = 30;
/// Scales the weights so that held-out probabilities match held-out accuracy.
const CALIBRATION: f32 = 0.85;

#[derive(Debug, Clone)]
pub struct Example {
    pub intent: Intent,
    pub text: String,
}

impl Example {
    /// The sentences of one data file: one a line, without comments and blank lines.
    pub fn parse(intent: Intent, file: &str) -> impl Iterator<Item = Self> {
        let lines = file.lines().filter(|line| !line.is_empty() && !line.starts_with("# "));
        lines.map(move |line| Self { intent, text: line.to_owned() })
    }

    fn tokens(&self) -> Vec<Token> {
        features::tokens(&self.text, 0..self.text.len())
    }
}

/// An example as the optimiser sees it: the intent's index, and each feature's row and strength.
struct Encoded {
    intent: usize,
    features: Vec<(usize, f32)>,
}

/// The contents of `weights.bin` for these examples.
pub fn train(examples: &[Example]) -> Vec<u8> {
    let mut rows = BTreeMap::new();
    let encoded: Vec<_> = examples.iter().filter_map(|example| encode(example, &mut rows)).collect();
    let fitted = fit(&encoded, rows.len());

    // Words stay whatever their weight, because they tell English from other text.
    let words: BTreeSet<_> = examples.iter().flat_map(Example::tokens).map(|token| token.word_feature()).collect();
    let worth = |(feature, weights): &(u32, Scores)| {
        if words.contains(feature) { f32::MAX } else { weights.iter().map(|weight| weight * weight).sum() }
    };
    let mut kept: Vec<_> =
        rows.into_iter().map(|(feature, row)| (feature, fitted[row].map(|w| w * CALIBRATION))).collect();
    kept.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
    weights::encode(&kept)
}

/// Each example's intent, with what a model trained on the other folds makes of it.
pub fn cross_validate(examples: &[Example], folds: usize) -> Vec<(&Example, Distribution)> {
    let mut verdicts = Vec::new();
    for fold in 0..folds {
        let rest = examples.iter().enumerate().filter(|(n, _)| n % folds != fold);
        let bytes = train(&rest.map(|(_, example)| example.clone()).collect::<Vec<_>>());
        for example in examples.iter().skip(fold).step_by(folds) {
            verdicts.push((example, Weights(&bytes).weigh(&example.tokens(), is_question(&example.text))));
        }
    }
    verdicts
}

fn encode(example: &Example, rows: &mut BTreeMap<u32, usize>) -> Option<Encoded> {
    let intent = INTENTS.iter().position(|&intent| intent == example.intent)?;
    let mut features = Vec::new();
    features::extract(&example.tokens(), is_question(&example.text), |feature, strength| {
        let next = rows.len();
        features.push((*rows.entry(feature).or_insert(next), strength));
    });
    Some(Encoded { intent, features })
}

/// Multinomial logistic regression by stochastic gradient descent.
fn fit(examples: &[Encoded], rows: usize) -> Vec<Scores> {
    let mut weights = vec![[0.0; INTENT_COUNT]; rows];
    let mut order: Vec<_> = examples.iter().collect();
    let mut draws = 0;
    let mut draw = || {
        draws += 1;
        mix(draws)
    };
    for epoch in 0..EPOCHS {
        for end in 1..order.len() {
            order.swap(end, draw() as usize % (end + 1));
        }
        let rate = RATE * (EPOCHS - epoch) as f32 / EPOCHS as f32;
        for example in &order {
            let shown: Vec<_> = example.features.iter().copied().filter(|_| draw() % 100 >= DROPOUT_PERCENT).collect();
            step(&mut weights, &shown, example.intent, rate);
        }
    }
    weights
}

fn step(weights: &mut [Scores], features: &[(usize, f32)], intent: usize, rate: f32) {
    let mut scores = [0.0; INTENT_COUNT];
    for &(row, strength) in features {
        for (score, weight) in scores.iter_mut().zip(weights[row]) {
            *score += strength * weight;
        }
    }
    let Distribution(mut errors) = Distribution::softmax(scores);
    errors[intent] -= 1.0;
    for &(row, strength) in features {
        for (weight, error) in weights[row].iter_mut().zip(errors) {
            *weight -= rate * (strength * error + DECAY * *weight);
        }
    }
}
