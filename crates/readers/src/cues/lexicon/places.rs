//! Where a word's hash goes in a lexicon's tables. The build script uses this file too.

/// Odd, and with no pattern in its bits.
const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;

/// A word's bit in a set of words that is squeezed into 64 bits.
pub(crate) fn sieve_bit(hash: u64) -> u64 {
    1 << (hash % 64)
}

/// A word's place in a table whose length is a power of two. Each `seed` deals the places anew.
pub(crate) fn place(hash: u64, seed: u16, length: usize) -> usize {
    ((hash ^ u64::from(seed)).wrapping_mul(MIXER) >> 40) as usize & (length - 1)
}
