//! Words with the punctuation that clings to them, and the spelling under which they are looked up.

use std::ops::Range;

/// What stands between two spaces: "no,", "src/main.rs", "👍", or a whole quotation or piece of inline code.
pub(crate) struct Chunk {
    pub(crate) range: Range<usize>,
    pub(crate) ends_sentence: bool,
}

pub(crate) fn chunks(text: &str, line: Range<usize>) -> Vec<Chunk> {
    let mut words = Vec::with_capacity(line.len() / 4);
    let sentences: Vec<_> = owed_text::sentences(text, line, &mut words).collect();
    let mut chunks = Vec::with_capacity(words.len() + 1);
    for sentence in sentences {
        let Range { mut start, end } = sentence.range;
        let mut gap_start = start;
        // Only the gaps between words are cut, so inline code and quotations stay whole.
        for word in words[sentence.words].iter().map(|word| word.range.clone()).chain(std::iter::once(end..end)) {
            for (at, mark) in text[gap_start..word.start].match_indices(is_break) {
                let (at, after) = (gap_start + at, gap_start + at + mark.len());
                let range = start..if mark.starts_with(char::is_whitespace) { at } else { after };
                chunks.extend((!range.is_empty()).then_some(Chunk { range, ends_sentence: after == end }));
                start = after;
            }
            gap_start = word.end;
        }
        chunks.extend((start < end).then_some(Chunk { range: start..end, ends_sentence: true }));
    }
    chunks
}

/// A space, or a full-width mark, which needs no space after it.
fn is_break(c: char) -> bool {
    c.is_whitespace() || matches!(c, '，' | '、' | '；')
}

/// A word in lower case, without apostrophes, outer punctuation or drawn-out letters. Lives on the stack.
#[derive(Clone, Copy, Default)]
pub(crate) struct Spelling {
    bytes: [u8; Self::BYTES_MAX],
    len: usize,
}

impl Spelling {
    const BYTES_MAX: usize = 16;

    pub(crate) fn of(word: &str) -> Self {
        let bare = word.trim_matches(is_punctuation);
        let name: &[u8] = if word.starts_with(['`', '"', '“', '@']) || is_identifier(bare) {
            b"<code>"
        } else if bare.is_empty() {
            b""
        } else if word == "+1" || word == "-1" {
            word.as_bytes()
        } else if bare.bytes().all(|byte| byte.is_ascii_digit()) {
            if bare.len() == 1 { b"<digit>" } else { b"<number>" }
        } else {
            return Self::folded(bare);
        };
        let mut spelling = Self { len: name.len(), ..Self::default() };
        spelling.bytes[..name.len()].copy_from_slice(name);
        spelling
    }

    fn folded(word: &str) -> Self {
        let mut spelling = Self::default();
        for c in word.chars().filter(|c| !matches!(c, '\'' | '’' | '\u{fe0f}')) {
            if spelling.len + c.len_utf8() > Self::BYTES_MAX {
                break;
            }
            let c = c.to_ascii_lowercase();
            if c.is_ascii() && spelling.as_bytes().ends_with(&[c as u8; 2]) {
                continue;
            }
            spelling.len += c.encode_utf8(&mut spelling.bytes[spelling.len..]).len();
        }
        spelling
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.len]
    }

    pub(crate) fn as_str(&self) -> &str {
        std::str::from_utf8(self.as_bytes()).unwrap_or_default()
    }
}

fn is_punctuation(c: char) -> bool {
    c.is_ascii_punctuation() || !c.is_ascii() && (owed_text::is_stop(c) || "…，、；：—–".contains(c))
}

/// Paths, versions, addresses and names from code.
fn is_identifier(bare: &str) -> bool {
    let bytes = bare.as_bytes();
    bytes.iter().any(|byte| matches!(byte, b'/' | b'\\' | b'_' | b'=' | b'(' | b':' | b'.'))
        || (bytes.len() > 4
            && bytes[1..].windows(2).any(|two| two[0].is_ascii_lowercase() && two[1].is_ascii_uppercase()))
}
