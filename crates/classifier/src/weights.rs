//! The trained model, read in place from its bytes.
//!
//! The bytes are an open-addressed table: [`SLOTS`] rows, each a two-byte check on the feature's hash (zero where the
//! row is free) and one signed byte for each intent. The check keeps an unknown word from borrowing a known one's weights.

use crate::distribution::{Distribution, INTENT_COUNT, Scores};
use crate::features::{self, Token};
use crate::lexicon::Class;

const SLOTS: usize = 1 << 14;
const ROW_BYTES: usize = 2 + INTENT_COUNT;

/// Leaves a quarter of the rows free, so that a search for an unknown feature ends soon.
pub(crate) const FEATURES_MAX: usize = SLOTS / 4 * 3;

/// What one step of a stored weight is worth.
const STEP: f32 = 1.0 / 40.0;

/// The share of known words from which a fragment counts as English, and below which it counts as unknown.
const FAMILIAR: f32 = 0.5;
const FOREIGN: f32 = 0.2;

pub(crate) static EMBEDDED: Weights<'static> = Weights(include_bytes!("../weights.bin"));

pub(crate) struct Weights<'a>(pub(crate) &'a [u8]);

impl Weights<'_> {
    pub(crate) fn weigh(&self, tokens: &[Token], question: bool) -> Distribution {
        let mut scores = [0.0; INTENT_COUNT];
        features::extract(tokens, question, |feature, strength| {
            let Some(weights) = self.row(feature) else { return };
            for (score, &weight) in scores.iter_mut().zip(weights) {
                *score += strength * f32::from(weight.cast_signed());
            }
        });
        let scale = STEP * self.familiarity(tokens);
        Distribution::softmax(scores.map(|score| score * scale))
    }

    /// Gives 1 for English, and down to 0 for text in which no word is known, which flattens the distribution.
    fn familiarity(&self, tokens: &[Token]) -> f32 {
        let (mut known, mut all) = (0.0, 0.0);
        for token in tokens.iter().take(features::WORDS_MAX).filter(|token| token.is_language()) {
            all += 1.0;
            if token.class != Class::Other || self.row(token.word_feature()).is_some() {
                known += 1.0;
            }
        }
        if all == 0.0 { 1.0 } else { ((known / all - FOREIGN) / (FAMILIAR - FOREIGN)).clamp(0.0, 1.0) }
    }

    fn row(&self, feature: u32) -> Option<&[u8; INTENT_COUNT]> {
        let (check, weights) = self.0.get(self.place(feature)?..)?.split_first_chunk()?;
        weights.first_chunk().filter(|_| *check != [0, 0])
    }

    /// The offset of the feature's row, or of the free row where it would go.
    fn place(&self, feature: u32) -> Option<usize> {
        let mut offsets = (0..SLOTS).map(|step| (feature as usize % SLOTS + step) % SLOTS * ROW_BYTES);
        offsets.find(|&at| self.0.get(at..at + 2).is_none_or(|found| found == [0, 0] || found == check(feature)))
    }
}

fn check(feature: u32) -> [u8; 2] {
    ((feature >> 16) as u16).max(1).to_le_bytes()
}

/// Quantises at most [`FEATURES_MAX`] rows into the bytes that [`Weights`] reads.
pub(crate) fn encode(rows: &[(u32, Scores)]) -> Vec<u8> {
    let mut bytes = vec![0; SLOTS * ROW_BYTES];
    for (feature, weights) in rows.iter().take(FEATURES_MAX) {
        let Some(at) = Weights(&bytes).place(*feature).filter(|&at| bytes[at..at + 2] == [0, 0]) else { continue };
        bytes[at..at + 2].copy_from_slice(&check(*feature));
        bytes[at + 2..at + ROW_BYTES]
            .copy_from_slice(&weights.map(|weight| ((weight / STEP).round() as i8).cast_unsigned()));
    }
    bytes
}
