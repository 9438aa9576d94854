//! Finds the few words that may begin or announce a secret, a block of bytes at a time.

use std::ops::Range;

use wide::u8x16;

use super::{is_word, run, token};
use crate::block::{BLOCK_BYTES, Block};

pub(super) struct Suspects<'a> {
    bytes: &'a [u8],
    /// Of the current block. It never lies inside a word, and nor does that of the next.
    offset: usize,
    next_offset: usize,
    /// A bit for the first byte of each word in the block.
    starts: u64,
    /// A bit for the byte after each suspect that is yet to be given.
    ends: u64,
}

impl<'a> Suspects<'a> {
    pub(super) fn among(bytes: &'a [u8]) -> Self {
        Self { bytes, offset: 0, next_offset: 0, starts: 0, ends: 0 }
    }
}

impl Iterator for Suspects<'_> {
    type Item = Range<usize>;

    fn next(&mut self) -> Option<Range<usize>> {
        while self.ends == 0 {
            self.offset = self.next_offset;
            let rest = self.bytes.get(self.offset..).filter(|rest| !rest.is_empty())?;
            let block = Block::of(rest);
            let inside = block.bits(are_word);
            self.starts = inside & !(inside << 1);
            // The last word may go on, so it opens the next block.
            let judged = self.starts.checked_ilog2().filter(|_| rest.len() >= BLOCK_BYTES).unwrap_or(u64::BITS);
            if judged == 0 {
                self.next_offset += run(rest, is_word);
                return Some(self.offset..self.next_offset);
            }
            self.next_offset += judged as usize;
            self.ends = suspect_ends(&block, inside) & u64::MAX >> (u64::BITS - judged);
        }
        let end = self.ends.trailing_zeros();
        self.ends &= self.ends - 1;
        let start = (self.starts & !(u64::MAX << end)).ilog2();
        Some(self.offset + start as usize..self.offset + end as usize)
    }
}

/// A bit for the byte after each word that a rule could apply to. `inside` has a bit for each byte of a word.
fn suspect_ends(block: &Block, inside: u64) -> u64 {
    const _: () = assert!(token::BODY_BYTES_MIN >= 16);
    let long = [1, 2, 4, 8].iter().fold(inside, |runs, shift| runs & runs << shift) << 1;
    let dotted = block.find(b'.') & inside >> 1;

    let any = |signs: &[u8]| {
        block.bits(|bytes| signs.iter().fold(u8x16::splat(0), |found, &sign| found | bytes.simd_eq(u8x16::splat(sign))))
    };
    let assigning = any(b"=:");
    let separators = assigning | any(b" \"'\\");
    let named = assigning | separators & separators >> 1;

    // An option, or a key's header. The sum carries from the dashes to the end of their word.
    let dashes = block.find(b'-');
    let dashed = inside.wrapping_add(dashes & dashes << 1);

    // The rare letters of "basic", "bearer" and "token", each moved by its distance from the word's end.
    let letter = |letter| block.bits(|bytes| (bytes | u8x16::splat(0x20)).simd_eq(u8x16::splat(letter)));
    let (b, k) = (letter(b'b'), letter(b'k'));
    let schemes = b << 5 | b << 6 | k << 3;

    inside << 1 & !inside & (long | dotted | named | dashed | schemes)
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

    use super::Suspects;
    use crate::redact::secrets_at;

    const PIECES: &str = concat!(
        r#"([ .:="'\\,@é-]{1,2}| | |[a-z]{1,7}|x{60}| {60}|\\n|%3D|://|[a-zA-Z0-9]{6,20}|"#,
        r"Bearer |Basic |token |--token |password|API_KEY|_PASS|ghp_|SG\.|eyJhbGciOi\.|-----BEGIN PRIVATE KEY-----\n){0,60}"
    );

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), cases: 2000, ..Config::default() })]

        #[test]
        fn the_suspects_give_every_secret_that_all_words_give(text in PIECES) {
            let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-');
            let start = |word: &str| word.as_ptr().addr() - text.as_ptr().addr();
            let all = words.map(|word| start(word)..start(word) + word.len());
            let found: Vec<_> = secrets_at(&text, Suspects::among(text.as_bytes())).collect();
            prop_assert_eq!(found, secrets_at(&text, all).collect::<Vec<_>>());
        }
    }
}
