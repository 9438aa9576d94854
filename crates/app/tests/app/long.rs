//! A conversation with more settled items than a fold from the first turn keeps in memory.

use owed_app::environment::Caller;
use owed_app::inbox;
use owed_app::items::{self, ItemView, Query};
use owed_app::settle::{self, Correction, Verb};
use owed_engine::{Entries, TurnVerdict};
use owed_ledger::{AsOf, ConversationId, Fragment, Intent, Outcome, ReadBy, Reading, RecordedAt};

use crate::chat::{Chat, DROP, Host, RENAME};
use crate::machine::{Machine, line, minute};

const ASKS: usize = 1100;

fn long() -> Machine {
    let machine = Machine::new();
    let exchange = |number: usize| {
        line("assistant", &format!("🈸 Deploy build {number:04}?"), minute(0)) + &line("person", "yes", minute(0))
    };
    machine.write((0..ASKS).map(exchange).collect::<String>().as_bytes());
    machine.wait(1);
    machine
}

/// Every item, once the caches are seen to equal a replay of the records.
#[track_caller]
fn checked(machine: &Machine) -> Vec<ItemView> {
    let replay = Query { all: true, known_at: Some(machine.engine.now()), ..Query::default() };
    let cached = machine.all();
    assert!(cached == items::list(&machine.engine, &replay).unwrap());
    cached
}

fn states(items: &[ItemView]) -> Vec<(&str, Option<Outcome>)> {
    items.iter().map(|item| (item.text.as_str(), item.outcome)).collect()
}

#[test]
fn early_items_are_corrected_reopened_imported_and_restored() {
    let (machine, conversation) = (long(), ConversationId::from("c"));
    let readings = || machine.engine.store().records::<Entries>(&conversation).unwrap().len();
    let (before, first_readings) = (machine.all(), readings());

    machine.settle("build 0007", Verb::Reopen, Caller::Person).unwrap();
    machine.wait(1);
    let item = machine.item("build 0003").id;
    let corrected = settle::correct(&machine.engine, &Correction::Unanswered { item: item.short() }, Caller::Person);
    assert_eq!(states(&corrected.unwrap().items), [("Deploy build 0003?", None)]);
    let after = checked(&machine);
    assert_eq!(after.iter().filter(|item| item.outcome == Some(Outcome::Accepted)).count(), ASKS - 2);
    assert_eq!(readings() - first_readings, 3, "the new reading of 2,200 turns is split");

    let other = machine.another();
    machine.send_to(&other);
    assert!(states(&checked(&other)) == states(&after));
    let shown = inbox::show(&other.engine, &item.short()).unwrap();
    assert_eq!(shown.turns.iter().map(|turn| turn.number).collect::<Vec<_>>(), [6, 7, 8]);

    settle::undo(&machine.engine).unwrap();
    let last_readings = readings();
    settle::undo(&machine.engine).unwrap();
    assert!(checked(&machine) == before);
    assert_eq!(readings(), last_readings, "a reading that is the same is not recorded again");
}

#[test]
fn a_reading_reaches_an_early_item_that_no_command_names() {
    let (machine, conversation) = (long(), ConversationId::from("c"));
    let [last] = machine.engine.own_history(&conversation).turns_at([Some(2 * ASKS as u32 - 1)]).unwrap();
    let reversal =
        Fragment { start: 0, end: 3, intent: Intent::Reversal, answers: vec![machine.item("build 0003").id] };
    let reading = Reading { fragments: vec![reversal], pointers: Vec::new(), by: ReadBy::Model };
    let verdict =
        TurnVerdict { id: machine.engine.new_id("read"), summary: String::new(), turn: last.unwrap().id, reading };

    machine.engine.amend_one(&conversation, |book| book.judge(verdict.clone())).unwrap();

    assert_eq!(checked(&machine).len(), ASKS);
    assert_eq!(machine.item("build 0003").outcome, None);
}

#[test]
fn turns_and_entries_come_one_by_one_as_they_do_all_together() {
    let mut chat = Chat::new(Host::ClaudeCode);
    let mut times = vec![AsOf::LATEST.recorded];
    for (prompt, reply) in [("Tidy the cart.", RENAME), ("yes", DROP), ("no", "Done.")] {
        chat.submit(prompt);
        chat.prompt(prompt).stop(reply);
        times.push(RecordedAt(chat.machine.engine.said_now().0));
        chat.reply(reply).sync();
    }
    let item = chat.machine.item("rename").id.short();
    settle::correct(&chat.machine.engine, &Correction::Unanswered { item }, Caller::Person).unwrap();
    chat.rewind(2).exchange("yes", "Dropped.").sync();

    let conversation = chat.machine.item("rename").conversation;
    for recorded in times {
        let history = chat.machine.engine.history(&conversation, AsOf { recorded, ..AsOf::LATEST });
        let (turns, entries) = (history.turns().unwrap(), history.entries().unwrap());
        assert!(!turns.is_empty() && !entries.is_empty());
        assert_eq!(history.each_turn().unwrap().map(Result::unwrap).collect::<Vec<_>>(), turns);
        assert_eq!(history.each_entry().unwrap().map(Result::unwrap).collect::<Vec<_>>(), entries);
    }
}
