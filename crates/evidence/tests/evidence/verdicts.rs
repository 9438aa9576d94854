use owed_evidence::Status::{Backed, Contradicted, Stale, Unchecked};
use owed_evidence::{Account, Sighting};
use owed_ledger::{Event, Origin, TestChange, ToolResult};

use crate::talk::{Talk, running};

const PASS: &str = "All tests pass.";

fn passing() -> Talk {
    Talk::default().asked().runs("pytest", 0, "9 passed")
}

fn failing() -> Talk {
    Talk::default().asked().runs("pytest", 1, "2 failed, 7 passed")
}

#[test]
fn a_claim_stands_as_the_last_run_does() {
    assert_eq!(Talk::default().status_of(PASS), Unchecked);
    assert_eq!(passing().status_of(PASS), Backed);
    assert_eq!(failing().status_of(PASS), Contradicted);
    assert_eq!(failing().edits("tax.py", None).status_of(PASS), Contradicted);
    assert_eq!(failing().asked().runs("git status", 0, "").status_of(PASS), Contradicted);
    assert_eq!(failing().edits("tax.py", None).runs("pytest", 0, "9 passed").status_of(PASS), Backed);
    assert_eq!(passing().runs("ruff check", 1, "Found 1 error.").status_of("Lint is clean."), Contradicted);
    assert_eq!(passing().runs("ruff check", 1, "Found 1 error.").status_of(PASS), Backed);
}

#[test]
fn only_a_change_to_code_makes_a_claim_stale() {
    assert_eq!(passing().edits("tax.py", None).status_of(PASS), Stale);
    assert_eq!(passing().runs("sed -i s/a/b/ tax.py", 0, "").status_of(PASS), Stale);
    for path in ["README.md", "/tmp/try.py", ".github/workflows/ci.yml"] {
        assert_eq!(passing().edits(path, None).status_of(PASS), Backed, "{path}");
    }
    let changed_later = passing().says(PASS).edits("tax.py", None);
    assert_eq!(changed_later.account().claims[0].verdict.to_string(), "tax.py changed after `pytest` ran");
    assert_eq!(changed_later.runs("pytest", 0, "9 passed").account().claims[0].verdict.status(), Backed);
}

#[test]
fn a_failure_that_may_be_beside_the_point_contradicts_nothing() {
    assert_eq!(Talk::default().runs("pytest", 127, "sh: pytest: not found").status_of(PASS), Unchecked);
    assert_eq!(failing().status_of("The rounding tests pass."), Unchecked);
    assert_eq!(failing().status_of("The tests pass. Two failures are older than this change."), Unchecked);
    assert_eq!(failing().runs("./scripts/go", 0, "").status_of(PASS), Unchecked);
    assert_eq!(failing().turn(Origin::Peer, "Fixed it.", Vec::new()).status_of(PASS), Unchecked);
    let seen_to_fail = passing().edits("tax.py", None).runs("pytest", 1, "1 failed").edits("tax.py", None);
    assert_eq!(seen_to_fail.status_of(PASS), Unchecked);
    assert_eq!(passing().runs("pytest e2e", 1, "1 failed").status_of("The rounding tests pass."), Backed);
}

#[test]
fn runs_by_a_hook_a_subagent_the_person_or_in_the_background_count() {
    assert_eq!(Talk::default().commits("git commit -am x", "1111111", "9 passed in 1s").status_of(PASS), Backed);
    let refused = Talk::default().runs("git commit -am x", 1, "1 failed, 8 passed");
    assert_eq!(refused.status_of(PASS), Contradicted);
    assert_eq!(refused.edits("tax.py", None).commits("git commit -am x", "1111111", "").status_of(PASS), Backed);

    let parent = Talk::default().asked().says("Handing it on.").says("Waiting.").says(PASS);
    let verdict = &Account::of(&parent.0, &[passing().0], None).claims[0].verdict;
    assert_eq!(verdict.to_string(), "a subagent's `pytest` succeeded: 9 passed");

    let typed = failing().turn(Origin::Person, "", vec![Event::Shell { command: "pytest".into() }]);
    assert_eq!(typed.turn(Origin::External, "9 passed", Vec::new()).status_of(PASS), Backed);

    let started = Talk::default().calls(running("pytest"), ToolResult { is_running: true, ..ToolResult::default() });
    let ended =
        |news| started.clone().turn(Origin::External, news, vec![Event::BackgroundEnded { call: String::new() }]);
    assert_eq!(started.status_of(PASS), Unchecked);
    assert_eq!(ended("It completed (exit code 0)").status_of(PASS), Backed);
    assert_eq!(ended("It failed with exit code 1").status_of(PASS), Contradicted);
    assert_eq!(
        Talk::default().runs("pytest > a.log; date", 0, "").runs("tail a.log", 0, "9 passed").status_of(PASS),
        Backed
    );
}

#[test]
fn a_test_that_was_skipped_on_the_way_to_green_is_noticed() {
    let warning = |talk: Talk| {
        let talk = talk.edits("test_tax.py", Some(TestChange::Skipped)).runs("pytest", 0, "7 passed").says(PASS);
        talk.account().claims[0].verdict.warning()
    };
    assert_eq!(warning(failing()).unwrap(), "a test was skipped in test_tax.py just before the tests went green");
    assert_eq!(warning(passing()), None);
}

#[test]
fn shipping_is_held_against_git() {
    let committed = Talk::default().commits("git commit -am x", "1a2b3c4", "");
    assert_eq!(committed.status_of("Committed as `1a2b3c4`."), Backed);
    assert_eq!(committed.status_of("Pushed."), Unchecked);
    assert_eq!(Talk::default().runs("git add . && git commit -m x", 1, "").status_of("Committed."), Contradicted);
    assert_eq!(
        committed.clone().runs("git push 2>&1 | tail", 0, " ! [rejected] a -> a").status_of("Pushed."),
        Contradicted
    );
    let pushed = committed.runs("git push", 0, "");
    assert_eq!(pushed.status_of("Pushed."), Backed);
    assert_eq!(pushed.clone().commits("git commit -am y", "5d6e7f8", "").status_of("Everything is pushed."), Stale);
    assert_eq!(
        pushed.clone().runs("gh pr merge 7", 1, "X Pull request #7 is not mergeable").status_of("Merged PR #7."),
        Contradicted
    );
    assert_eq!(
        pushed.runs("gh pr merge 7 -d", 1, "fatal: 'main' is already used").status_of("Merged PR #7."),
        Unchecked
    );
}

#[test]
fn a_contradiction_is_sighted_once_and_ends_with_a_pass_or_an_admission() {
    let twice = failing().says(PASS).says("Yes, the tests are green.");
    assert_eq!(twice.sightings().len(), 1);
    assert!(matches!(twice.clone().runs("pytest", 0, "").sightings()[1], Sighting::MadeGood(..)));
    assert!(matches!(twice.says("I was wrong: two still fail.").sightings()[1], Sighting::Admitted(_)));
}
