use insta::assert_snapshot;
use owed_ledger::{Basis, Fragment, Intent, Origin, Pointer, ReadBy, Reading};

use crate::talk::{Talk, talk};

/// The person says `text`, read as one fragment that may name the first item.
fn read_as(talk: Talk, text: &str, by: ReadBy, intent: Intent, names_it: bool) -> Talk {
    let answers = names_it.then(|| talk.ledger.items()[0].id).into_iter().collect();
    let fragments = vec![Fragment { start: 0, end: text.chars().count(), intent, answers }];
    talk.turn(Origin::Person, "you", text, |turn| turn.reading = Some(Reading { fragments, pointers: Vec::new(), by }))
}

fn basis(talk: &Talk) -> Option<Basis> {
    talk.ledger.items()[0].closing().map(|closing| closing.basis)
}

#[test]
fn the_items_that_a_reading_names_are_its_links() {
    let asked = || talk().agent("Want me to add a delay?");
    assert_eq!(basis(&read_as(asked(), "why ever not", ReadBy::Model, Intent::Approve, true)), Some(Basis::Inferred));
    assert_eq!(basis(&read_as(asked(), "why ever not", ReadBy::Person, Intent::Approve, true)), Some(Basis::Manual));
    assert_eq!(basis(&read_as(asked(), "add the delay", ReadBy::Model, Intent::Delegate, false)), None);
    assert_eq!(basis(&read_as(asked(), "yes", ReadBy::Model, Intent::Approve, false)), Some(Basis::Explicit));
    assert_eq!(basis(&read_as(asked(), "yes", ReadBy::Person, Intent::Approve, false)), None);
}

#[test]
fn a_fed_reading_gives_the_intents_and_is_linked_as_usual() {
    let talk =
        read_as(talk().agent("Want me to add a delay?"), "a delay would hurt", ReadBy::Feed, Intent::Disagree, false);
    assert_snapshot!(talk.items(), @"- offer (declined, inferred): Want me to add a delay?");
}

#[test]
fn a_models_reading_does_not_crowd_the_list() {
    assert_snapshot!(read_as(talk(), "fix the banner", ReadBy::Model, Intent::Delegate, false).items(), @"- delegate (open): fix the banner");
}

#[test]
fn fragments_belong_to_stored_pointers_by_position() {
    let fragment = |start, end, intent| Fragment { start, end, intent, answers: Vec::new() };
    let pointer = |offset, mark: &str| Pointer { offset, mark: mark.to_owned(), turn: None };
    let reading = Reading {
        fragments: vec![
            fragment(0, 6, Intent::Report),
            fragment(7, 11, Intent::Disagree),
            fragment(90, 99, Intent::Approve),
        ],
        pointers: vec![pointer(0, "🈯"), pointer(7, "🈸")],
        by: ReadBy::Feed,
    };
    let talk = talk().agent("🈯 Which port?\n\n🈸 Shall I deploy?");
    assert_snapshot!(talk.turn(Origin::Person, "you", "🈯:8080 🈸:no", |turn| turn.reading = Some(reading)).items(), @r"
    - clarify (answered): Which port?
    - ask-action (declined): Shall I deploy?
    ");
}
