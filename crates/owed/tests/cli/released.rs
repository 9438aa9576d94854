//! What users stored with a release must open whole in every later one. Never change the files in `tests/stores`.
//!
//! Each numbered folder there is a format version: a store with records of every kind, its export, and what commands printed.
//! `d68047b` has the same from that release, with closes, dismissals, a snooze, corrections, a vetting and a run.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::harness::Home;

const STORE: &str = ".local/share/owed/owed.db";
const D68047B: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stores/d68047b");
pub(crate) const VETTING_ID: &str = "g06bshfs5jrs";
pub(crate) const PLAN_ID: &str = "e2sq1qhtfzf5";
const SETTINGS: &str = "[team]\nmachine = 'laptop'\nperson = 'owner'\n";

fn versions() -> Vec<PathBuf> {
    let folders = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stores")).unwrap();
    folders.map(|folder| folder.unwrap().path()).filter(|folder| folder.join("export.jsonl").exists()).collect()
}

fn home() -> Home {
    let home = Home::new();
    home.append(".config/owed/settings.toml", SETTINGS);
    home
}

/// Gives the home the store that d68047b wrote, and the transcripts that it had read.
pub(crate) fn install_released_store(home: &Home) {
    home.append(".config/owed/settings.toml", SETTINGS);
    home.append(STORE, fs::read(format!("{D68047B}/owed.db")).unwrap());
    home.append(format!(".local/share/owed/runs/{PLAN_ID}/taken"), "");
    for transcript in fs::read_dir(format!("{D68047B}/transcripts")).unwrap().map(Result::unwrap) {
        let path = Path::new(".claude/projects/shop").join(transcript.file_name());
        home.append(path, fs::read(transcript.path()).unwrap());
    }
}

pub(crate) fn home_with_released_store() -> Home {
    let home = Home::new();
    install_released_store(&home);
    home
}

fn lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// A later release may add fields.
#[track_caller]
fn assert_keeps(now: &Value, then: &Value, place: &str) {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => {
            for (name, then) in then {
                let place = format!("{place}.{name}");
                assert_keeps(now.get(name).unwrap_or_else(|| panic!("{place} is gone")), then, &place);
            }
        }
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            now.iter().zip(then).for_each(|(now, then)| assert_keeps(now, then, place));
        }
        // A heading is for people, and this one was put in plainer words.
        _ if then == "The taking" => assert_eq!(now, "How you took it", "{place}"),
        _ => assert_eq!(now, then, "{place}"),
    }
}

/// A task was once listed by itself, and is now a part of its list, so for tasks only the words are compared.
#[track_caller]
fn assert_prints(mut now: Value, mut then: Value, place: &str) {
    let take_listed_tasks = |printed: &mut Value| -> Vec<Value> {
        let Some(items) = printed.get_mut("items").and_then(Value::as_array_mut) else { return Vec::new() };
        let tasks = items.extract_if(.., |item| item["kind"] == "promise" && item["via"] == "tool");
        tasks.filter(|task| task["listed"] == true).map(|task| task["text"].clone()).collect()
    };
    assert_eq!(take_listed_tasks(&mut now), take_listed_tasks(&mut then), "{place}");
    // The list's order is for the reader, and no release has promised one.
    for items in [&mut now, &mut then].into_iter().filter_map(|printed| printed.get_mut("items")?.as_array_mut()) {
        items.sort_by_key(|item| item["id"].to_string());
    }
    assert_keeps(&now, &then, place);
}

/// `then` is a line of `printed.jsonl`: a command, and what it printed.
#[track_caller]
fn assert_prints_again(home: &Home, then: &Value) {
    let words = then["command"].as_array().unwrap().iter().map(|word| word.as_str().unwrap());
    let args: Vec<&str> = words.chain(["--json"]).collect();
    assert_prints(serde_json::from_str(&home.run(&args).stdout).unwrap(), then["printed"].clone(), &args.join(" "));
}

/// Such a command may show a reader's guesses, which a newer reader replaces at the first sync.
fn is_before_any_sync(then: &Value) -> bool {
    then["command"].as_array().unwrap().contains(&"--no-sync".into())
}

#[test]
fn every_released_store_opens_whole() {
    for version in versions() {
        let (home, read) = (home(), |name| lines(&fs::read_to_string(version.join(name)).unwrap()));
        home.append(STORE, fs::read(version.join("owed.db")).unwrap());

        let (unsynced, synced): (Vec<_>, Vec<_>) = read("printed.jsonl").into_iter().partition(is_before_any_sync);
        unsynced.iter().for_each(|then| assert_prints_again(&home, then));
        assert!(home.run(&["doctor"]).stdout.contains("is sound"));
        let exported = lines(&home.text(&["export"]));
        // The last line counts the records, and a newer reader adds its own.
        let mut records = read("export.jsonl").into_iter().skip(1).filter(|line| line.get("end").is_none());
        assert_eq!(records.find(|line| !exported.contains(line)), None);
        synced.iter().for_each(|then| assert_prints_again(&home, then));
    }
}

/// The sync reads the old history again, and finds the transcripts at a new path.
#[test]
fn a_released_store_is_whole_after_a_sync() {
    let home = home_with_released_store();
    home.text(&["sync"]);
    let printed = lines(&fs::read_to_string(format!("{D68047B}/printed.jsonl")).unwrap());
    printed.iter().filter(|then| !is_before_any_sync(then)).for_each(|then| assert_prints_again(&home, then));
    assert!(home.run(&["doctor"]).stdout.contains("is sound"));
}

#[test]
fn every_released_export_is_imported_whole() {
    for version in versions() {
        let (home, export) = (home(), version.join("export.jsonl"));
        home.text(&["import", export.to_str().unwrap()]);
        let listed = lines(&fs::read_to_string(version.join("printed.jsonl")).unwrap()).remove(0);
        assert_prints(home.json(&["list", "--all"]), listed["printed"].clone(), "list");
    }
}

#[test]
fn the_present_format_version_has_a_store_here() {
    let home = home();
    home.text(&["sync"]);
    let store = rusqlite::Connection::open(home.path(STORE)).unwrap();
    let present: u32 = store.pragma_query_value(None, "user_version", |row| row.get(0)).unwrap();
    assert!(versions().iter().any(|version| version.ends_with(present.to_string())));
}
