//! One page of a table or an index. Any byte of it may be wrong.

use rusqlite::types::Value;

use super::pages::{Pages, word};

const FILE_HEADER_BYTES: usize = 100;

pub(crate) struct Node<'a> {
    pages: &'a Pages<'a>,
    bytes: Vec<u8>,
    /// Where the page's own header starts.
    start: usize,
    /// It is of an index, or of a table without row ids.
    pub(crate) is_index: bool,
    is_leaf: bool,
}

pub(crate) struct Cell {
    pub(crate) rowid: Option<i64>,
    pub(crate) values: Vec<Value>,
}

impl<'a> Node<'a> {
    pub(crate) fn read(pages: &'a Pages<'a>, number: u32) -> Option<Self> {
        let (bytes, start) = (pages.get(number)?, if number == 1 { FILE_HEADER_BYTES } else { 0 });
        let (is_index, is_leaf) = match bytes[start] {
            2 => (true, false),
            5 => (false, false),
            10 => (true, true),
            13 => (false, true),
            _ => return None,
        };
        Some(Self { pages, bytes, start, is_index, is_leaf })
    }

    /// The pages below it. A number that cannot be read is 0, which is no page's.
    pub(crate) fn children(&self) -> Vec<u32> {
        if self.is_leaf {
            return Vec::new();
        }
        self.offsets().chain([self.start + 8]).map(|at| word(&self.bytes, at).unwrap_or_default()).collect()
    }

    /// `None` for each cell that cannot be read.
    pub(crate) fn cells(&self) -> impl Iterator<Item = Option<Cell>> {
        self.offsets().filter(|_| self.is_index || self.is_leaf).map(|at| self.cell(at))
    }

    fn offsets(&self) -> impl Iterator<Item = usize> {
        let count = u16::from_be_bytes([self.bytes[self.start + 3], self.bytes[self.start + 4]]);
        let list = &self.bytes[self.start + if self.is_leaf { 8 } else { 12 }..];
        list.as_chunks().0.iter().take(count.into()).map(|&pair| u16::from_be_bytes(pair).into())
    }

    fn cell(&self, at: usize) -> Option<Cell> {
        let mut rest = self.bytes.get(at + if self.is_leaf { 0 } else { 4 }..)?;
        let length = usize::try_from(varint(&mut rest)?).ok()?;
        let rowid = if self.is_index { None } else { Some(varint(&mut rest)?) };
        // This also ends a chain of pages that runs in a circle.
        if length / self.pages.size > self.pages.count as usize {
            return None;
        }
        let mut payload = rest.split_off(..self.bytes_here(length))?.to_vec();
        let mut next = word(rest, 0);
        while payload.len() < length {
            let page = self.pages.get(next?)?;
            payload.extend_from_slice(&page[4..page.len().min(4 + length - payload.len())]);
            next = word(&page, 0);
        }
        Some(Cell { rowid, values: values(&payload)? })
    }

    /// How much of a payload lies on this page. The rest is in a chain of overflow pages.
    fn bytes_here(&self, length: usize) -> usize {
        let size = self.pages.size;
        let most = if self.is_index { (size - 12) * 64 / 255 - 23 } else { size - 35 };
        let least = (size - 12) * 32 / 255 - 23;
        if length <= most {
            return length;
        }
        Some(least + (length - least) % (size - 4)).filter(|&fitting| fitting <= most).unwrap_or(least)
    }
}

fn values(payload: &[u8]) -> Option<Vec<Value>> {
    let mut after_length = payload;
    let (header, mut data) = payload.split_at_checked(usize::try_from(varint(&mut after_length)?).ok()?)?;
    let mut types = header.get(payload.len() - after_length.len()..)?;
    let mut values = Vec::new();
    while !types.is_empty() {
        values.push(match usize::try_from(varint(&mut types)?).ok()? {
            0 => Value::Null,
            code @ 1..=6 => integer(data.split_off(..[1, 2, 3, 4, 6, 8][code - 1])?),
            7 => Value::Real(f64::from_be_bytes(data.split_off(..8)?.try_into().ok()?)),
            8 => Value::Integer(0),
            9 => Value::Integer(1),
            10 | 11 => return None,
            code if code % 2 == 0 => Value::Blob(data.split_off(..(code - 12) / 2)?.to_vec()),
            code => Value::Text(str::from_utf8(data.split_off(..(code - 13) / 2)?).ok()?.to_owned()),
        });
    }
    data.is_empty().then_some(values)
}

fn integer(bytes: &[u8]) -> Value {
    let sign = if bytes[0] < 0x80 { 0 } else { -1 };
    Value::Integer(bytes.iter().fold(sign, |number, &byte| number << 8 | i64::from(byte)))
}

/// Up to eight bytes of seven bits each, and then a whole one.
fn varint(bytes: &mut &[u8]) -> Option<i64> {
    let mut number = 0;
    for _ in 0..8 {
        let byte = *bytes.split_off_first()?;
        number = number << 7 | i64::from(byte & 0x7f);
        if byte < 0x80 {
            return Some(number);
        }
    }
    Some(number << 8 | i64::from(*bytes.split_off_first()?))
}
