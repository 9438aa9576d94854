//! What marks a file as a store, and which version it has.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::Error;
use crate::files::{LOG, side_file, unless_missing};

/// A store's name, unless the person gives it another.
pub const FILE_NAME: &str = "owed.db";

/// A store's format version is the number of these that it has had. Add to the end, and never edit a released one.
pub(crate) const MIGRATIONS: &[&str] =
    &[include_str!("../migrations/0001-ledger.sql"), include_str!("../migrations/0002-filing.sql")];

/// "owed" in ASCII, in the file's header.
pub(crate) const APPLICATION_ID: i64 = 0x6f77_6564;

/// SQLite's default, which no store changes.
pub(crate) const PAGE_BYTES: usize = 4096;
pub(crate) const HEADER_BYTES: usize = 100;
/// The first byte of a page that holds a table's rows.
pub(crate) const TABLE_LEAF: u8 = 13;

const SQLITE_MAGIC: &[u8] = b"SQLite format 3\0";
const VERSION_AT: usize = 60;
const APPLICATION_ID_AT: usize = 68;
/// How far into a file, and into its log, to look for signs that it is a store.
const BYTES_SEARCHED: u64 = 1 << 20;
/// The schema stores a kind and a name with nothing between them. No other program's has these.
const SCHEMA_MARKS: [&[u8]; 2] = [b"tableconversation_sources", b"triggerrecords_are_never_changed"];

/// Fails if the version is newer than those that we know.
pub(crate) fn check_version(found: u32) -> Result<usize, Error> {
    let (found, known) = (found as usize, MIGRATIONS.len());
    if found > known { Err(Error::Newer { found, known }) } else { Ok(found) }
}

/// Fails unless the file is a store, however damaged, of a version that we know. It only reads.
pub(crate) fn check_is_ours(path: &Path) -> Result<(), Error> {
    let mut bytes = Vec::new();
    let file_bytes = File::open(path)?.take(BYTES_SEARCHED).read_to_end(&mut bytes)?;
    if word(&bytes, APPLICATION_ID_AT).map(i64::from) == Some(APPLICATION_ID) {
        return check_version(word(&bytes, VERSION_AT).unwrap_or_default()).map(drop);
    }
    // A young store may have everything in its log.
    let log = File::open(side_file(path, LOG));
    unless_missing(log.and_then(|log| log.take(BYTES_SEARCHED).read_to_end(&mut bytes).map(drop)))?;
    let has = |mark: &[u8]| bytes.windows(mark.len()).any(|window| window == mark);
    let has_our_name = path.file_name().is_some_and(|name| name == FILE_NAME);
    // Another program's database has a schema of its own, or none yet and so a single page.
    let is_anothers = bytes.starts_with(SQLITE_MAGIC) && (file_bytes <= PAGE_BYTES || has(b"CREATE TABLE"));
    let is_ours = SCHEMA_MARKS.into_iter().any(has)
        || !is_anothers && (has_our_name || bytes.chunks(PAGE_BYTES).any(holds_a_record));
    if is_ours { Ok(()) } else { Err(Error::Foreign) }
}

/// A row lists its columns' types first. A record has a row id, and eight bytes each for its tick, store and time.
fn holds_a_record(page: &[u8]) -> bool {
    const NULL: u8 = 0;
    const LONG: u8 = 6;
    page[0] == TABLE_LEAF && page.array_windows().any(|types| matches!(types, [NULL, _, _, LONG, LONG, _, LONG]))
}

/// Why the file at `path` could not be opened, given what SQLite said.
pub(crate) fn explain(path: &Path, error: Error) -> Error {
    let error = error.or_damage();
    if !matches!(error, Error::Foreign | Error::Damaged(_)) {
        return error;
    }
    match (check_is_ours(path), error) {
        (Err(refusal), _) => refusal,
        (Ok(()), Error::Foreign) => Error::Damaged("its header is destroyed".to_owned()),
        (Ok(()), error) => error,
    }
}

/// The big-endian number at an offset.
pub(crate) fn word(bytes: &[u8], at: usize) -> Option<u32> {
    bytes.get(at..)?.first_chunk().copied().map(u32::from_be_bytes)
}
