//! Lets serde read through a [`Scanner`].

use std::borrow::Cow;
use std::fmt::Display;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde::{Deserializer, forward_to_deserialize_any};

use super::scanner::{Malformed, Result, Scanner, closer};

impl de::Error for Malformed {
    fn custom<T: Display>(_: T) -> Self {
        Self
    }
}

impl<'de> Deserializer<'de> for &mut Scanner<'de> {
    type Error = Malformed;

    #[inline]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.peek() {
            Some(b'"') => self.deserialize_identifier(visitor),
            Some(opener @ (b'{' | b'[')) => {
                self.expect(opener)?;
                let mut members = Members { scanner: self, closer: closer(opener == b'{'), is_first: true };
                let value =
                    if opener == b'{' { visitor.visit_map(&mut members) } else { visitor.visit_seq(&mut members) }?;
                members.scanner.expect(members.closer).map(|()| value)
            }
            _ => match self.scalar()? {
                "null" => visitor.visit_unit(),
                "true" => visitor.visit_bool(true),
                "false" => visitor.visit_bool(false),
                number => match number.parse() {
                    Ok(integer) => visitor.visit_i64(integer),
                    Err(_) => visitor.visit_f64(number.parse().map_err(|_| Malformed)?),
                },
            },
        }
    }

    #[inline]
    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.string()? {
            Cow::Borrowed(text) => visitor.visit_borrowed_str(text),
            Cow::Owned(text) => visitor.visit_string(text),
        }
    }

    #[inline]
    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.value().and_then(|_| visitor.visit_unit())
    }

    /// Gives the value as written, which is how [`Raw`](super::Raw) is read.
    #[inline]
    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_borrowed_str(self.value()?)
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string byte_buf option unit unit_struct newtype_struct
        seq tuple tuple_struct map struct enum
    }
}

/// An array's elements or an object's fields.
struct Members<'s, 'de> {
    scanner: &'s mut Scanner<'de>,
    closer: u8,
    is_first: bool,
}

impl Members<'_, '_> {
    #[inline]
    fn has_next(&mut self) -> Result<bool> {
        if self.scanner.peek() == Some(self.closer) {
            return Ok(false);
        }
        if std::mem::take(&mut self.is_first) { Ok(true) } else { self.scanner.expect(b',').map(|()| true) }
    }
}

impl<'de> SeqAccess<'de> for Members<'_, 'de> {
    type Error = Malformed;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        self.has_next()?.then(|| seed.deserialize(&mut *self.scanner)).transpose()
    }
}

impl<'de> MapAccess<'de> for Members<'_, 'de> {
    type Error = Malformed;

    #[inline]
    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>> {
        if !self.has_next()? {
            return Ok(None);
        }
        if self.scanner.peek() == Some(b'"') { seed.deserialize(&mut *self.scanner).map(Some) } else { Err(Malformed) }
    }

    #[inline]
    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value> {
        self.scanner.expect(b':')?;
        seed.deserialize(&mut *self.scanner)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};
    use serde_json::Value;

    use crate::json::{Raw, Str, value};

    fn values() -> impl Strategy<Value = Value> {
        let text = || r#"([a-c"\\/{}\[\],:\n\té😀\x01]|x{50}){0,12}"#;
        let leaf = prop_oneof![Just(Value::Null), any::<bool>().prop_map_into(), any::<i64>().prop_map_into()];
        prop_oneof![leaf, text().prop_map_into()].prop_recursive(4, 32, 4, move |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..4).prop_map(Value::Array),
                prop::collection::vec((text(), inner), 0..4).prop_map(Value::from_iter),
            ]
        })
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), ..Config::default() })]

        #[test]
        fn reads_what_serde_json_writes(written in values()) {
            for text in [format!("{written}"), format!("{written:#}")] {
                prop_assert_eq!(value::<Value>(&text), Some(written.clone()));
                prop_assert_eq!(value::<Raw>(&text).map(Raw::json), Some(text.as_str()));
            }
        }

        #[test]
        fn a_record_cut_short_is_refused(written in values(), cut in any::<prop::sample::Index>()) {
            let text = serde_json::json!({ "field": written }).to_string();
            let torn = &text[..text.floor_char_boundary(cut.index(text.len()))];
            for text in [torn, &format!("{torn}{text}")[..]].into_iter().filter(|_| !torn.is_empty()) {
                prop_assert!(value::<Value>(text).is_none() && value::<Raw>(text).is_none(), "{}", text);
            }
        }
    }

    #[test]
    fn escapes_of_surrogates_are_joined_or_replaced() {
        let text = value::<Str>(r#""\ud83d\ude00 \ud83d \ude00\u00e9\ud83d\u0041""#).unwrap();
        assert_eq!(&*text, "😀 � �é�A");
    }

    #[test]
    fn brackets_must_match_at_any_depth() {
        let opened = r#"[[{"a":"#.repeat(100);
        assert!(value::<Raw>(&format!("{opened}1{}", "}]]".repeat(100))).is_some());
        assert!(value::<Raw>(&format!("{opened}1{}]}}]", "}]]".repeat(99))).is_none());
    }
}
