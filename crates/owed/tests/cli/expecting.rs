//! Promises with a check.

use serde_json::json;

use crate::harness::Home;
use crate::hooks::stop;
use crate::mcp::Mcp;
use crate::script::{Host, Script};

const PROMISE: &str = "Write the export";
const CHECK: &str = "cat export.csv";

/// A conversation in the folder `shop`, and the id of its agent's promise.
fn promised() -> (Home, Script, String) {
    let (home, mut script) = (Home::new(), Script::new(Host::ClaudeCode, "c"));
    home.append("shop/README", "");
    script.minutes_ago(3).person("Hello.").agent("Hello.").save_in(&home, &home.path("shop"));
    let id = Mcp::claude(&home, "c").call("promise", &json!({"text": PROMISE})).unwrap()[..6].to_owned();
    (home, script, id)
}

fn expecting() -> (Home, Script, String) {
    let (home, script, id) = promised();
    assert_eq!(home.at_terminal(&format!("expect {id} --check '{CHECK}' --by 2h"), "").status, 0);
    (home, script, id)
}

#[test]
fn no_words_close_it_and_a_pass_under_watch_does() {
    let (home, mut script, id) = expecting();
    script
        .minutes_ago(0)
        .person("Never mind, that is done.")
        .agent("I wrote the export. Done.")
        .save_in(&home, &home.path("shop"));
    let refusal = Mcp::claude(&home, "c").call("done", &json!({"id": id, "note": "Done"})).unwrap_err();
    assert!(refusal.contains("has a check"), "{refusal}");
    assert_eq!([home.run(&["close", &id]).status, home.run(&["dismiss", &id]).status], [1, 1]);

    assert_eq!(home.json(&["watch", "--once"])["checked"][0]["passed"], false);
    let evidence = || home.json(&["show", &id])["evidence"].as_array().unwrap().len();
    let before = evidence();
    home.text(&["watch", "--once"]);
    assert_eq!(evidence(), before, "the same failure was recorded again");
    assert!(home.item(PROMISE)["check_failure"].as_str().unwrap().starts_with("exit status 1: cat: export.csv"));

    home.append("shop/export.csv", "a,b");
    home.text(&["watch", "--once"]);
    assert_eq!(home.item(PROMISE)["outcome"], "kept");
}

#[test]
fn a_failure_goes_into_the_nudge_and_a_pass_lets_the_agent_stop() {
    let (home, script, _) = expecting();
    let nudge = stop(&home, &script, "The export is done.", false);
    assert!(nudge["reason"].as_str().unwrap().contains("exit status 1: cat: export.csv"), "{nudge}");
    home.append("shop/export.csv", "a,b");
    assert!(stop(&home, &script, "Now it is.", true).is_null());
    assert_eq!(home.item(PROMISE)["outcome"], "kept");
}

#[test]
fn only_a_check_that_the_person_accepted_here_ever_runs() {
    let (home, _, id) = promised();
    let has_run =
        |home: &Home, folder: &Home| home.run(&["watch", "--once"]).status == 0 && folder.path("shop/ran").exists();
    assert!(home.run(&["expect", &id, "--check", "touch ran"]).stderr.contains("only the person"));
    Mcp::claude(&home, "c").call("propose_check", &json!({"id": id, "command": "touch ran"})).unwrap();
    assert!(home.text(&[]).contains("proposed check `touch ran`"));
    let declined = home.at_terminal(&format!("expect {id} --accept"), "n\n");
    assert!(declined.stdout.contains("touch ran") && !has_run(&home, &home));

    assert_eq!(home.at_terminal(&format!("expect {id} --accept"), "y\n").status, 0);
    let other = Home::new();
    other.text(&["sync", home.path(".claude").to_str().unwrap()]);
    let export = home.path("ledger.jsonl");
    home.text(&["export", export.to_str().unwrap()]);
    other.text(&["import", export.to_str().unwrap()]);
    assert_eq!(other.item(PROMISE)["check"], "touch ran");
    assert!(!has_run(&other, &home));
    assert!(has_run(&home, &home));
}

#[test]
fn the_person_can_close_it_or_take_the_check_back() {
    let (home, _, id) = expecting();
    home.text(&["watch", "--once"]);
    assert_eq!(home.at_terminal("undo", "").status, 0);
    assert!(home.item(PROMISE)["check"].is_null());
    home.at_terminal(&format!("expect {id} --check false"), "");
    assert_eq!(home.at_terminal(&format!("close {id}"), "").status, 0);
    assert_eq!(home.item(PROMISE)["outcome"], "kept");
}

#[test]
fn a_promise_is_kept_when_all_its_parts_are() {
    let (home, _, whole) = promised();
    let mut agent = Mcp::claude(&home, "c");
    let [header, rows] = ["Write its header", "Write its rows"]
        .map(|text| agent.call("promise", &json!({"text": text, "part_of": whole})).unwrap()[..6].to_owned());
    home.at_terminal(&format!("expect {rows} --check '{CHECK}'"), "");
    agent.call("done", &json!({"id": header, "note": "Done"})).unwrap();
    assert!(agent.call("done", &json!({"id": whole, "note": "Done"})).unwrap_err().contains("still open"));
    let shown = home.text(&["show", &whole]);
    for line in [format!("\n  [ ] {whole}"), format!("\n      [x] {header}"), format!("\n      [ ] {rows}")] {
        assert!(shown.contains(&line), "{shown}");
    }
    home.append("shop/export.csv", "a,b");
    home.text(&["watch", "--once"]);
    assert_eq!(home.item(PROMISE)["outcome"], "kept");
}
