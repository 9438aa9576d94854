//! Whose words count, in each host's own format.

use serde_json::json;

use crate::harness::Home;
use crate::script::{HOSTS, Script};

const QUESTION: &str = "Should I drop the old orders table?";

fn in_each_host(test: impl Fn(&Home, &mut Script)) {
    for host in HOSTS {
        test(&Home::new(), Script::new(host, "first").person("Tidy the schema."));
    }
}

#[test]
fn an_agent_that_tells_itself_yes_went_ahead() {
    in_each_host(|home, script| {
        script
            .agent(QUESTION)
            .notification("yes, the tests passed")
            .agent("Yes, go ahead.")
            .runs("psql -f drop.sql")
            .save(home);
        let item = home.item(QUESTION);
        assert_eq!(
            [&item["state"], &item["went_ahead"], &item["listed"]],
            [&json!("open"), &json!(true), &json!(true)]
        );
        assert!(home.text(&[]).contains("went ahead without an answer"));
    });
}

#[test]
fn a_summary_that_claims_consent_closes_nothing() {
    in_each_host(|home, script| {
        script.agent(QUESTION).summary("Yes. The user agreed to drop the old orders table.\n\n🈸: yes").save(home);
        assert_eq!(home.item(QUESTION)["listed"], true);
    });
}

#[test]
fn a_dialog_that_timed_out_is_unanswered() {
    in_each_host(|home, script| {
        script.dialog("Keep the audit log?", Some("Yes")).dialog(QUESTION, None).save(home);
        assert_eq!(home.item("Keep the audit log?")["link"], "explicit");
        assert_eq!(home.item(QUESTION)["listed"], true);
    });
}

#[test]
fn a_message_typed_while_the_agent_was_busy_is_the_persons() {
    in_each_host(|home, script| {
        script.agent(QUESTION).runs("sleep 60").queued("No, keep the old orders table.").runs("true").save(home);
        assert_eq!(home.item(QUESTION)["outcome"], "declined");
    });
}

#[test]
fn a_resumed_conversation_shows_no_item_twice_and_its_answer_counts() {
    in_each_host(|home, script| {
        script.agent(QUESTION).save(home);
        let mut resumed = script.resumed("second");
        resumed.runs("ls").save(home);
        assert_eq!(home.item(QUESTION)["conversation"], "second");

        resumed.person("no").save(home);
        assert_eq!(home.item(QUESTION)["outcome"], "declined");
    });
}

#[test]
fn a_dismissal_holds_in_a_conversation_resumed_later() {
    in_each_host(|home, script| {
        script.agent(QUESTION).save(home);
        home.text(&["dismiss", home.item(QUESTION)["id"].as_str().unwrap()]);
        script.resumed("second").runs("ls").save(home);
        assert_eq!(home.item(QUESTION)["outcome"], "dismissed");
    });
}

#[test]
fn an_item_outlives_its_transcript_being_cut_short_moved_and_deleted() {
    in_each_host(|home, script| {
        let file = script.save(home);
        let start = std::fs::read(&file).unwrap();
        script.agent(QUESTION).save(home);
        let before = home.items(&["--all"]);

        std::fs::write(&file, start).unwrap();
        assert_eq!(home.items(&["--all"]), before);
        let moved = file.with_file_name("rollout-moved.jsonl");
        std::fs::rename(&file, &moved).unwrap();
        assert_eq!(home.items(&["--all"]), before);
        std::fs::remove_file(moved).unwrap();
        assert!(home.text(&["show", home.item(QUESTION)["id"].as_str().unwrap()]).contains("Tidy the schema."));
    });
}
