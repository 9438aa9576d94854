//! An answer is one whole, and of two that differ neither holds.

use owed_app::admin;
use owed_app::environment::Caller;
use owed_app::settings::AgentContext;
use owed_app::settle::{self, Response, Verb};
use owed_engine::sharing;

use crate::chat::{Chat, DROP, Host, RENAME, agreed, ask, pasted};
use crate::machine::Machine;

fn asked() -> Chat {
    let mut chat = Chat::new(Host::ClaudeCode);
    chat.exchange("Hello.", DROP).sync();
    chat
}

fn answer(machine: &Machine, response: Response, words: &str) {
    machine.wait(1);
    settle::answer(&machine.engine, &AgentContext::default(), &machine.item("orders").id.short(), response, words)
        .unwrap();
}

/// Each answer is given on a machine of its own, the first on the agent's, before any hears of another.
fn answered_apart<const N: usize>(answers: [(Response, &str); N]) -> Chat {
    let chat = asked();
    let others: Vec<Machine> = (1..N).map(|_| chat.machine.another()).collect();
    others.iter().for_each(|other| chat.machine.send_to(other));
    for (machine, (response, words)) in [&chat.machine].into_iter().chain(&others).zip(answers) {
        answer(machine, response, words);
    }
    others.iter().for_each(|other| other.send_to(&chat.machine));
    chat
}

#[test]
fn answers_that_differ_wait_on_the_person_and_are_not_passed_on() {
    use Response::{No, Words, Yes};
    for chat in [
        answered_apart([(Yes, "drop it"), (No, "keep it")]),
        answered_apart([(No, ""), (Yes, "")]),
        answered_apart([(Yes, "all of it"), (Yes, "only on staging")]),
        answered_apart([(Words, "drop it"), (Words, "keep it")]),
        answered_apart([(Yes, ""), (No, ""), (Yes, "")]),
    ] {
        let item = chat.machine.item("orders");
        assert!(item.in_conflict && item.awaits_you() && chat.machine.listed() == [DROP], "{:?}", chat.items());
        let told = chat.stop(DROP) + &chat.start();
        assert!(told.contains("conflict") && !told.contains("Their answer") && !told.contains("agreement"), "{told}");

        answer(&chat.machine, Yes, "after the backup");
        let told = chat.start();
        assert!(told.contains("Their answer: yes, \"after the backup\"") && told.matches("Their answer").count() == 1);
        assert_eq!(chat.items(), agreed(DROP));
    }
}

#[test]
fn the_same_answer_twice_is_passed_on_once_and_whole() {
    let chat = answered_apart([(Response::Yes, "drop it"), (Response::Yes, "")]);
    assert!(chat.start().contains("Their answer: yes, \"drop it\""));
    assert!(!chat.start().contains("Their answer"));
}

#[test]
fn undoing_one_of_the_answers_leaves_the_other_whole() {
    let chat = answered_apart([(Response::Yes, "drop it"), (Response::No, "keep it")]);
    settle::undo(&chat.machine.engine).unwrap();
    assert!(chat.start().contains("Their answer: yes, \"drop it\""));
}

#[test]
fn a_no_after_a_yes_that_was_not_yet_synced_is_a_conflict() {
    let mut chat = asked();
    answer(&chat.exchange("yes", "Noted.").machine, Response::No, "");
    assert_eq!(chat.stop("Noted."), "");
    assert_eq!(chat.items(), [format!("agreement withdrawn: {DROP}"), ask("conflict", DROP)]);
}

#[test]
fn a_typed_no_or_second_thoughts_hold_back_the_yes_that_was_waiting_to_be_passed_on() {
    for prompt in [
        "no",
        "Actually keep the table",
        "hold on, I changed my mind",
        "I changed my mind",
        "wait, don't",
        "stop",
        "cancel that",
        "Don't drop it.",
        "ok, but back up the table first",
        "Finance still reads the orders table.",
    ] {
        let mut chat = asked();
        answer(&chat.machine, Response::Yes, "");
        assert_eq!(chat.submit(prompt), "", "{prompt}");
        let told = chat.prompt(prompt).reply("Noted.").stop("Noted.") + &chat.start();
        assert!(!told.contains("Their answer") && !told.contains("agreement"), "{prompt}: {told}");
        assert!(chat.items().contains(&ask("conflict", DROP)), "{prompt}");
    }
}

#[test]
fn any_other_message_takes_the_yes_along_and_is_said_to_override_it() {
    let paste = pasted("stop");
    for prompt in [
        "go ahead",
        "Drop the orders table.",
        "Fix the footer first.",
        "What time is it?",
        "Add a table to the README.",
        &paste,
    ] {
        let mut chat = asked();
        answer(&chat.machine, Response::Yes, "");
        let told = chat.submit(prompt);
        assert!(
            told.contains("Their answer: yes") && told.contains("present message, which overrides"),
            "{prompt}: {told}"
        );
    }
    let chat = asked();
    answer(&chat.machine, Response::Yes, "");
    let told = chat.stop(DROP);
    assert!(told.contains("Their answer: yes") && !told.contains("present message"), "{told}");
}

#[test]
fn waking_the_agent_is_no_second_answer_and_no_yes_to_another_question() {
    let mut chat = Chat::new(Host::ClaudeCode);
    chat.exchange("Hello.", RENAME).reply(DROP).sync();
    answer(&chat.machine, Response::No, "");
    assert!(chat.submit("go ahead").contains("Their answer: no"));
    let items = chat.prompt("go ahead").sync().items();
    assert!(items.contains(&ask("declined", DROP)) && chat.machine.item("cart").outcome.is_none(), "{items:?}");
}

#[test]
fn a_command_holds_when_its_item_came_without_its_turn_to_a_machine_whose_clock_is_behind() {
    let (chat, laptop, mut export) = (asked(), Machine::new(), Vec::new());
    laptop.wait(-60);
    sharing::export(&chat.machine.engine, &mut export).unwrap();
    let export = String::from_utf8(export).unwrap();
    let torn = &export[..export.find(r#""kind":"turns""#).unwrap()];
    admin::import(&laptop.engine, torn.as_bytes()).unwrap_err();
    laptop.engine.read_again_if_outdated().unwrap();

    laptop.settle("orders", Verb::Dismiss, Caller::Person).unwrap();
    chat.machine.send_to(&laptop);

    assert!(laptop.item("orders").is_closed());
}
