//! Ids derive from what was said, so reading a transcript twice, or on another machine, gives the same ones.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use xxhash_rust::xxh3::xxh3_64_with_seed;

macro_rules! host_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub String);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl From<&str> for $name {
            fn from(id: &str) -> Self {
                Self(id.to_owned())
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&self.0)
            }
        }
    };
}

host_id! {
    /// The host's name for a conversation.
    ConversationId
}

host_id! {
    /// The host's name for a turn, unique within its conversation.
    TurnId
}

fn hash(seed: u64, parts: &[&str]) -> u64 {
    parts.iter().fold(seed, |seed, part| xxh3_64_with_seed(part.as_bytes(), seed))
}

/// What the ids of a turn's acts derive from.
///
/// Every copy of a turn has the same anchor: the one in a resumed or forked transcript, and the one in a hook's
/// payload. So it is the host's prompt id where there is one, and several turns may share it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Anchor(u64);

impl Anchor {
    /// `parts` must together be unique across all conversations.
    pub fn of(parts: &[&str]) -> Self {
        Self(hash(0, parts))
    }
}

/// Names an act in every store: twelve letters and digits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ActId(u64);

/// An item or a standing has the id of the act that opened it.
pub type ItemId = ActId;

/// Crockford's base 32, which leaves out the letters that are mistaken for digits.
const ALPHABET: &str = "0123456789abcdefghjkmnpqrstvwxyz";
/// The value of each byte as a digit. It is a table because a hook parses thousands of ids.
const VALUES: [Option<u8>; 256] = {
    let (mut values, mut value) = ([None; 256], 0);
    while value < ALPHABET.len() {
        values[ALPHABET.as_bytes()[value] as usize] = Some(value as u8);
        value += 1;
    }
    values
};
const DIGITS: usize = 12;
const SHORT_DIGITS: usize = 6;
const UNUSED_BITS: usize = 64 - 5 * DIGITS;

impl ActId {
    /// `parts` tell the act from the others with this anchor. They should not depend on how the words were judged, so
    /// that the id outlives a better reader.
    pub fn of(anchor: Anchor, parts: &[&str]) -> Self {
        Self(hash(anchor.0, parts) >> UNUSED_BITS)
    }

    /// The id of something that follows from this act, such as the agreement on an offer.
    #[must_use]
    pub fn derive(self, purpose: &str) -> Self {
        Self::of(Anchor(self.0), &[purpose])
    }

    /// The prefix that lists show and commands accept.
    pub fn short(self) -> String {
        let mut id = self.to_string();
        id.truncate(SHORT_DIGITS);
        id
    }
}

impl fmt::Display for ActId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digit = |place: usize| ALPHABET.as_bytes()[(self.0 >> (5 * (DIGITS - 1 - place))) as usize & 31];
        f.pad(str::from_utf8(&std::array::from_fn::<_, DIGITS, _>(digit)).map_err(|_| fmt::Error)?)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not an item's full id")]
pub struct BadId(String);

impl FromStr for ActId {
    type Err = BadId;

    fn from_str(id: &str) -> Result<Self, BadId> {
        let bits = id.bytes().try_fold(0, |bits: u64, digit| Some(bits << 5 | u64::from(VALUES[usize::from(digit)]?)));
        bits.filter(|_| id.len() == DIGITS).map(Self).ok_or_else(|| BadId(id.to_owned()))
    }
}

impl Serialize for ActId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for ActId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}
