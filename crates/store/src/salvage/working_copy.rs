//! A copy of a damaged store, altered so that SQLite reads all that it can of it.
//!
//! SQLite's recovery extension is not in the bundled build, and has no safe binding. So SQLite is shown each page as
//! a table of its own, and a bad page costs only its own rows. <https://sqlite.org/fileformat2.html> has the offsets.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use rusqlite::types::Value;
use rusqlite::{Connection, Row};

use crate::Error;
use crate::files::{LOG, side_file};
use crate::format::{self, HEADER_BYTES, PAGE_BYTES, TABLE_LEAF, word};

const INDEX_LEAF: u8 = 10;
/// Where the header counts the pages. If it has zero there, SQLite goes by the file's size.
const PAGE_COUNT: Range<usize> = 28..32;
/// Where the header names and counts the free pages.
const FREE_LIST: Range<usize> = 32..40;
/// Any page's rows fit one of these. The widest table has nine columns.
const LEAF_TABLES: &str = "CREATE TABLE table_leaf (a, b, c, d, e, f, g, h, i);
                           CREATE TABLE index_leaf (a PRIMARY KEY, b, c, d, e, f, g, h, i) WITHOUT ROWID";

/// A row's id, which is null in an index, and then its columns as stored, filled up with nulls.
pub(super) type LeafRow = [Value; 10];

pub(super) struct WorkingCopy {
    connection: Connection,
    path: PathBuf,
    /// The first page of a database that has only the [`LEAF_TABLES`].
    first_page: Vec<u8>,
}

impl WorkingCopy {
    /// Gives the copy at `path` a sound header, and opens it with what is left of its schema.
    pub(super) fn open(path: &Path) -> Result<Self, Error> {
        let blank = side_file(path, ".blank");
        Connection::open(&blank)?.execute_batch(LEAF_TABLES)?;
        let mut first_page = fs::read(blank)?;
        first_page.truncate(PAGE_BYTES);
        first_page[PAGE_COUNT].fill(0);
        first_page[FREE_LIST].copy_from_slice(&page(&File::open(path)?, 1)?[FREE_LIST]);
        File::options().write(true).open(path)?.write_all(&first_page[..HEADER_BYTES])?;

        let connection = Connection::open(path)?;
        // This also makes SQLite pass over a schema that it cannot read.
        connection.pragma_update(None, "writable_schema", true)?;
        // The log may have a later header than the file had.
        format::check_version(connection.pragma_query_value(None, "user_version", |row| row.get(0))?)?;
        Ok(Self { connection, path: path.to_owned(), first_page })
    }

    /// Passes on a query's rows up to the first fault, and says whether there was none.
    pub(super) fn query<T>(&self, sql: &str, mut take: impl FnMut(T)) -> bool
    where
        T: for<'row> TryFrom<&'row Row<'row>, Error = rusqlite::Error>,
    {
        let read = |mut select: rusqlite::Statement<'_>| {
            select.query_map([], |row| row.try_into())?.try_for_each(|row| row.map(&mut take))
        };
        self.connection.prepare(sql).and_then(read).is_ok()
    }

    /// Passes on every readable row of every page in use, whichever table or index it is of.
    pub(super) fn scan(self, mut take: impl FnMut(LeafRow) -> Result<(), Error>) -> Result<(), Error> {
        let page_count: u32 = self.connection.pragma_query_value(None, "page_count", |row| row.get(0))?;
        let mut file = File::options().read(true).write(true).open(&self.path)?;
        // Closing moves the log into the file, unless the file is cut short or the disk is full.
        file.set_len(u64::from(page_count) * PAGE_BYTES as u64)?;
        drop(self.connection);
        if side_file(&self.path, LOG).metadata().is_ok_and(|log| log.len() > 0) {
            return Err(Error::Full);
        }
        let free = free_pages(&file)?;
        file.rewind()?;
        file.write_all(&self.first_page)?;

        let connection = Connection::open(&self.path)?;
        connection
            .execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA locking_mode = EXCLUSIVE")?;
        for number in (2..=page_count).filter(|number| !free.contains(number)) {
            let page = page(&file, number)?;
            let select = match page[0] {
                TABLE_LEAF => "SELECT rowid, * FROM table_leaf LIMIT -1 OFFSET ?1",
                INDEX_LEAF => "SELECT NULL, * FROM index_leaf LIMIT -1 OFFSET ?1",
                _ => continue,
            };
            connection.execute_batch(&format!(
                "PRAGMA writable_schema = ON; UPDATE sqlite_schema SET rootpage = {number}; PRAGMA writable_schema = RESET"
            ))?;
            let row_count = u16::from_be_bytes([page[3], page[4]]);
            leaf_rows(&connection, select, row_count)?.into_iter().try_for_each(&mut take)?;
        }
        Ok(())
    }
}

/// A query ends at a bad row, so it is asked again from the row after.
fn leaf_rows(connection: &Connection, select: &str, row_count: u16) -> Result<Vec<LeafRow>, Error> {
    let (mut select, mut rows, mut next) = (connection.prepare(select)?, Vec::new(), 0);
    while next < u32::from(row_count) {
        let before = rows.len();
        let found = select.query_map([next], |row| <(_, _, _, _, _, _, _, _, _, _)>::try_from(row))?;
        rows.extend(found.map_while(Result::ok).map(LeafRow::from));
        next += (rows.len() - before) as u32 + 1;
    }
    Ok(rows)
}

/// They may hold rows that were forgotten. Each page of their list gives the next, a count, and that many free pages.
fn free_pages(file: &File) -> io::Result<HashSet<u32>> {
    let (mut free, mut next) = (HashSet::new(), word(&page(file, 1)?, FREE_LIST.start));
    while let Some(number) = next.filter(|&number| number > 1 && free.insert(number)) {
        let list = page(file, number)?;
        let count = word(&list, 4).unwrap_or_default() as usize;
        free.extend((0..count).map_while(|place| word(&list, 8 + 4 * place)));
        next = word(&list, 0);
    }
    Ok(free)
}

/// Pages count from 1. What the file lacks of one is zeros.
fn page(mut file: &File, number: u32) -> io::Result<Vec<u8>> {
    let mut page = vec![0; PAGE_BYTES];
    file.seek(SeekFrom::Start(u64::from(number - 1) * PAGE_BYTES as u64))?;
    file.chain(io::repeat(0)).read_exact(&mut page).map(|()| page)
}
