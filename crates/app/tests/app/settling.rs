use owed_app::{Answer, Caller, Query, Verb};
use owed_ledger::{Basis, Outcome};

use crate::desk::{Desk, line, minute};

fn close(answer: Option<Answer>, chosen: &[&str]) -> Verb {
    Verb::Close { answer, chosen: chosen.iter().map(|&key| key.to_owned()).collect(), note: None }
}

#[test]
fn the_person_closes_a_choice_with_an_option() {
    let desk = Desk::new();
    desk.say("assistant", "🈸 Which store?\n1. Files\n2. SQLite");
    let wrong = desk.settle("Which store", close(None, &["3"]), Caller::Person).unwrap_err();
    assert!(wrong.to_string().ends_with("has no option `3`"));

    let closed = desk.settle("Which store", close(None, &["2"]), Caller::Person).unwrap().remove(0);
    assert_eq!(
        (closed.outcome, closed.link, closed.chosen),
        (Some(Outcome::Accepted), Some(Basis::Manual), vec!["2".into()])
    );
    assert_eq!(desk.listed(), ["SQLite"]);
}

#[test]
fn a_snooze_ends_by_itself() {
    let desk = Desk::new();
    desk.say("assistant", "🈸 Deploy?");
    desk.settle("Deploy", Verb::Snooze(minute(60)), Caller::Unknown).unwrap();
    assert!(desk.listed().is_empty());
    desk.wait(60);
    assert_eq!(desk.listed(), ["Deploy?"]);
}

#[test]
fn undo_takes_back_one_command_at_a_time() {
    let desk = Desk::new();
    desk.say("assistant", "🈸 Deploy?");
    desk.settle("Deploy", close(Some(Answer::Declined), &[]), Caller::Person).unwrap();
    desk.settle("Deploy", Verb::Reopen, Caller::Person).unwrap();

    assert!(desk.app.undo().unwrap().undone.starts_with("reopen"));
    assert_eq!(desk.item("Deploy").outcome, Some(Outcome::Declined));
    assert!(desk.app.undo().unwrap().undone.starts_with("close"));
    assert_eq!(desk.listed(), ["Deploy?"]);
    assert_eq!(desk.app.undo().unwrap_err().to_string(), "there is nothing to undo");
}

#[test]
fn a_reopened_question_can_be_answered_again() {
    let desk = Desk::new();
    desk.say("assistant", "🈸 Shall I drop the legacy table?");
    desk.say("person", "yes");
    desk.settle("legacy", Verb::Reopen, Caller::Person).unwrap();
    desk.say("person", "🈚 (drop the legacy table) Keep it.");
    assert_eq!(desk.item("legacy").outcome, Some(Outcome::Declined));
}

#[test]
fn dismissing_a_rule_withdraws_it() {
    let desk = Desk::new();
    desk.say("person", "🈲 Never push to main.");
    let rule = desk.app.standings(&Query::default()).unwrap().remove(0);
    desk.app.settle(&[rule.id.short()], &Verb::Dismiss, Caller::Person).unwrap();
    assert_eq!(desk.app.standings(&Query::default()).unwrap(), []);
}

#[test]
fn the_list_names_who_holds_the_next_move() {
    let desk = Desk::new();
    for (origin, author, to, text) in [
        ("person", "owner", "lead", "㊯ Ship the importer."),
        ("assistant", "lead", "builder", "㊯ Write the importer's parser."),
        ("assistant", "builder", "tester", "㊯ Fuzz the parser."),
    ] {
        let turn = serde_json::json!({"conversation": "c", "origin": origin, "author": author, "to": to, "text": text});
        desk.write(format!("{turn}\n").as_bytes());
    }
    assert_eq!(desk.item("Ship").next_move.as_deref(), Some("tester"));
    assert_eq!(desk.app.show(&desk.item("Ship").id.short()).unwrap().item, desk.item("Ship"));
    let refused = desk.settle("Ship", close(None, &[]), Caller::Person).unwrap_err();
    assert!(refused.to_string().ends_with("was handed on and is still open"));
}

#[test]
fn items_that_were_settled_together_are_found_and_changed_one_by_one() {
    let desk = Desk::new();
    let exchange = |number: usize| {
        line("assistant", &format!("🈸 Deploy build {number}?"), minute(0)) + &line("person", "yes", minute(0))
    };
    desk.write((100..250).map(exchange).collect::<String>().as_bytes());
    let accepted = || desk.all().iter().filter(|item| item.outcome == Some(Outcome::Accepted)).count();
    assert_eq!(accepted(), 150);

    let reopened = desk.settle("build 170", Verb::Reopen, Caller::Person).unwrap().remove(0);

    assert_eq!((reopened.text.as_str(), reopened.outcome), ("Deploy build 170?", None));
    assert_eq!(accepted(), 149);
}
