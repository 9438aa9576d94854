//! `owed export` and `owed import`, and the rules that hold however records travel.

use serde_json::Value;

use crate::harness::Home;
use crate::script::{Host, Script};

pub(crate) fn home_of(person: &str, machine: &str) -> Home {
    let home = Home::new();
    home.append(".config/owed/settings.toml", format!("[team]\nperson = {person:?}\nmachine = {machine:?}\n"));
    home
}

pub(crate) fn asking(id: &str, question: &str) -> Script {
    let mut script = Script::new(Host::ClaudeCode, id);
    script.person("Have a look at the shop.").agent(&format!("🈸 {question}"));
    script
}

pub(crate) fn carry(from: &Home, to: &Home) -> Value {
    let ran = to.feed(&["import", "-", "--json"], &from.text(&["export"]));
    assert_eq!(ran.status, 0, "{}", ran.stderr);
    serde_json::from_str(&ran.stdout).unwrap()
}

fn ledger(home: &Home) -> Vec<Value> {
    home.items(&["list", "--all"])
}

fn id(home: &Home, words: &str) -> String {
    home.item(words)["id"].as_str().unwrap().to_owned()
}

#[test]
fn a_ledger_moves_whole_with_its_commands_and_recorded_times() {
    let (old, new) = (home_of("owner", "old"), home_of("owner", "new"));
    asking("one", "Shall I drop the table?").save(&old);
    asking("two", "Shall I rename the cart?").save(&old);
    let table = id(&old, "drop the table");
    let before = jiff::Timestamp::now().to_string();
    old.text(&["dismiss", &table]);

    old.text(&["export", "ledger.jsonl"]);
    let file = old.path("ledger.jsonl");
    new.text(&["import", file.to_str().unwrap()]);

    assert_eq!(ledger(&new), ledger(&old));
    assert_eq!(new.item("drop the table")["outcome"], "dismissed");
    assert_eq!(new.items(&["list", "--known-at", &before]).len(), 2);
    assert_eq!(new.json(&["import", file.to_str().unwrap()])["records"], 0);
    assert_eq!(carry(&new, &old)["records"], 0, "the importer wrote a reading of its own");
    assert!(old.run(&["export", "ledger.jsonl"]).stderr.contains("cannot create"));
    new.text(&["undo"]);
    assert_eq!(new.item("drop the table")["state"], "open");
}

#[test]
fn another_persons_items_are_theirs_and_an_answer_shows_on_both() {
    let (author, reviewer) = (home_of("author", "laptop"), home_of("reviewer", "desk"));
    asking("one", "Shall I drop the table?").save(&author);
    asking("two", "Shall I rename the cart?").save(&author);
    author.text(&["snooze", &id(&author, "rename the cart")]);
    carry(&author, &reviewer);

    let item = reviewer.item("drop the table");
    assert_eq!([&item["person"], &item["machine"]], ["author", "laptop"]);
    assert_eq!([&item["yours"], &item["listed"]], [false, false]);
    assert!(reviewer.items(&[]).is_empty());
    let theirs = reviewer.text(&["list", "--person", "author"]);
    assert!(theirs.contains("Waiting on author") && theirs.contains("author on laptop"), "{theirs}");
    assert!(reviewer.run(&["undo"]).stderr.contains("nothing to undo"));
    assert!(reviewer.run(&["forget", "one", "--yes"]).stderr.contains("theirs to forget"));
    let corrected = reviewer.run(&["correct", &id(&reviewer, "drop the table"), "--is", "report"]);
    assert!(corrected.stderr.contains("read on laptop"), "{}", corrected.stderr);

    reviewer.text(&["dismiss", &id(&reviewer, "drop the table")]);
    carry(&reviewer, &author);
    assert_eq!(author.item("drop the table")["outcome"], "dismissed");
}

#[test]
fn commands_made_apart_end_alike_in_whatever_order_they_arrive() {
    let homes = ["a", "b", "c", "d"].map(|machine| home_of("owner", machine));
    let [a, b, c, d] = &homes;
    asking("one", "Shall I drop the table?").save(a);
    carry(a, b);
    let table = id(a, "drop the table");
    a.text(&["dismiss", &table]);
    b.text(&["dismiss", &table]);
    b.text(&["reopen", &table]);
    a.text(&["reopen", &table]);
    a.text(&["snooze", &table]);

    for (from, to) in [(a, c), (b, c), (b, d), (a, d), (a, b), (b, a)] {
        carry(from, to);
    }

    assert!(a.item("drop the table")["snoozed_until"].is_string());
    for home in &homes {
        assert_eq!(home.json(&["show", &table]), a.json(&["show", &table]));
    }
}

#[test]
fn of_two_machines_with_one_transcript_the_one_that_read_further_speaks() {
    let [a, b, third] = ["a", "b", "third"].map(|machine| home_of("owner", machine));
    let mut on_a = asking("one", "Shall I drop the table?");
    let mut on_b = on_a.clone();
    on_a.save(&a);
    on_b.person("yes").agent("🈸 Shall I rename the cart?").save(&b);
    let agree = |open: &str, machine: &str| {
        for (from, to) in [(&a, &b), (&b, &a), (&a, &third)] {
            carry(from, to);
        }
        assert_eq!((ledger(&b), ledger(&third)), (ledger(&a), ledger(&a)));
        assert_eq!(a.item("drop the table")["outcome"], "accepted");
        assert_eq!([&a.item(open)["state"], &a.item(open)["machine"]], ["open", machine]);
    };
    agree("rename the cart", "b");

    on_a.person("yes").agent("🈸 Shall I rename the cart?").person("no").agent("🈸 Shall I tag it?").save(&a);
    agree("tag it", "a");
    assert_eq!(third.item("rename the cart")["outcome"], "declined");
}

#[test]
fn a_store_restored_from_a_backup_gets_back_what_it_wrote_since() {
    let home = home_of("owner", "laptop");
    let mut script = asking("one", "Shall I drop the table?");
    script.save(&home);
    home.text(&["sync"]);
    let store = home.path(".local/share/owed/owed.db");
    let backup = std::fs::read(&store).unwrap();
    script.person("yes").agent("🈸 Shall I rename the cart?").save(&home);
    let (export, expected) = (home.text(&["export"]), ledger(&home));

    std::fs::write(&store, backup).unwrap();
    assert_eq!(home.feed(&["import", "-"], &export).status, 0);

    assert_eq!(home.items(&["list", "--all", "--no-sync"]), expected);
    assert_eq!(home.json(&["sync"])["turns"], 0);
    assert_eq!(ledger(&home), expected);
}

#[test]
fn a_faulty_export_is_named_and_costs_nothing() {
    let (old, new) = (home_of("owner", "old"), home_of("owner", "new"));
    asking("one", "Shall I drop the table?").save(&old);
    let export = old.text(&["export"]);
    let lines: Vec<&str> = export.lines().collect();
    let error = |input: &str| new.feed(&["import", "-"], input).stderr;

    assert!(error("{\"origin\": \"person\"}").contains("not a file from `owed export`"));
    assert!(error("{\"owed_export\": {\"version\": 2}}").contains("upgrade owed"));
    assert!(error(&lines[..2].join("\n")).contains("line 3: it was cut short"));
    assert!(error(&export.replacen("\"tick\":", "\"tick\":-", 1)).contains("line 2: its tick is no time"));

    let from_a_newer_release = lines[1].replace("\"about\"", "\"command\"");
    error(&[lines[0], &from_a_newer_release].join("\n"));
    assert_eq!(error(&format!("\u{feff}{}", export.replace('\n', "\r\n"))), "");
    assert_eq!(ledger(&new), ledger(&old));
}
