use owed_app::environment::Caller;
use owed_app::inbox;
use owed_app::items::Query;
use owed_app::settle::{self, Decision, Verb};
use owed_ledger::{Basis, Outcome};

use crate::machine::{Machine, line, minute};

fn close(answer: Option<Decision>, chosen: &[&str]) -> Verb {
    Verb::Close { answer, chosen: chosen.iter().map(|&key| key.to_owned()).collect(), note: None }
}

#[test]
fn the_person_closes_a_choice_with_an_option() {
    let machine = Machine::new();
    machine.say("assistant", "🈸 Which store?\n1. Files\n2. SQLite");
    let wrong = machine.settle("Which store", close(None, &["3"]), Caller::Person).unwrap_err();
    assert!(wrong.to_string().ends_with("has no option `3`"));

    let closed = machine.settle("Which store", close(None, &["2"]), Caller::Person).unwrap().remove(0);
    assert_eq!(
        (closed.outcome, closed.link, closed.chosen),
        (Some(Outcome::Accepted), Some(Basis::Manual), vec!["2".into()])
    );
    assert_eq!(machine.listed(), ["SQLite"]);
}

#[test]
fn a_snooze_ends_by_itself() {
    let machine = Machine::new();
    machine.say("assistant", "🈸 Deploy?");
    machine.settle("Deploy", Verb::Snooze(minute(60)), Caller::Unknown).unwrap();
    assert!(machine.listed().is_empty());
    machine.wait(60);
    assert_eq!(machine.listed(), ["Deploy?"]);
}

#[test]
fn undo_takes_back_one_command_at_a_time() {
    let machine = Machine::new();
    machine.say("assistant", "🈸 Deploy?");
    machine.settle("Deploy", close(Some(Decision::Declined), &[]), Caller::Person).unwrap();
    machine.settle("Deploy", Verb::Reopen, Caller::Person).unwrap();

    assert!(settle::undo(&machine.engine).unwrap().undone.starts_with("reopen"));
    assert_eq!(machine.item("Deploy").outcome, Some(Outcome::Declined));
    assert!(settle::undo(&machine.engine).unwrap().undone.starts_with("close"));
    assert_eq!(machine.listed(), ["Deploy?"]);
    assert_eq!(settle::undo(&machine.engine).unwrap_err().to_string(), "there is nothing to undo");
}

#[test]
fn a_reopened_question_can_be_answered_again() {
    let machine = Machine::new();
    machine.say("assistant", "🈸 Shall I drop the legacy table?");
    machine.say("person", "yes");
    machine.settle("legacy", Verb::Reopen, Caller::Person).unwrap();
    machine.say("person", "🈚 (drop the legacy table) Keep it.");
    assert_eq!(machine.item("legacy").outcome, Some(Outcome::Declined));
}

#[test]
fn dismissing_a_rule_withdraws_it() {
    let machine = Machine::new();
    machine.say("person", "🈲 Never push to main.");
    let rule = inbox::standings(&machine.engine, &Query::default()).unwrap().remove(0);
    settle::settle(&machine.engine, &[rule.id.short()], &Verb::Dismiss, Caller::Person).unwrap();
    assert_eq!(inbox::standings(&machine.engine, &Query::default()).unwrap(), []);
}

#[test]
fn the_list_names_who_holds_the_next_move() {
    let machine = Machine::new();
    for (origin, author, to, text) in [
        ("person", "owner", "lead", "㊯ Ship the importer."),
        ("assistant", "lead", "builder", "㊯ Write the importer's parser."),
        ("assistant", "builder", "tester", "㊯ Fuzz the parser."),
    ] {
        let turn = serde_json::json!({"conversation": "c", "origin": origin, "author": author, "to": to, "text": text});
        machine.write(format!("{turn}\n").as_bytes());
    }
    assert_eq!(machine.item("Ship").next_move.as_deref(), Some("tester"));
    assert_eq!(inbox::show(&machine.engine, &machine.item("Ship").id.short()).unwrap().item, machine.item("Ship"));
    let refused = machine.settle("Ship", close(None, &[]), Caller::Person).unwrap_err();
    assert!(refused.to_string().ends_with("was handed on and is still open"));
}

#[test]
fn items_that_were_settled_together_are_found_and_changed_one_by_one() {
    let machine = Machine::new();
    let exchange = |number: usize| {
        line("assistant", &format!("🈸 Deploy build {number}?"), minute(0)) + &line("person", "yes", minute(0))
    };
    machine.write((100..250).map(exchange).collect::<String>().as_bytes());
    let accepted = || machine.all().iter().filter(|item| item.outcome == Some(Outcome::Accepted)).count();
    assert_eq!(accepted(), 150);

    let reopened = machine.settle("build 170", Verb::Reopen, Caller::Person).unwrap().remove(0);

    assert_eq!((reopened.text.as_str(), reopened.outcome), ("Deploy build 170?", None));
    assert_eq!(accepted(), 149);
}
