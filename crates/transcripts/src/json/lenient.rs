//! Field types that take any JSON value. One of the wrong shape reads as empty, so it costs that field alone.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use serde::de::value::MapAccessDeserializer;
use serde::de::{Error as _, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use sonic_rs::LazyValue;

use crate::limits::ELEMENTS_MAX;

#[derive(Default)]
pub struct Str<'a>(pub Option<Cow<'a, str>>);

#[derive(Default, Clone, Copy)]
pub struct Flag(pub bool);

#[derive(Default, Clone, Copy)]
pub struct Int(pub Option<i64>);

pub struct Object<T>(pub Option<T>);

/// An array's elements, which should be lenient too.
pub struct List<T>(pub Vec<T>);

/// An object's fields, of which it may have as many as an array has elements.
#[derive(Default)]
pub struct Fields<'a>(pub BTreeMap<String, Raw<'a>>);

/// A message's content: a string, or blocks. A string is read as one block.
pub struct Content<T>(pub Vec<T>);

/// A block that a bare string can stand for.
pub trait FromText<'de> {
    fn from_text(text: Cow<'de, str>) -> Self;
}

/// A value left unparsed, since it is often large and seldom wanted.
pub enum Raw<'a> {
    Field(LazyValue<'a>),
    /// Empty for a field that is absent.
    Text(&'a str),
}

impl Str<'_> {
    pub fn filled(&self) -> Option<&str> {
        self.0.as_deref().filter(|text| !text.is_empty())
    }

    pub fn or<'b>(&'b self, other: &'b str) -> &'b str {
        self.filled().unwrap_or(other)
    }
}

/// Reads a field whose values are a host's keywords, in any letter case. A block of an unknown kind is dropped unseen.
pub fn keyword<'de: 'a, 'a, D: Deserializer<'de>>(deserializer: D) -> Result<Str<'a>, D::Error> {
    let word = Str::deserialize(deserializer)?;
    let is_plain = !word.bytes().any(|byte| byte.is_ascii_uppercase() | byte.is_ascii_whitespace());
    Ok(if is_plain { word } else { Str(Some(word.trim().to_ascii_lowercase().into())) })
}

impl Deref for Str<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        self.0.as_deref().unwrap_or_default()
    }
}

impl PartialEq<&str> for Str<'_> {
    fn eq(&self, other: &&str) -> bool {
        **self == **other
    }
}

impl<T> List<Object<T>> {
    pub fn objects(&self) -> impl Iterator<Item = &T> {
        self.0.iter().filter_map(|object| object.0.as_ref())
    }
}

impl<'a> Raw<'a> {
    pub fn new(json: &'a str) -> Self {
        Self::Text(json)
    }

    pub fn json(&self) -> &str {
        match self {
            Self::Field(value) => value.as_raw_str(),
            Self::Text(json) => json,
        }
    }

    pub fn is_present(&self) -> bool {
        !self.json().is_empty()
    }

    /// Parses the value as a lenient type.
    pub fn get<'b, T: Deserialize<'b> + Default>(&'b self) -> T {
        super::value(self.json()).unwrap_or_default()
    }

    /// Parses the value as a struct of lenient fields.
    pub fn object<'b, T: Deserialize<'b> + Default>(&'b self) -> T {
        self.get::<Object<T>>().0.unwrap_or_default()
    }

    /// A string's content, or an integer's digits: ids come as either.
    pub fn id(&self) -> Option<Cow<'_, str>> {
        let digits = self.json().parse::<i64>().is_ok().then_some(Cow::Borrowed(self.json()));
        digits.or_else(|| self.get::<Str>().0).filter(|id| !id.is_empty())
    }
}

impl Default for Raw<'_> {
    fn default() -> Self {
        Self::Text("")
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Raw<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        LazyValue::deserialize(deserializer).map(Self::Field)
    }
}

/// What a type makes of each kind of value. The default is to pass over it.
trait Shape<'de>: Default {
    fn string(_: Cow<'de, str>) -> Self {
        Self::default()
    }

    fn flag(_: bool) -> Self {
        Self::default()
    }

    fn integer(_: i64) -> Self {
        Self::default()
    }

    fn array<A: SeqAccess<'de>>(array: A) -> Result<Self, A::Error> {
        IgnoredAny.visit_seq(array).map(|_| Self::default())
    }

    fn object<A: MapAccess<'de>>(object: A) -> Result<Self, A::Error> {
        IgnoredAny.visit_map(object).map(|_| Self::default())
    }
}

impl<'de: 'a, 'a> Shape<'de> for Str<'a> {
    fn string(text: Cow<'de, str>) -> Self {
        Self(Some(text))
    }
}

impl Shape<'_> for Flag {
    fn flag(flag: bool) -> Self {
        Self(flag)
    }
}

impl Shape<'_> for Int {
    fn integer(integer: i64) -> Self {
        Self(Some(integer))
    }
}

impl<'de, T: Deserialize<'de>> Shape<'de> for Object<T> {
    fn object<A: MapAccess<'de>>(object: A) -> Result<Self, A::Error> {
        T::deserialize(MapAccessDeserializer::new(object)).map(|fields| Self(Some(fields)))
    }
}

impl<'de: 'a, 'a> Shape<'de> for Fields<'a> {
    fn object<A: MapAccess<'de>>(mut object: A) -> Result<Self, A::Error> {
        let mut fields = BTreeMap::new();
        while let Some((name, value)) = object.next_entry()? {
            if fields.len() == ELEMENTS_MAX {
                return Err(A::Error::custom("too many fields"));
            }
            fields.insert(name, value);
        }
        Ok(Self(fields))
    }
}

impl<'de, T: Deserialize<'de>> Shape<'de> for List<T> {
    fn array<A: SeqAccess<'de>>(mut array: A) -> Result<Self, A::Error> {
        let mut elements = Vec::new();
        while let Some(element) = array.next_element()? {
            if elements.len() == ELEMENTS_MAX {
                return Err(A::Error::custom("too many elements"));
            }
            elements.push(element);
        }
        Ok(Self(elements))
    }
}

impl<'de, T: Deserialize<'de> + FromText<'de>> Shape<'de> for Content<T> {
    fn string(text: Cow<'de, str>) -> Self {
        Self(vec![T::from_text(text)])
    }

    fn array<A: SeqAccess<'de>>(array: A) -> Result<Self, A::Error> {
        List::<Object<T>>::array(array).map(|blocks| Self(blocks.0.into_iter().filter_map(|block| block.0).collect()))
    }
}

struct Lenient<T>(PhantomData<T>);

impl<'de, T: Shape<'de>> Visitor<'de> for Lenient<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<T, E> {
        Ok(T::string(Cow::Borrowed(text)))
    }

    fn visit_str<E>(self, text: &str) -> Result<T, E> {
        Ok(T::string(Cow::Owned(text.to_owned())))
    }

    fn visit_bool<E>(self, flag: bool) -> Result<T, E> {
        Ok(T::flag(flag))
    }

    fn visit_i64<E>(self, integer: i64) -> Result<T, E> {
        Ok(T::integer(integer))
    }

    fn visit_u64<E>(self, integer: u64) -> Result<T, E> {
        Ok(integer.try_into().map(T::integer).unwrap_or_default())
    }

    fn visit_f64<E>(self, _: f64) -> Result<T, E> {
        Ok(T::default())
    }

    fn visit_unit<E>(self) -> Result<T, E> {
        Ok(T::default())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, array: A) -> Result<T, A::Error> {
        T::array(array)
    }

    fn visit_map<A: MapAccess<'de>>(self, object: A) -> Result<T, A::Error> {
        T::object(object)
    }
}

macro_rules! deserialize_by_shape {
    ($([$($generics:tt)*] $name:ty;)*) => {$(
        impl<$($generics)*> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_any(Lenient(PhantomData))
            }
        }
    )*};
}

deserialize_by_shape! {
    ['de: 'a, 'a] Str<'a>;
    ['de: 'a, 'a] Fields<'a>;
    ['de] Flag;
    ['de] Int;
    ['de, T: Deserialize<'de>] Object<T>;
    ['de, T: Deserialize<'de>] List<T>;
    ['de, T: Deserialize<'de> + FromText<'de>] Content<T>;
}

impl<T> Default for Object<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Default for Content<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}
