//! What users stored with a release must open whole in every later one. Never change the files in `tests/stores`.
//!
//! Each numbered folder there is a format version: a store with records of every kind, its export, and what commands printed.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::harness::Home;

const STORE: &str = ".local/share/owed/owed.db";

fn versions() -> Vec<PathBuf> {
    let folders = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stores")).unwrap();
    folders.map(|folder| folder.unwrap().path()).filter(|folder| folder.join("export.jsonl").exists()).collect()
}

fn home() -> Home {
    let home = Home::new();
    home.append(".config/owed/settings.toml", "[team]\nmachine = 'laptop'\nperson = 'owner'\n");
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
    assert_keeps(&now, &then, place);
}

#[test]
fn every_released_store_opens_whole() {
    for version in versions() {
        let (home, read) = (home(), |name| lines(&fs::read_to_string(version.join(name)).unwrap()));
        home.append(STORE, fs::read(version.join("owed.db")).unwrap());

        assert!(home.run(&["doctor"]).stdout.contains("is sound"));
        let exported = lines(&home.text(&["export"]));
        // The last line counts the records, and a newer reader adds its own.
        let mut records = read("export.jsonl").into_iter().skip(1).filter(|line| line.get("end").is_none());
        assert_eq!(records.find(|line| !exported.contains(line)), None);
        for then in read("printed.jsonl") {
            let words = then["command"].as_array().unwrap().iter().map(|word| word.as_str().unwrap());
            let args: Vec<&str> = words.chain(["--json"]).collect();
            assert_prints(
                serde_json::from_str(&home.run(&args).stdout).unwrap(),
                then["printed"].clone(),
                &args.join(" "),
            );
        }
    }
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
