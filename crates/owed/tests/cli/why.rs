use std::path::PathBuf;

use serde_json::{Value, json};

use crate::harness::Home;

const TRANSCRIPT: &str = ".claude/projects/p/a.jsonl";

/// Each turn is an origin and its words. Returns the first listed item's id.
fn talk(home: &Home, turns: &[(&str, &str)]) -> String {
    for (origin, text) in turns {
        home.append(TRANSCRIPT, format!("{}\n", json!({"conversation": "c1", "origin": origin, "text": text})));
    }
    home.items(&[]).first().map(|item| item["id"].as_str().unwrap().to_owned()).unwrap_or_default()
}

fn passed_over(home: &Home) -> String {
    talk(home, &[("assistant", "🈸 Shall I rename the crate?"), ("person", "㊢ The weather is fine.")])
}

fn own_patterns(home: &Home, text: &str) {
    home.append("mine/own.multiarg", text);
    home.append("settings.toml", r#"pattern_folders = ["~/mine"]"#);
}

/// With the settings that [`own_patterns`] wrote, wherever the platform keeps them.
fn json(home: &Home, args: &[&str]) -> Value {
    let mut command = home.command(crate::harness::OWED);
    let ran = home.finish(command.env("OWED_SETTINGS", home.path("settings.toml")).args(args).arg("--json"), "");
    assert_eq!(ran.status, 0, "{}", ran.stderr);
    serde_json::from_str(&ran.stdout).unwrap()
}

fn pause(home: &Home, condition: &str) -> Value {
    home.text(&["pause", condition]);
    let items = home.items(&["list", "--all", "--text", condition]);
    json(home, &["why", items[0]["id"].as_str().unwrap()])
}

#[test]
fn it_says_what_went_ahead_and_how_sure_that_is() {
    let home = Home::new();
    let item = home.items(&["demo"]).into_iter().find(|item| item["went_ahead"] == true).unwrap();
    let why = home.json(&["demo", "why", item["id"].as_str().unwrap()]);
    let facts = why["facts"].to_string();
    for fact in ["3 hours ago at #10", "gone ahead without an answer at #12", "edits to 0042_drop_total_float.sql"] {
        assert!(facts.contains(fact), "{facts}");
    }
    let first = &why["patterns"][0];
    assert_eq!(first["pattern"], "owed/wait-for-the-answer");
    assert_eq!(first["unmet"]["probability"], why["observed"]["went-ahead"]);
    assert_eq!(first["above"][0]["unmet_had_it_been_met"]["answer"], "no");
}

#[test]
fn a_question_that_was_passed_over_is_unmet_until_it_is_answered() {
    let home = Home::new();
    let id = passed_over(&home);
    let why = home.json(&["why", &id]);
    insta::assert_snapshot!(format!("{:#}", json!([why["facts"], why["reasons"], why["todo"]])), @r#"
    [
      [
        "Agent asked you this at #1.",
        "You have written once since, and none of it reads as an answer."
      ],
      [
        "By the record, the pattern “Every question gets an answer” is unmet.",
        "The problems above it go unanswered here: “Work does not stall unseen” and “You can look away”.",
        "Had it been met, the work could have gone on, or been dropped on purpose.",
        "No reminder has gone out; with reminders on, you would have been told when your next message passed it by."
      ],
      [
        "Answer it, even if only with \"no\" or \"not now\".",
        "Turn reminders on: `owed setup` adds the hooks, and `owed watch` notifies you."
      ]
    ]
    "#);
    let home = Home::new();
    let id = talk(&home, &[("assistant", "🈸 Shall I rename the crate?")]);
    talk(&home, &[("person", "yes")]);
    assert!(home.text(&["why", &id]).ends_with("It was accepted at #2.\n\nNo pattern appears to be unmet.\n"));
}

#[test]
fn what_watch_would_have_done_follows_the_idle_setting() {
    let home = Home::new();
    let at = jiff::Timestamp::now() - jiff::SignedDuration::from_mins(20);
    let ask = json!({"conversation": "c1", "origin": "assistant", "text": "🈸 Shall I rename the crate?", "at": at});
    home.append(TRANSCRIPT, format!("{ask}\n"));
    let id = talk(&home, &[]);
    let says_so = || json(&home, &["why", &id])["reasons"].to_string().contains("`owed watch` would have told you");
    assert!(says_so());
    home.append("settings.toml", "[watch]\nidle = \"1h\"\n");
    assert!(!says_so());
}

#[test]
fn a_pause_is_unmet_unless_its_condition_is_countable() {
    assert_eq!(pause(&Home::new(), "the demo is over")["patterns"][0]["pattern"], "owed/countable-re-arm");
    assert_eq!(pause(&Home::new(), "20 turns")["patterns"], json!([]));
}

#[test]
fn a_users_pattern_needs_no_code() {
    let home = Home::new();
    own_patterns(
        &home,
        "@arg my/reply-first\n@why owed/look-away\n@observe-if asked and passed-over and waits-on-person\n\
         @observe-then answered\n+ THEN: Reply before anything else.",
    );
    let why = json(&home, &["why", &passed_over(&home)]);
    assert_eq!(
        (&why["patterns"][0]["pattern"], &why["todo"][0]),
        (&json!("my/reply-first"), &json!("Reply before anything else."))
    );
}

#[test]
fn a_pinned_pattern_comes_first_and_what_cannot_be_observed_is_unknown() {
    let home = Home::new();
    own_patterns(&home, "@arg my/be-kind\n@observe-if asked\n@observe-then kind");
    let id = passed_over(&home);
    assert_eq!(json(&home, &["patterns", "pin", "be-kind", "--conversation", &id])["conversation"], "c1");
    let why = json(&home, &["why", &id]);
    assert_eq!(why["patterns"][0]["unmet"], json!({"answer": "undetermined", "probability": null}));
    assert!(why["reasons"][0].as_str().unwrap().ends_with("is unknown, since `kind` cannot be observed."));
    json(&home, &["patterns", "unpin", "--conversation", "c1"]);
    assert_eq!(json(&home, &["why", &id])["patterns"][0]["pattern"], "owed/answer-your-offers");
}

#[test]
fn read_shows_the_unmet_patterns_on_each_prompt_and_at_the_end() {
    let home = Home::new();
    let id = passed_over(&home);
    let conversation = &home.json(&["read", TRANSCRIPT])["conversations"][0];
    let prompt = &conversation["turns"][1];
    assert_eq!(
        json!([prompt["pattern"]["id"], prompt["pattern"]["chosen_by"]]),
        json!(["owed/answer-your-offers", "acts"])
    );
    assert_eq!((&prompt["unmet"][0]["item"], &prompt["unmet"]), (&json!(id), &conversation["unmet"]));
    assert!(home.text(&["read", TRANSCRIPT]).contains(&format!("! {} unmet  Every question gets an answer", &id[..6])));
    let pinned = &home.json(&["read", TRANSCRIPT, "--pattern", "keep-your"])["conversations"][0]["turns"][1]["pattern"];
    assert_eq!(json!([pinned["chosen_by"], pinned["unmet"]]), json!(["pin", false]));
}

#[test]
#[ignore = "needs OWED_SHARED"]
fn conformance_wr_26_judges_a_real_pause() {
    let cone = PathBuf::from(std::env::var_os("OWED_SHARED").unwrap()).join("patterns/cone");
    let with_cone = || {
        let home = Home::new();
        let check = home.json(&["patterns", "check", cone.to_str().unwrap()]);
        let bound = check["patterns"].as_array().unwrap().iter().map(|pattern| {
            let is_switch = pattern["id"].as_str().unwrap().contains("wr-26");
            let binding = if is_switch { "paused and not closed\n@observe-then countable" } else { "true" };
            format!("{}\n@observe-if {binding}\n", std::fs::read_to_string(pattern["file"].as_str().unwrap()).unwrap())
        });
        own_patterns(&home, &bound.collect::<String>());
        home
    };
    let switch = &pause(&with_cone(), "someone asks for it back")["patterns"][0];
    assert!(switch["pattern"].as_str().unwrap().contains("wr-26") && switch["unmet"]["answer"] == "yes");
    let above = switch["above"].as_array().unwrap().iter();
    let answers: Vec<Value> =
        above.map(|it| json!([it["unmet"]["answer"], it["unmet_had_it_been_met"]["answer"]])).collect();
    assert_eq!(answers, vec![json!(["yes", "no"]); 3]);
    assert_eq!(pause(&with_cone(), "3 days")["patterns"], json!([]));
}
