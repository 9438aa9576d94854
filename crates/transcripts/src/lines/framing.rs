//! Where one record ends and the next begins.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Framing {
    /// A JSON record on each line.
    #[default]
    Lines,
    /// JSON objects in any layout, in an array or not.
    Objects,
    /// Lines of text.
    Text,
}

/// Finds the end of a JSON object that comes in pieces, without checking its syntax.
#[derive(Default)]
pub(super) struct ObjectEnd {
    depth: usize,
    in_string: bool,
    escaped: bool,
}

impl ObjectEnd {
    /// How many of the next `bytes` belong to the object, if it ends in them.
    pub(super) fn find(&mut self, bytes: &[u8]) -> Option<usize> {
        let mut at = 0;
        while at < bytes.len() {
            if std::mem::take(&mut self.escaped) {
                at += 1;
                continue;
            }
            let rest = &bytes[at..];
            at += if self.in_string {
                memchr::memchr2(b'"', b'\\', rest)
            } else {
                memchr::memchr3(b'"', b'{', b'}', rest)
            }?;
            match bytes[at] {
                b'\\' => self.escaped = true,
                b'"' => self.in_string = !self.in_string,
                b'{' => self.depth += 1,
                _ if self.depth <= 1 => return Some(at + 1),
                _ => self.depth -= 1,
            }
            at += 1;
        }
        None
    }
}
