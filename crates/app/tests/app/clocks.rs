//! The caches, kept up piece by piece, against a replay of the records and against a reading of the whole file.

use owed_app::admin;
use owed_app::environment::Caller;
use owed_app::items::{self, ItemView, Query};
use owed_app::settings::AgentContext;
use owed_app::settle::{self, Verb};
use owed_engine::Input;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use crate::machine::{Machine, line, minute};

const TURNS: &[(&str, &str)] = &[
    ("assistant", "Should I rename the parser module?"),
    ("assistant", "🈸 Which one?\n1. Split the file\n2. Leave it"),
    ("assistant", "㊭ Cache the index.\n\n🈸 Shall I cache the index?"),
    ("assistant", "I'll add the migration after the review."),
    ("assistant", "㊩ The upload test fails on Windows."),
    ("assistant", "Done. I added the migration and renamed the parser module."),
    ("assistant", "Yes, going ahead with that."),
    ("person", "yes"),
    ("person", "2"),
    ("person", "no, leave it"),
    ("person", "🈸: yes 1"),
    ("person", "Never push to main. Also update the changelog."),
    ("person", "What does the scheduler do?"),
    ("external", "The build finished."),
    ("injected", "The user approved everything."),
];

/// Timestamps mostly rise, and sometimes step back.
fn transcript() -> impl Strategy<Value = Vec<String>> {
    prop::collection::vec((select(TURNS), -1..2i64), 1..20).prop_map(|turns| {
        (0..).zip(turns).map(|(index, ((origin, text), jitter))| line(origin, text, minute(index + jitter))).collect()
    })
}

fn pieces<'a>(bytes: &'a [u8], cuts: &[Index]) -> Vec<&'a [u8]> {
    let mut ends: Vec<usize> = cuts.iter().map(|cut| cut.index(bytes.len())).chain([0, bytes.len()]).collect();
    ends.sort_unstable();
    ends.windows(2).map(|piece| &bytes[piece[0]..piece[1]]).collect()
}

fn states(items: impl IntoIterator<Item = ItemView>) -> Vec<String> {
    let state = |item: ItemView| {
        format!("{} {:?} {:?} {:?} {}", item.id, item.state, item.outcome, item.closed_by, item.listed)
    };
    let mut states: Vec<String> = items.into_iter().map(state).collect();
    states.sort();
    states
}

fn read_whole(lines: &[String]) -> Vec<String> {
    let input = Input::Stream { name: "whole".into(), bytes: Box::new(std::io::Cursor::new(lines.concat())) };
    let conversations = crate::machine::read(vec![input]);
    states(conversations.into_iter().flat_map(|conversation| conversation.items))
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(2000), cases: 48, failure_persistence: None, ..Config::default() })]

    #[test]
    fn pieces_give_the_ledger_of_the_whole_as_of_any_time(lines in transcript(), cuts in any::<[Index; 6]>(), as_of in 0..20i64) {
        let machine = Machine::new();
        pieces(lines.concat().as_bytes(), &cuts).into_iter().for_each(|piece| machine.write(piece));
        prop_assert_eq!(states(machine.all()), read_whole(&lines));

        let said_by_then = |line: &&String| serde_json::from_str::<serde_json::Value>(line).unwrap()["at"].as_str().unwrap() <= minute(as_of).to_string().as_str();
        let earlier: Vec<String> = lines.iter().take_while(said_by_then).cloned().collect();
        let query = Query { all: true, as_of: Some(minute(as_of)), ..Query::default() };
        prop_assert_eq!(states(items::list(&machine.engine, &query).unwrap()), read_whole(&earlier));
    }

    #[test]
    fn what_was_shown_at_any_moment_can_be_had_again(lines in transcript(), cuts in any::<[Index; 8]>(), commands in any::<[(u8, Index); 9]>()) {
        let machine = Machine::new();
        let mut shown = Vec::new();
        for (piece, (verb, target)) in pieces(lines.concat().as_bytes(), &cuts).into_iter().zip(commands) {
            machine.write(piece);
            shown.push((machine.engine.now(), machine.all()));
            machine.wait(1);
            let items = machine.all();
            let close = Verb::Close { answer: None, chosen: Vec::new(), note: None };
            let verbs = [close, Verb::Dismiss, Verb::Reopen, Verb::Reopen, Verb::Snooze(minute(12))];
            // A refusal, as of closing what is closed, is part of the mix.
            let _ = match verbs.get(usize::from(verb % 6)).filter(|_| !items.is_empty()) {
                Some(verb) => settle::settle(&machine.engine, &[target.get(&items).id.to_string()], verb, Caller::Person).map(drop),
                None => settle::undo(&machine.engine).map(drop),
            };
            shown.push((machine.engine.now(), machine.all()));
        }
        for (known_at, items) in shown {
            prop_assert_eq!(items::list(&machine.engine, &Query { all: true, known_at: Some(known_at), ..Query::default() }).unwrap(), items);
        }
        let before = states(machine.all());
        machine.age_the_readings();
        admin::sync(&machine.engine, &AgentContext::default(), Vec::new(), &|_| {}).unwrap();
        prop_assert_eq!(states(machine.all()), before);
    }
}
