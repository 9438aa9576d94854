//! JSON as hosts write it: sometimes damaged, and of no promised shape.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::Deserialize;

use self::scanner::Scanner;
use crate::SkipReason;
use crate::limits::ELEMENTS_MAX;

mod deserializer;
mod lenient;
mod scanner;

pub use lenient::{Content, Fields, Flag, FromText, Int, List, Object, Raw, Str, keyword};

const REPLACEMENT_DIGITS: &str = "fffd";
/// How far into a line [`leading_kind`] looks.
const LEAD_BYTES_MAX: usize = 1024;

static ESCAPE: LazyLock<Finder> = LazyLock::new(|| Finder::new("\\u"));
static SEAM: LazyLock<Finder> = LazyLock::new(|| Finder::new("}{\""));
static KIND: LazyLock<Finder> = LazyLock::new(|| Finder::new("\"type\":"));

/// Drops white space, the zeros that a crash can leave before a record, and the mark of a file that was appended.
pub fn trim(line: &str) -> &str {
    line.trim_start_matches(['\u{feff}', '\0']).trim_ascii()
}

/// Makes damaged JSON fit for serde_json, which refuses invalid UTF-8 and escapes of half a surrogate pair.
pub fn repair(json: &[u8]) -> Cow<'_, str> {
    let mut text = owed_files::text(json).text;
    let mut from = 0;
    while let Some(digits) = lone_surrogate(text.as_bytes(), from) {
        from = digits.end;
        text.to_mut().replace_range(digits, REPLACEMENT_DIGITS);
    }
    text
}

/// The digits of the next escape of half a surrogate pair.
fn lone_surrogate(text: &[u8], mut from: usize) -> Option<Range<usize>> {
    let unit =
        |at: usize| u16::from_str_radix(str::from_utf8(text.get(at..at + 6)?.strip_prefix(b"\\u")?).ok()?, 16).ok();
    loop {
        let start = from + ESCAPE.find(&text[from..])?;
        let is_escape = || text[..start].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0;
        from = start + 2;
        match unit(start) {
            Some(0xd800..=0xdfff) if !is_escape() => {}
            Some(0xd800..=0xdbff) if matches!(unit(start + 6), Some(0xdc00..=0xdfff)) => from = start + 12,
            Some(0xd800..=0xdfff) => return Some(from..from + 4),
            _ => {}
        }
    }
}

/// The object that a text begins with.
pub fn first<'a, T: Deserialize<'a>>(text: &'a str) -> Option<T> {
    Object::deserialize(&mut Scanner::new(trim(text))).ok()?.0
}

/// A text that is exactly one value.
pub fn value<'a, T: Deserialize<'a>>(text: &'a str) -> Option<T> {
    let mut scanner = Scanner::new(text);
    T::deserialize(&mut scanner).ok().filter(|_| scanner.peek().is_none())
}

/// Reads every record on a line, which is nearly always one, and returns the first failure.
pub fn each<'a, T: Deserialize<'a>>(
    line: &'a str,
    mut read: impl FnMut(T) -> Result<(), SkipReason>,
) -> Result<(), SkipReason> {
    let (mut scanner, mut outcome) = (Scanner::new(trim(line)), Ok(()));
    while scanner.peek().is_some() {
        outcome = outcome.and(match Object::deserialize(&mut scanner) {
            Ok(Object(Some(record))) => read(record),
            Ok(Object(None)) => Err(SkipReason::Malformed),
            Err(_) => return outcome.and(Err(SkipReason::Malformed)),
        });
    }
    outcome
}

/// Reads every element of an array, and returns the first failure.
pub fn each_element<'a>(
    array: Raw<'a>,
    mut read: impl FnMut(Raw<'a>) -> Result<(), SkipReason>,
) -> Result<(), SkipReason> {
    let mut scanner = Scanner::new(array.json().strip_prefix('[').ok_or(SkipReason::Malformed)?);
    let mut outcome = Ok(());
    for place in 0.. {
        let Ok(element) = scanner.value() else { break };
        if place == ELEMENTS_MAX {
            return Err(SkipReason::TooMany);
        }
        outcome = outcome.and(read(Raw::new(element)));
        scanner.take(b',');
    }
    outcome
}

/// Parses JSON that a host put inside a string. Anything but an object gives the default.
pub fn parse<'a, T: Deserialize<'a> + Default>(text: &'a str) -> T {
    first(text).unwrap_or_default()
}

/// An object's `type`, if it comes before any nested object, and the bytes from that nested object on.
///
/// This parses nothing, so bulky rows can be passed over at the speed of a search.
pub fn leading_kind(object: &[u8]) -> Option<(&str, &[u8])> {
    let fields = object.strip_prefix(b"{")?;
    let lead = &fields[..fields.len().min(LEAD_BYTES_MAX)];
    let (lead, nested) = fields.split_at(memchr::memchr(b'{', lead).unwrap_or(lead.len()));
    let value = lead[KIND.find(lead)? + KIND.needle().len()..].trim_ascii_start().strip_prefix(b"\"")?;
    Some((str::from_utf8(&value[..memchr::memchr(b'"', value)?]).ok()?, nested))
}

/// Whether a line looks like exactly one whole record.
pub fn is_single(line: &[u8]) -> bool {
    let line = line.trim_ascii_end();
    line.ends_with(b"}") && SEAM.find(line).is_none() && memchr::memchr(b'\r', line).is_none()
}

/// A block of content whose only wanted field is its text.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct TextBlock<'a> {
    #[serde(borrow)]
    pub text: Str<'a>,
}

impl<'de: 'a, 'a> FromText<'de> for TextBlock<'a> {
    fn from_text(text: Cow<'de, str>) -> Self {
        Self { text: Str(Some(text)) }
    }
}

/// The text of a string, or of an array of blocks.
pub fn text_of(content: Raw<'_>) -> Cow<'_, str> {
    let blocks = content.get::<Content<TextBlock>>().0.into_iter();
    blocks.filter_map(|block| block.text.0).reduce(|all, text| all + "\n" + text).unwrap_or_default()
}
