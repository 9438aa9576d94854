use std::path::PathBuf;

use serde_json::{Value, json};

use crate::harness::Home;
use crate::project::assert_has;
use crate::script::{Host, Script};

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
    for fact in ["3 hours ago at #10", "gone ahead without an answer at #12", "edited 0042_drop_total_float.sql"] {
        assert!(facts.contains(fact), "{facts}");
    }
    assert_has(&why["reasons"].to_string(), "It leaves the pattern “Wait for the answer” unmet (85% sure).");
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
    let said = format!("{:#}", json!([why["facts"], why["reasons"], why["todo"]]));
    insta::assert_snapshot!(said.replace(&id[..6], "ID"), @r#"
    [
      [
        "Nothing is known to wait on it.",
        "Agent asked you this at #1.",
        "You have written once, and none of it reads as an answer."
      ],
      [
        "No reminder went out: the hooks of `owed setup` would have told you when you passed it by."
      ],
      [
        "Answer with `owed answer ID yes` or `no`, or drop it with `owed dismiss ID`."
      ]
    ]
    "#);
    assert_eq!(why["patterns"][0]["pattern"], "owed/answer-your-offers");
    let home = Home::new();
    let id = talk(&home, &[("assistant", "🈸 Shall I rename the crate?")]);
    talk(&home, &[("person", "yes")]);
    assert!(home.text(&["why", &id]).ends_with("  Ended      It was accepted at #2.\n"));
}

#[test]
fn what_has_ended_gets_no_advice_even_with_a_pin() {
    let home = Home::new();
    own_patterns(&home, "@arg my/never-met\n@observe-if true\n@observe-then false\n@how Try harder.");
    let id = passed_over(&home);
    json(&home, &["patterns", "pin", "never-met", "--conversation", &id]);
    assert_eq!(json(&home, &["why", &id])["todo"][0], "Try harder.");
    home.text(&["dismiss", &id]);
    let why = json(&home, &["why", &id]);
    assert_eq!(json!([why["patterns"], why["reasons"], why["todo"]]), json!([[], [], []]));
}

#[test]
fn a_question_holds_up_its_agent_and_what_that_owes_until_the_work_goes_on() {
    let home = Home::new();
    let asked = [
        ("person", "Tidy the parser and bring its docs up to date."),
        ("assistant", "[promise] I will rewrite the changelog."),
        ("assistant", "🈸 Shall I rename the crate?"),
    ];
    talk(&home, &asked);
    let question = home.item("rename the crate");
    let owed = home.items(&[]).iter().filter(|item| item["waits_on"] == "agent").count();
    assert!(owed > 0 && question["frees"].as_f64() > Some(1.5), "{question}");
    assert_eq!(home.item("changelog")["frees"], 0.0);
    let id = question["id"].as_str().unwrap();
    let shown = home.json(&["show", id]);
    assert_eq!((&shown["item"], &shown["facts"]), (&question, &home.json(&["why", id])["facts"]));
    for fact in [
        "stopped and waits for you",
        "request at #1: “Tidy the parser",
        "rewrite the changelog",
        "Nothing has happened",
    ] {
        assert_has(&shown["facts"].to_string(), fact);
    }
    talk(&home, &[("person", "㊢ The weather is fine."), ("assistant", "㊢ So it is.")]);
    assert_eq!(home.item("rename the crate")["frees"], 0.0);
    assert_has(&home.text(&["why", id]), "Nothing: agent has gone on without it.");
}

#[test]
fn the_readers_probability_enters_the_model_and_what_an_answer_frees() {
    let home = Home::new();
    let id = talk(&home, &[("assistant", "The index is built. Want me to push the branch?")]);
    let why = home.json(&["why", &id]);
    let likelihood = why["item"]["likelihood"].as_f64().unwrap();
    assert!(likelihood > 0.5 && likelihood < 1.0, "{likelihood}");
    for number in [&why["observed"]["matters"], &why["patterns"][0]["unmet"]["probability"], &why["item"]["frees"]] {
        assert!((number.as_f64().unwrap() - likelihood).abs() < 0.006, "{number} and {likelihood}");
    }
}

#[test]
fn it_says_what_the_agents_calls_did_before_and_after() {
    let home = Home::new();
    let mut script = Script::new(Host::ClaudeCode, "c");
    script.person("Make the tax rounding exact, please.").ran("cargo test", 0, "test result: ok. 3 passed; 0 failed");
    script.edits("/src/shop/tax.rs", "f64", "Cents").agent("🈸 Shall I rename the crate?").save(&home);
    let id = home.item("rename the crate")["id"].as_str().unwrap().to_owned();
    let facts = || home.json(&["why", &id])["facts"].to_string();
    for fact in ["Not committed: tax.rs (going by its calls).", "test run passed", "and code has changed since"] {
        assert_has(&facts(), fact);
    }
    script.person("㊢ The weather is fine.").edits("/src/shop/cart.rs", "a", "b");
    script.ran("git commit -am 'Round the tax'", 0, "[main 1a2b3c4] Round the tax");
    script.ran("cargo test", 101, "test result: FAILED. 2 passed; 1 failed").save(&home);
    for fact in ["The agent edited cart.rs; committed 1a2b3c4 “Round the tax”.", "Last results: tests failed"] {
        assert_has(&facts(), fact);
    }
    assert!(!facts().contains("tax.rs"), "{}", facts());
    assert_eq!(home.item("rename the crate")["frees"], 0.0);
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
    assert!(why["reasons"][0].as_str().unwrap().ends_with("is unknown, since `kind` cannot be checked."));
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
