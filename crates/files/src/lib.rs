//! Turns bytes into text, and reads a text file as a person saved it, up to a size.
//!
//! Text is UTF-8, or UTF-16 with its byte-order mark. No other encoding is guessed at: it is refused or reported.

mod lookalike;

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

pub use self::lookalike::{is_invisible, line_around, lookalike_in};

/// A piece of what [`decoded`] gives, as text.
pub struct Text<'a> {
    pub text: Cow<'a, str>,
    /// Some bytes were not UTF-8, and `�` stands in their place.
    pub is_repaired: bool,
}

/// Each message follows the file's name, and says what to do.
#[derive(Debug, thiserror::Error)]
pub enum Unreadable {
    #[error("it is larger than {}, the most that is read", size(*.0))]
    TooLarge(u64),
    #[error("line {line} is not UTF-8; save the file as UTF-8")]
    NotUtf8 {
        line: usize,
        /// The text, with what is not UTF-8 replaced.
        repaired: String,
    },
    #[error("it holds zero bytes, as UTF-16 does; save it as UTF-8 text")]
    ZeroBytes,
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Unreadable {
    pub fn is_missing(&self) -> bool {
        matches!(self, Self::Io(error) if error.kind() == io::ErrorKind::NotFound)
    }
}

/// The text, without a byte-order mark and with line feeds for line ends.
pub fn read(path: &Path, bytes_max: u64) -> Result<String, Unreadable> {
    read_from(File::open(path)?, bytes_max)
}

/// As [`read`], where `-` stands for standard input.
pub fn read_argument(path: &Path, bytes_max: u64) -> Result<String, Unreadable> {
    if path == Path::new("-") { read_from(io::stdin(), bytes_max) } else { read(path, bytes_max) }
}

/// As [`read`], from any source.
pub fn read_from(source: impl Read, bytes_max: u64) -> Result<String, Unreadable> {
    Ok(with_line_feeds(strict_text(bytes(decoded(source), bytes_max)?)?))
}

/// For a file that is written back, and so must keep its mark and its line ends.
pub fn read_verbatim(path: &Path, bytes_max: u64) -> Result<String, Unreadable> {
    strict_text(bytes(File::open(path)?, bytes_max)?)
}

/// Drops a byte-order mark, and turns the UTF-16 that one announces into UTF-8.
pub fn decoded(source: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source)
}

/// Whether [`decoded`] changes a source that starts so, beyond its mark. A reader cannot then seek by what it has read.
pub fn is_transcoded(start: &[u8]) -> bool {
    Encoding::for_bom(start).is_some_and(|(encoding, _)| encoding != UTF_8)
}

/// For one record of many, which a bad byte must not cost. It drops a byte-order mark, and copies only to repair.
pub fn text(bytes: &[u8]) -> Text<'_> {
    let (text, is_repaired) = UTF_8.decode_with_bom_removal(bytes);
    Text { text, is_repaired }
}

pub fn bytes(source: impl Read, bytes_max: u64) -> Result<Vec<u8>, Unreadable> {
    let mut bytes = Vec::new();
    let length = source.take(bytes_max + 1).read_to_end(&mut bytes)?;
    if length as u64 > bytes_max { Err(Unreadable::TooLarge(bytes_max)) } else { Ok(bytes) }
}

fn strict_text(bytes: Vec<u8>) -> Result<String, Unreadable> {
    if bytes.contains(&0) {
        return Err(Unreadable::ZeroBytes);
    }
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = valid.iter().filter(|&&byte| byte == b'\n').count() + 1;
        Unreadable::NotUtf8 { line, repaired: text(error.as_bytes()).text.into_owned() }
    })
}

fn with_line_feeds(text: String) -> String {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

pub fn size(bytes: u64) -> String {
    if bytes >= 1 << 20 { format!("{} MiB", bytes >> 20) } else { format!("{} KiB", bytes >> 10) }
}
