//! A store that cannot be written, or once could not.

use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, MAIN_DB, OpenFlags};

use crate::files::{BACKUP, LOG, LOG_INDEX, RULE_CACHE, SEARCH_INDEX, has_bytes, side_file};
use crate::{Error, Store};

impl Store {
    pub fn is_read_only(&self) -> bool {
        self.connection.is_readonly(MAIN_DB).unwrap_or_default()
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

/// Reads a store in a folder where SQLite cannot make a log, as on a snapshot. It refuses one whose log holds changes,
/// which it would miss.
pub(crate) fn connection_without_log(store: &Path) -> Result<Connection, Error> {
    let store = dunce::canonicalize(store)?;
    if has_bytes(&side_file(&store, LOG)) {
        return Err(Error::ReadOnly);
    }
    let escaped: String = store.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    Ok(Connection::open_with_flags(format!("file:{escaped}?immutable=1"), flags)?)
}

fn is_marked_read_only(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|file| file.permissions().readonly())
}
