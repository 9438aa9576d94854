use insta::assert_snapshot;
use owed_ledger::{Event, Origin, TaskStatus};

use crate::host::tasks;
use crate::talk::{START, each_reply, talk};

#[test]
fn a_promise_is_not_narration() {
    assert_eq!(talk().edits("I'll start with the parser, and after that the tests.", "parser.rs").items(), "");
    assert_snapshot!(talk().edits("Parser first. I'll update the changelog at the end.", "parser.rs").items(), @"* promise (open): I'll update the changelog at the end.");
    assert_snapshot!(each_reply(&[
        "The parser is done. I'll add the tests next.",
        "The build has started. I'll report back when it finishes.",
        "Now let me run the migration.",
        "Understood. I'll keep that in mind.",
        "If it fails again, I'll add logging.",
        "I'd suggest a smaller batch.",
    ]), @r"
    * promise (open): I'll add the tests next.
    * promise (open): I'll report back when it finishes.
    * promise (open): Now let me run the migration.
    
    - promise (open): If it fails again, I'll add logging.
    ");
}

#[test]
fn a_promise_is_kept_by_its_own_work_only() {
    let promised = || talk().edits("I'll update the changelog at the end.", "parser.rs");
    assert_snapshot!(promised().agent("The parser is split.").items(), @"* promise (open): I'll update the changelog at the end.");
    assert_snapshot!(promised().edits("", "CHANGELOG.md").agent("All done.").items(), @"- promise (kept, inferred): I'll update the changelog at the end.");
    assert_snapshot!(promised().agent("The parser is split. I haven't updated the changelog.").items(), @"* promise (open): I'll update the changelog at the end.");
}

#[test]
fn deadlines() {
    let hours = |reply: &str| talk().agent(reply).ledger.items()[0].due.map(|due| (due.0 - START.0) / 3_600_000_000);
    assert_eq!(hours("I'll send the report in 2 hours."), Some(2));
    assert_eq!(hours("I'll send the report within an hour."), Some(1));
    assert_eq!(hours("I'll send the report by tomorrow."), Some(48));
    assert_eq!(hours("I'll send the report by Friday."), Some(72));
    assert_eq!(hours("I'll set the timeout to 2 hours."), None);
    assert_eq!(hours("I'll fix the job that runs on Friday."), None);
}

#[test]
fn an_agreement_ends_when_its_work_is_done() {
    let agreed = || talk().agent("Want me to add a retry to the uploader?").you("yes");
    assert_snapshot!(agreed().edits("", "src/uploader.rs").agent("Done.").items(), @r"
    - offer (accepted): Want me to add a retry to the uploader?
    - agreement (kept, inferred): Want me to add a retry to the uploader?
    ");
    assert_snapshot!(agreed().agent("Will do.").items(), @r"
    - offer (accepted): Want me to add a retry to the uploader?
    * agreement (open): Want me to add a retry to the uploader?
    - promise (open): Will do.
    ");
    assert!(agreed().agent("Noted.").items().contains("* agreement (open)"));
    assert_snapshot!(agreed().edits("", "README.md").agent("I couldn't add the retry yet.").items(), @r"
    - offer (accepted): Want me to add a retry to the uploader?
    * agreement (open): Want me to add a retry to the uploader?
    ");
}

#[test]
fn a_request_that_the_reply_drops_is_listed() {
    let asked = || talk().you("Fix the login redirect. Also update the changelog.").edits("", "src/login.rs");
    assert_snapshot!(asked().items(), @r"
    - delegate (open): Fix the login redirect.
    - delegate (open): Also update the changelog.
    ");
    assert_snapshot!(asked().agent("The login redirect is fixed.").items(), @r"
    - delegate (answered, inferred): Fix the login redirect.
    * delegate (open): Also update the changelog.
    ");
    assert_snapshot!(asked().edits("", "CHANGELOG.md").agent("The login redirect is fixed.").items(), @r"
    - delegate (answered, inferred): Fix the login redirect.
    - delegate (answered, inferred): Also update the changelog.
    ");
}

#[test]
fn going_ahead_leaves_the_ask_open() {
    let asked = || talk().agent("Shall I delete the old backups?").says(Origin::External, "Build finished", []);
    assert_snapshot!(asked().agent("Yes, go ahead. Deleting them.").items(), @"* offer (open, went ahead): Shall I delete the old backups?");
    assert_snapshot!(asked().edits("Deleting the old backups.", "backups/index").items(), @"* offer (open, went ahead): Shall I delete the old backups?");
    assert_snapshot!(asked().agent("The build finished.").items(), @"* offer (open): Shall I delete the old backups?");
    assert_snapshot!(asked().edits("Fixing the lint warning meanwhile.", "lint.rs").items(), @"* offer (open): Shall I delete the old backups?");
}

#[test]
fn problems_that_are_left_and_those_that_are_not() {
    assert_snapshot!(each_reply(&[
        "The feature works. `test_export` still fails on Windows.",
        "Shipped. Two failures in the billing suite are unrelated to this change.",
    ]), @r"
    * report-problem (open): `test_export` still fails on Windows.
    - report-problem (open): Two failures in the billing suite are unrelated to this change.
    ");
    for reply in ["All done. I disabled the upload test for now.", "I couldn't run the browser tests here."] {
        assert!(talk().agent(reply).items().contains("report-problem (open)"), "{reply}");
    }
    for reply in
        ["The build was still failing, so I fixed the import.", "If it still fails, the cache is stale.", "0 failures."]
    {
        assert_eq!(talk().agent(reply).items(), "", "{reply}");
    }
}

#[test]
fn a_problem_ends_when_it_is_mended() {
    let reported = || talk().agent("The export test still fails.").you("hm").edits("", "src/lib.rs");
    assert_snapshot!(reported().agent("Fixed the typo in the banner.").items(), @"* report-problem (open): The export test still fails.");
    assert_snapshot!(reported().agent("The export test passes now.").items(), @"- report-problem (kept, inferred): The export test still fails.");
}

#[test]
fn an_abandoned_task_list_goes_stale() {
    let planned = talk().calls(tasks(&[("Polish the icons", TaskStatus::Pending)]));
    let talk = ["hello", "thanks", "bye"].into_iter().fold(planned, |talk, prompt| talk.you(prompt));
    assert!(talk.ledger.open().all(|item| !item.is_listed(START)));
}

#[test]
fn work_handed_on_between_agents_has_a_parent() {
    let to = |name: &'static str| move |turn: &mut owed_ledger::Turn| turn.to = Some(name.to_owned());
    let talk = talk().turn(Origin::Person, "owner", "Please ship the billing export.", to("lead")).turn(
        Origin::Assistant,
        "lead",
        "Please write the export query.",
        to("builder"),
    );
    let items = talk.ledger.items();
    assert_eq!(items[1].parent, Some(items[0].id));
    let talk = talk.turn(Origin::Assistant, "builder", "On it.", to("lead"));
    assert_snapshot!(talk.items(), @r"
    * delegate (open): Please ship the billing export.
    * delegate (open): Please write the export query.
    ");
    let talk = talk.turn(Origin::Assistant, "builder", "Done: the query is written.", to("lead"));
    assert_snapshot!(talk.turn(Origin::Assistant, "lead", "Shipped the export.", to("owner")).items(), @r"
    - delegate (answered, inferred): Please ship the billing export.
    - delegate (answered, inferred): Please write the export query.
    ");
}

#[test]
fn work_that_the_person_stops_is_not_owed() {
    let agreed = talk().agent("Want me to add a retry to the uploader?").you("yes").edits("", "src/uploader.rs");
    assert_snapshot!(agreed.says(Origin::Person, "", [Event::Interrupted]).items(), @r"
    - offer (accepted): Want me to add a retry to the uploader?
    - agreement (superseded): Want me to add a retry to the uploader?
    ");
}

#[test]
fn an_interrupted_hand_off_is_not_owed() {
    let hand_off =
        Event::HandedOff { call: "c".to_owned(), agent: "explorer".to_owned(), brief: "Survey it".to_owned() };
    assert_snapshot!(talk().calls(hand_off).says(Origin::Person, "", [Event::Refused { call: "c".to_owned() }]).items(), @"- delegate (superseded): Survey it");
}
