//! One command on the items of many conversations.

use std::cell::RefCell;
use std::collections::BTreeSet;

use owed_app::admin::{self, Target};
use owed_app::environment::Caller;
use owed_app::items::ItemView;
use owed_app::settle::{self, Decision, Verb};
use owed_engine::{Answered, Book, Command, Undo, sharing};
use owed_ledger::{ConversationId, Outcome};
use serde_json::json;

use crate::machine::{Machine, minute};

fn turn(conversation: &str, origin: &str, text: &str) -> String {
    format!("{}\n", json!({"conversation": conversation, "origin": origin, "text": text, "at": minute(0)}))
}

/// Each conversation has one open question.
fn with_conversations(count: usize) -> Machine {
    let machine = Machine::new();
    let ask = |number| turn(&format!("c{number:03}"), "assistant", &format!("🈸 Deploy build {number:03}?"));
    machine.write((0..count).map(ask).collect::<String>().as_bytes());
    machine
}

fn settle_all(machine: &Machine, verb: &Verb) -> owed_engine::Result<Vec<ItemView>> {
    let ids: Vec<String> = machine.all().iter().map(|item| item.id.to_string()).collect();
    machine.wait(1);
    settle::settle(&machine.engine, &ids, verb, Caller::Person)
}

#[test]
fn each_conversation_records_only_its_own_share_of_a_command() {
    let machine = with_conversations(20);
    let yes = Verb::Close { answer: Some(Decision::Accepted), chosen: Vec::new(), note: None };
    let closed = settle_all(&machine, &yes).unwrap();
    assert_eq!(closed, machine.all());
    assert!(closed.iter().all(|item| item.outcome == Some(Outcome::Accepted)));

    let own: BTreeSet<_> = closed.into_iter().map(|item| (item.conversation, vec![item.id])).collect();
    let commands = machine.engine.store().all_records::<Command>().unwrap();
    let targets = |command: &Command| command.entry.acts.iter().map(|act| act.links[0].target).collect();
    assert_eq!(own, commands.iter().map(|it| (it.conversation.clone(), targets(&it.record))).collect());
    let answers = machine.engine.store().all_records::<Answered>().unwrap();
    assert_eq!(own, answers.into_iter().map(|it| (it.conversation, vec![it.record.item])).collect());

    let undone = settle::undo(&machine.engine).unwrap().undone;
    assert!(undone.starts_with("close ") && undone.ends_with(" and 8 more"), "{undone}");
    assert_eq!(machine.listed().len(), 20);
}

#[test]
fn a_dismissal_and_its_undo_add_records_in_proportion_to_the_ids() {
    let [few, many] = [15, 150].map(|count| {
        let machine = with_conversations(count);
        let exported = || {
            let mut export = Vec::new();
            sharing::export(&machine.engine, &mut export).unwrap();
            export.len()
        };
        let (before, records, items) = (exported(), machine.engine.version().unwrap(), machine.all());
        settle_all(&machine, &Verb::Dismiss).unwrap();
        assert!(machine.listed().is_empty());
        settle::undo(&machine.engine).unwrap();
        assert_eq!(machine.all(), items);
        assert_eq!(machine.engine.version().unwrap() - records, 2 * count as i64);
        exported() - before
    });
    assert!(many < 11 * few, "{few} and {many} bytes");
}

#[test]
fn one_item_that_refuses_keeps_all_the_others_open() {
    let machine = with_conversations(3);
    let (ids, records) = (machine.all().into_iter().map(|item| item.id.short()), machine.engine.version().unwrap());
    let yes = Verb::Close { answer: Some(Decision::Accepted), chosen: Vec::new(), note: None };
    assert!(settle::settle(&machine.engine, &Vec::from_iter(ids), &yes, Caller::Unknown).is_err());
    assert_eq!((machine.listed().len(), machine.engine.version().unwrap()), (3, records));
}

#[test]
fn items_that_stay_open_are_shown_as_the_list_shows_them() {
    let machine = with_conversations(2);
    machine.write(turn("c000", "person", "㊯ Write the parser.").as_bytes());
    machine.write(turn("c000", "assistant", "🈸 Which grammar?").as_bytes());
    let snoozed = settle_all(&machine, &Verb::Snooze(minute(600))).unwrap();
    assert!(snoozed.iter().any(|item| item.frees > 0.0));
    assert_eq!(snoozed, machine.all());
}

#[test]
fn a_lost_race_is_run_again_only_for_the_conversation_that_changed() {
    let machine = with_conversations(3);
    let (ids, edited) = (["c000", "c001", "c002"].map(ConversationId::from), RefCell::new(Vec::new()));
    let mark = Undo { undoes: machine.engine.new_id("nothing"), said: machine.engine.said_now() };
    let edit = |book: &mut Book<'_>| {
        edited.borrow_mut().push(book.conversation().id.to_string());
        if edited.borrow().len() == 3 {
            machine.write(turn("c001", "assistant", "🈸 Archive the logs?").as_bytes());
        }
        book.append(&mark)
    };
    machine.engine.amend_each(&ids.into(), edit, |_| Ok(())).unwrap();

    assert_eq!(edited.into_inner(), ["c000", "c001", "c002", "c001"]);
    assert_eq!(machine.engine.store().all_records::<Undo>().unwrap().len(), 3);
    assert_eq!(machine.listed().len(), 4);
}

#[test]
fn conversations_that_are_forgotten_together_leave_the_others_whole() {
    let machine = with_conversations(4);
    let forgetting = admin::to_forget(&machine.engine, Target::Conversation("c001")).unwrap();
    assert_eq!((forgetting.conversations[0].items, forgetting.repeated_in.len()), (1, 0));

    let doomed = ["c000", "c002", "never here"].map(ConversationId::from);
    assert_eq!(machine.engine.forget(&doomed).unwrap(), 2);

    assert_eq!(machine.engine.store().tombstones(0).unwrap(), doomed);
    assert_eq!(
        BTreeSet::from_iter(machine.listed()),
        ["Deploy build 001?", "Deploy build 003?"].map(String::from).into()
    );
    let mut export = Vec::new();
    sharing::export(&machine.engine, &mut export).unwrap();
    let export = String::from_utf8(export).unwrap();
    assert_eq!(["build 000", "build 001", "build 002"].map(|words| export.contains(words)), [false, true, false]);
}
