//! `owed doctor --recover`, on stores with every sort of damage.

mod ledger;

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use self::ledger::{Ledger, PAGE, STORE, recover};
use crate::crashes::{for_each_seed, kill_within, starved, timed};

const SET_ASIDE: &str = ".local/share/owed/owed.db.damaged-1/owed.db";

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<_> = entries.collect();
    names.sort();
    names
}

#[test]
fn a_destroyed_header_costs_nothing_and_no_copy_is_overwritten() {
    let ledger = Ledger::new();
    let (home, damaged) = (&ledger.home, ledger.damage(|bytes| bytes[..100].fill(7)));
    let refused = home.run(&[]).stderr;
    assert!(refused.contains("its header is destroyed") && refused.contains("`owed doctor --recover`"), "{refused}");
    let hook = home.feed(&["hook", "codex"], r#"{"hook_event_name": "SessionStart", "session_id": "one"}"#);
    assert_eq!((hook.status, fs::read(home.path(STORE)).unwrap() == damaged), (0, true));

    let report = recover(home);
    assert_eq!((&report["lost"], &report["maybe_more_lost"]), (&json!({}), &json!(false)));
    assert_eq!((&report["forgotten"], &report["synced"]["turns"]), (&json!(1), &json!(0)));
    assert_eq!(home.text(&["export"]), ledger.export, "the same records, under the same store's id");
    assert_eq!(home.items(&["--all"]), ledger.items);
    assert_eq!(home.json(&["vet"])["state"], "open", "a vetting run still counts as made here");

    ledger.damage(|bytes| bytes[..100].fill(8));
    let told = home.text(&["doctor", "--recover"]);
    assert!(told.contains("owed.db.damaged-2") && told.contains("and corrections all survived"), "{told}");
    assert!(fs::read(home.path(SET_ASIDE)).unwrap() == damaged);
    assert!(home.run(&["doctor"]).stdout.contains("owed.db.damaged-1 holds a copy"));
    assert!(home.run(&["forget", "talk-0", "--yes"]).stderr.contains("owed.db.damaged-2, from a recovery"));
}

#[test]
fn a_sound_store_a_newer_one_and_other_files_are_left_alone() {
    let ledger = Ledger::new();
    let home = &ledger.home;
    let refuses = |file: &str, cause: &str| {
        let state = || (fs::read(home.path(file)).ok(), names_in(home.path(file).parent().unwrap()));
        let (before, ran) = (state(), home.run(&["doctor", "--recover", "--store", file]));
        assert!(ran.status == 1 && ran.stderr.contains(cause) && state() == before, "{file}: {ran:?}");
    };
    refuses(STORE, "is sound");
    ledger.damage(|bytes| {
        bytes[63] = 99;
        bytes.truncate(3 * PAGE);
    });
    refuses(STORE, "upgrade owed");
    home.append("notes.txt", "Buy milk.\n".repeat(900));
    refuses("notes.txt", "not a store");
    refuses("missing.db", "cannot be opened");

    let sql = "CREATE TABLE records (body); INSERT INTO records VALUES (zeroblob(50000))";
    rusqlite::Connection::open(home.path("owed.db")).unwrap().execute_batch(sql).unwrap();
    refuses("owed.db", "not a store");
    fs::File::options().write(true).open(home.path("owed.db")).unwrap().set_len(3 * PAGE as u64).unwrap();
    refuses("owed.db", "not a store");
}

#[test]
fn a_file_is_known_for_a_store_by_its_rows_or_its_name() {
    let ledger = Ledger::new();
    let home = &ledger.home;
    home.append("other.db", ledger.damage(|bytes| bytes[..PAGE].fill(0)));
    assert_eq!(home.json(&["doctor", "--recover", "--store", "other.db"])["lost"], json!({}));
    assert_eq!(home.items(&["--all", "--store", "other.db"]), ledger.items);

    ledger.damage(|bytes| bytes.fill(0xff));
    let report = recover(home);
    assert_eq!((&report["saved"], &report["maybe_more_lost"]), (&json!({}), &json!(true)));
    assert!(report["maybe_forgotten"].as_array().unwrap().contains(&json!("private")));
}

#[test]
fn a_record_that_does_not_parse_costs_only_itself_and_an_export_brings_it_back() {
    for body in ["'{\"id\": '", "'{}'"] {
        let ledger = Ledger::new();
        ledger.spoil(body, "SELECT min(seq) FROM records WHERE kind = 'verdict'");
        assert!(ledger.home.run(&["--known-at", "2999-01-01"]).status == 0, "a replay reads no verdict");
        let doctor = ledger.home.run(&["doctor"]).stdout;
        assert!(doctor.contains("of the kind `verdict`, does not parse") && doctor.contains("--recover"), "{doctor}");
        assert_eq!(recover(&ledger.home)["lost"], json!({"verdict": 1}));
        assert_eq!(ledger.manual_records_missing(), 1);
        ledger.home.append("earlier.jsonl", &ledger.export);
        assert_eq!(ledger.home.json(&["import", "earlier.jsonl"])["records"], 1);
        assert_eq!(ledger.home.items(&["--all"]), ledger.items);
    }
}

#[test]
fn lost_turns_come_back_from_the_transcript_and_the_rest_outlive_it() {
    let ledger = Ledger::new();
    let (home, transcript) = (&ledger.home, ledger.home.path(".claude/projects/-src-shop/talk-0.jsonl"));
    fs::rename(&transcript, home.path("kept.jsonl")).unwrap();
    ledger.spoil("''", "SELECT min(seq) FROM records WHERE kind = 'turns' GROUP BY conversation");
    assert!(home.run(&["show", ledger.items[0]["id"].as_str().unwrap()]).stderr.contains("--recover"));
    assert_eq!(recover(home)["incomplete"], json!(["talk-0"]));
    let states = |items: &[Value]| items.iter().map(|item| json!([item["id"], item["outcome"]])).collect::<Vec<_>>();
    assert_eq!(states(&home.items(&["--all"])), states(&ledger.items));
    ledger.items.iter().step_by(7).for_each(|item| drop(home.text(&["show", item["id"].as_str().unwrap()])));
    home.text(&["sync", "kept.jsonl"]);
    assert_eq!(home.items(&["--all"]), ledger.items);
}

#[test]
fn what_is_only_in_the_log_is_saved_and_a_store_in_use_is_not_replaced() {
    let ledger = Ledger::new();
    let (home, log) = (&ledger.home, format!("{STORE}-wal"));
    ledger.spoil("''", "SELECT min(seq) FROM records WHERE kind = 'entries'");
    let other = rusqlite::Connection::open(home.path(STORE)).unwrap();
    other.execute_batch("INSERT INTO tombstones (conversation) VALUES ('later')").unwrap();
    assert!(home.run(&["doctor", "--recover"]).stderr.contains("stop `owed watch`"));
    let (mut file, logged) = (fs::read(home.path(STORE)).unwrap(), fs::read(home.path(&log)).unwrap());
    drop(other);

    file[..PAGE].fill(0);
    fs::write(home.path(STORE), file).unwrap();
    fs::write(home.path(&log), logged).unwrap();
    assert_eq!(recover(home)["forgotten"], 2);
    assert_eq!(home.items(&["--all"]), ledger.items);
}

#[test]
fn the_damaged_file_and_its_log_are_never_written_to() {
    for header_is_destroyed in [false, true] {
        let ledger = Ledger::new();
        let (home, log) = (&ledger.home, format!("{STORE}-wal"));
        ledger.spoil("''", "SELECT min(seq) FROM records WHERE kind = 'entries'");
        let other = rusqlite::Connection::open(home.path(STORE)).unwrap();
        other.execute_batch("INSERT INTO tombstones (conversation) VALUES ('later')").unwrap();
        let (mut file, logged) = (fs::read(home.path(STORE)).unwrap(), fs::read(home.path(&log)).unwrap());
        drop(other);
        if header_is_destroyed {
            file[..100].fill(7);
        }
        // A second name shows what becomes of each file's own bytes.
        for (path, bytes, link) in [(STORE, &file, "file"), (&log, &logged, "log")] {
            fs::write(home.path(path), bytes).unwrap();
            fs::hard_link(home.path(path), home.path(link)).unwrap();
        }

        assert_eq!(recover(home)["forgotten"], 2);
        for (path, bytes) in
            [("file", &file), ("log", &logged), (SET_ASIDE, &file), (&format!("{SET_ASIDE}-wal"), &logged)]
        {
            assert!(fs::read(home.path(path)).unwrap() == *bytes, "{path} differs");
        }
    }
}

#[test]
fn a_store_is_known_by_its_records_when_its_schema_is_gone() {
    let ledger = Ledger::new();
    let has_schema = |page: &[u8]| page.windows(6).any(|word| word == b"CREATE") || page.starts_with(b"SQLite");
    let damaged =
        ledger.damage(|bytes| bytes.chunks_mut(PAGE).filter(|page| has_schema(page)).for_each(|page| page.fill(0)));
    ledger.home.append("other.db", damaged);
    assert_eq!(ledger.home.json(&["doctor", "--recover", "--store", "other.db"])["lost"], json!({}));
    assert_eq!(ledger.home.items(&["--all", "--store", "other.db"]), ledger.items);
}

#[test]
fn an_interrupted_recovery_loses_nothing() {
    let ledger = Ledger::new();
    let home = &ledger.home;
    let damaged = ledger.damage(|bytes| bytes[..100].fill(0));
    let span = timed(|| drop(recover(home)));
    for_each_seed(0..6, |random| {
        ledger.reset();
        ledger.damage(|bytes| bytes[..100].fill(0));
        for _ in 0..3 {
            kill_within(span, &mut starved(home, &["doctor", "--recover"], random), random);
        }
        let last = home.run(&["doctor", "--recover"]);
        assert!(last.status == 0 || last.stderr.contains("is sound"), "{last:?}");
        assert_eq!(home.items(&["--all"]), ledger.items);
        assert!(home.text(&["export"]) == ledger.export && fs::read(home.path(SET_ASIDE)).unwrap() == damaged);
        assert!(!home.path(format!("{STORE}.recovering")).exists());
    });
}

#[test]
fn damage_anywhere_is_recovered_from_and_every_loss_is_owned_up_to() {
    let ledger = Ledger::new();
    let home = &ledger.home;
    for_each_seed(0..40, |random| {
        ledger.reset();
        let (sort, pages) = (random.u8(..4), ledger.bytes.len() / PAGE);
        let damaged = ledger.damage(|bytes| {
            let (start, page) = (random.usize(100..bytes.len()), random.usize(..pages) * PAGE);
            match sort {
                0 => bytes.truncate(start),
                1 => bytes[page..page + PAGE].fill(0),
                2 => bytes[page..].iter_mut().take(random.usize(1..8) * PAGE).for_each(|byte| *byte = random.u8(..)),
                _ => bytes[start..].iter_mut().take(random.usize(16..2000)).for_each(|byte| *byte = random.u8(..)),
            }
        });
        // It may have hit only bytes that are not in use.
        if home.run(&["doctor"]).status == 0 {
            return assert_eq!(home.items(&["--all"]), ledger.items);
        }
        let report = recover(home);
        assert!(fs::read(home.path(SET_ASIDE)).unwrap() == damaged);
        let lost: u64 = ["command", "verdict", "vet"].iter().filter_map(|kind| report["lost"][kind].as_u64()).sum();
        let (missing, items) = (ledger.manual_records_missing(), home.items(&["--all"]));
        assert!(missing <= lost || report["maybe_more_lost"] == true, "{missing} are missing: {report}");
        let is_back = items.iter().any(|item| item["conversation"] == "private");
        assert_eq!(is_back, report["maybe_forgotten"].as_array().unwrap().contains(&json!("private")), "{report}");
        assert!(sort != 1 || !is_back, "one page never holds the only copy of a tombstone");
        assert!(missing > 0 || is_back || items == ledger.items, "{report}");
    });
}
