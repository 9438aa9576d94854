//! BM25 over the words of each pattern.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::LazyLock;

use itertools::Itertools;
use owed_text::{stem, words};

use crate::Pattern;

const SATURATION: f64 = 1.2;
const LENGTH_WEIGHT: f64 = 0.75;
/// How many times a word counts in the id, the title or the keywords.
const HEADING_WEIGHT: f64 = 3.0;
const COMMON_WORDS: &str = "a an and are as at be but by can do does for from has have i if in is it its me my no not \
                            of on or so that the then there they this to was we what when which will with you your";

#[derive(Debug)]
pub(crate) struct Index {
    /// For each stem, the places of the patterns that have it, and its score in each.
    scores: HashMap<u64, Vec<(usize, f64)>>,
}

impl Index {
    pub(crate) fn of<'a>(patterns: impl Iterator<Item = (usize, &'a Pattern)>) -> Self {
        let mut scores: HashMap<u64, Vec<(usize, f64)>> = HashMap::new();
        let mut lengths = BTreeMap::new();
        for (place, pattern) in patterns {
            let headings = [Some(pattern.id.as_str()), pattern.directive("title"), pattern.directive("keywords")];
            let headings = headings.into_iter().flatten().map(|text| (text, HEADING_WEIGHT));
            let mut length = 0.0;
            for (text, weight) in headings.chain(pattern.clauses.iter().map(|clause| (clause.text.as_str(), 1.0))) {
                for stem in stems(text) {
                    length += weight;
                    let Some(stem) = stem else { continue };
                    let counts = scores.entry(stem).or_default();
                    match counts.last_mut().filter(|count| count.0 == place) {
                        Some(count) => count.1 += weight,
                        None => counts.push((place, weight)),
                    }
                }
            }
            lengths.insert(place, length);
        }
        let total = lengths.len() as f64;
        let mean_length = lengths.values().sum::<f64>() / total;
        for counts in scores.values_mut() {
            let rarity = ((total + 1.0) / (counts.len() as f64 + 0.5)).ln();
            for (place, count) in counts {
                let damping = SATURATION * (1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * lengths[place] / mean_length);
                *count = rarity * *count * (SATURATION + 1.0) / (*count + damping);
            }
        }
        Self { scores }
    }

    pub(crate) fn search(&self, text: &str) -> Vec<(usize, f64)> {
        let mut totals: BTreeMap<usize, f64> = BTreeMap::new();
        for stem in stems(text).flatten().collect::<BTreeSet<_>>() {
            for &(place, score) in self.scores.get(&stem).into_iter().flatten() {
                *totals.entry(place).or_default() += score;
            }
        }
        totals.into_iter().sorted_by(|left, right| right.1.total_cmp(&left.1)).collect()
    }
}

/// The stem of each word, and `None` for a common word. Common words are told by spelling, since "note" has the stem of "not".
fn stems(text: &str) -> impl Iterator<Item = Option<u64>> {
    static COMMON: LazyLock<BTreeSet<u64>> = LazyLock::new(|| words(COMMON_WORDS).map(|(_, hash)| hash).collect());
    words(text).map(|(word, hash)| (!COMMON.contains(&hash)).then(|| stem(word)))
}
