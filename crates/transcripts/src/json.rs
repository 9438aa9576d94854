//! JSON as hosts write it: sometimes damaged, and of no promised shape.

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::Deserialize;

use crate::SkipReason;

mod lenient;

pub(crate) use lenient::{Content, Flag, FromText, Int, List, Object, Raw, Str};

pub(crate) const BOM: &[u8] = b"\xef\xbb\xbf";
/// How far into a line [`leading_kind`] looks.
const LEAD_BYTES_MAX: usize = 1024;

static ESCAPE: LazyLock<Finder> = LazyLock::new(|| Finder::new("\\u"));
static SEAM: LazyLock<Finder> = LazyLock::new(|| Finder::new("}{\""));
static KIND: LazyLock<Finder> = LazyLock::new(|| Finder::new("\"type\":"));

/// Drops a byte-order mark, white space, and the zeros that a crash can leave before a record.
pub(crate) fn trim(line: &[u8]) -> &[u8] {
    let line = line.strip_prefix(BOM).unwrap_or(line);
    line[line.iter().take_while(|&&byte| byte == 0).count()..].trim_ascii()
}

/// Trims a line, and replaces invalid UTF-8 and escapes of half a surrogate pair, which would cost the whole record.
pub fn repair(line: &[u8]) -> Cow<'_, str> {
    let line = trim(line);
    let mut text = str::from_utf8(line).map_or_else(|_| String::from_utf8_lossy(line), Cow::Borrowed);
    let mut from = 0;
    while let Some(found) = ESCAPE.find(&text.as_bytes()[from..]) {
        let start = from + found;
        let unit = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
        let is_escape = || text[..start].bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 0;
        from = start + 2;
        match unit(start) {
            Some(0xd800..=0xdfff) if !is_escape() => {}
            Some(0xd800..=0xdbff) if matches!(unit(start + 6), Some(0xdc00..=0xdfff)) => from = start + 12,
            Some(0xd800..=0xdfff) => text.to_mut().replace_range(from..from + 4, "fffd"),
            _ => {}
        }
    }
    text
}

/// The objects on a line: nearly always one.
pub(crate) fn records<'a, T: Deserialize<'a>>(line: &'a str) -> impl Iterator<Item = Result<T, SkipReason>> {
    let values = serde_json::Deserializer::from_str(line).into_iter::<Object<T>>();
    values.map(|value| value.ok().and_then(|object| object.0).ok_or(SkipReason::Malformed))
}

/// Reads every record on a line, and returns the first failure.
pub(crate) fn each<'a, T: Deserialize<'a>>(
    line: &'a str,
    mut read: impl FnMut(T) -> Result<(), SkipReason>,
) -> Result<(), SkipReason> {
    let mut outcome = Ok(());
    for record in records(line) {
        outcome = outcome.and(record.and_then(&mut read));
    }
    outcome
}

/// Parses JSON that a host put inside a string. Anything but an object gives the default.
pub(crate) fn parse<'a, T: Deserialize<'a> + Default>(text: &'a str) -> T {
    records(text).next().and_then(Result::ok).unwrap_or_default()
}

/// An object's `type`, if it comes before any nested object, and the bytes from that nested object on.
///
/// This parses nothing, so bulky rows can be passed over at the speed of a search.
pub(crate) fn leading_kind(object: &[u8]) -> Option<(&str, &[u8])> {
    let fields = object.strip_prefix(b"{")?;
    let lead = &fields[..fields.len().min(LEAD_BYTES_MAX)];
    let (lead, nested) = fields.split_at(memchr::memchr(b'{', lead).unwrap_or(lead.len()));
    let value = lead[KIND.find(lead)? + KIND.needle().len()..].trim_ascii_start().strip_prefix(b"\"")?;
    Some((str::from_utf8(&value[..memchr::memchr(b'"', value)?]).ok()?, nested))
}

/// Whether a line looks like exactly one whole record.
pub(crate) fn is_single(line: &[u8]) -> bool {
    line.trim_ascii_end().ends_with(b"}") && SEAM.find(line).is_none()
}

/// A block of content whose only wanted field is its text.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct TextBlock<'a> {
    #[serde(borrow)]
    pub(crate) text: Str<'a>,
}

impl<'de: 'a, 'a> FromText<'de> for TextBlock<'a> {
    fn from_text(text: Cow<'de, str>) -> Self {
        Self { text: Str(Some(text)) }
    }
}

/// The text of a string, or of an array of blocks.
pub(crate) fn text_of(content: Raw<'_>) -> Cow<'_, str> {
    let blocks = content.get::<Content<TextBlock>>().0.into_iter();
    blocks.filter_map(|block| block.text.0).reduce(|all, text| all + "\n" + text).unwrap_or_default()
}
