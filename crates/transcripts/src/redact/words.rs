//! Finds words, a block of bytes at a time.

use std::ops::Range;

use wide::u8x16;

use crate::block::{BLOCK_BYTES, Block};

pub(super) fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

pub(super) fn words(bytes: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut edges = Edges { bytes, next_block: 0, in_word: false, left: 0 };
    std::iter::from_fn(move || Some(edges.next()?..edges.next().unwrap_or(bytes.len())))
}

/// The places where a word starts or has ended.
struct Edges<'a> {
    bytes: &'a [u8],
    next_block: usize,
    /// The latest block ended inside a word.
    in_word: bool,
    /// A bit for each of that block's edges that is yet to be given.
    left: u64,
}

impl Iterator for Edges<'_> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        while self.left == 0 {
            let inside = Block::of(self.bytes.get(self.next_block..).filter(|rest| !rest.is_empty())?).bits(are_word);
            self.left = inside ^ (inside << 1 | u64::from(self.in_word));
            (self.in_word, self.next_block) = (inside >> 63 == 1, self.next_block + BLOCK_BYTES);
        }
        let edge = self.next_block - BLOCK_BYTES + self.left.trailing_zeros() as usize;
        self.left &= self.left - 1;
        Some(edge)
    }
}

/// [`is_word`] of each byte.
#[inline]
fn are_word(bytes: u8x16) -> u8x16 {
    let within = |bytes: u8x16, first, last| bytes.max(u8x16::splat(first)).min(u8x16::splat(last)).simd_eq(bytes);
    let is = |byte| bytes.simd_eq(u8x16::splat(byte));
    within(bytes | u8x16::splat(0x20), b'a', b'z') | within(bytes, b'0', b'9') | is(b'_') | is(b'-')
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), ..Config::default() })]

        #[test]
        fn words_are_those_that_a_plain_split_finds(text in "([ -~é]|[a-z]{60}){0,80}") {
            let plain = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-');
            let found = super::words(text.as_bytes()).map(|word| &text[word]);
            prop_assert!(found.eq(plain.filter(|word| !word.is_empty())));
        }
    }
}
