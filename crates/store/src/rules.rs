//! The rules of every conversation, and a digest of them in a file beside the store.
//!
//! The hook before each tool call has no time to open the store, and reads the digest instead. Whoever writes a rule
//! removes the digest while holding the write lock, so a digest that exists lacks no rule.

use std::fs;
use std::path::Path;

use owed_ledger::Standing;
use rusqlite::{Transaction, TransactionBehavior};

use crate::files::{RULE_DIGEST, create_private, rule_digest_path, side_file};
use crate::rank::RULE_RANK;
use crate::{Error, Held, Select, Store};

/// What [`Store::write_rule_digest`] last wrote for the store at this path, unless a rule has changed since.
pub fn rule_digest(store: &Path) -> Option<String> {
    // SQLite names the store by where its links lead.
    fs::read_to_string(side_file(&fs::canonicalize(store).ok()?, RULE_DIGEST)).ok()
}

impl Store {
    /// Every rule, in any state, and every lift.
    pub fn rules(&self) -> Result<Vec<Held<Standing>>, Error> {
        self.standing_copies(Select::All, &format!("AND (rank < 0 OR rank >= {RULE_RANK})"))
    }

    /// A reader may see the file half written, so `digest` must make text that is invalid when cut.
    pub fn write_rule_digest(&self, digest: impl FnOnce(Vec<Held<Standing>>) -> String) -> Result<(), Error> {
        let Some(path) = rule_digest_path(&self.connection) else { return Ok(()) };
        let _lock = Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)?;
        let digest = digest(self.rules()?);
        if fs::read_to_string(&path).is_ok_and(|known| known == digest) {
            return Ok(());
        }
        create_private(&path)?;
        Ok(fs::write(path, digest)?)
    }
}
