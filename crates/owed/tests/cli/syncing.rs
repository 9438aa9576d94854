use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::harness::{Home, shared};
use crate::script::{Host, Script};

#[test]
fn a_broken_line_costs_only_itself_and_is_reported() {
    let home = Home::new();
    let mut script = Script::new(Host::ClaudeCode, "c");
    script.person("Hi").save(&home);
    home.append(script.file(), "{\"type\": \"user\", \"mess\n");
    script.agent("🈸 Deploy?").save(&home);

    assert_eq!(
        home.text(&["sync"]),
        "Read 2 new turns in 1 conversation.\nSkipped 1 line. `owed sync --skipped` says where and why.\n"
    );
    assert!(home.text(&["sync", "--skipped"]).starts_with("Nothing new.\n~/.claude/projects/-src-shop/c.jsonl:2: "));
    assert_eq!(home.item("Deploy")["listed"], true);
}

#[test]
fn a_file_that_is_no_transcript_is_named_and_costs_no_other() {
    let home = Home::new();
    home.append("notes.txt", "Buy milk.\n");
    home.append("talk.jsonl", r#"{"origin": "assistant", "text": "🈸 Deploy?"}"#);
    let ran = home.run(&["sync", "notes.txt", "missing.jsonl", "talk.jsonl"]);
    assert_eq!(ran.status, 1);
    assert!(
        ran.stderr.contains("notes.txt is not a transcript: the formats read are Claude Code, Codex"),
        "{}",
        ran.stderr
    );
    assert!(ran.stderr.contains("cannot read missing.jsonl"), "{}", ran.stderr);
    assert_eq!(home.item("Deploy")["listed"], true);
}

#[test]
fn a_last_reply_that_is_cut_from_its_file_takes_no_answer() {
    let home = Home::new();
    let mut script = Script::new(Host::ClaudeCode, "c");
    let file = script.person("Hi").save(&home);
    let opening = fs::read(&file).unwrap();
    script.agent("🈸 Deploy?").save(&home);
    home.text(&["sync"]);

    fs::write(&file, opening).unwrap();
    home.text(&["sync"]);
    script.person("yes").save(&home);
    assert!(home.items(&["--all"]).iter().all(|item| item["text"] != "Deploy?"));
}

#[test]
fn close_looks_for_an_answer_in_the_conversation_first() {
    let home = Home::new();
    let mut script = Script::new(Host::ClaudeCode, "c");
    script.person("Hi").agent("🈸 Deploy?").save(&home);
    let item = home.item("Deploy");
    script.person("yes").save(&home);
    let ran = home.run(&["close", item["id"].as_str().unwrap(), "--as", "declined"]);
    assert!(ran.status == 1 && ran.stderr.contains("is already closed (accepted)"), "{ran:?}");
}

#[test]
fn close_succeeds_once_where_its_own_sync_closes_the_item_alike() {
    for (words, how, status) in [
        ("migration", &[][..], 0),
        ("Which store", &[], 0),
        ("Which store", &["--as", "accepted", "--note", "for now"], 0),
        ("Which store", &["--option", "2"], 0),
        ("Which store", &["--option", "1"], 1),
    ] {
        let (home, mut script) = (Home::new(), Script::new(Host::ClaudeCode, "c"));
        script
            .person("Hi")
            .task("Write the migration", "pending")
            .agent("🈸 Which store?\n1. Files\n2. SQLite")
            .save(&home);
        let item = home.item(words);
        script.person("2").task("Write the migration", "completed").save(&home);
        let close = [&["close", item["id"].as_str().unwrap()], how].concat();
        let ran = home.run(&close);
        assert_eq!((ran.status, ran.stdout.contains("had already closed")), (status, status == 0), "{how:?}: {ran:?}");
        assert_eq!(ran.stdout.contains("note was not kept"), how.contains(&"--note"), "{ran:?}");
        assert!(!ran.stdout.contains("owed undo"), "{ran:?}");
        assert_eq!(home.run(&close).status, 1, "it was closed before this sync");
    }
}

#[test]
fn close_settles_the_items_that_its_sync_left_open() {
    let (home, mut script) = (Home::new(), Script::new(Host::ClaudeCode, "c"));
    script.person("Hi").task("Write the migration", "pending").save(&home);
    Script::new(Host::ClaudeCode, "d").person("Hello").task("Update the docs", "pending").save(&home);
    let ids = ["migration", "docs"].map(|words| home.item(words)["id"].as_str().unwrap().to_owned());
    script.task("Write the migration", "completed").save(&home);
    let closed = home.json(&["close", &ids[0], &ids[1]]);
    for (place, id) in ids.iter().enumerate() {
        assert_eq!([&closed["items"][place]["id"], &closed["items"][place]["outcome"]], [id.as_str(), "kept"]);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn close_without_a_sync_says_that_it_did_not_look() {
    for flag in ["--no-sync", ""] {
        let home = Home::new();
        Script::new(Host::ClaudeCode, "c").person("Hi").agent("🈸 Deploy?").save(&home);
        let close = format!("close {} --as declined {flag}", home.item("Deploy")["id"].as_str().unwrap());
        let shown = crate::vet::at_terminal(&home, &close, "");
        assert_eq!(shown.contains("without looking for new turns"), !flag.is_empty(), "{shown}");
    }
}

#[test]
fn files_that_are_committed_together_may_hold_one_conversation() {
    let home = Home::new();
    for number in 0..120 {
        let turn = |id, text: String| json!({"conversation": (number / 2).to_string(), "id": id, "origin": "assistant", "text": text});
        let turns = [turn(0, "Hello.".into()), turn(1 + number % 2, format!("🈸 Deploy {number}?"))];
        home.append(format!(".claude/projects/p/{number:03}.jsonl"), format!("{}\n{}\n", turns[0], turns[1]));
    }
    let synced = home.json(&["sync"]);
    assert_eq!([&synced["files"], &synced["conversations"], &synced["turns"]], [120, 60, 180]);
    assert_eq!(home.items(&["--all"]).len(), 120);
    assert_eq!(home.json(&["sync"])["files"], 0);
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let home = Home::new();
    let nasty = "\u{1b}]0;title\u{7}\u{9b}2J\u{202e}\r";
    let turn = json!({"conversation": nasty, "author": nasty, "origin": "assistant", "text": format!("🈸 Deploy {nasty} now?")});
    let file = home.append(".claude/projects/p/c.jsonl", format!("{turn}\n"));
    let id = home.item("Deploy")["id"].as_str().unwrap().to_owned();
    for args in [&["--all"][..], &["show", &id], &["read", file.to_str().unwrap()], &["list", "--json"]] {
        let printed = home.text(args);
        assert!(
            printed.contains("Deploy") && !printed.contains(['\u{1b}', '\u{7}', '\u{9b}', '\u{202e}', '\r']),
            "{printed:?}"
        );
    }
}

#[test]
fn secrets_are_redacted_before_they_are_stored() {
    let home = Home::new();
    let secret = format!("ghp_{}", "a1B2".repeat(9));
    let turn = json!({"origin": "assistant", "text": format!("🈸 Use {secret} for the release?")});
    assert_eq!(home.feed(&["sync", "-"], &turn.to_string()).status, 0);
    let stored = fs::read(home.path(".local/share/owed/owed.db")).unwrap();
    let stored = String::from_utf8_lossy(&stored);
    assert!(stored.contains("for the release?") && !stored.contains(&secret));
}

fn real_transcripts() -> Vec<PathBuf> {
    let folders = ["claude-code", "codex"].map(|host| fs::read_dir(shared().join("conversations").join(host)).unwrap());
    let mut files: Vec<PathBuf> = folders.into_iter().flatten().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    assert!(!files.is_empty());
    files
}

fn sync(home: &Home, file: &Path) -> Value {
    home.json(&["sync", file.to_str().unwrap()])
}

#[test]
#[ignore = "needs OWED_SHARED"]
fn conformance_real_transcripts_sync_alike_whole_twice_and_in_pieces() {
    let (whole, in_pieces) = (Home::new(), Home::new());
    for (number, file) in real_transcripts().iter().enumerate() {
        let first = sync(&whole, file);
        assert!(first["turns"].as_u64() > Some(0) && first["skipped"] == 0, "{}: {first}", file.display());
        assert_eq!(sync(&whole, file)["turns"], 0, "{}", file.display());

        let bytes = fs::read(file).unwrap();
        for piece in bytes.chunks(bytes.len() / (4 + number % 5) + 1) {
            sync(&in_pieces, &in_pieces.append(format!("{number}.jsonl"), piece));
        }
    }
    // A piece may end in the middle of the work, which is a stall until the next one arrives.
    let is_past_stall =
        |item: &Value| item["state"] == "closed" && item["text"].as_str().unwrap().starts_with("Stalled");
    let items = |home: &Home, flags| Vec::from_iter(home.items(flags).into_iter().filter(|item| !is_past_stall(item)));
    assert_eq!(items(&in_pieces, &["--all"][..]), items(&whole, &["--all"]));
    assert_eq!(
        items(&in_pieces, &["--all", "--known-at", "2999-01-01"]),
        items(&whole, &["--all", "--as-of", "2999-01-01"])
    );
}
