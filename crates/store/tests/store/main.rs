use std::path::Path;
use std::time::Duration;
use std::{fs, thread};

use owed_ledger::{Conversation, Format, RecordedAt, SaidAt};
use owed_store::{Error, Record, Store, Update};
use rusqlite::Connection;
use serde::{Deserialize, Serialize};

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Note(usize);

impl Record for Note {
    const KIND: &'static str = "note";
}

fn open(path: &Path) -> Result<Store, Error> {
    Store::open(path, Duration::from_secs(20))
}

fn note(conversation: &str, revision: i64, number: usize) -> Result<Update, Error> {
    let mut update = Update::new(conversation.into(), revision, RecordedAt(1));
    update.set_head(&Conversation::new(conversation.into(), Format::NATIVE), 1, SaidAt(1))?;
    update.append(&Note(number))?;
    Ok(update)
}

#[test]
fn a_stale_update_writes_nothing() {
    let mut store = Store::in_memory().unwrap();
    store.commit(&[note("a", 0, 1).unwrap()], None).unwrap();

    let stale = store.commit(&[note("b", 0, 2).unwrap(), note("a", 0, 3).unwrap()], None);

    assert!(matches!(stale, Err(Error::Conflict)));
    assert_eq!(store.all_records::<Note>().unwrap().into_iter().map(|note| note.record).collect::<Vec<_>>(), [Note(1)]);
}

#[test]
fn records_cannot_be_changed_or_removed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("owed.db");
    open(&path).unwrap().commit_durably(&[note("a", 0, 1).unwrap()]).unwrap();

    let raw = Connection::open(&path).unwrap();
    for sql in ["UPDATE records SET body = '2'", "DELETE FROM records"] {
        assert_eq!(raw.execute(sql, []).unwrap_err().to_string(), "records only grow");
    }
}

#[test]
fn writers_racing_to_create_the_store_lose_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = &folder.path().join("owed.db");
    thread::scope(|scope| {
        for number in 0..12 {
            let update = note(&number.to_string(), 0, number).unwrap();
            scope.spawn(move || open(path).unwrap().commit(&[update], None).unwrap());
        }
    });
    assert_eq!(open(path).unwrap().record_count().unwrap(), 12);
}

#[cfg(unix)]
#[test]
fn only_its_owner_can_read_it() {
    use std::os::unix::fs::PermissionsExt;

    let home = tempfile::tempdir().unwrap();
    let folder = home.path().join("owed");
    let mut store = open(&folder.join("owed.db")).unwrap();
    store.commit(&[note("a", 0, 1).unwrap()], None).unwrap();

    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    let files: Vec<u32> = fs::read_dir(&folder).unwrap().map(|file| mode(&file.unwrap().path())).collect();
    assert_eq!((mode(&folder), files), (0o700, vec![0o600; 3]));
}

#[test]
fn newer_stores_and_other_files_are_refused_untouched() {
    let folder = tempfile::tempdir().unwrap();
    let [newer, other, text] = ["newer.db", "other.db", "notes.txt"].map(|name| folder.path().join(name));
    drop(open(&newer).unwrap());
    Connection::open(&newer).unwrap().pragma_update(None, "user_version", 999).unwrap();
    Connection::open(&other).unwrap().execute("CREATE TABLE recipes (name)", []).unwrap();
    fs::write(&text, "not a database, though long enough to have a header".repeat(4)).unwrap();
    let contents = || [&newer, &other, &text].map(|path| fs::read(path).unwrap());
    let before = contents();

    assert!(matches!(open(&newer), Err(Error::Newer { found: 999, .. })));
    assert!(matches!(open(&other), Err(Error::Foreign)));
    assert!(matches!(open(&text), Err(Error::Foreign)));
    assert_eq!(contents(), before);
}

#[test]
fn a_long_record_is_packed_and_damage_to_it_is_noticed() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Long(String);
    impl Record for Long {
        const KIND: &'static str = "long";
    }
    let folder = tempfile::tempdir().unwrap();
    let (path, long) = (folder.path().join("owed.db"), Long(format!("Déjà vu. {}", "And again. ".repeat(100_000))));
    let mut update = note("a", 0, 1).unwrap();
    update.append(&long).unwrap();
    open(&path).unwrap().commit(&[update], None).unwrap();
    assert_eq!(open(&path).unwrap().all_records::<Long>().unwrap()[0].record, long);

    let mut bytes = fs::read(&path).unwrap();
    assert!(bytes.len() < long.0.len() / 4);
    let word = bytes.windows(3).position(|bytes| bytes == b"vu.").unwrap();
    bytes[word] = b'x';
    fs::write(&path, bytes).unwrap();
    assert!(matches!(open(&path).unwrap().all_records::<Long>(), Err(Error::Damaged(_))));
}
