use owed_app::{Caller, Correction, StateView, Verb};
use owed_ledger::{Basis, Intent, ItemKind, Outcome};

use crate::desk::{Desk, minute};

fn correct(desk: &Desk, correction: &Correction) {
    desk.wait(1);
    desk.app.correct(correction, Caller::Person).unwrap();
}

#[test]
fn an_answer_is_moved_to_the_turn_that_gave_it() {
    let desk = Desk::new();
    desk.say("assistant", "Should I delete the staging bucket?");
    desk.say("person", "yes");
    desk.say("person", "That was meant for another window. Zebras.");
    let item = desk.item("staging").id.short();

    correct(&desk, &Correction::Unanswered { item: item.clone() });
    assert_eq!(desk.item("staging").outcome, None);

    let answered = Correction::AnsweredBy { item, number: 3, intent: Some(Intent::Disagree) };
    assert!(desk.app.correct(&answered, Caller::Unknown).is_err());
    correct(&desk, &answered);
    assert_eq!(
        (desk.item("staging").outcome, desk.item("staging").link),
        (Some(Outcome::Declined), Some(Basis::Manual))
    );

    desk.app.undo().unwrap();
    desk.app.undo().unwrap();
    assert_eq!(desk.item("staging").outcome, Some(Outcome::Accepted));
}

#[test]
fn an_agents_turn_cannot_be_made_the_answer() {
    let desk = Desk::new();
    desk.say("assistant", "Should I delete the staging bucket?");
    desk.say("assistant", "Still here.");
    let correction = Correction::AnsweredBy { item: desk.item("staging").id.short(), number: 2, intent: None };
    assert_eq!(
        desk.app.correct(&correction, Caller::Person).unwrap_err().to_string(),
        "that turn cannot close the item"
    );
}

#[test]
fn corrections_dismissals_and_snoozes_hold_when_history_is_read_again() {
    let desk = Desk::new();
    desk.say("assistant", "🈸 Is the sky blue?\n\n🈸 Rotate the keys?\n\n🈸 Archive the logs?");
    desk.say("assistant", "The changelog gets its entry from me.");
    desk.settle("Rotate", Verb::Dismiss, Caller::Person).unwrap();
    desk.settle("Archive", Verb::Snooze(minute(600)), Caller::Person).unwrap();
    correct(&desk, &Correction::Means { item: desk.item("sky").id.short(), intent: Intent::Report });
    correct(&desk, &Correction::Quote { words: "The changelog gets its entry".into(), intent: Intent::Promise });
    std::fs::remove_file(desk.transcript()).unwrap();

    desk.age_the_readings();
    desk.app.sync(Vec::new(), &|_| {}).unwrap();

    assert_eq!(desk.listed(), ["The changelog gets its entry"]);
    assert_eq!(desk.item("changelog").kind, ItemKind::Promise);
    assert_eq!(desk.item("Rotate").outcome, Some(Outcome::Dismissed));
    assert_eq!((desk.item("Archive").state, desk.item("Archive").snoozed_until), (StateView::Open, Some(minute(600))));
    assert_eq!(desk.all().len(), 3);
}
