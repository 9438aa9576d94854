//! The trained weights, read in place so that a hook pays nothing to load them. `training/weights.py` writes them.
//!
//! First comes a table of [`ROWS`] rows: two bytes of a key's hash, and a signed byte for each head. Then comes a
//! forest for each question: a header, and complete trees of [`DEPTH`] levels. Numbers are little-endian.

use super::{Feature, Question};

pub(super) const HEADS: usize = 6;
/// What one step of a row's weight is worth, in log odds.
pub(super) const STEP: f32 = 1.0 / 32.0;

const ROWS: usize = 1 << 16;
const ROW_BYTES: usize = 2 + HEADS;
const DEPTH: usize = 4;
const SPLITS: usize = (1 << DEPTH) - 1;
const NODES: usize = 2 * SPLITS + 1;
/// Each split's feature (and a spare byte), each split's bound, and each node's value.
const TREE_BYTES: usize = SPLITS + 1 + 4 * SPLITS + 4 * NODES;
/// The count of trees, the hash of the features' names, the threshold, and the share of the first feature that the trees
/// start from.
const HEADER_BYTES: usize = 16;

#[derive(Clone, Copy)]
pub struct Weights<'w>(pub &'w [u8]);

pub(super) struct Forest<'w> {
    header: &'w [u8; HEADER_BYTES],
    trees: &'w [[u8; TREE_BYTES]],
}

impl<'w> Weights<'w> {
    pub(super) const SHIPPED: Self = Self(include_bytes!("../../weights.bin"));

    /// A key may lie in either row of a pair. The check keeps an unknown word from borrowing a known one's weights.
    pub(super) fn row(self, key: u32) -> [i8; HEADS] {
        let (rows, _) = self.0.as_chunks::<ROW_BYTES>();
        let row = |place: usize| {
            let row = u64::from_le_bytes(rows[place]);
            if row as u16 == (key >> 16) as u16 { row >> 16 } else { 0 }
        };
        let place = key as usize % ROWS;
        let bytes = (row(place) | row(place ^ 1)).to_le_bytes();
        std::array::from_fn(|head| bytes[head].cast_signed())
    }

    pub(super) fn forest(self, question: Question) -> Forest<'w> {
        let mut rest = &self.0[ROWS * ROW_BYTES..];
        let mut forests = std::iter::from_fn(|| {
            let (header, after) = rest.split_first_chunk()?;
            let trees;
            (trees, rest) = after.split_at_checked(word(header, 0) as usize * TREE_BYTES)?;
            Some(Forest { header, trees: trees.as_chunks().0 })
        });
        forests.nth(question as usize).expect("the weights hold a forest for each question")
    }
}

impl Forest<'_> {
    pub(super) fn threshold(&self) -> f32 {
        f32::from_bits(word(self.header, 8))
    }

    /// Whether it was trained on features with these names.
    pub(super) fn fits(&self, features: &[Feature]) -> bool {
        let bytes = features.iter().flat_map(|feature| feature.name.bytes());
        bytes.fold(0_u32, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into())) == word(self.header, 4)
    }

    /// The log odds.
    pub(super) fn margin(&self, features: &[Feature]) -> f32 {
        let values = values(features);
        let leaves =
            self.trees.iter().map(|tree| value(tree, (0..DEPTH).fold(0, |node, _| child(tree, node, &values))));
        f32::from_bits(word(self.header, 12)) * values[0] + leaves.sum::<f32>()
    }

    /// How far the splits on each feature moved the log odds.
    pub(super) fn shifts(&self, features: &[Feature]) -> [f32; 256] {
        let (values, mut shifts) = (values(features), [0.0; 256]);
        for tree in self.trees {
            (0..DEPTH).fold(0, |node, _| {
                let next = child(tree, node, &values);
                shifts[usize::from(tree[node])] += value(tree, next) - value(tree, node);
                next
            });
        }
        shifts
    }
}

/// The features' values, padded so that any byte of a tree is a valid index.
fn values(features: &[Feature]) -> [f32; 256] {
    let mut values = [0.0; 256];
    values.iter_mut().zip(features).for_each(|(value, feature)| *value = feature.value);
    values
}

fn child(tree: &[u8; TREE_BYTES], node: usize, values: &[f32; 256]) -> usize {
    let bound = f32::from_bits(word(tree, SPLITS + 1 + 4 * node));
    2 * node + 1 + usize::from(values[usize::from(tree[node])] > bound)
}

fn value(tree: &[u8; TREE_BYTES], node: usize) -> f32 {
    f32::from_bits(word(tree, SPLITS + 1 + 4 * (SPLITS + node)))
}

fn word<const N: usize>(bytes: &[u8; N], at: usize) -> u32 {
    u32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]])
}
