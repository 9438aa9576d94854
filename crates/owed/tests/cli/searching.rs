//! Finding conversations by their words.

use std::fs;

use crate::harness::Home;
use crate::script::{Host, Script};

fn found(home: &Home, args: &[&str]) -> Vec<String> {
    let found = home.json(&[&["search"], args].concat());
    found["conversations"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["conversation"].as_str().unwrap().to_owned())
        .collect()
}

fn history() -> (Home, Script) {
    let (home, mut tax) = (Home::new(), Script::new(Host::ClaudeCode, "tax"));
    tax.person("Fix the rounding of zebracorn tax.")
        .runs("echo walrus")
        .agent("Want me to commit and push?")
        .save(&home);
    let mut cache = Script::new(Host::Codex, "cache");
    cache
        .minutes_ago(5)
        .person("数据库连接太慢。キャッシュを追加して。")
        .agent("I committed the café's cache.")
        .save(&home);
    (home, tax)
}

#[test]
fn words_are_found_in_any_order_form_and_turn() {
    let (home, _) = history();
    for (words, expected) in [
        (&["push", "commit"][..], &["tax"][..]),
        (&["pushed ROUND"], &["tax"]),
        (&["cafe"], &["cache"]),
        (&["连接"], &["cache"]),
        (&["キャッシュ", "数据库"], &["cache"]),
        (&["库数"], &[]),
        (&["walrus"], &[]),
        (&["commit", "--since", "1d"], &["cache"]),
        (&["commit", "--before", "1d"], &["tax"]),
        (&["commit", "--project", "elsewhere"], &[]),
        (&["tax\" OR \"cache", "NEAR("], &[]),
    ] {
        assert_eq!(found(&home, words), expected, "{words:?}");
    }
    assert_eq!(home.json(&["search", "push"])["conversations"][0]["best"]["excerpt"], "Want me to commit and push?");
    assert_eq!(home.items(&["list", "--text", "push commit"]).len(), 1);
    assert!(home.run(&["search", "?!"]).stderr.contains("no word"));
}

#[test]
fn the_index_follows_new_turns_and_outlives_damage() {
    let (home, mut tax) = history();
    assert_eq!(found(&home, &["refunds"]), [""; 0]);
    tax.person("And the refunds?").save(&home);
    assert_eq!(found(&home, &["refunds", "rounding"]), ["tax"]);
    fs::write(home.path(".local/share/owed/owed.db-search"), "not a database, and long enough to be read as one")
        .unwrap();
    assert_eq!(found(&home, &["refunds"]), ["tax"]);
}

#[test]
fn forgetting_leaves_no_word_in_the_index() {
    let (home, _) = history();
    let has_word = || {
        let files = fs::read_dir(home.path(".local/share/owed"))
            .unwrap()
            .filter_map(|file| fs::read(file.unwrap().path()).ok());
        files.into_iter().any(|bytes| bytes.windows(8).any(|window| window == b"ebracorn"))
    };
    assert_eq!((found(&home, &["zebracorn"]).len(), has_word()), (1, true));
    home.text(&["forget", "tax", "--yes"]);
    assert!(!has_word());
    assert_eq!(found(&home, &["commit"]), ["cache"]);
}
