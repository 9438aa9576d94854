//! The rules of every conversation, and a digest of them in a file beside the store.
//!
//! The hook before each tool call has no time to open the store, and reads the digest instead. Whoever writes a rule
//! removes the digest while holding the write lock, so a digest that exists lacks no rule.

use std::fs;
use std::path::{Path, PathBuf};

use owed_ledger::{Standing, StandingKind, StandingState};
use rusqlite::{Connection, Transaction, TransactionBehavior};

use crate::files::{create_private, side_file, unless_missing};
use crate::{Error, Held, Select, Store};

const DIGEST: &str = ".rules";
/// The ranks of other standings are their positions, and so lie from zero up to this.
const RULE_RANK: i64 = 1 << u32::BITS;
const WITHDRAWN_RULE_RANK: i64 = -1;

/// A withdrawn rule keeps a rank, since the words that ended it must not be taken for the end of another.
pub(crate) fn rank(standing: &Standing) -> Option<i64> {
    let position = i64::from(standing.since.position);
    match (matches!(standing.kind, StandingKind::Rule | StandingKind::Lift), standing.state == StandingState::InForce) {
        (true, true) => Some(RULE_RANK + position),
        (true, false) => Some(WITHDRAWN_RULE_RANK),
        (false, is_in_force) => is_in_force.then_some(position),
    }
}

pub(crate) fn is_of_rule(rank: i64) -> bool {
    !(0..RULE_RANK).contains(&rank)
}

/// What [`Store::write_rule_digest`] last wrote for the store at this path, unless a rule has changed since.
pub fn rule_digest(store: &Path) -> Option<String> {
    // SQLite names the store by where its links lead.
    fs::read_to_string(side_file(&fs::canonicalize(store).ok()?, DIGEST)).ok()
}

impl Store {
    /// Every rule, in any state, and every lift.
    pub fn rules(&self) -> Result<Vec<Held<Standing>>, Error> {
        self.standing_copies(Select::All, &format!("AND (rank < 0 OR rank >= {RULE_RANK})"))
    }

    /// A reader may see the file half written, so `digest` must make text that is invalid when cut.
    pub fn write_rule_digest(&self, digest: impl FnOnce(Vec<Held<Standing>>) -> String) -> Result<(), Error> {
        let Some(path) = digest_path(&self.connection) else { return Ok(()) };
        let _lock = Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)?;
        let digest = digest(self.rules()?);
        if fs::read_to_string(&path).is_ok_and(|known| known == digest) {
            return Ok(());
        }
        create_private(&path)?;
        Ok(fs::write(path, digest)?)
    }
}

pub(crate) fn drop_digest(connection: &Connection) -> Result<(), Error> {
    Ok(digest_path(connection).map_or(Ok(()), |path| unless_missing(fs::remove_file(path)))?)
}

fn digest_path(connection: &Connection) -> Option<PathBuf> {
    connection.path().filter(|path| !path.is_empty()).map(|path| side_file(path.as_ref(), DIGEST))
}
