use insta::assert_snapshot;
use owed_ledger::{Attendance, Event, Origin};
use owed_readers::Mode;

use crate::talk::{Talk, each_answer, talk};

#[test]
fn answers_to_an_offer() {
    assert_snapshot!(each_answer("The retry loop never backs off. Want me to add a delay?", &[
        "yes",
        "lgtm",
        "ok",
        "👍",
        "sure, but keep it under a second",
        "add the delay",
        "nope",
        "no, leave it",
        "not now",
        "let's do that later",
        "what would the delay be?",
        "ok, what does the exporter do?",
        "can you update the README?",
        "no tests cover the exporter, please write some",
        "the login page is blank on Safari",
        "yesterday's build is red",
    ]), @r"
    yes -> accepted
    lgtm -> accepted
    ok -> accepted
    👍 -> accepted, inferred
    sure, but keep it under a second -> accepted, inferred
    add the delay -> accepted, inferred
    nope -> declined
    no, leave it -> declined
    not now -> deferred
    let's do that later -> deferred
    what would the delay be? -> open
    ok, what does the exporter do? -> open
    can you update the README? -> open
    no tests cover the exporter, please write some -> open
    the login page is blank on Safari -> open
    yesterday's build is red -> open
    ");
}

#[test]
fn answers_to_a_choice() {
    let reply = "Should I:\n1. Pin the version\n2. Vendor the library\n3. Wait for upstream";
    assert_snapshot!(each_answer(reply, &[
        "2",
        "1 and 2",
        "option 3 please",
        "let's go with #2, it's the safest",
        "the first one",
        "all of them",
        "neither",
        "how long would 2 take?",
        "3 tests are failing on main",
    ]), @r"
    2 -> accepted 2
    1 and 2 -> accepted 1 2
    option 3 please -> accepted 3
    let's go with #2, it's the safest -> accepted 2, inferred
    the first one -> accepted 1
    all of them -> accepted 1 2 3
    neither -> declined
    how long would 2 take? -> open
    3 tests are failing on main -> open
    ");
}

#[test]
fn an_option_may_be_picked_by_its_words_or_by_ruling_another_out() {
    for (answer, key) in [("vendor it", "2"), ("not 1, do 3", "3")] {
        let talk =
            talk().agent("Should I:\n1. Pin the version\n2. Vendor the library\n3. Wait for upstream").you(answer);
        assert_eq!(talk.ledger.items()[0].closing().unwrap().chosen, [key]);
    }
}

#[test]
fn words_with_no_yes_in_them_make_no_agreement() {
    for prompt in ["hello", "hi there", "as you can see - nothing", "interesting", "test"] {
        let items = talk().agent("That is the plan. Want me to go ahead?").you(prompt).items();
        assert!(!items.contains("agreement"), "{prompt}: {items}");
    }
}

#[test]
fn answers_to_a_question() {
    assert_snapshot!(each_answer("Which database does staging use?", &[
        "postgres",
        "it's the same database as production",
        "why do you need to know?",
        "btw the logo is blurry",
        "please rename the exporter first",
    ]), @r"
    postgres -> answered, inferred
    it's the same database as production -> answered, inferred
    why do you need to know? -> open
    btw the logo is blurry -> open
    please rename the exporter first -> open
    ");
}

#[test]
fn answers_to_a_request() {
    assert_snapshot!(each_answer("Please restart the server and try the upload again.", &[
        "done",
        "same error",
        "works now, thanks",
        "```\nerror: connection refused\n  at upload.js:12\n  at main.js:3\n  at node:internal\n```",
        "how do I restart it?",
        "write the release notes",
    ]), @r"
    done -> answered, inferred
    same error -> answered, inferred
    works now, thanks -> answered, inferred
    ``` error: connection refused   at upload.js:12   at main.js:3   at node:internal ``` -> answered, inferred
    how do I restart it? -> open
    write the release notes -> open
    ");
}

#[test]
fn one_reply_answers_several_questions_or_only_some() {
    let asked = || {
        talk()
            .agent("Three questions:\n1. Is downtime acceptable?\n2. Should I keep the old table?\n3. Who reviews it?")
    };
    assert_snapshot!(asked().you("1. no 2. yes").items(), @r"
    - clarify (declined, inferred): 1. Is downtime acceptable?
    - offer (accepted, inferred): 2. Should I keep the old table?
    * clarify (open): 3. Who reviews it?
    * agreement (open): 2. Should I keep the old table?
    ");
    assert_eq!(asked().you("1 - nope, 2 - sure").ledger.open().filter(|item| item.kind.is_ask()).count(), 1);
    let by_words = asked().you("keep the old table");
    let is_open: Vec<bool> = by_words.ledger.items().iter().take(3).map(|item| item.is_open()).collect();
    assert_eq!(is_open, [true, false, true]);
}

#[test]
fn an_answer_after_a_question_back_still_counts() {
    let talk = talk().agent("Want me to drop the legacy index?").you("is anything using it?").agent("Nothing is.");
    assert_snapshot!(talk.you("then yes").items(), @r"
    - offer (accepted, inferred): Want me to drop the legacy index?
    - clarify (answered, inferred): is anything using it?
    * agreement (open): Want me to drop the legacy index?
    ");
}

#[test]
fn a_late_answer_is_told_by_its_words() {
    let talk = talk().agent("Want me to add a retry to the uploader?").you("fix the typo in the README");
    let talk = talk
        .edits("", "README.md")
        .agent("Fixed the typo.")
        .you("bump the version")
        .edits("", "Cargo.toml")
        .agent("Bumped.");
    assert_snapshot!(talk.items(), @r"
    * offer (open): Want me to add a retry to the uploader?
    - delegate (answered, inferred): fix the typo in the README
    - delegate (answered, inferred): bump the version
    ");
    assert_snapshot!(talk.you("and yes, add that retry to the uploader").items(), @r"
    - offer (accepted, inferred): Want me to add a retry to the uploader?
    - delegate (answered, inferred): fix the typo in the README
    - delegate (answered, inferred): bump the version
    * agreement (open): Want me to add a retry to the uploader?
    - delegate (open): add that retry to the uploader
    ");
}

#[test]
fn a_yes_goes_to_the_newest_ask_only() {
    let talk = talk().agent("Want me to add a retry to the uploader?").you("fix the typo in the README");
    assert_snapshot!(talk.edits("", "README.md").agent("Fixed the typo. Shall I commit?").you("yes").items(), @r"
    * offer (open): Want me to add a retry to the uploader?
    - delegate (answered, inferred): fix the typo in the README
    - offer (accepted): Shall I commit?
    * agreement (open): Shall I commit?
    ");
}

#[test]
fn a_queued_message_answers_only_what_could_have_been_seen() {
    let queued = |talk: Talk| talk.says(Origin::Person, "yes", [Event::Queued]).items();
    assert_snapshot!(queued(talk().edits("Should I also update the docs? Meanwhile, the tests.", "tests.rs")), @r"
    - offer (accepted): Should I also update the docs?
    * agreement (open): Should I also update the docs?
    ");
    assert_snapshot!(queued(talk().edits("", "tests.rs").agent("Shall I force-push?")), @"* offer (open): Shall I force-push?");
}

#[test]
fn explicit_only_draws_no_inferred_link() {
    let asked = || Talk::new(Mode::ExplicitOnly, Attendance::Attended).agent("Want me to add a delay?");
    assert!(asked().you("add the delay").you("hello").you("hello").ledger.items()[0].is_open());
    assert!(!asked().you("yes please").ledger.items()[0].is_open());
}

#[test]
fn only_rules_and_permissions_that_outlast_the_task_stand() {
    let prompts = [
        "never push to main",
        "from now on, write commit messages in English",
        "don't touch the lock file for this one",
        "it always crashes on start",
        "you can run the tests without asking",
        "you can find it in the docs folder",
        "never mind the warning",
    ];
    let talk = prompts.into_iter().fold(talk(), |talk, prompt| talk.you(prompt).agent("Noted."));
    let talk = talk.you("forget what I said about pushing to main");
    let mut standings: Vec<_> = talk.ledger.standings().collect();
    standings.sort_by_key(|standing| standing.since.position);
    let lines: Vec<_> =
        standings.iter().map(|it| format!("{} ({:?}): {}", it.kind.name(), it.state, it.text)).collect();
    assert_snapshot!(lines.join("\n"), @r"
    rule (Withdrawn): never push to main
    rule (InForce): from now on, write commit messages in English
    grant (InForce): you can run the tests without asking
    lift (InForce): forget what I said about pushing to main
    ");
}

#[test]
fn the_asks_own_words_in_a_question_or_an_aside_are_no_yes() {
    for prompt in [
        "what does the worker do? The billing queues are both empty today.",
        "explain this:\nmerge the billing queues to halve the polling",
        "btw the logo is blurry. It shows above the billing queues.",
    ] {
        let items = talk().agent("Want me to merge the two billing queues?").you(prompt).items();
        assert!(!items.contains("accepted") && !items.contains("agreement"), "{items}");
    }
}

#[test]
fn a_murmur_answers_nothing() {
    assert_snapshot!(each_answer("Should I drop the old index?", &["Hm.", "thanks"]), @r"
    Hm. -> open
    thanks -> open
    ");
}

#[test]
fn asking_for_an_explanation_is_not_saying_what_comes_next() {
    assert_snapshot!(each_answer("What should I work on next?", &[
        "can you explain the cache layout",
        "can you add a cache",
    ]), @r"
    can you explain the cache layout -> open
    can you add a cache -> answered, inferred
    ");
}

#[test]
fn an_offer_that_names_a_review_asks_for_no_view() {
    assert_snapshot!(each_answer("Shall I put the branch up for review?", &["the linter has a new complaint"]), @"the linter has a new complaint -> open");
}

#[test]
fn a_view_or_a_number_answers_an_either_or() {
    assert_snapshot!(each_answer("Is polling acceptable, or does it have to be instant?", &[
        "honestly I feel like our customers would hate waiting around for a spinner every morning",
        "2 does sound safer to me, though we may revisit",
        "2 builds went red overnight on the release machine in the basement",
    ]), @r"
    honestly I feel like our customers would hate waiting around for a spinner every morning -> answered, inferred
    2 does sound safer to me, though we may revisit -> accepted, inferred
    2 builds went red overnight on the release machine in the basement -> open
    ");
}

#[test]
fn an_offer_stays_listed_only_if_it_was_passed_over() {
    let is_listed_after = |reply: &str, prompt: &str| {
        let talk = talk().agent(reply).you(prompt).agent("Noted.").you("bump the version").agent("Bumped.");
        talk.you("tag it").ledger.items()[0].is_open()
    };
    let offer = "The importer trims whitespace before hashing rows. Want me to document that quirk?";
    assert!(is_listed_after(offer, "rename the billing module"));
    assert!(!is_listed_after(offer, "That surprises me. The importer was hashing raw rows last year."));
}

#[test]
fn one_shared_word_does_not_repeat_an_old_offer() {
    let talk = talk().agent("Want me to remove the legacy symlink?").you("bump the version").agent("Bumped.");
    let talk = talk.you("list the stale branches").agent("There are two. Want me to remove them?");
    assert!(talk.ledger.items()[0].is_open());
}

#[test]
fn an_image_answers_a_request() {
    assert_snapshot!(each_answer("Please send a screenshot of the dialog.", &["[Image]"]), @"[Image] -> answered, inferred");
}

#[test]
fn a_letter_answers_an_either_or_in_any_case() {
    for prompt in ["B is better since the table is slow", "b is better since the table is slow"] {
        let talk = talk().agent("Shall I keep the table, or move to a view?").you(prompt);
        assert!(talk.ledger.items()[0].closing().is_some(), "{}", talk.items());
    }
}

#[test]
fn a_question_after_a_long_paste_is_heard() {
    let log = "error: connection refused\n".repeat(2000);
    let items = talk().you(&format!("```\n{log}```\nwhy does the import fail?")).items();
    assert!(items.contains("(open): why does the import fail?"), "{items}");
}
