//! How a lexicon's tables use a word's hash. The build script includes this file, so that both sides agree.

/// The word's bit in a 64-bit filter, which holds a set of words with some false hits.
pub(crate) fn filter_bit(word: u64) -> u64 {
    1 << (word % 64)
}

/// The hash by which `phf` places the word. `phf::Map` would run SipHash at every look-up, which is slower.
pub(crate) fn seeded(word: u64, seed: u64) -> u64 {
    word.wrapping_mul(seed | 1)
}
