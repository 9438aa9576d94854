//! A long record, without the middle of its long strings.
//!
//! What makes a record long is an image or a pasted log, of which a turn keeps the ends at most. Dropping the rest
//! while it streams by keeps memory small.

use super::framing::Framing;
use crate::LINE_BYTES_MAX;
use crate::text::SPEECH_BYTES_MAX;

/// What stays of each end of a string, at least. It is more than a turn keeps, so redaction sees around the turn's cut.
const END_BYTES: usize = 2 * SPEECH_BYTES_MAX;
/// The digits of `\u0041`.
const UNIT_DIGITS: u8 = 4;

pub(super) struct Abridged {
    bytes: Vec<u8>,
    is_json: bool,
    string: Option<OpenString>,
    is_too_long: bool,
}

#[derive(Default)]
struct OpenString {
    /// Where the part that is dropped begins.
    head_end: Option<usize>,
    /// Where the latest stretch of [`END_BYTES`] began.
    stretch: usize,
    after_backslash: bool,
    digits_due: u8,
}

impl Abridged {
    pub(super) fn new(framing: Framing) -> Self {
        let is_json = framing != Framing::Text;
        Self { bytes: Vec::new(), is_json, string: (!is_json).then(OpenString::default), is_too_long: false }
    }

    pub(super) fn extend(&mut self, bytes: &[u8]) {
        if !self.is_too_long {
            bytes.iter().for_each(|&byte| self.push(byte));
        }
        if self.bytes.len() > LINE_BYTES_MAX {
            (self.bytes, self.is_too_long) = (Vec::new(), true);
        }
    }

    /// The record, unless it is too long even so.
    pub(super) fn finish(self) -> Option<Vec<u8>> {
        (!self.is_too_long).then_some(self.bytes)
    }

    fn push(&mut self, byte: u8) {
        let Some(string) = &mut self.string else {
            if !byte.is_ascii_whitespace() {
                self.bytes.push(byte);
            }
            self.string = (byte == b'"').then(|| OpenString { stretch: self.bytes.len(), ..OpenString::default() });
            return;
        };
        if std::mem::take(&mut string.after_backslash) {
            string.digits_due = if byte == b'u' { UNIT_DIGITS } else { 0 };
        } else if self.is_json && byte == b'"' {
            self.string = None;
        } else if string.digits_due > 0 {
            string.digits_due -= 1;
        } else {
            string.after_backslash = self.is_json && byte == b'\\';
            if self.bytes.len() - string.stretch >= END_BYTES + grace(byte) {
                match string.head_end {
                    Some(head_end) => _ = self.bytes.drain(head_end..string.stretch),
                    None => string.head_end = Some(self.bytes.len()),
                }
                string.stretch = self.bytes.len();
            }
        }
        self.bytes.push(byte);
    }
}

/// How many bytes a cut may wait. One inside a character would make a sound record read as not UTF-8.
fn grace(byte: u8) -> usize {
    let continues_character = (0x80..0xc0).contains(&byte);
    if continues_character { char::MAX_LEN_UTF8 } else { 0 }
}
