//! JSON in a column: text, or an LZ4 frame where it is long. A sync pays for each page that it writes.

use std::borrow::Cow;
use std::cell::RefCell;
use std::io::{self, Read, Write};

use lz4_flex::frame::{BlockSize, FrameDecoder, FrameEncoder, FrameInfo};
use rusqlite::types::{Assign, ValueRef};
use rusqlite::{Row, ToSql};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Error;

/// Less packs badly, and shares its page with other rows anyway.
const PACKED_BYTES_MIN: usize = 1024;
/// A frame can unpack to 255 times its size, so a damaged one could fill the memory.
const UNPACKED_BYTES_MAX: u64 = 1 << 30;

#[derive(Debug)]
pub(crate) enum Body {
    Text(String),
    Packed(Vec<u8>),
}

impl Body {
    pub(crate) fn of(value: &impl Serialize) -> Result<Self, Error> {
        thread_local!(static JSON: RefCell<Vec<u8>> = RefCell::default());
        JSON.with_borrow_mut(|json| {
            json.clear();
            serde_json::to_writer(&mut *json, value)?;
            if json.len() < PACKED_BYTES_MIN {
                return Ok(Self::Text(str::from_utf8(json).map_err(damaged)?.to_owned()));
            }
            let info = FrameInfo::new().block_size(BlockSize::Max64KB).content_checksum(true);
            let mut encoder = FrameEncoder::with_frame_info(info, Vec::with_capacity(json.len() / 2));
            encoder.write_all(json)?;
            Ok(Self::Packed(encoder.finish().map_err(io::Error::from)?))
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
    let mut json = String::with_capacity(4 * frame.len());
    FrameDecoder::new(frame).take(UNPACKED_BYTES_MAX).read_to_string(&mut json).map_err(damaged)?;
    Ok(Cow::Owned(json))
}

fn damaged(cause: impl ToString) -> Error {
    Error::Damaged(cause.to_string())
}
