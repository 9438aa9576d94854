use insta::assert_snapshot;
use owed_ledger::{Attendance, Intent};
use owed_readers::Mode;

use crate::talk::{Talk, talk};

#[test]
fn a_marked_reply_is_read_by_its_marks_alone() {
    let talk =
        talk().agent("㊥ The cache is in. Want more?\n\n㊩ (tests) One test is flaky.\n\n[clarify] Which region?");
    assert_eq!(talk.last.marks, [Intent::Gist, Intent::ReportProblem, Intent::Clarify]);
    assert!(talk.last.waits_on_person);
    assert_snapshot!(talk.items(), @r"
    * report-problem (open): One test is flaky.
    * clarify (open): Which region?
    ");
}

#[test]
fn a_number_accepts_an_offer_and_a_commit_carries_it_out() {
    let talk = talk().agent("🈸 How shall I store it?\n1. In a file\n2. In a table").you("2");
    assert_snapshot!(talk.items(), @r"
    - offer (accepted 2): How shall I store it? [1] [2]
    * agreement (open): In a table
    ");
    assert_snapshot!(talk.edits("", "schema.sql").commits("Add the table").items(), @r"
    - offer (accepted 2): How shall I store it? [1] [2]
    - agreement (kept): In a table
    ");
}

#[test]
fn pointers_answer_the_paragraphs_with_their_marks() {
    let talk = talk().agent("🈯 Which port?\n\n🈸 Shall I deploy?").you("🈯: 8080, and 🈸: not yet");
    assert_snapshot!(talk.items(), @r"
    - clarify (answered): Which port?
    - ask-action (deferred): Shall I deploy?
    ");
}

#[test]
fn a_mark_in_code_or_quotes_or_a_link_does_nothing() {
    let talk = Talk::new(Mode::ExplicitOnly, Attendance::Attended)
        .agent("🈸 Shall I deploy?")
        .you("Does `🈸:yes` work like \"🈸:yes\"?\n\n[continue](https://example.com)\n\n```\n🈸:yes\n```");
    assert!(talk.last.marks.is_empty());
    assert!(talk.ledger.items()[0].is_open());
}

#[test]
fn a_pointer_reaches_back_only_to_the_writers_last_turn() {
    let talk = Talk::new(Mode::ExplicitOnly, Attendance::Attended).agent("🈸 Shall I deploy?");
    assert_snapshot!(talk.you("㊫ Hold on.").agent("㊢ Holding.").you("🈸: yes").items(), @"* ask-action (open): Shall I deploy?");
}

#[test]
fn a_quoting_bracket_links_however_late() {
    let asked = talk().agent("🈸 Shall I rename the billing module?");
    let talk = (0..500).fold(asked, |talk, _| talk.you("㊫ Thinking.").agent("㊢ (progress) Waiting."));
    assert!(!talk.last.brackets[0].quotes);
    let talk = talk.you("㊣ (rename the billing module) Go on.");
    assert!(talk.last.brackets[0].quotes);
    assert_snapshot!(talk.items(), @"- ask-action (accepted): Shall I rename the billing module?");
}

#[test]
fn a_proposal_and_the_ask_about_it_are_listed_once() {
    assert_snapshot!(talk().agent("㊭ Split the parser.\n\n🈸 Shall I start?").items(), @r"
    - propose (open): Split the parser.
    * ask-action (open): Shall I start?
    ");
}
