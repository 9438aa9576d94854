//! The rules of every conversation, and a cache of them in a file beside the store.
//!
//! The hook before each tool call has no time to open the store, and reads the cache instead. Whoever writes a rule
//! removes the cache while holding the write lock, so a cache that exists lacks no rule.

use std::fs;
use std::path::Path;

use owed_ledger::Standing;
use rusqlite::{Transaction, TransactionBehavior};

use crate::files::{RULE_CACHE, create_private, rule_cache_path, side_file};
use crate::rank::RULE_RANK;
use crate::{Error, Held, Select, Store};

/// What [`Store::write_rule_cache`] last wrote for the store at this path, unless a rule has changed since.
pub fn rule_cache(store: &Path) -> Option<String> {
    // SQLite names the store by where its links lead.
    fs::read_to_string(side_file(&fs::canonicalize(store).ok()?, RULE_CACHE)).ok()
}

impl Store {
    /// Every rule, in any state, and every lift.
    pub fn rules(&self) -> Result<Vec<Held<Standing>>, Error> {
        self.standing_copies(Select::All, &format!("AND (rank < 0 OR rank >= {RULE_RANK})"))
    }

    /// A reader may see the file half written, so `cache` must make text that is invalid when cut.
    pub fn write_rule_cache(&self, cache: impl FnOnce(Vec<Held<Standing>>) -> String) -> Result<(), Error> {
        let Some(path) = rule_cache_path(&self.connection) else { return Ok(()) };
        let _lock = Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)?;
        let cache = cache(self.rules()?);
        if fs::read_to_string(&path).is_ok_and(|known| known == cache) {
            return Ok(());
        }
        create_private(&path)?;
        Ok(fs::write(path, cache)?)
    }
}
