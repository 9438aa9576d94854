use owed_app::admin;
use owed_app::environment::Caller;
use owed_app::items::StateView;
use owed_app::settings::AgentContext;
use owed_app::settle::{self, Correction, Verb};
use owed_ledger::{Basis, Intent, ItemKind, Outcome};

use crate::machine::{Machine, minute};

fn correct(machine: &Machine, correction: &Correction) {
    machine.wait(1);
    settle::correct(&machine.engine, correction, Caller::Person).unwrap();
}

#[test]
fn an_answer_is_moved_to_the_turn_that_gave_it() {
    let machine = Machine::new();
    machine.say("assistant", "Should I delete the staging bucket?");
    machine.say("person", "yes");
    machine.say("person", "That was meant for another window. Zebras.");
    let item = machine.item("staging").id.short();

    correct(&machine, &Correction::Unanswered { item: item.clone() });
    assert_eq!(machine.item("staging").outcome, None);

    let answered = Correction::AnsweredBy { item, number: 3, intent: Some(Intent::Disagree) };
    assert!(settle::correct(&machine.engine, &answered, Caller::Unknown).is_err());
    correct(&machine, &answered);
    assert_eq!(
        (machine.item("staging").outcome, machine.item("staging").link),
        (Some(Outcome::Declined), Some(Basis::Manual))
    );

    settle::undo(&machine.engine).unwrap();
    settle::undo(&machine.engine).unwrap();
    assert_eq!(machine.item("staging").outcome, Some(Outcome::Accepted));
}

#[test]
fn an_agents_turn_cannot_be_made_the_answer() {
    let machine = Machine::new();
    machine.say("assistant", "Should I delete the staging bucket?");
    machine.say("assistant", "Still here.");
    let correction = Correction::AnsweredBy { item: machine.item("staging").id.short(), number: 2, intent: None };
    assert_eq!(
        settle::correct(&machine.engine, &correction, Caller::Person).unwrap_err().to_string(),
        "that turn cannot close the item"
    );
}

#[test]
fn corrections_dismissals_and_snoozes_hold_when_history_is_read_again() {
    let machine = Machine::new();
    machine.say("assistant", "🈸 Is the sky blue?\n\n🈸 Rotate the keys?\n\n🈸 Archive the logs?");
    machine.say("assistant", "The changelog gets its entry from me.");
    machine.settle("Rotate", Verb::Dismiss, Caller::Person).unwrap();
    machine.settle("Archive", Verb::Snooze(minute(600)), Caller::Person).unwrap();
    correct(&machine, &Correction::Means { item: machine.item("sky").id.short(), intent: Intent::Report });
    correct(&machine, &Correction::Quote { words: "The changelog gets its entry".into(), intent: Intent::Promise });
    std::fs::remove_file(machine.transcript()).unwrap();

    machine.age_the_readings();
    admin::sync(&machine.engine, &AgentContext::default(), Vec::new(), &|_| {}).unwrap();

    assert_eq!(machine.listed(), ["The changelog gets its entry"]);
    assert_eq!(machine.item("changelog").kind, ItemKind::Promise);
    assert_eq!(machine.item("Rotate").outcome, Some(Outcome::Dismissed));
    assert_eq!(
        (machine.item("Archive").state, machine.item("Archive").snoozed_until),
        (StateView::Open, Some(minute(600)))
    );
    assert_eq!(machine.all().len(), 3);
}
