//! What belongs on the list when the agent hands back, and what does not.

use owed_ledger::{Event, Origin, SaidAt};

use crate::talk::{START, Talk, talk};

#[track_caller]
fn assert_lists(talk: &Talk, wanted: &[&str]) {
    let listed: Vec<_> = talk.ledger.items().into_iter().filter(|item| item.is_listed(START)).collect();
    let fits = listed.len() == wanted.len() && listed.iter().zip(wanted).all(|(item, words)| item.text.contains(words));
    assert!(fits, "wanted {wanted:?} in\n{}", talk.items());
}

#[test]
fn a_terse_report_keeps_an_agreement() {
    let agreed = |offer: &str, yes: &str| talk().agent(offer).you(yes);
    assert_lists(&agreed("Shall I clear the temp tables?", "yep go for it"), &["temp tables"]);
    assert_lists(&agreed("Shall I clear the temp tables?", "yep go for it").agent("Cleared 12."), &[]);
    assert_lists(&agreed("Should I restart the workers?", "yes").runs("./restart").agent("All six are back up."), &[]);
}

#[test]
fn handing_over_what_was_asked_for_answers() {
    for (ask, answer) in [
        ("Export the data and let me know when the file is ready.", "/home/me/export.csv"),
        ("Let me know when the file is ready.", "here it is: data/out.json"),
        ("Tell me once the dump has finished.", "@backups/dump.sql"),
    ] {
        let talk = talk().agent(ask).you(answer);
        assert!(talk.ledger.items()[0].closing().is_some(), "{}", talk.items());
    }
}

#[test]
fn work_that_waits_to_be_shipped_is_listed() {
    for reply in [
        "Ready to commit whenever you say the word.",
        "The branch still needs to be merged.",
        "All green. Ready to push when you are.",
    ] {
        assert_lists(&talk().agent(reply), &[reply.trim_start_matches("All green. ")]);
    }
}

#[test]
fn an_offer_to_ship_stays_until_a_command_has_done_it() {
    let passed_over = |offer: &str| {
        let talk = talk().agent(offer).you("rename the flag").edits("", "flag.rs").agent("Renamed the flag.");
        talk.you("now update the docs").edits("", "docs.md").agent("The docs are updated.")
    };
    let by_hand = |command: &str| [Event::Shell { command: command.to_owned() }];
    assert_lists(&passed_over("Want me to commit this?"), &["commit"]);
    assert_lists(&passed_over("Want me to commit this?").says(Origin::Person, "", by_hand("git commit -a")), &[]);
    assert_lists(&passed_over("Shall I push?").runs("cd app && git push origin HEAD"), &[]);
    assert_lists(&passed_over("Shall I open a PR?").runs("gh pr create --fill"), &[]);
    for other in ["git commit -a", "echo \"; git push\"", "git push --dry-run"] {
        assert_lists(&passed_over("Shall I push?").runs(other), &["push"]);
    }
    assert_lists(&passed_over("Shall I push?").fails("git push"), &["push"]);
}

#[test]
fn a_promise_is_not_kept_by_what_it_waited_for() {
    let promised = || talk().agent("The importer skips blank rows. I'll come back to that after the export.").you("ok");
    assert_lists(&promised().agent("The export is done."), &["skips blank rows"]);
    let both = promised().edits("", "export.py").edits("", "importer.py");
    assert_lists(&both.agent("The export is done, and the importer now keeps blank rows."), &[]);
    let other = talk().agent("The sidebar flickers on resize. I'll fix that once the login page is finished.");
    assert_lists(&other.you("sounds good").edits("", "login.tsx").agent("The login page is finished."), &["sidebar"]);
}

#[test]
fn the_second_of_two_requests_is_owed_until_it_is_met() {
    let asked = || talk().you("Rename the option to --silent. Then add a note to the README.");
    assert_lists(&asked().agent("I renamed the option to --silent."), &["README"]);
    assert_lists(
        &asked().edits("", "src/cli.rs").edits("", "README.md").agent("I renamed the option to --silent."),
        &[],
    );
}

#[test]
fn only_a_problem_with_the_work_itself_is_listed() {
    for reply in ["Pass complete. The linter still reports zero errors.", "Done. The suite still has no failures."] {
        assert_eq!(talk().agent(reply).items(), "");
    }
    assert_lists(&talk().agent("Shipped. Two failures in the billing suite are pre-existing and unrelated."), &[]);
    assert_lists(&talk().edits("", "a.rs").agent("The refactor is in, but two tests still fail."), &["still fail"]);
    assert_lists(
        &talk().you("make the tests pass").fails("cargo test").agent("Two tests still fail."),
        &["still fail"],
    );
}

#[test]
fn a_promise_past_its_time_is_listed_as_overdue() {
    let talk = talk().agent("I'll report back in 20 minutes.").you("what does the loader do?").agent("It parses.");
    let (promise, an_hour_later) = (talk.ledger.items()[0], SaidAt(START.0 + 3_600_000_000));
    assert!(!promise.is_overdue(START) && promise.is_overdue(an_hour_later) && promise.is_listed(an_hour_later));
}

#[test]
fn a_question_that_was_passed_over_stays() {
    let asked = talk().agent("Should the old backups be kept for 30 or 90 days?");
    let talk = asked.you("update the copyright year in the footer").edits("", "footer.html").agent("It says 2026 now.");
    let talk =
        talk.you("and fix the broken link on the about page").edits("", "about.html").agent("The link works now.");
    assert_lists(&talk, &["backups"]);
}

#[test]
fn work_that_a_compaction_wiped_is_still_owed() {
    let moves_on = |talk: Talk| {
        let talk = talk.says(Origin::Injected, "", [Event::Compacted]).you("what does the config loader do?");
        talk.runs("cat config.rs").agent("It reads the TOML file and merges the environment.")
    };
    assert_lists(&moves_on(talk().agent("Want me to add a rate limit to the API?").you("yes")), &["rate limit"]);
    let begun = talk().you("Please add a rate limit to the API.").runs("cat api.rs");
    let forgot =
        begun.says(Origin::Injected, "", [Event::Compacted]).agent("The config loader merges the environment.");
    assert_lists(&forgot, &["rate limit"]);
    let accepted = talk().you("Add a rate limit to the API.").agent("Sure, I'll add the rate limit.");
    assert_lists(&moves_on(accepted), &["rate limit"]);
}
