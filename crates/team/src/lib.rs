//! The shared ledger: a log of lines on a PostgreSQL server, which local stores push to and pull from.
//!
//! The server does not interpret a line. Every call blocks, has a time limit, and may be repeated without harm.

mod address;
mod connection;
mod error;
mod tls;

pub use self::address::Address;
use self::connection::Connection;
pub use self::error::Error;

const VERSION: i32 = 1;
/// "owed" in ASCII: the advisory lock under which the tables are created.
const CREATION_LOCK: i64 = 0x6f77_6564;
const PAGE_LINES_MAX: i64 = 2000;
/// A page ends with the line that takes it past this size.
const PAGE_BYTES: i64 = 1 << 20;

/// A record, or a [tombstone](Self::tombstone).
#[derive(Debug)]
pub struct Line {
    /// Short, and the same wherever it is pushed from.
    pub id: String,
    pub conversation: String,
    pub project: Option<String>,
    pub body: String,
}

impl Line {
    /// Removes the conversation's lines for good. The server knows it by an `id` that equals its `conversation`.
    pub fn tombstone(conversation: String, body: String) -> Self {
        Self { id: conversation.clone(), conversation, project: None, body }
    }
}

#[derive(Debug)]
pub struct Page {
    /// Where the next page goes on from.
    pub position: i64,
    pub bodies: Vec<String>,
}

pub struct Server {
    connection: Connection,
    /// What this connection has pushed, and so need not pull.
    pushes: Vec<i64>,
}

impl Server {
    /// Connects, and creates the tables if this is the first store to do so.
    pub fn connect(address: &Address) -> Result<Self, Error> {
        let server = Self { connection: Connection::open(address)?, pushes: Vec::new() };
        // A push must see what was committed while it waited for its turn.
        server.connection.run("SET default_transaction_isolation = 'read committed'")?;
        if server.version()?.is_none() {
            server.connection.run(&format!("SELECT pg_advisory_lock({CREATION_LOCK})"))?;
            if server.version()?.is_none() {
                server.connection.run(include_str!("schema.sql"))?;
            }
            server.connection.run(&format!("SELECT pg_advisory_unlock({CREATION_LOCK})"))?;
        }
        match server.version()? {
            Some(found) if found > VERSION => Err(Error::Newer { found, known: VERSION }),
            _ => Ok(server),
        }
    }

    /// Adds the lines that are neither there already nor forgotten, and counts them.
    pub fn push(&mut self, lines: &[Line]) -> Result<usize, Error> {
        let column = |field: fn(&Line) -> Option<&str>| lines.iter().map(field).collect::<Vec<_>>();
        let (ids, conversations) = (column(|line| Some(&line.id)), column(|line| Some(&line.conversation)));
        // PostgreSQL's text cannot hold a NUL.
        let projects = column(|line| line.project.as_deref().filter(|project| !project.contains('\0')));
        let bodies = column(|line| Some(&line.body));
        let sql = "SELECT pushed, added FROM owed.push($1, $2, $3, $4)";
        let rows = self.connection.query(sql, &[&ids, &conversations, &projects, &bodies], |row| {
            Ok((row.try_get::<_, i64>(0)?, row.try_get::<_, i64>(1)?))
        })?;
        self.pushes.extend(rows.iter().map(|&(push, _)| push));
        Ok(rows.iter().map(|&(_, added)| added as usize).sum())
    }

    /// The lines after `position`, of the given projects or of all, with every tombstone. `None` at the end.
    pub fn pull(&self, position: i64, projects: Option<&[String]>) -> Result<Option<Page>, Error> {
        let sql = "
            WITH next AS (
                SELECT position, CASE WHEN push <> ALL ($2) AND (is_tombstone OR $3::text[] IS NULL OR project = ANY ($3))
                                 THEN body END AS body
                FROM owed.lines WHERE position > $1 ORDER BY position LIMIT $4
            ), sized AS (
                SELECT *, sum(octet_length(body)) OVER (ORDER BY position ROWS UNBOUNDED PRECEDING EXCLUDE CURRENT ROW) AS before
                FROM next
            )
            SELECT position, body FROM sized WHERE coalesce(before, 0) < $5 ORDER BY position";
        let rows =
            self.connection.query(sql, &[&position, &self.pushes, &projects, &PAGE_LINES_MAX, &PAGE_BYTES], |row| {
                Ok((row.try_get::<_, i64>(0)?, row.try_get::<_, Option<String>>(1)?))
            })?;
        let position = rows.last().map(|&(position, _)| position);
        Ok(position.map(|position| Page { position, bodies: rows.into_iter().filter_map(|(_, body)| body).collect() }))
    }

    /// A token for the latest push, to give to [`Self::knows`] later. `None` before the first push.
    pub fn mark(&self) -> Result<Option<String>, Error> {
        let sql = "SELECT mark FROM owed.pushes ORDER BY number DESC LIMIT 1";
        Ok(self.connection.query(sql, &[], |row| row.try_get(0))?.pop())
    }

    /// False if this is another database than the one that gave the mark, or an earlier state of it.
    pub fn knows(&self, mark: &str) -> Result<bool, Error> {
        Ok(!self.connection.query("SELECT FROM owed.pushes WHERE mark = $1", &[&mark], |_| Ok(()))?.is_empty())
    }

    /// Whether this claimant may send the reminder. Only the first claimant to ask may, however often it asks.
    pub fn claim(&self, reminder: &str, claimant: &str) -> Result<bool, Error> {
        let sql = "INSERT INTO owed.claims VALUES ($1, $2)
                   ON CONFLICT (reminder) DO UPDATE SET claimant = $2 WHERE claims.claimant = $2 RETURNING 1";
        Ok(!self.connection.query(sql, &[&reminder, &claimant], |_| Ok(()))?.is_empty())
    }

    fn version(&self) -> Result<Option<i32>, Error> {
        let exists = "SELECT FROM pg_tables WHERE schemaname = 'owed' AND tablename = 'version'";
        if self.connection.query(exists, &[], |_| Ok(()))?.is_empty() {
            return Ok(None);
        }
        Ok(self.connection.query("SELECT version FROM owed.version", &[], |row| row.try_get(0))?.pop())
    }
}
