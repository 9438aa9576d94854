//! Looks at 64 bytes at once. Looking byte by byte mispredicts a branch at each end of each string.

use wide::u8x16;

pub(crate) const BLOCK_BYTES: usize = u64::BITS as usize;

pub(crate) struct Block([u8x16; 4]);

impl Block {
    /// The first bytes, filled up with zeros.
    #[inline(always)]
    pub(crate) fn of(bytes: &[u8]) -> Self {
        let load =
            |block: &[u8; BLOCK_BYTES]| Self(std::array::from_fn(|lane| u8x16::from_array(block.as_chunks().0[lane])));
        bytes.first_chunk().map_or_else(|| load(&padded(bytes)), load)
    }

    /// A bit for each byte that is `byte`.
    #[inline(always)]
    pub(crate) fn find(&self, byte: u8) -> u64 {
        let found = |lane: u8x16| u64::from(lane.simd_eq(u8x16::splat(byte)).to_bitmask());
        self.0.iter().rev().fold(0, |bits, &lane| bits << 16 | found(lane))
    }
}

#[cold]
fn padded(bytes: &[u8]) -> [u8; BLOCK_BYTES] {
    let mut block = [0; BLOCK_BYTES];
    block[..bytes.len()].copy_from_slice(bytes);
    block
}
