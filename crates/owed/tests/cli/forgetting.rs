//! `owed forget`, and the setting that excludes folders.

use std::fs;

use serde_json::json;

use crate::harness::Home;
use crate::script::{Host, Script};
use crate::transfer::{asking, home_of};

/// Whether any byte of the store's files spells these words.
pub(crate) fn holds(home: &Home, words: &str) -> bool {
    let files = fs::read_dir(home.path(".local/share/owed")).unwrap().map(|entry| entry.unwrap().path());
    let contents: Vec<_> = files.filter(|path| path.is_file()).map(|path| fs::read(path).unwrap()).collect();
    assert!(!contents.is_empty());
    contents.iter().any(|bytes| String::from_utf8_lossy(bytes).contains(words))
}

fn stop_hook(home: &Home, script: &Script, folder: &str) {
    let payload = json!({"hook_event_name": "Stop", "session_id": script.id, "cwd": folder,
        "transcript_path": home.path(script.file()), "last_assistant_message": "🈸 Shall I fence the walrus?"});
    let ran = home.feed(&["hook", "claude-code"], &payload.to_string());
    assert_eq!((ran.status, ran.stdout.as_str()), (0, ""));
    assert!(!home.path(".local/share/owed/owed.db.hooks/claude-code.fault").exists());
}

#[test]
fn a_forgotten_conversation_leaves_no_byte_and_never_comes_back() {
    let home = Home::new();
    let mut secret = asking("secret-one", "Shall I feed the walrus?");
    let subagent = json!({"type": "assistant", "sessionId": "secret-one", "agentId": "a1", "isSidechain": true,
        "uuid": "s1", "message": {"role": "assistant", "content": [{"type": "text", "text": "The narwhal is fed."}]}});
    secret.save(&home);
    home.append(secret.file(), "a broken line\n");
    home.append(".claude/projects/-src-shop/secret-one/subagents/agent-a1.jsonl", format!("{subagent}\n"));
    asking("other", "Shall I rename the cart?").save(&home);
    let export = home.text(&["export"]);
    assert!(holds(&home, "walrus") && holds(&home, "narwhal"));
    // An open connection keeps the log from being deleted.
    let watcher = rusqlite::Connection::open(home.path(".local/share/owed/owed.db")).unwrap();
    watcher.execute_batch("SELECT count(*) FROM records").unwrap();
    home.text(&["snooze", home.item("walrus")["id"].as_str().unwrap()]);

    let unasked = home.run(&["forget", "secret"]);
    assert!(unasked.status == 1 && unasked.stderr.contains("secret-one") && unasked.stderr.contains("--yes"));
    assert_eq!(home.item("walrus")["state"], "open");

    assert_eq!(home.json(&["forget", "secret", "--yes"])["conversations"].as_array().unwrap().len(), 2);
    assert!(!holds(&home, "walrus") && !holds(&home, "narwhal"));

    secret.person("yes").agent("🈸 Shall I wash the walrus?").save(&home);
    stop_hook(&home, &secret, "/src/shop");
    assert_eq!(home.feed(&["import", "-"], &export).status, 0);
    assert_eq!(home.json(&["sync", "--skipped"])["skipped_lines"], json!([]));
    assert!(!holds(&home, "walrus") && !holds(&home, "narwhal"));
    assert_eq!(home.items(&[]), [home.item("rename the cart")]);
}

/// What is packed cannot be found by its bytes.
#[test]
fn no_table_keeps_a_row_of_a_forgotten_conversation() {
    let home = Home::new();
    let mut secret = asking("secret-one", "Shall I feed the walrus?");
    secret.person("yes").agent("🈸 Shall I wash it?").person("no").agent("Fine.").person("Never push.");
    secret.agent("🈸 Shall I dry it?").person("Thanks.").agent("Bye.").save(&home);
    home.text(&["dismiss", home.item("dry it")["id"].as_str().unwrap()]);
    let store = rusqlite::Connection::open(home.path(".local/share/owed/owed.db")).unwrap();
    let count = |table: &str| {
        store.query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get::<_, i64>(0)).unwrap()
    };
    let sql = "SELECT t.name FROM sqlite_schema t, pragma_table_info(t.name) c
               WHERE t.type = 'table' AND c.name = 'conversation' AND c.type = 'INTEGER'";
    let tables: Vec<String> = store.prepare(sql).unwrap().query_map([], |row| row.get(0)).unwrap().flatten().collect();
    home.text(&["undo"]);
    assert_eq!(count("bundles"), 1, "a second fold replaces the first one's");
    // A conversation is either filed or unfiled.
    assert_eq!(Vec::from_iter(tables.iter().filter(|table| count(table) == 0)), ["filed_items"]);

    home.text(&["forget", "secret", "--yes"]);

    assert_eq!(tables.iter().find(|table| count(table) > 0), None);
}

#[test]
fn a_filed_conversation_leaves_neither_its_items_nor_its_folder() {
    let home = Home::new();
    (0..20).for_each(|number| drop(asking(&format!("chat-{number}"), "Shall I feed the walrus?").save(&home)));
    let project = home.items(&[])[0]["project"].as_str().unwrap().to_owned();
    let rows = || {
        let store = rusqlite::Connection::open(home.path(".local/share/owed/owed.db")).unwrap();
        let sql = "SELECT (SELECT count(*) FROM filed_items), (SELECT count(*) FROM filed_counts)";
        store.query_row(sql, [], |row| <(i64, i64)>::try_from(row)).unwrap()
    };
    assert_eq!(rows(), (20, 1));

    home.text(&["forget", "--project", &project, "--yes"]);

    assert_eq!(rows(), (0, 0));
}

#[test]
fn forgetting_a_project_travels_with_an_export() {
    let (old, new) = (home_of("owner", "old"), home_of("owner", "new"));
    asking("one", "Shall I feed the walrus?").save(&old);
    old.feed(&["sync", "-"], r#"{"conversation": "c", "origin": "assistant", "text": "🈸 Shall I tag it?"}"#);
    new.feed(&["import", "-"], &old.text(&["export"]));
    assert!(holds(&new, "walrus"));

    assert!(old.run(&["forget", "--project", "sho", "--yes"]).stderr.contains("no conversation of yours"));
    old.text(&["forget", "--project", "shop", "--yes"]);

    assert!(new.feed(&["import", "-"], &old.text(&["export"])).stdout.contains("Removed 1 conversation"));
    assert!(!holds(&new, "walrus"));
    assert_eq!(new.items(&["list", "--all"]), [new.item("tag it")]);
}

#[test]
fn a_fork_is_named_and_stays() {
    let home = Home::new();
    let mut first = Script::new(Host::Codex, "first");
    first.person("Have a look.").agent("🈸 Shall I feed the walrus?").save(&home);
    first.resumed("fork").save(&home);

    assert_eq!(home.json(&["forget", "first", "--yes"])["repeated_in"], json!(["fork"]));
    assert_eq!(home.item("walrus")["conversation"], "fork");
}

#[test]
fn an_excluded_folder_stays_out_of_sync_and_hooks_until_it_is_let_in() {
    for folder in ["/src", "~/.claude/projects/-src-shop"] {
        let home = Home::new();
        let settings = home.append(".config/owed/settings.toml", format!("exclude = [{folder:?}]"));
        let mut script = asking("one", "Shall I feed the walrus?");
        script.save(&home);

        stop_hook(&home, &script, "/src/shop");
        stop_hook(&home, &script, "/where/the/agent/went");
        assert!(home.items(&["list", "--all"]).is_empty() && !holds(&home, "walrus"));

        fs::write(settings, "exclude = [\"/src/sho\"]").unwrap();
        assert_eq!(home.item("feed the walrus")["state"], "open");
    }
}
