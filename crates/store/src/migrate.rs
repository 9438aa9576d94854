//! Brings a store up to the present format version, and keeps a copy of it as it was.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, MAIN_DB, TransactionBehavior};

use crate::Error;
use crate::files::{JOURNAL, create_private, path_of, side_file, sync_folder, unless_missing};
use crate::format::APPLICATION_ID;
use crate::open::connection;

const COPY: &str = ".before-upgrade";
const UNFINISHED_COPY: &str = ".before-upgrade.part";
/// A slow disk manages this many bytes a second.
const COPIED_BYTES_PER_SECOND: f64 = 32e6;

/// The copy that the last migration made of the store at this path.
pub fn copy_before_upgrade(store: &Path) -> Option<PathBuf> {
    Some(side_file(&dunce::canonicalize(store).ok()?, COPY)).filter(|copy| copy.is_file())
}

/// The format version, or why the file must be left alone.
pub(crate) fn version(connection: &Connection, known: usize) -> Result<usize, Error> {
    let (owner, found, is_empty): (i64, u32, bool) = connection.query_row(
        "SELECT application_id, user_version, NOT EXISTS (SELECT 1 FROM sqlite_schema)
         FROM pragma_application_id, pragma_user_version",
        [],
        |row| row.try_into(),
    )?;
    match (owner, found as usize) {
        (APPLICATION_ID, found) if found > known => Err(Error::Newer { found, known }),
        (APPLICATION_ID, found) => Ok(found),
        (0, _) if is_empty => Ok(0),
        _ => Err(Error::Foreign),
    }
}

/// Applies the migrations that the store lacks: all of them or none, and none unless the copy is on the disk.
///
/// With a `time_max`, it leaves a store that would take longer to copy, since a hook would be cut short every time.
pub(crate) fn migrate(store: &mut Connection, migrations: &[&str], time_max: Option<Duration>) -> Result<(), Error> {
    if store.is_readonly(MAIN_DB)? {
        return Err(Error::ReadOnly);
    }
    let path = path_of(store);
    let transaction = store.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Read again under the lock, since hooks race to create the store.
    let found = version(&transaction, migrations.len())?;
    if let Some(path) = path.filter(|_| (1..migrations.len()).contains(&found)) {
        let sql = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
        let bytes: f64 = transaction.query_row(sql, [], |row| row.get(0))?;
        if time_max.is_some_and(|time| bytes > time.as_secs_f64() * COPIED_BYTES_PER_SECOND) {
            return Err(Error::Outdated);
        }
        copy(&path)?;
    }
    for migration in &migrations[found..] {
        transaction.execute_batch(migration)?;
    }
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", migrations.len() as i64)?;
    Ok(transaction.commit()?)
}

/// A second connection reads the store, whose write lock the caller holds.
fn copy(store: &Path) -> Result<(), Error> {
    let unfinished = side_file(store, UNFINISHED_COPY);
    let write = || -> Result<(), Error> {
        remove_unfinished(store)?;
        create_private(&unfinished)?;
        let name = unfinished.as_os_str().as_encoded_bytes();
        connection(store, Duration::from_secs(1))?.execute("VACUUM INTO CAST(? AS TEXT)", [name])?;
        // The copy is a store like any other, should it be put back.
        connection(&unfinished, Duration::ZERO)?.pragma_update(None, "journal_mode", "WAL")?;
        File::options().write(true).open(&unfinished)?.sync_all()?;
        Ok(fs::rename(&unfinished, side_file(store, COPY))?)
    };
    write().inspect_err(|_| drop(remove_unfinished(store)))?;
    sync_folder(store.parent().unwrap_or(store));
    Ok(())
}

/// For a forgetting, which cannot clear tables of another version.
pub(crate) fn remove_copy(store: &Path) -> Result<(), Error> {
    remove_unfinished(store)?;
    Ok(unless_missing(fs::remove_file(side_file(store, COPY)))?)
}

fn remove_unfinished(store: &Path) -> Result<(), Error> {
    let unfinished = side_file(store, UNFINISHED_COPY);
    let files = [side_file(&unfinished, JOURNAL), unfinished];
    Ok(files.into_iter().try_for_each(|file| unless_missing(fs::remove_file(file)))?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Store;
    use crate::format::MIGRATIONS;

    const NEXT: &str = "DELETE FROM notes WHERE name = 'kept'";

    /// The store stays open, so its note is only in the log.
    fn store_with_a_note() -> (tempfile::TempDir, PathBuf, Store) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("it's é.db");
        let store = Store::open(&path, Duration::ZERO).unwrap();
        store.set_note("kept", &7).unwrap();
        (folder, path, store)
    }

    fn upgrade(store: &mut Store, next: &str, time_max: Option<Duration>) -> Result<(), Error> {
        migrate(&mut store.connection, &[MIGRATIONS, &[next]].concat(), time_max)
    }

    #[test]
    fn the_copy_is_the_store_as_it_was_until_something_is_forgotten() {
        let (_folder, path, mut store) = store_with_a_note();
        assert_eq!(copy_before_upgrade(&path), None);
        fs::write(side_file(&path, UNFINISHED_COPY), "what a killed upgrade left").unwrap();

        upgrade(&mut store, NEXT, Some(Duration::from_secs(1))).unwrap();
        upgrade(&mut store, NEXT, None).unwrap();

        let copy = copy_before_upgrade(&path).unwrap();
        assert_eq!(copy.metadata().unwrap().permissions(), path.metadata().unwrap().permissions());
        let old = Store::open(&copy, Duration::ZERO).unwrap();
        assert_eq!((old.id(), old.note("kept").unwrap()), (store.id(), Some(7)));
        assert_eq!(old.connection.pragma_query_value(None, "journal_mode", |row| row.get(0)), Ok("wal".to_owned()));
        assert_eq!(store.note::<u8>("kept").unwrap(), None);
        drop(old);

        store.set_note("needs-scrubbing", &true).unwrap();
        store.scrub().unwrap();
        assert_eq!(copy_before_upgrade(&path), None);
    }

    #[test]
    fn a_store_stays_as_it_is_without_the_time_or_the_place_for_a_copy_or_if_a_migration_fails() {
        let (_folder, path, mut store) = store_with_a_note();
        assert!(matches!(upgrade(&mut store, NEXT, Some(Duration::from_millis(1))), Err(Error::Outdated)));
        fs::create_dir(side_file(&path, COPY)).unwrap();
        assert!(matches!(upgrade(&mut store, NEXT, None), Err(Error::Open(_))));
        assert!(!side_file(&path, UNFINISHED_COPY).exists());
        fs::remove_dir(side_file(&path, COPY)).unwrap();
        assert!(upgrade(&mut store, &format!("{NEXT}; nonsense"), None).is_err());

        assert_eq!(Store::open(&path, Duration::ZERO).unwrap().note("kept").unwrap(), Some(7));
    }
}
