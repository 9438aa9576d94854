//! What must hold once the faults have stopped.

use std::path::Path;

use owed_engine::Engine;
use owed_ledger::{AsOf, Origin, TurnId};
use serde_json::Value;

use super::agents::Agents;
use super::person::{Command, Person, Undo, Verb};
use super::tally::{Checked, Work};
use super::world::{DESK, LAPTOP, World};

const DROP_CACHES: &str = "UPDATE conversations SET reader = 0; UPDATE checkpoints SET body = x'' WHERE part <> 'presence'; DELETE FROM items";
/// The rest of an item says where or when it is looked at.
const COMPARED: [&str; 12] = [
    "id",
    "conversation",
    "turn",
    "kind",
    "text",
    "state",
    "outcome",
    "link",
    "closed_by",
    "snoozed_until",
    "in_conflict",
    "listed",
];

pub(super) fn check(world: &mut World<'_>, agents: &Agents, person: &Person) {
    if world.has_run {
        the_run_finishes_with_each_units_work_once(world);
    }
    world.send(DESK, LAPTOP);
    let items = world.items(DESK, &["--no-sync"]);
    for command in &person.commands {
        the_command_holds(command, &items, world);
        if let Verb::Answer { words } = &command.verb {
            the_answer_was_heard_once_or_is_reported(command, words, &items, agents, world);
        }
    }
    the_turns_are_those_of_a_clean_reading(world, agents);
    assert_same(&items, &world.items(DESK, &["--no-sync", "--known-at", "2999-01-01"]), "a replay of the records");
    assert_same(&items, &world.items(LAPTOP, &["--no-sync"]), "the other machine");

    let store = rusqlite::Connection::open(world.store(DESK)).unwrap();
    let soundness: String = store.query_row("PRAGMA integrity_check", [], |row| row.get(0)).unwrap();
    assert_eq!(soundness, "ok");
    let reviews: u32 =
        store.query_row("SELECT count(*) FROM records WHERE kind = 'review'", [], |row| row.get(0)).unwrap();
    assert!(reviews as usize >= person.reviews, "a review that was paid for is lost");
    world.tally.note_checked(Checked::Reviews, person.reviews);
    store.execute_batch(DROP_CACHES).unwrap();
    drop(store);
    assert_same(&items, &world.items(DESK, &[]), "a new reading of the stored turns");
    world.tally.note_checked(Checked::Seeds, 1);
}

#[track_caller]
fn assert_same(items: &[Value], others: &[Value], what: &str) {
    let states = |items: &[Value]| {
        let mut states = Vec::from_iter(items.iter().map(|item| COMPARED.map(|name| item[name].to_string()).join(" ")));
        states.sort();
        states
    };
    let (states, others) = (states(items), states(others));
    assert!(!states.is_empty() && states == others, "the ledger differs from {what}: {states:#?} {others:#?}");
}

fn the_turns_are_those_of_a_clean_reading(world: &mut World<'_>, agents: &Agents) {
    let clean = world.home(DESK).path("clean.db");
    world.calmly(DESK, Work::Sync, &["status", "--store", clean.to_str().unwrap()]);
    let turns = |store: &Path| -> Vec<(TurnId, Origin, String)> {
        let engine = Engine::open(store, Engine::PATIENCE).unwrap();
        let turns =
            agents.conversations().flat_map(|id| engine.history(&id.into(), AsOf::LATEST).plain_turns().unwrap());
        turns.map(|turn| (turn.id, turn.origin, turn.text)).collect()
    };
    let expected = turns(&clean);
    assert!(!expected.is_empty());
    assert_eq!(turns(&world.store(DESK)), expected, "the turns differ from a clean reading");
}

fn is_in_effect(command: &Command, items: &[Value]) -> bool {
    let item = items.iter().find(|item| item["id"] == command.item).unwrap_or_else(|| panic!("no item: {command:?}"));
    match command.verb {
        Verb::Answer { .. } => item["link"] == "manual" && item["outcome"] != "dismissed",
        Verb::Dismiss => item["outcome"] == "dismissed",
        Verb::Snooze => !item["snoozed_until"].is_null(),
    }
}

fn the_command_holds(command: &Command, items: &[Value], world: &mut World<'_>) {
    if command.is_acknowledged && command.undo != Some(Undo::CutShort) {
        assert_eq!(is_in_effect(command, items), command.undo.is_none(), "a command is lost: {command:?}");
        world.tally.note_checked(Checked::AcknowledgedCommands, 1 + usize::from(command.undo.is_some()));
    }
}

fn the_answer_was_heard_once_or_is_reported(
    command: &Command,
    words: &str,
    items: &[Value],
    agents: &Agents,
    world: &mut World<'_>,
) {
    let (hearers, is_in_effect) = (agents.hearers(words), is_in_effect(command, items));
    assert!(hearers.is_empty() || hearers == [&command.conversation], "{hearers:?} heard {command:?}");
    let was_taken_back = match command.undo {
        None => !is_in_effect,
        // Another machine's undo may come too late, and cannot know that.
        Some(undo) => undo == Undo::Acknowledged { already_sent: false } && command.machine == DESK,
    };
    assert!(hearers.is_empty() || !was_taken_back, "an answer that does not stand was delivered: {command:?}");
    let is_report = |item: &Value| {
        item["finding"] == "undelivered"
            && item["listed"] == true
            && item["text"].as_str().unwrap().contains(&format!("\"{words}\""))
    };
    let checked = match (hearers.is_empty(), items.iter().any(is_report)) {
        (false, false) => Checked::AnswersHeard,
        (false, true) => Checked::AnswersHeardThoughInDoubt,
        (true, true) => Checked::AnswersLostAndReported,
        (true, false) => return assert!(!is_in_effect, "an answer was silently lost: {command:?}"),
    };
    world.tally.note_checked(checked, 1);
}

fn the_run_finishes_with_each_units_work_once(world: &mut World<'_>) {
    let report = world.calmly(DESK, Work::Run, &["run", "resume"]);
    let changes = world.desk.git(&format!("diff --numstat main {}", report["branch"].as_str().unwrap()));
    assert_eq!(changes, "1\t0\ta\n1\t0\tb\n", "{report:#}");
    assert_eq!(world.desk.git("worktree list").lines().count(), 1, "a worktree is left");
    world.tally.note_checked(Checked::Runs, 1);
}
