//! The limits that both a reader and its messages need.

/// A record is skipped if it is longer than this even when abridged.
pub const LINE_BYTES_MAX: usize = 32 << 20;
/// A longer array makes its record malformed, since each element costs far more memory than its two bytes.
pub(crate) const ELEMENTS_MAX: usize = 100_000;
/// The most fragments and pointers in a turn's reading. Each fragment costs a pass over the text and the pointers.
pub const READING_PARTS_MAX: usize = 1000;
