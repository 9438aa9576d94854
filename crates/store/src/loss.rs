//! Notices that a store begins anew where there was a ledger before.

use std::fs;
use std::path::Path;

use crate::files::{has_bytes, side_file};
use crate::{Error, Store, backup_beside};

/// True from the store's beginning until the person has been told.
const BEGAN_ANEW: &str = "began-anew";
/// A hook that has used the store leaves a file with this ending in this folder.
const HOOK_TRACES: (&str, &str) = (".hooks", "fired");

/// Whether the store is missing or empty, although it has a backup or hooks have used it.
pub fn is_lost(store: &Path) -> bool {
    let has_fired = || {
        let mut traces = fs::read_dir(side_file(store, HOOK_TRACES.0)).into_iter().flatten().flatten();
        traces.any(|trace| trace.path().extension().is_some_and(|ending| ending == HOOK_TRACES.1))
    };
    // It looks twice, since another hook may create a first store and leave its trace in between.
    !has_bytes(store) && (backup_beside(store).is_some() || has_fired()) && !has_bytes(store)
}

impl Store {
    /// Whether this store took the place of one that was [lost](is_lost), and the person has yet to deal with that.
    pub fn began_anew(&self) -> Result<bool, Error> {
        Ok(self.note(BEGAN_ANEW)? == Some(true))
    }

    pub fn set_began_anew(&self, began_anew: bool) -> Result<(), Error> {
        self.set_note(BEGAN_ANEW, &began_anew)
    }
}
