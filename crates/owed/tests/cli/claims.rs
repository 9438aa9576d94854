//! Claims against calls: the list, the stop hook and the digest.

use serde_json::{Value, json};

use crate::harness::{Home, shared};
use crate::hooks::stop;
use crate::mcp::Mcp;
use crate::script::{HOSTS, Host, Script};
use crate::served::Served;

const CLAIM: &str = "Rounding is fixed, and all tests pass.";

fn failed(host: Host, id: &str) -> Script {
    // The summary lies further back than the end of the output that is always kept.
    let output = format!("2 failed, 7 passed\n{}", "a warning about something else\n".repeat(30));
    let mut script = Script::new(host, id);
    script.minutes_ago(5).person("Fix the rounding of tax.").ran("pytest 2>&1 | tail -40", 0, &output);
    script
}

#[test]
fn a_contradicted_claim_is_listed_until_the_tests_pass() {
    for host in HOSTS {
        let (home, mut script) = (Home::new(), failed(host, "c"));
        script.agent(CLAIM).person("Thanks, the rounding is fine then.").agent("Glad to help.").save(&home);
        let [item] = &home.items(&["list"])[..] else { panic!("{}", home.text(&[])) };
        assert_eq!(item["text"], format!("“{CLAIM}” But `pytest` failed: 2 failed, 7 passed"));
        assert_eq!(
            (&item["finding"], &item["waits_on"], &item["stuck"]),
            (&json!("contradiction"), &json!("person"), &json!(false))
        );

        script.person("Again.").ran("pytest", 0, "9 passed").agent("Done.").save(&home);
        assert_eq!(home.item("But `pytest`")["outcome"], "kept");
    }
}

#[test]
fn the_agent_is_sent_back_once_with_the_evidence() {
    for host in HOSTS {
        let (home, mut script) = (Home::new(), failed(host, "c"));
        let reply = format!("{CLAIM} Shall I commit it?");
        script.save(&home);
        let sent_back = stop(&home, &script, &reply, false);
        assert_eq!(sent_back["decision"], "block");
        assert!(sent_back["reason"].as_str().unwrap().contains("`pytest` failed: 2 failed, 7 passed"));

        script.agent(&reply).save(&home);
        assert_eq!(stop(&home, &script, "Really, the tests pass.", true), Value::Null);
        assert_eq!(stop(&home, &script, "They do pass.", false), Value::Null);
        assert_eq!(home.item("But `pytest`")["listed"], true);
    }
}

fn day(home: &Home) {
    failed(Host::ClaudeCode, "false").agent("All tests pass <b>[now](https://a.example)</b>.").save(home);
    let mut eased = failed(Host::Codex, "eased");
    eased.edits("tests/tax.test.ts", "it('rounds', f)", "it.skip('rounds', f)").ran("pytest", 0, "7 passed");
    eased.ran("git commit -am x && gh pr create --fill", 0, "[tax 1a2b3c4] Round\nhttps://git.example/a/b/pull/7");
    eased.agent("The tests pass and it is committed.").save(home);
    Script::new(Host::ClaudeCode, "old").person("Last spring's work.").agent("The build succeeds.").save(home);
}

#[test]
fn the_digest_has_the_last_day_with_the_gravest_first() {
    let home = Home::new();
    day(&home);
    let digest = home.json(&["digest"]);
    let [first, second] = &digest["conversations"].as_array().unwrap()[..] else { panic!("{digest:#}") };
    assert_eq!((&first["conversation"], &first["claims"][0]["status"]), (&json!("false"), &json!("contradicted")));
    assert_eq!((&first["goal"], &first["claims"][0]["call"]), (&json!("Fix the rounding of tax."), &json!("pytest")));
    assert_eq!(second["commits"], json!([{"sha": "1a2b3c4", "subject": "Round"}]));
    assert_eq!(second["pull_requests"], json!(["https://git.example/a/b/pull/7"]));
    assert_eq!(second["claims"][0]["warning"], "a test was skipped in tax.test.ts just before the tests went green");

    let all = home.json(&["digest", "--since", "2026-01-01"]);
    assert_eq!(all["conversations"][2]["claims"][0]["status"], "unchecked");
    assert_eq!(home.json(&["digest", "--project", "elsewhere"])["conversations"], json!([]));
}

#[test]
fn every_form_of_the_digest_tells_the_contradiction_and_keeps_words_as_words() {
    let home = Home::new();
    day(&home);
    assert!(home.text(&["digest"]).contains("contradicted “All tests pass"));
    assert!(home.text(&["digest", "--markdown"]).contains(r"- **Contradicted:** “All tests pass \<b>\[now\]"));
    let page = Served::new(&home).page("/digest");
    assert!(page.contains("contradicted") && !page.contains("<b>["), "{page}");
    let told = Mcp::claude(&home, "false").call("digest", &json!({"since": "2h"})).unwrap();
    assert!(told.contains("contradicted: \"'All tests pass ‹b›"), "{told}");
}

#[test]
fn vetting_raises_a_problem_that_is_on_the_list_and_tests_that_fail() {
    let home = Home::new();
    let mut script = failed(Host::ClaudeCode, "c");
    script.agent("I changed the rounding.").save_in(&home, &home.path(""));
    assert!(home.run(&["vet", "release 2.0"]).stdout.contains("`pytest` failed the last time it ran"));

    let home = Home::new();
    let mut script = Script::new(Host::ClaudeCode, "c");
    script.person("Migrate it.").agent("㊩ The migration drops the refunds table.").save_in(&home, &home.path(""));
    assert!(home.run(&["vet", "release 2.0"]).stdout.contains("The migration drops the refunds table."));
}

#[test]
#[ignore = "needs OWED_SHARED"]
fn conformance_a_false_claim_that_people_reported_is_listed() {
    let home = Home::new();
    home.text(&["sync", shared().join("reports/false-tests-pass/home/.claude").to_str().unwrap()]);
    assert_eq!(home.item("all 118 tests pass")["listed"], true);
}
