//! Each item stands alone, and the gravest comes first.

use serde_json::json;

use crate::harness::Home;
use crate::script::{Host, Script};

fn about(reply: &str) -> String {
    let home = Home::new();
    Script::new(Host::ClaudeCode, "c").person("Look into the slow search.").agent(reply).save(&home);
    home.items(&["list"])[0]["about"].as_str().unwrap().to_owned()
}

#[test]
fn an_item_has_the_words_that_it_refers_to() {
    let named = about(
        "The search is slow because of a scan.\n\nIt needs a migration that adds an index to orders. The tests take a minute \
         to run here, and I ran them twice.\n\nWant me to do the migration?",
    );
    assert!(named.starts_with("It needs a migration that adds an index to orders."), "{named}");
    let shipped =
        about("Search now uses the index on orders.\n\n- The first detail is here\n\nShall I commit and push?");
    assert!(shipped.starts_with("Search now uses the index on orders."), "{shipped}");
    let listed = about(
        "I see two ways.\n\n- Add an index\n- Cache the results\n\nBoth would work. Want me to do both of these?",
    );
    assert_eq!(listed, "Add an index; Cache the results");
}

#[test]
fn a_question_about_pushing_names_the_last_commit() {
    let (home, mut script) = (Home::new(), Script::new(Host::ClaudeCode, "c"));
    script.person("Look into the slow search.").ran("git commit -am x", 0, "[main 1a2b3c4] Index the orders");
    script.agent("Shall I push it?").save(&home);
    assert_eq!(home.item("push it")["about"], "Last commit: “Index the orders”.");
}

#[test]
fn an_item_names_its_goal_and_whether_the_person_has_written_since() {
    let (home, mut script) = (Home::new(), Script::new(Host::ClaudeCode, "c"));
    script.person("Look into the slow search.").agent("🈸 Shall I add the index?").save(&home);
    let item = home.item("add the index");
    assert_eq!((&item["goal"], &item["written_since"]), (&json!("Look into the slow search."), &json!(false)));
    script.person("What time is it in Lima?").agent("Noon.").save(&home);
    assert!(home.text(&[]).contains("you have written since"));
}

#[test]
fn the_list_goes_by_consequence_and_then_by_age() {
    let home = Home::new();
    let ask = |id: &str, minutes, words: &str| {
        Script::new(Host::ClaudeCode, id)
            .minutes_ago(minutes)
            .person("Go on.")
            .agent(&format!("🈸 {words}"))
            .save(&home);
    };
    (0..30).for_each(|minutes| ask(&format!("c{minutes}"), minutes, "Shall I drop in a comment, with no migration?"));
    ask("forgotten", 9000, "Shall I force-push the branch?");
    Script::new(Host::Codex, "stuck").minutes_ago(9999).person("Go on.").hits_limit("Limit reached.").save(&home);

    let order: Vec<_> = home.items(&["list"]).iter().take(4).map(|item| item["conversation"].clone()).collect();
    assert_eq!(order, ["stuck", "forgotten", "c0", "c1"]);
    let screen = home.text(&[]);
    assert!(screen.contains("hard to undo: force-push") && screen.contains("and 25 more"), "{screen}");
}
