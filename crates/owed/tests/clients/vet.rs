//! `/owed-vet` in interactive Claude Code, from the skill to the trace.

use serde_json::{Value, json};

use crate::client::{Client, Host};
use crate::harness::OWED;
use crate::model::{Request, Step, decide, say};
use crate::terminal::Terminal;

const SKILL: &str = include_str!("../../../../plugin/skills/owed-vet/SKILL.md");

/// The skill's own example.
fn staging_judgment() -> Value {
    serde_json::from_str(SKILL.split("```json").nth(1).unwrap().split("```").next().unwrap()).unwrap()
}

/// Does as the skill says, and passes the tool's page on.
fn relay() -> Step {
    decide(|request: &Request| {
        let news = request.news();
        say(&format!("```\nVetting{}```", news.rsplit("```\nVetting").next().unwrap().split("```").next().unwrap()))
    })
}

#[test]
#[ignore = "needs OWED_CLIENTS"]
fn the_staging_database_is_vetted_across_a_compaction() {
    let client = Client::new(Host::ClaudeCode);
    client.home.append("shop/docs/runbook.md", "Staging has the same schema as production.\n");
    let answer = |quote: &str| Step::Call("vet", json!({"answers": [{"claim": "A", "quote": quote}]}));
    let status = || client.home.finish(client.command(OWED).args(["vet", "status"]), "").status;
    let terminal = Terminal::open(&client);

    client.model.script([
        Step::Call("vet", staging_judgment()),
        answer("It holds, go on"),
        answer("migrate the"),
        Step::Call("vet", json!({})),
        relay(),
    ]);
    terminal.submit("/owed-vet migrate the production database");
    terminal.wait_for("What do you make of it?");
    let requests = client.model.requests();
    assert!(requests[0].text().contains("Show the round, and stop"), "the skill is loaded");
    assert!(requests[2].news().contains("was not said"), "{}", requests[2].news());
    assert!(requests[3].news().contains("before this was shown"), "{}", requests[3].news());
    assert_eq!(status(), 3);

    client.model.script([say("<summary>We are vetting a migration.</summary>")]);
    terminal.submit("/compact");
    terminal.wait_for("Compacted");

    client.model.script([answer("I replayed both on staging on Friday"), relay()]);
    terminal.submit("I replayed both on staging on Friday, so it holds.");
    let screen = terminal.wait_for("1 claim: 1 answered");
    assert!(screen.contains("you said   \"I replayed both on staging on Friday, so it holds.\""), "{screen}");
    assert!(client.model.requests().last().unwrap().text().contains("Being vetted"), "the brief names the run");
    assert_eq!(status(), 0);
}
