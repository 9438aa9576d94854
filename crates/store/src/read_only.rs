//! A store that cannot be written, or once could not.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use rusqlite::{Connection, MAIN_DB};

use crate::files::{BACKUP, LOG, LOG_INDEX, RULE_CACHE, SEARCH_INDEX, has_bytes, side_file};
use crate::format::MIGRATIONS;
use crate::migrate::{migrate, version};
use crate::{Error, Store};

impl Store {
    pub fn is_read_only(&self) -> bool {
        self.connection.is_readonly(MAIN_DB).unwrap_or_default()
            || self.connection.pragma_query_value(None, "query_only", |row| row.get(0)) == Ok(true)
    }
}

/// The store's folder and files that are marked as read-only.
pub fn read_only_paths(store: &Path) -> Vec<PathBuf> {
    let Ok(store) = dunce::canonicalize(store) else { return Vec::new() };
    let files = ["", LOG, LOG_INDEX, BACKUP, RULE_CACHE, SEARCH_INDEX].map(|suffix| side_file(&store, suffix));
    let folder = store.parent().filter(|_| cfg!(unix)).map(Path::to_owned);
    folder.into_iter().chain(files).filter(|path| is_marked_read_only(path)).collect()
}

/// SQLite makes its log and index with the store's mode, even to read it, and cannot remove them while the store is
/// read-only. They would then keep it so after its owner has made it writable again.
pub(crate) fn mend_log_modes(connection: &Connection) {
    let Some(store) = connection.path().map(Path::new) else { return };
    for file in [LOG, LOG_INDEX].map(|suffix| side_file(store, suffix)) {
        if is_marked_read_only(&file)
            && let Ok(store) = store.metadata()
        {
            // If they are another user's, the first write says that the store is read-only.
            fs::set_permissions(file, store.permissions()).ok();
        }
    }
}

/// For a store that cannot be opened as usual. One of an earlier version is migrated in memory, if `may_take_long`.
pub(crate) fn connection(store: &Path, may_take_long: bool) -> Result<Connection, Error> {
    static COPIES: AtomicUsize = AtomicUsize::new(0);
    let store = dunce::canonicalize(store)?;
    let escaped: String = store.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
    // An immutable store needs no log, which SQLite could not make on a snapshot. But a log's changes would be missed.
    let mode = if has_bytes(&side_file(&store, LOG)) { "mode=ro" } else { "immutable=1" };
    let original = Connection::open(format!("file:{escaped}?mode=rw&{mode}"))?;
    match version(&original, MIGRATIONS.len())? {
        found if found == MIGRATIONS.len() => Ok(original),
        1.. if may_take_long => {
            let name = format!("file:/copy-{}?vfs=memdb", COPIES.fetch_add(1, Ordering::Relaxed));
            let mut copy = Connection::open(&name)?;
            original.execute("VACUUM INTO ?", [name])?;
            migrate(&mut copy, MIGRATIONS, None)?;
            copy.pragma_update(None, "query_only", true)?;
            Ok(copy)
        }
        _ => Err(Error::ReadOnly),
    }
}

fn is_marked_read_only(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|file| file.permissions().readonly())
}
