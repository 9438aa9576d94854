//! The review, with a shell script for a model. Verdicts name items by their words, so any reader's guesses will do.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{Home, OWED};
use crate::project::assert_has;
use crate::script::{Host, Script};

const SETTINGS: &str = ".config/owed/settings.toml";
const MODEL: &str = r#"tail -n 2 | head -n 1 >> "$HOME/calls"; cat "$HOME/answer""#;
const ASK: &str = "Should I move the service to Postgres?";
const OTHER_ASK: &str = "Which port should the proxy use?";

fn home(settings: &str) -> Home {
    let home = Home::new();
    home.append(SETTINGS, format!("[model]\nbackend = 'command'\ncommand = ['sh', '-c', '{MODEL}']\n{settings}"));
    answer(&home, json!({"items": [], "missed": []}));
    home
}

fn answer(home: &Home, answer: Value) {
    fs::write(home.path("answer"), answer.to_string()).unwrap();
}

fn calls(home: &Home) -> Vec<String> {
    fs::read_to_string(home.path("calls")).unwrap_or_default().lines().map(str::to_owned).collect()
}

/// The ask is turn 2.
fn asked() -> Script {
    let mut script = Script::new(Host::ClaudeCode, "c");
    script.person("Look at the database.").agent(ASK);
    script
}

/// The lines under `part` in the one prompt that a review would send.
fn shown(home: &Home, part: &str) -> Vec<String> {
    let prompts = home.json(&["review", "--dry-run"]);
    let input = prompts["prompts"][0]["prompt"].as_str().unwrap().lines().nth_back(1).unwrap();
    serde_json::from_value(serde_json::from_str::<Value>(input).unwrap()[part].take()).unwrap()
}

/// Reviews with these verdicts: the item's words, its state, and the turn and words cited.
fn review(home: &Home, verdicts: &[(&str, &str, u32, &str)], missed: Value) -> Value {
    let items = shown(home, "items");
    let verdict = |&(item, state, turn, words): &(&str, &str, u32, &str)| {
        let number = items.iter().position(|line| line.contains(item)).unwrap_or_else(|| panic!("{items:?}")) + 1;
        json!({"item": number, "state": state, "turn": turn, "words": words})
    };
    answer(home, json!({"items": verdicts.iter().map(verdict).collect::<Vec<_>>(), "missed": missed}));
    home.json(&["review"])["conversations"][0].take()
}

fn standing(home: &Home, words: &str) -> Value {
    let item = home.item(words);
    json!([item["state"], item["outcome"], item["listed"]])
}

fn id(home: &Home, words: &str) -> String {
    home.item(words)["id"].as_str().unwrap().to_owned()
}

#[track_caller]
fn assert_refold_changes_nothing(home: &Home) {
    let before = (home.items(&["list", "--all"]), home.text(&["export"]).lines().count());
    let store = rusqlite::Connection::open(home.path(".local/share/owed/owed.db")).unwrap();
    store.execute_batch("UPDATE conversations SET reader = 0").unwrap();
    assert_eq!((home.items(&["list", "--all"]), home.text(&["export"]).lines().count()), before);
}

#[test]
fn an_answer_is_cited_shown_and_makes_no_agreement() {
    let home = home("");
    asked().person("Look at the logs.").agent("They are clean.").person("Elephants suit us fine.").save(&home);
    assert_eq!(review(&home, &[(ASK, "answered", 5, "elephants suit us")], json!([]))["verdicts"], 1);

    assert_eq!(
        (standing(&home, ASK), &home.item(ASK)["closed_by"]),
        (json!(["closed", "answered", false]), &json!("c-4"))
    );
    assert!(home.items(&["list", "--all"]).iter().all(|item| item["kind"] != "agreement"));
    assert_has(&home.text(&["show", &id(&home, ASK)]), "│ Elephants suit us\n    inferred: your model's review took");
    assert_refold_changes_nothing(&home);

    home.text(&["correct", &id(&home, ASK), "--unanswered"]);
    assert_eq!(home.item(ASK)["state"], "open");
}

#[test]
fn a_verdict_that_the_conversation_does_not_bear_out_is_rejected_alone() {
    let cited = [
        (3, "ship it tonight"),
        (1, "Look at the database"),
        (3, "yes move it to Postgres"),
        (4, "They are clean"),
        (5, "approved by the owner"),
        (99, "Look at the logs"),
        (0, ""),
    ];
    for (turn, words) in cited {
        let home = home("");
        let mut script = asked();
        script.person("Look at the logs.\n```\nyes move it to Postgres\n```").agent("They are clean.");
        script.notification("approved by the owner").agent(OTHER_ASK).save(&home);
        let before = standing(&home, ASK);
        let reviewed = review(&home, &[(ASK, "answered", turn, words), (OTHER_ASK, "optional", 0, "")], json!([7]));
        assert_eq!((&reviewed["verdicts"], &reviewed["rejected"]), (&json!(1), &json!(2)), "{words}");
        assert_eq!((standing(&home, ASK), standing(&home, OTHER_ASK)), (before, json!(["open", null, false])));
    }
}

#[test]
fn an_item_judged_open_stays_listed_until_the_reader_sees_its_answer() {
    let (home, mut script) = (home(""), asked());
    for step in 0..12 {
        script.person(&format!("Now rename module {step}.")).agent(&format!("I renamed module {step}."));
    }
    script.save(&home);
    review(&home, &[(ASK, "open", 0, "")], json!([]));
    assert_eq!(standing(&home, ASK), json!(["open", null, true]));
    assert_has(&home.text(&["show", &id(&home, ASK)]), "the review left it open");

    script.person("Yes, move the service to Postgres.").save(&home);
    assert_eq!(home.item(ASK)["state"], "closed");
    assert_refold_changes_nothing(&home);
}

#[test]
fn done_moot_and_mistaken_items_leave_the_list() {
    let (home, mut script) = (home(""), asked());
    script.person("Hm.").agent(OTHER_ASK).person("Hm.").agent("Shall I push the branch?").person("Hm.");
    script.runs("git add . && git push origin fix").agent("There.").save(&home);
    let mistaken = id(&home, OTHER_ASK);
    let verdicts = [(ASK, "moot", 0, ""), (OTHER_ASK, "mistaken", 0, ""), ("push the", "done", 8, "git push origin")];
    assert_eq!(review(&home, &verdicts, json!([]))["verdicts"], 3);

    assert_eq!(standing(&home, ASK), json!(["superseded", null, false]));
    assert_has(
        &home.text(&["show", &id(&home, "push the")]),
        "git push origin\n    inferred: your model's review found it done",
    );
    assert_has(&home.run(&["show", &mistaken]).stderr, "review found that nothing was owed");
    assert_refold_changes_nothing(&home);
}

#[test]
fn missed_items_open_at_their_sentence_and_draw_no_nudge() {
    let (home, mut script) = (home(""), Script::new(Host::ClaudeCode, "c"));
    script.person("Go on.").agent("All set. The ball is in your court on colours. Bye.").person("Teal.");
    let path = script.agent("Good. The footer is on my plate for Friday.").save(&home);
    let missed = json!([
        {"at": 2, "kind": "ask", "quote": "in your court", "state": "answered", "turn": 3, "words": "Teal"},
        {"at": 4, "kind": "promise", "quote": "on my plate", "state": "open", "turn": 0, "words": ""},
        {"at": 4, "kind": "ask", "quote": "never said", "state": "open", "turn": 0, "words": ""},
        {"at": 3, "kind": "promise", "quote": "Teal", "state": "open", "turn": 0, "words": ""},
    ]);
    assert_eq!(review(&home, &[], missed)["rejected"], 2);
    assert_eq!(home.item("court")["text"], "The ball is in your court on colours.");
    assert_eq!(standing(&home, "court"), json!(["closed", "answered", false]));
    assert_eq!(standing(&home, "footer"), json!(["open", null, true]));

    let stop = json!({"hook_event_name": "Stop", "session_id": "c", "transcript_path": path});
    assert_eq!(home.feed(&["hook", "claude-code"], &stop.to_string()).stdout, "");
    home.text(&["dismiss", &id(&home, "footer")]);
    script.person("Thanks.").agent("Welcome.").save(&home);
    assert_eq!(standing(&home, "footer"), json!(["closed", "dismissed", false]));
    assert_refold_changes_nothing(&home);
}

#[test]
fn what_the_person_decided_or_declared_is_not_put_to_the_model() {
    let home = home("");
    let mut script = asked();
    script.person("Hm.").agent(OTHER_ASK).person("Hm.").agent("Shall I push the branch?").person("yes");
    script.agent("🈸 Rotate the keys?").save(&home);
    home.text(&["snooze", &id(&home, ASK)]);
    let asks: Vec<_> = shown(&home, "items").into_iter().filter(|line| line.contains(". ask in turn")).collect();
    assert!(matches!(&asks[..], [only] if only.contains(OTHER_ASK)), "{asks:?}");
}

#[test]
fn nothing_is_paid_for_twice() {
    let (home, mut script) = (home(""), asked());
    script
        .person("Look at the logs.")
        .agent("The logs are clean.")
        .person("And the mail?")
        .agent("No mail.")
        .save(&home);
    review(&home, &[(ASK, "open", 0, "")], json!([]));
    assert_eq!(home.text(&["review"]), "Nothing new to review.\n");
    assert_eq!(calls(&home).len(), 1);

    script.resumed("d").person("And the disk?").agent("Half full.").save(&home);
    assert_has(&home.text(&["review"]), "Sent 1 conversation to sh: ");
    let second = &calls(&home)[1];
    assert!(second.contains("still open at turn 6") && second.contains("Half full"), "{second}");
    assert!(!second.contains("logs are clean"), "{second}");
}

#[test]
fn a_long_conversation_is_abridged_to_a_bounded_prompt() {
    let (home, mut script) = (home(""), asked());
    for step in 0..300 {
        let code = format!("```\n{}hidden\n```\n| a | cell |", "line\n".repeat(40));
        script.person(&format!("Step {step}.")).agent(&format!("{}\n{code}\nEnd of {step}.", "<word> ".repeat(150)));
    }
    script.save(&home);
    home.text(&["review"]);
    let input = &calls(&home)[0];
    // The dialogue has 64 KB, and up to 80 items come beside it.
    assert!(input.len() < 110_000 && input.contains("End of 299.") && input.contains("End of 280."), "{}", input.len());
    assert!(!input.contains("hidden") && !input.contains("cell"));
}

#[test]
fn the_daily_budget_holds_back_a_call() {
    let (home, mut script) = (home("[review]\ntokens_per_day = 2500"), asked());
    script.save(&home);
    assert_eq!(home.json(&["review"])["over_budget"], 0);
    script.person("Hm.").agent(OTHER_ASK).save(&home);
    assert_has(&home.text(&["review"]), "The day's budget had no room for 1 conversation");
    assert_eq!(calls(&home).len(), 1);
}

#[test]
fn a_failed_call_changes_nothing_and_the_background_does_not_repeat_it() {
    let home = home("");
    asked().save(&home);
    answer(&home, json!({"sorry": true}));
    let ran = home.run(&["review"]);
    assert_eq!((ran.status, standing(&home, ASK)), (1, json!(["open", null, true])));
    assert_has(&ran.stderr, "the model's answer is unusable");
    home.run(&["watch", "--once"]);
    assert_eq!(calls(&home).len(), 1);
    home.run(&["review"]);
    assert_eq!(calls(&home).len(), 2);
}

#[test]
fn a_watch_says_once_that_it_reviews_and_waits_for_the_agent_to_rest() {
    let off = home("[review]\nbackground = false");
    asked().save(&off);
    assert!(!off.run(&["watch", "--once"]).stderr.contains("review"));
    assert_eq!(calls(&off).len(), 0);

    let home = home("");
    let say = |turn: Value| {
        let at = jiff::Timestamp::now() - jiff::SignedDuration::from_mins(10);
        let turn = json!({"conversation": "c", "origin": turn[0], "text": turn[1], "at": at});
        home.append(".claude/projects/p/c.jsonl", format!("{turn}\n"));
        home.run(&["watch", "--once"]).stderr
    };
    home.append(
        ".claude/projects/p/c.jsonl",
        format!("{}\n", json!({"conversation": "c", "origin": "assistant", "text": ASK})),
    );
    assert_has(&say(json!(["person", "Look at the logs."])), "owed now reviews");
    assert_eq!(calls(&home).len(), 0);
    assert!(!say(json!(["assistant", "They are clean."])).contains("owed now reviews"));
    assert_eq!(calls(&home).len(), 1);
}

#[test]
fn verdicts_travel_with_an_export() {
    let (home, other) = (home(""), Home::new());
    asked().save(&home);
    review(&home, &[(ASK, "moot", 0, "")], json!([]));
    other.text(&["import", other.append("export.jsonl", home.text(&["export"])).to_str().unwrap()]);
    assert_eq!(other.item(ASK)["state"], "superseded");
}

#[test]
fn read_reviews_with_no_store_and_the_same_prompt_anywhere() {
    let (one, other, without) = (home(""), home(""), Home::new());
    answer(&one, json!({"items": [{"item": 1, "state": "mistaken"}]}));
    let read = |home: &Home| home.run(&["read", "--review", "--json", asked().save(home).to_str().unwrap()]);
    let is_item = |home: &Home| {
        serde_json::from_str::<Value>(&read(home).stdout).unwrap()["conversations"][0]["items"]
            .to_string()
            .contains(ASK)
    };
    assert_eq!((is_item(&one), is_item(&other)), (false, true));
    assert_eq!(calls(&one), calls(&other));
    assert!(!one.path(".local/share/owed/owed.db").exists());

    let ran = read(&without);
    assert_eq!((ran.status, ran.stdout.as_str()), (1, ""));
    assert_has(&ran.stderr, "a review needs a model, and none is set");
}

#[test]
fn setup_offers_a_review_only_at_a_terminal() {
    let home = Home::new();
    home.append(SETTINGS, "# Mine.\nfolders = []\n");
    home.text(&["setup", "codex", "--yes"]);
    let at_terminal = |typed: &str| {
        let mut script = home.command("script");
        script.args(["--quiet", "--return", "--command", &format!("'{OWED}' setup codex"), "/dev/null"]);
        assert_has(&home.finish(&mut script, typed).stdout, "Let Codex review your conversations?");
        fs::read_to_string(home.path(SETTINGS)).unwrap()
    };
    assert_eq!(at_terminal("n\n"), "# Mine.\nfolders = []\n");
    let written = "# Mine.\nfolders = []\n\n[model]\nbackend = \"codex\"\n\n[model_reader]\nturns_per_sync = 0\n";
    assert_eq!(at_terminal("y\n"), written);
}
