//! Replays every stop of real conversations through the reminder machine, which should be almost silent.

use std::path::PathBuf;

use owed_engine::Fold;
use owed_ledger::{ActId, Entry, Event, Item, Origin, RecordedAt, Turn};
use owed_readers::Mode;

use super::decide::{Reminder, Stop, at_stop};

/// Returns how many stops there were, and each nudge with the reply that drew it.
fn replay(turns: &[Turn], mut fold: Fold) -> (usize, Vec<String>) {
    let (mut stops, mut nudges) = (0, Vec::new());
    for (index, turn) in turns.iter().enumerate() {
        fold.turn(turn, RecordedAt::default()).unwrap();
        let next = turns[index + 1..].iter().find(|next| next.is_speech() || next.origin == Origin::Assistant);
        let only_speaks = turn.events.iter().all(|event| *event == Event::Stopped);
        let waited_for_it = |next: &Turn| {
            next.origin.is_prompt()
                && !next.events.iter().any(|event| matches!(event, Event::Interrupted | Event::Queued))
        };
        if turn.origin != Origin::Assistant || !only_speaks || !next.is_none_or(waited_for_it) {
            continue;
        }
        stops += 1;
        let listed: Vec<Item> = fold.ledger.open().filter(|item| item.is_listed(fold.clock)).cloned().collect();
        let Some(reminder) = at_stop(listed, Stop { waits_on_person: fold.waits_on_person(), ..Stop::default() })
        else {
            continue;
        };
        if matches!(reminder, Reminder::Nudge(_)) {
            nudges.push(format!("{}\nafter: {}", reminder.for_agent().unwrap(), owed_ledger::clip(&turn.text, 500)));
        }
        let entry = reminder.command(ActId::of(turn.anchor, &["stop"])).entry;
        fold.ledger.apply(&Entry { said: fold.clock, ..entry }).unwrap();
    }
    (stops, nudges)
}

#[test]
#[ignore = "needs OWED_SHARED"]
#[expect(clippy::print_stdout, reason = "with --nocapture, the nudges are there to be read")]
fn conformance_few_stops_draw_a_nudge() {
    let folder = PathBuf::from(std::env::var_os("OWED_SHARED").unwrap()).join("conversations");
    let files = ["claude-code", "codex"].into_iter().flat_map(|host| owed_hosts::find(&folder.join(host)).files);
    let (mut stops, mut nudges) = (0, 0);
    for file in files {
        let mut transcript = owed_hosts::open(&file, None).unwrap();
        let parts: Vec<_> =
            std::iter::from_fn(|| transcript.next_batch().unwrap()).flat_map(|batch| batch.parts).collect();
        let main = &parts[0].conversation;
        let turns = parts.iter().filter(|part| part.conversation.id == main.id).flat_map(|part| part.turns.clone());
        let (its_stops, its_nudges) = replay(&turns.collect::<Vec<_>>(), Fold::new(Mode::Full, main.attendance));
        its_nudges.iter().for_each(|nudge| println!("{}\n{nudge}\n", file.display()));
        stops += its_stops;
        nudges += its_nudges.len();
    }
    println!("{nudges} nudges in {stops} stops");
    assert!(stops > 100 && nudges * 20 < stops, "{nudges} nudges in {stops} stops");
}
