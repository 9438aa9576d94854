//! Words, compared by hash. In scripts written without spaces each character is a word.
//!
//! The build script uses this file too, so that it hashes the cues alike.

const FNV_PRIME: u64 = 0x0100_0000_01b3;
/// Odd, and with no pattern in their bits.
const MIXERS: [u64; 2] = [0x9e37_79b9_7f4a_7c15, 0xc2b2_ae3d_27d4_eb4f];

/// Each ASCII letter and digit in lower case, and zero for every other byte.
const LOWER_CASE: [u8; 256] = {
    let (mut table, mut byte) = ([0; 256], 0_u8);
    while byte.is_ascii() {
        table[byte as usize] = if byte.is_ascii_alphanumeric() { byte.to_ascii_lowercase() } else { 0 };
        byte += 1;
    }
    table
};

/// The hash that stands for inline code, a quotation or an address: none of them is the writer's own phrasing.
pub(crate) const LITERAL: u64 = 0;

/// Ignores case and the shape of the apostrophe.
pub(crate) fn hash(word: &str) -> u64 {
    word_at(word, 0).1
}

/// A word's bit in a set of words that is squeezed into 64 bits.
pub(crate) fn sieve_bit(hash: u64) -> u64 {
    1 << (hash % 64)
}

/// A word's place in a table whose length is a power of two. Each `seed` deals the places anew.
pub(crate) fn place(hash: u64, seed: u16, length: usize) -> usize {
    ((hash ^ u64::from(seed)).wrapping_mul(MIXERS[0]) >> 40) as usize & (length - 1)
}

/// The end and the hash of the word that starts at `start`.
#[inline]
pub(super) fn word_at(text: &str, start: usize) -> (usize, u64) {
    let mix = |hash: u64, c: char| (hash ^ u64::from(c)).wrapping_mul(FNV_PRIME);
    let (length, mut hash) = opening(&text.as_bytes()[start..]);
    let mut end = start + length;
    loop {
        while let Some(lower @ 1..) = text.as_bytes().get(end).map(|&byte| LOWER_CASE[usize::from(byte)]) {
            hash = mix(hash, char::from(lower));
            end += 1;
        }
        if text.as_bytes().get(end).is_none_or(|&byte| byte.is_ascii() && byte != b'\'') {
            return (end, hash);
        }
        let mut rest = text[end..].chars();
        let Some(c) = rest.next() else { return (end, hash) };
        hash = match c {
            '\'' | '’' if end > start && rest.next().is_some_and(char::is_alphabetic) => mix(hash, '\''),
            _ if c.is_ascii() || !c.is_alphanumeric() => return (end, hash),
            _ if is_unspaced(c) && end > start => return (end, hash),
            _ if is_unspaced(c) => return (end + c.len_utf8(), mix(hash, c)),
            _ => c.to_lowercase().fold(hash, mix),
        };
        end += c.len_utf8();
    }
}

/// The count and the hash of the ASCII letters and digits among the first 16 bytes, up to any other byte.
///
/// That is all of most words, and taking it at once spares a mispredicted branch at the end of each.
#[inline]
fn opening(bytes: &[u8]) -> (usize, u64) {
    let each = |byte: u8| u128::from_ne_bytes([byte; 16]);
    let padded = || bytes.iter().rev().fold(0, |packed, &byte| packed << 8 | u128::from(byte));
    let packed = bytes.first_chunk().map_or_else(padded, |&first| u128::from_le_bytes(first));
    // These leave their answer in the top bit of each byte.
    let at_least = |bytes: u128, first: u8| (bytes & each(0x7f)) + each(0x80 - first);
    let within = |bytes: u128, first: u8, last: u8| at_least(bytes, first) & !at_least(bytes, last + 1);
    let lower = packed | each(0x20);
    let others = (packed | !(within(lower, b'a', b'z') | within(packed, b'0', b'9'))) & each(0x80);
    let word = lower & ((others & others.wrapping_neg()) >> 7).wrapping_sub(1);
    let product = u128::from(word as u64 ^ MIXERS[0]) * u128::from((word >> 64) as u64 ^ MIXERS[1]);
    (others.trailing_zeros() as usize / 8, product as u64 ^ (product >> 64) as u64)
}

/// Kana, Han and Hangul. Korean has spaces, but its endings are joined to the word.
pub(super) fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}

/// Every word of `text` with its hash, code and quotations included.
pub(crate) fn words(text: &str) -> impl Iterator<Item = (&str, u64)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        at += text.as_bytes()[at..].iter().position(|&byte| LOWER_CASE[usize::from(byte)] != 0 || !byte.is_ascii())?;
        let start = if text.as_bytes()[at].is_ascii() { at } else { at + text[at..].find(char::is_alphanumeric)? };
        let (end, hash) = word_at(text, start);
        at = end;
        Some((&text[start..end], hash))
    })
}
