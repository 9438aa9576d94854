//! JSON as hosts write it: sometimes damaged, and of no promised shape.
//!
//! Most of a transcript is strings that nobody wants. sonic-rs passes over them fastest: with serde_json, a first sync
//! takes about 15% longer.

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::Deserialize;
use sonic_rs::{Deserializer, Read};

use crate::SkipReason;
use crate::limits::ELEMENTS_MAX;

mod lenient;

pub use lenient::{Content, Fields, Flag, FromText, Int, List, Object, Raw, Str, keyword};
pub use sonic_rs::Error;

/// How far into a line [`leading_kind`] looks.
const LEAD_BYTES_MAX: usize = 1024;

static SEAM: LazyLock<Finder> = LazyLock::new(|| Finder::new("}{\""));
static KIND: LazyLock<Finder> = LazyLock::new(|| Finder::new("\"type\":"));

/// Drops white space, the zeros that a crash can leave before a record, and the mark of a file that was appended.
pub fn trim(line: &str) -> &str {
    line.trim_start_matches(['\u{feff}', '\0']).trim_ascii()
}

/// Half a surrogate pair, which a host leaves when it cuts a text, reads as `�`.
fn deserializer(text: &str) -> Deserializer<Read<'_>> {
    Deserializer::from_str(text).utf8_lossy()
}

/// The object that a text begins with.
pub fn first<'a, T: Deserialize<'a>>(text: &'a str) -> Option<T> {
    deserializer(trim(text)).deserialize::<Object<T>>().ok()?.0
}

/// Reads a text that must be exactly one value.
pub fn from_str<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, Error> {
    let mut deserializer = deserializer(text);
    let value = deserializer.deserialize()?;
    deserializer.end().map(|()| value)
}

/// As [`from_str`], where the fault does not matter.
pub fn value<'a, T: Deserialize<'a>>(text: &'a str) -> Option<T> {
    // Most fields are absent, and making an error takes time.
    if text.is_empty() { None } else { from_str(text).ok() }
}

/// Reads every record on a line, which is nearly always one, and returns the first failure.
pub fn each<'a, T: Deserialize<'a>>(
    line: &'a str,
    mut read: impl FnMut(T) -> Result<(), SkipReason>,
) -> Result<(), SkipReason> {
    let mut outcome = Ok(());
    for record in deserializer(trim(line)).into_stream::<Object<T>>() {
        outcome = outcome.and(record.ok().and_then(|record| record.0).ok_or(SkipReason::Malformed).and_then(&mut read));
    }
    outcome
}

/// Reads every element of an array, and returns the first failure.
pub fn each_element(array: &Raw, mut read: impl FnMut(&Raw) -> Result<(), SkipReason>) -> Result<(), SkipReason> {
    let mut outcome = Ok(());
    for (place, element) in sonic_rs::to_array_iter(array.json()).enumerate() {
        let element = element.map_err(|_| SkipReason::Malformed)?;
        if place == ELEMENTS_MAX {
            return Err(SkipReason::TooMany);
        }
        outcome = outcome.and(read(&Raw::new(element.as_raw_str())));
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
pub fn text_of<'a>(content: &'a Raw) -> Cow<'a, str> {
    let blocks = content.get::<Content<TextBlock>>().0.into_iter();
    blocks.filter_map(|block| block.text.0).reduce(|all, text| all + "\n" + text).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::{Int, List, Raw, Str, value};

    #[test]
    fn escapes_of_surrogates_are_joined_or_replaced() {
        let written = r#""\ud83d\ude00 \ud83d \ude00\u00e9\ud83d\u0041""#;
        assert_eq!(&*value::<Str>(written).unwrap(), "😀 � �é�A");
        assert_eq!(value::<Raw>(written).unwrap().json(), written);
    }

    #[test]
    fn a_record_cut_short_is_refused() {
        let text = r#"{"a":[1,-2.5,"b\\\"}",{"c":null}],"d":"\u00e9"}"#;
        for torn in (1..text.len()).map(|end| &text[..end]) {
            assert!(value::<Raw>(torn).is_none() && value::<Raw>(&format!("{torn}{text}")).is_none(), "{torn}");
        }
    }

    #[test]
    fn brackets_must_match_at_any_depth() {
        let opened = r#"[[{"a":"#.repeat(100);
        assert!(value::<Raw>(&format!("{opened}1{}", "}]]".repeat(100))).is_some());
        assert!(value::<Raw>(&format!("{opened}1{}]}}]", "}]]".repeat(99))).is_none());
    }

    #[test]
    fn a_number_that_is_no_integer_of_ours_reads_as_none() {
        let numbers = value::<List<Int>>("[7, -7, 18446744073709551615, 0.5]").unwrap().0;
        assert_eq!(numbers.iter().map(|number| number.0).collect::<Vec<_>>(), [Some(7), Some(-7), None, None]);
    }
}
