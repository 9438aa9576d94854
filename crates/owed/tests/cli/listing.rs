use insta::assert_snapshot;
use serde_json::json;

use crate::harness::Home;
use crate::page::{asking, id};
use crate::script::{Host, Script};
use crate::served::Served;

#[test]
fn with_no_transcripts_it_says_where_it_looked() {
    let home = Home::new();
    let ran = home.run(&[]);
    assert_eq!((ran.status, ran.stdout.as_str()), (0, ""));
    assert!(ran.stderr.contains("~/.claude/projects") && ran.stderr.contains("owed demo"), "{}", ran.stderr);
    assert!(home.items(&["list"]).is_empty());
}

#[test]
fn the_readme_shows_what_the_demo_prints() {
    let home = Home::new();
    let demo = home.text(&["demo", "agents"]);
    assert!(include_str!("../../../../README.md").contains(&demo), "README.md should show:\n{demo}");
    assert!(!home.path(".local").exists(), "the demo stores nothing");
}

#[test]
fn show_gives_the_context_and_the_evidence() {
    let home = Home::new();
    Script::new(Host::ClaudeCode, "c")
        .person("Speed it up.")
        .agent("🈸 Which way?\n1. An index\n2. A cache")
        .person("2")
        .save(&home);
    let id = home.item("Which way")["id"].as_str().unwrap()[..6].to_owned();
    let shown = home.text(&["show", &id]).replace(&id, "ID");
    insta::with_settings!({filters => [(r"\d+ \w+ ago", "some time ago")]}, { assert_snapshot!(shown, @"
    ID  choice · accepted (option 2)

      Which way?
      1. An index
      2. A cache

      Opened     Claude put this to you some time ago at #2 (2026-03-02 09:00).
      Ended      It was accepted at #3, under a minute later.
      Goal       Speed it up.
      Folder     /src/shop
      Resume     claude --resume c

    Context
      #1 you
      │ Speed it up.
      #2 claude
      │ 🈸 Which way?
      │ 1. An index
      │ 2. A cache
      #3 you
      │ 2

    Evidence
      #3 you closed it as accepted
      │ 2
        explicit: a plain answer right after the question
    "); });
}

#[test]
fn months_of_history_give_a_short_recent_list_and_a_count_of_the_rest() {
    let home = Home::new();
    for number in 0..120 {
        let at = format!("2026-{:02}-{:02}T12:00:00Z", number / 20 + 1, number % 20 + 1);
        let turn = json!({"conversation": format!("c{number}"), "origin": "assistant", "at": at, "text": format!("🈸 Question {number}?")});
        home.append(format!(".claude/projects/p/{number}.jsonl"), format!("{turn}\n"));
    }
    let list = home.text(&[]);
    assert_eq!(list.matches("Question").count(), 7);
    assert!(list.contains("Question 119?") && list.contains("and 113 more"), "{list}");
    assert_eq!(home.text(&["--full"]).matches("Question").count(), 120);
    assert_eq!(home.items(&["--since", "2026-06-19", "--before", "2026-06-20"])[0]["text"], "Question 118?");
}

#[test]
fn problems_do_not_crowd_out_a_question() {
    let home = Home::new();
    let reply = "🈸 Deploy?\n\n㊩ The cache leaks.\n\n㊩ Login is slow.\n\n㊩ A test is flaky.";
    Script::new(Host::Codex, "c").person("Hi").agent(reply).save(&home);
    let list = home.text(&[]);
    assert!(list.contains("Deploy?") && list.contains("and 1 more"), "{list}");
}

#[test]
fn filters_narrow_the_list() {
    let home = Home::new();
    Script::new(Host::ClaudeCode, "a").person("Hi").agent("🈸 Rename the Cart?").save(&home);
    Script::new(Host::Codex, "b").person("Hi").agent("🈸 Deploy?").save(&home);
    let count = |args: &[&str]| home.items(args).len();
    assert_eq!(
        [count(&["--agent", "codex"]), count(&["--text", "cart"]), count(&["-p", "shop"]), count(&["-p", "x"])],
        [1, 1, 2, 0]
    );
    assert_eq!(home.text(&["status"]), "2 waiting on you\n");
    assert_eq!(home.run(&["--all", "status"]).status, 2);
}

#[test]
fn without_a_terminal_nobody_answers_for_the_person() {
    let home = Home::new();
    Script::new(Host::Codex, "c").person("Hi").agent("🈸 Deploy?").save(&home);
    let id = home.item("Deploy")["id"].as_str().unwrap().to_owned();

    let refused = home.run(&["close", &id, "--as", "accepted"]);
    assert_eq!(refused.status, 1);
    assert!(refused.stderr.contains("only they can answer it"), "{}", refused.stderr);
    assert_eq!(home.items(&["snooze", &id, "--for", "3 days"])[0]["listed"], false);
    home.text(&["undo"]);
    assert_eq!(home.item("Deploy")["listed"], true);
}

#[test]
fn what_is_settled_is_shown_apart_and_says_who_settled_it() {
    let (home, _) = asking("🈸 Deploy?\n\n🈸 Rename it?");
    let settled = id(&home, "Rename");
    home.text(&["snooze", &settled]);
    for all in [home.text(&["--all"]), Served::new(&home).page("/?show=all")] {
        let (listed, rest) = all.split_once("Not on the list").unwrap();
        assert!(listed.contains("Deploy") && !listed.contains("Rename") && rest.contains("Rename"), "{all}");
    }
    assert!(home.text(&["show", &settled]).contains("a command run outside your terminal snoozed it"));
}

#[test]
fn snoozing_the_last_task_snoozes_its_list() {
    let home = Home::new();
    Script::new(Host::Codex, "c").person("Hello.").task("Polish the icons", "pending").save(&home);
    let task = home.items(&["list", "--all"]).into_iter().find(|item| !item["parent"].is_null()).unwrap();
    assert_eq!(home.items(&[]).len(), 1);
    home.text(&["snooze", task["id"].as_str().unwrap()]);
    assert_eq!(home.items(&[]).len(), 0);
}

#[test]
fn a_side_with_only_old_items_says_so() {
    let home = Home::new();
    for (month, text) in [("01", "I'll add a test for the parser later."), ("06", "🈸 Deploy?")] {
        let at = format!("2026-{month}-01T09:00:00Z");
        home.append(
            "chat.jsonl",
            format!("{}\n", json!({"conversation": month, "origin": "assistant", "text": text, "at": at})),
        );
    }
    home.text(&["sync", "chat.jsonl"]);
    let list = home.text(&[]);
    assert!(list.contains("Owed to you\n\n  1 older item; `owed --full` lists it\n"), "{list}");
}
