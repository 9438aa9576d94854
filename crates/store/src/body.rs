//! JSON in a column: text, or a Zstandard frame where it is long. Fewer pages to write make a sync faster.

use std::borrow::Cow;
use std::cell::RefCell;

use rusqlite::types::{Assign, ValueRef};
use rusqlite::{Row, ToSql};
use serde::Serialize;
use serde::de::DeserializeOwned;
use zstd::bulk::{Compressor, Decompressor};
use zstd::zstd_safe::CParameter;

use crate::Error;

/// A shorter body packs badly, and shares its page with other rows anyway.
const PACKED_BYTES_MIN: usize = 1024;
/// A damaged frame can claim any size.
const UNPACKED_BYTES_MAX: usize = 1 << 30;
/// This is the fastest level that also packs text without repeats, such as ids.
const LEVEL: i32 = 1;

thread_local! {
    static PACKER: RefCell<Packer> = RefCell::default();
    static UNPACKER: RefCell<Decompressor<'static>> = RefCell::default();
}

#[derive(Debug)]
pub(crate) enum Body {
    Text(String),
    Packed(Vec<u8>),
}

/// Each thread keeps one, because setting it up takes longer than packing a small body.
#[derive(Default)]
struct Packer {
    json: Vec<u8>,
    frame: Vec<u8>,
    compressor: Compressor<'static>,
}

impl Body {
    pub(crate) fn of(value: &impl Serialize) -> Result<Self, Error> {
        Self::of_lines([value])
    }

    pub(crate) fn of_lines(values: impl IntoIterator<Item = impl Serialize>) -> Result<Self, Error> {
        PACKER.with_borrow_mut(|Packer { json, frame, compressor }| {
            json.clear();
            for value in values {
                serde_json::to_writer(&mut *json, &value)?;
                json.push(b'\n');
            }
            json.pop();
            if json.len() < PACKED_BYTES_MIN {
                return Ok(Self::Text(str::from_utf8(json).map_err(damaged)?.to_owned()));
            }
            frame.clear();
            frame.reserve(zstd::zstd_safe::compress_bound(json.len()));
            compressor.set_parameter(CParameter::CompressionLevel(LEVEL))?;
            compressor.set_parameter(CParameter::ChecksumFlag(true))?;
            compressor.compress_to_buffer(json, frame)?;
            Ok(Self::Packed(frame.clone()))
        })
    }

    pub(crate) fn bytes(&self) -> usize {
        match self {
            Self::Text(json) => json.len(),
            Self::Packed(frame) => frame.len(),
        }
    }
}

impl ToSql for Body {
    fn to_sql(&self, parameter: Assign<'_>) -> rusqlite::Result<()> {
        match self {
            Self::Text(json) => json.to_sql(parameter),
            Self::Packed(frame) => frame.to_sql(parameter),
        }
    }
}

pub(crate) fn json<T: DeserializeOwned>(row: &Row<'_>, column: usize) -> Result<T, Error> {
    Ok(serde_json::from_str(&unpack(row.get_ref(column)?)?)?)
}

pub(crate) fn unpack(body: ValueRef<'_>) -> Result<Cow<'_, str>, Error> {
    let ValueRef::Blob(frame) = body else { return body.as_str().map(Cow::Borrowed).map_err(damaged) };
    let json = UNPACKER.with_borrow_mut(|unpacker| unpacker.decompress(frame, UNPACKED_BYTES_MAX)).map_err(damaged)?;
    String::from_utf8(json).map(Cow::Owned).map_err(damaged)
}

fn damaged(cause: impl ToString) -> Error {
    Error::Damaged(cause.to_string())
}
