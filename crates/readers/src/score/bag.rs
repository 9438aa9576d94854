//! Linear models over hashed words and word sequences.

use super::weights::{HEADS, STEP};
use super::{Sample, Scorer, Subject, Wording};
use crate::text::{Document, Sentence};

const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;
/// Stands for a sentence's start and for its end.
const EDGE: u64 = 1;
/// Later words are not weighed, since a sentence shows early what it does.
const WORDS_MAX: usize = 48;

/// Sums the weights of what is put into it.
pub(crate) struct Bag<'s> {
    scorer: &'s Scorer<'s>,
    wording: Wording,
    words: Sum,
    facts: Sum,
}

#[derive(Default)]
struct Sum {
    heads: [i32; HEADS],
    count: u16,
    /// Kept only for training.
    keys: Vec<u32>,
}

impl<'s> Bag<'s> {
    pub(super) fn new(scorer: &'s Scorer<'s>, wording: Wording) -> Self {
        let mut bag = Self { scorer, wording, words: Sum::default(), facts: Sum::default() };
        bag.fact(0, 0);
        bag
    }

    /// Adds a fact that counts in full however long the text is. `role` is any number that tells the uses
    /// of one value apart. The weights were trained with these numbers, so they must not change.
    pub(crate) fn fact(&mut self, role: u8, value: u64) {
        let key = mix(mix(self.seed(role), u64::MAX), value);
        self.facts.add(self.scorer, key);
    }

    /// Adds the sentence's cues, its words, and each run of two and three words.
    pub(crate) fn sentence(&mut self, role: u8, document: &Document, sentence: &Sentence) {
        self.cues(role, document, sentence);
        let seed = self.seed(role);
        let words = document.words_of(sentence).iter().take(WORDS_MAX).map(|word| word.hash);
        let end = EDGE + u64::from(sentence.is_question) + 2 * u64::from(document.leads_in(sentence));
        let (mut last_single, mut last_pair) = (mix(seed, EDGE), None);
        for word in words.chain([end]) {
            let (single, pair) = (mix(seed, word), mix(last_single, word));
            self.words.add(self.scorer, single);
            self.words.add(self.scorer, pair);
            if let Some(last_pair) = last_pair {
                self.words.add(self.scorer, mix(last_pair, word));
            }
            (last_single, last_pair) = (single, Some(pair));
        }
    }

    pub(crate) fn cues(&mut self, role: u8, document: &Document, sentence: &Sentence) {
        let mut seen = 0_u128;
        for cue in document.hits_of(sentence).iter().map(|hit| hit.cue as u8) {
            if seen & 1 << cue == 0 {
                self.fact(role, u64::from(cue));
            }
            seen |= 1 << cue;
        }
        if sentence.is_question {
            self.fact(role, u64::MAX);
        }
    }

    /// The log odds of each head. Many words are damped, or they would outvote the few that tell.
    pub(crate) fn weigh(self, subject: Subject) -> [f32; HEADS] {
        let damping = f32::from(self.words.count.max(1)).sqrt().sqrt().recip();
        let head = |at: usize| (self.facts.heads[at] as f32 + self.words.heads[at] as f32 * damping) * STEP;
        let heads = std::array::from_fn(head);
        if let Some(trace) = &self.scorer.trace {
            let (wording, words, signs) = (self.wording, self.words.keys, self.facts.keys);
            trace.borrow_mut().push(Sample::Bag { wording, subject, words, signs });
        }
        heads
    }

    fn seed(&self, role: u8) -> u64 {
        mix(self.wording as u64 + 1, u64::from(role))
    }
}

impl Sum {
    // It runs three times for each word, and a call would cost a third as much as its work.
    #[inline(always)]
    fn add(&mut self, scorer: &Scorer, key: u64) {
        let key = (key >> 32) as u32;
        self.count = self.count.saturating_add(1);
        let row = scorer.weights.row(key);
        self.heads.iter_mut().zip(row).for_each(|(sum, weight)| *sum += i32::from(weight));
        if scorer.trace.is_some() {
            self.keys.push(key);
        }
    }
}

fn mix(hash: u64, value: u64) -> u64 {
    (hash.rotate_left(29) ^ value).wrapping_mul(MIXER)
}
