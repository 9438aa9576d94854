//! The full-text index of the dialogue. It is a cache in a file of its own, built when somebody first searches.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use owed_ledger::{ConversationId, SaidAt};
use rusqlite::{Connection, TransactionBehavior, params};

use crate::files::{JOURNAL, SEARCH_INDEX, create_private, side_file, unless_missing};
use crate::open::connection;
use crate::{Error, Store};

const PATIENCE: Duration = Duration::from_secs(60);
/// A row's id is its conversation's key, and then this many bits for its place.
const PLACE_BITS: u32 = 32;
/// The index keeps words and no text, so an excerpt comes from the store.
const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS indexed (
        key INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, revision INTEGER NOT NULL, settled INTEGER NOT NULL
    ) STRICT;
    CREATE VIRTUAL TABLE IF NOT EXISTS passages USING fts5(
        words, at UNINDEXED,
        content = '', contentless_delete = 1, contentless_unindexed = 1, tokenize = 'porter unicode61 remove_diacritics 2'
    );";

pub struct SearchIndex(Connection);

/// What the index calls a conversation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct IndexKey(i64);

/// How far a conversation has been indexed.
#[derive(Debug, Clone, Copy)]
pub struct Indexed {
    pub revision: i64,
    /// The passages before this place will not change.
    pub settled: u32,
}

pub struct Passage {
    pub place: u32,
    pub at: SaidAt,
    /// With a space between every two.
    pub words: String,
}

/// The passages that replace those of a conversation at place 0, which is its heading, and from the place `from` on.
pub struct Revised {
    pub conversation: ConversationId,
    pub from: u32,
    pub passages: Vec<Passage>,
    pub indexed: Indexed,
}

#[derive(Debug, Clone, Copy)]
pub struct Hit {
    pub place: u32,
    /// By BM25. More is better.
    pub score: f64,
}

impl Store {
    /// An index that is damaged is begun again. That of a store in memory, or a read-only one, is in memory.
    pub fn search_index(&self) -> Result<SearchIndex, Error> {
        let Some(path) = self.search_file().filter(|_| !self.is_read_only()) else {
            return SearchIndex::prepare(Connection::open_in_memory()?);
        };
        SearchIndex::open(&path).or_else(|error| match error {
            Error::Foreign | Error::Damaged(_) => self.drop_search_index().and_then(|()| SearchIndex::open(&path)),
            error => Err(error),
        })
    }

    /// Removes the file, since rows that were only deleted would leave their words in it.
    pub fn drop_search_index(&self) -> Result<(), Error> {
        let files = self.search_file().into_iter().flat_map(|file| [side_file(&file, JOURNAL), file]);
        Ok(files.into_iter().try_for_each(|file| unless_missing(fs::remove_file(file)))?)
    }

    fn search_file(&self) -> Option<PathBuf> {
        self.side_file(SEARCH_INDEX)
    }
}

impl SearchIndex {
    fn open(path: &Path) -> Result<Self, Error> {
        create_private(path)?;
        Self::prepare(connection(path, PATIENCE)?)
    }

    fn prepare(connection: Connection) -> Result<Self, Error> {
        connection.execute_batch(SCHEMA)?;
        Ok(Self(connection))
    }

    pub fn indexed(&self) -> Result<Vec<(ConversationId, IndexKey, Indexed)>, Error> {
        let mut rows = self.0.prepare("SELECT id, key, revision, settled FROM indexed")?;
        let rows = rows.query_map([], |row| {
            Ok((
                ConversationId(row.get(0)?),
                IndexKey(row.get(1)?),
                Indexed { revision: row.get(2)?, settled: row.get(3)? },
            ))
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// Takes all of them in, or none.
    pub fn revise<E: From<Error>>(&mut self, revised: impl Iterator<Item = Result<Revised, E>>) -> Result<(), E> {
        let transaction = self.0.transaction_with_behavior(TransactionBehavior::Immediate).map_err(Error::from)?;
        for revised in revised {
            replace(&transaction, &revised?)?;
        }
        Ok(transaction.commit().map_err(Error::from)?)
    }

    /// The passages of the given time that have these words side by side. The last word may be only begun.
    pub fn find(&self, words: &str, since: SaidAt, until: SaidAt) -> Result<HashMap<IndexKey, Vec<Hit>>, Error> {
        let sql = "SELECT rowid, -rank FROM passages WHERE passages MATCH ?1 AND (?4 OR at BETWEEN ?2 AND ?3)";
        // Within quotation marks, nothing is an operator.
        let phrase = format!("\"{}\"{}", words.replace('"', " "), if words.len() > 3 { "*" } else { "" });
        let mut statement = self.0.prepare_cached(sql)?;
        let is_any_time = (since.0, until.0) == (i64::MIN, i64::MAX);
        let (mut rows, mut found) =
            (statement.query(params![phrase, since.0, until.0, is_any_time])?, HashMap::<_, Vec<_>>::new());
        while let Some(row) = rows.next()? {
            let id: i64 = row.get(0)?;
            found.entry(IndexKey(id >> PLACE_BITS)).or_default().push(Hit { place: id as u32, score: row.get(1)? });
        }
        Ok(found)
    }
}

fn replace(connection: &Connection, Revised { conversation, from, passages, indexed }: &Revised) -> Result<(), Error> {
    let sql = "INSERT INTO indexed (id, revision, settled) VALUES (?1, ?2, ?3)
               ON CONFLICT (id) DO UPDATE SET revision = ?2, settled = ?3 RETURNING key";
    let values = params![conversation.as_str(), indexed.revision, indexed.settled];
    let key: i64 = connection.prepare_cached(sql)?.query_row(values, |row| row.get(0))?;
    let row = |place: u32| key << PLACE_BITS | i64::from(place);
    let mut delete = connection.prepare_cached("DELETE FROM passages WHERE rowid BETWEEN ?1 AND ?2")?;
    delete.execute([row(0), row(0)])?;
    delete.execute([row(*from), row(u32::MAX)])?;
    let mut insert = connection.prepare_cached("INSERT INTO passages (rowid, words, at) VALUES (?1, ?2, ?3)")?;
    Ok(passages.iter().try_for_each(|it| insert.execute(params![row(it.place), it.words, it.at.0]).map(drop))?)
}
