//! Finds where JSON values end.
//!
//! Nine tenths of a transcript are strings that nobody wants: files, search hits, images. serde_json stops at each
//! escape to check it. This looks only for the closing quote, and so checks the structure but not what strings hold.

use std::borrow::Cow;

use wide::u8x16;

use crate::block::{BLOCK_BYTES, Block};

#[derive(Debug, thiserror::Error)]
#[error("not a whole JSON value")]
pub(crate) struct Malformed;

pub(super) type Result<T> = std::result::Result<T, Malformed>;

pub(super) struct Scanner<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    /// The first byte of the next token.
    #[inline]
    pub(super) fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.as_bytes().get(self.at)? {
                byte @ b'!'.. => return Some(byte),
                b' ' | b'\t' | b'\n' | b'\r' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    /// Passes over the next token if it is `sign`.
    #[inline]
    pub(super) fn take(&mut self, sign: u8) -> bool {
        // Hosts write no spaces, and a predicted branch lets the processor read on before this byte has loaded.
        if self.text.as_bytes().get(self.at) == Some(&sign) || self.peek() == Some(sign) {
            self.at += 1;
            return true;
        }
        false
    }

    #[inline]
    pub(super) fn expect(&mut self, sign: u8) -> Result<()> {
        if self.take(sign) { Ok(()) } else { Err(Malformed) }
    }

    #[inline(always)]
    pub(super) fn string(&mut self) -> Result<Cow<'a, str>> {
        self.expect(b'"')?;
        let start = self.at;
        let has_escapes = self.skip_to_string_end()?;
        let content = &self.text[start..self.at - 1];
        if has_escapes { unescape(content).map(Cow::Owned) } else { Ok(Cow::Borrowed(content)) }
    }

    /// A number, `true`, `false` or `null`, as written.
    pub(super) fn scalar(&mut self) -> Result<&'a str> {
        self.peek();
        let rest = &self.text[self.at..];
        let length = match rest.as_bytes() {
            [b't', b'r', b'u', b'e', ..] | [b'n', b'u', b'l', b'l', ..] => 4,
            [b'f', b'a', b'l', b's', b'e', ..] => 5,
            number @ ([b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..]) => {
                number.iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E')).count()
            }
            _ => return Err(Malformed),
        };
        self.at += length;
        Ok(&rest[..length])
    }

    /// Passes over a value, and returns it as written. It does not recurse, so any depth will do.
    pub(super) fn value(&mut self) -> Result<&'a str> {
        self.peek();
        let (start, mut nesting) = (self.at, Nesting::default());
        loop {
            match self.peek().ok_or(Malformed)? {
                b'"' => self.skip_string()?,
                opener @ (b'{' | b'[') => {
                    self.at += 1;
                    let is_object = opener == b'{';
                    if !self.take(closer(is_object)) {
                        nesting.enter(is_object);
                        self.skip_key(is_object)?;
                        continue;
                    }
                }
                _ => drop(self.scalar()?),
            }
            loop {
                let Some(is_object) = nesting.is_object() else { return Ok(&self.text[start..self.at]) };
                if self.take(b',') {
                    self.skip_key(is_object)?;
                    break;
                }
                self.expect(closer(is_object))?;
                nesting.leave();
            }
        }
    }

    #[inline]
    fn skip_key(&mut self, is_object: bool) -> Result<()> {
        if is_object { self.skip_string().and_then(|()| self.expect(b':')) } else { Ok(()) }
    }

    #[inline]
    fn skip_string(&mut self) -> Result<()> {
        self.expect(b'"')?;
        self.skip_to_string_end().map(drop)
    }

    /// Goes past the closing quote, and says whether the string has escapes.
    #[inline(always)]
    fn skip_to_string_end(&mut self) -> Result<bool> {
        // Most strings are keys and ids.
        for (&lane, start) in self.text.as_bytes()[self.at..].as_chunks().0.iter().take(3).zip([0, 16, 32]) {
            let find = |byte| u8x16::from_array(lane).simd_eq(u8x16::splat(byte)).to_bitmask().trailing_zeros();
            match (find(b'"'), find(b'\\')) {
                (quote, backslash) if quote < backslash => {
                    self.at += start + quote as usize + 1;
                    return Ok(false);
                }
                (_, ..16) => break,
                _ => {}
            }
        }
        self.skip_to_long_string_end()
    }

    fn skip_to_long_string_end(&mut self) -> Result<bool> {
        let (mut first_is_escaped, mut has_escapes) = (false, false);
        for (bytes, start) in self.text.as_bytes()[self.at..].chunks(BLOCK_BYTES).zip((self.at..).step_by(BLOCK_BYTES))
        {
            let block = Block::of(bytes);
            let backslashes = block.find(b'\\');
            let closing = block.find(b'"') & !escaped(backslashes, &mut first_is_escaped);
            if closing != 0 {
                self.at = start + closing.trailing_zeros() as usize + 1;
                return Ok(has_escapes || backslashes.trailing_zeros() < closing.trailing_zeros());
            }
            has_escapes |= backslashes != 0;
        }
        Err(Malformed)
    }
}

/// Whether each open bracket is an object's, a bit for each.
#[derive(Default)]
struct Nesting {
    depth: usize,
    inner: u64,
    outer: Vec<u64>,
}

impl Nesting {
    fn enter(&mut self, is_object: bool) {
        if self.is_at_seam() {
            self.outer.push(self.inner);
        }
        self.inner = self.inner << 1 | u64::from(is_object);
        self.depth += 1;
    }

    fn leave(&mut self) {
        self.depth -= 1;
        self.inner = if self.is_at_seam() { self.outer.pop().unwrap_or_default() } else { self.inner >> 1 };
    }

    fn is_object(&self) -> Option<bool> {
        (self.depth > 0).then_some(self.inner & 1 == 1)
    }

    fn is_at_seam(&self) -> bool {
        self.depth > 0 && self.depth.is_multiple_of(u64::BITS as usize)
    }
}

pub(super) fn closer(is_object: bool) -> u8 {
    if is_object { b'}' } else { b']' }
}

/// A bit for each of a block's bytes that is escaped. It sets `first_is_escaped` for the next block.
#[inline(always)]
fn escaped(backslashes: u64, first_is_escaped: &mut bool) -> u64 {
    const EVEN: u64 = 0x5555_5555_5555_5555;
    let backslashes = backslashes & !u64::from(*first_is_escaped);
    // In a run of backslashes every second one escapes, counted from its start. The sum clears the runs that start odd.
    let odd_starts = backslashes & !(backslashes << 1) & !EVEN;
    let even_runs = backslashes & backslashes.wrapping_add(odd_starts);
    let escaping = even_runs & EVEN | backslashes & !even_runs & !EVEN;
    escaping << 1 | u64::from(std::mem::replace(first_is_escaped, escaping >> 63 == 1))
}

/// Half a surrogate pair, as a host leaves when it cuts a text, becomes `�`.
#[inline(never)]
fn unescape(mut content: &str) -> Result<String> {
    let mut text = String::with_capacity(content.len());
    while let Some(backslash) = memchr::memchr(b'\\', content.as_bytes()) {
        text.push_str(&content[..backslash]);
        content = &content[backslash..];
        let (character, length) = match *content.as_bytes().get(1).ok_or(Malformed)? {
            b'n' => ('\n', 2),
            b't' => ('\t', 2),
            b'r' => ('\r', 2),
            b'b' => ('\x08', 2),
            b'f' => ('\x0c', 2),
            sign @ (b'"' | b'\\' | b'/') => (char::from(sign), 2),
            _ => {
                let units = [Some(unit(content, 0).ok_or(Malformed)?), unit(content, 6)];
                let first = char::decode_utf16(units.into_iter().flatten()).next().and_then(|first| first.ok());
                let character = first.unwrap_or(char::REPLACEMENT_CHARACTER);
                (character, 6 * character.len_utf16())
            }
        };
        text.push(character);
        content = &content[length..];
    }
    Ok(text + content)
}

/// The escape such as `\u00e9` that starts at this byte.
fn unit(content: &str, at: usize) -> Option<u16> {
    let digits = content.get(at..at + 6)?.strip_prefix("\\u")?;
    digits.chars().try_fold(0, |unit, digit| Some(unit << 4 | digit.to_digit(16)? as u16))
}
