//! The notebook's four exchanges, and the ledgers that it prints for them.

use std::path::Path;

use insta::assert_snapshot;
use owed_ledger::{Attendance, Basis, Event, Intent, Item, Origin, Outcome};
use owed_readers::Mode;
use serde_json::{Value, from_value};

use crate::talk::{START, Talk};

/// Calls `after_reply` at the end of each exchange.
fn read_notebook(name: &str, mode: Mode, mut after_reply: impl FnMut(&Talk)) -> Talk {
    let shared = std::env::var("OWED_SHARED").expect("OWED_SHARED names the reference folder");
    let file = std::fs::read_to_string(Path::new(&shared).join("notebook").join(name)).expect("the notebook is there");
    assert_eq!(file.lines().count(), 8);
    file.lines().fold(Talk::new(mode, Attendance::Attended), |talk, line| {
        let line: Value = serde_json::from_str(line).expect("a turn");
        let origin: Origin = from_value(line["origin"].clone()).expect("an origin");
        let field = |name: &str| line[name].as_str().expect("a string");
        let talk = talk.turn(origin, field("author"), field("text"), |turn| {
            turn.reading = from_value(line["reading"].clone()).expect("a reading or none");
            let commits = line["commits"].as_array().into_iter().flatten();
            turn.events.extend(commits.map(|commit| Event::Commit(from_value(commit.clone()).expect("a commit"))));
        });
        if origin == Origin::Assistant {
            after_reply(&talk);
        }
        talk
    })
}

fn closings(talk: &Talk) -> Vec<(&'static str, Outcome, Basis, String)> {
    let closed =
        |item: &Item| item.closing().map(|end| (item.kind.name(), end.outcome, end.basis, end.chosen.concat()));
    talk.ledger.items().into_iter().filter_map(closed).collect()
}

#[test]
#[ignore = "needs OWED_SHARED"]
fn conformance_of_the_recorded_readings() {
    let (mut open, mut readings) = (Vec::new(), Vec::new());
    let talk = read_notebook("four-turns-as-recorded.jsonl", Mode::ExplicitOnly, |talk| {
        open.push(talk.ledger.open().map(|item| item.kind.name()).collect::<Vec<_>>().join(" "));
        readings.push(talk.last.clone());
    });
    assert_snapshot!(open.join("\n"), @r"
    report-problem report-problem ask-action
    report-problem report-problem ask-action report-problem offer
    report-problem report-problem ask-action report-problem verify
    report-problem report-problem ask-action report-problem verify report-problem propose ask-action
    ");
    let offer = ("offer", Outcome::Accepted, Basis::Explicit, "1".to_owned());
    assert_eq!(closings(&talk), [offer, ("agreement", Outcome::Kept, Basis::Explicit, String::new())]);
    let second = &readings[1];
    assert_eq!((second.marks.len(), second.acts.len(), second.waits_on_person), (5, 4, true));
    assert_eq!(second.marks[0], Intent::Gist);
    assert_eq!(second.acts[3].options.iter().map(|option| &option.key).collect::<Vec<_>>(), ["1", "2"]);
}

#[test]
#[ignore = "needs OWED_SHARED"]
fn conformance_of_the_full_reading() {
    let talk = read_notebook("four-turns.jsonl", Mode::Full, |_| ());
    let closings = closings(&talk);
    assert!(closings.contains(&("ask-action", Outcome::Accepted, Basis::Explicit, String::new())));
    assert!(closings.contains(&("offer", Outcome::Accepted, Basis::Explicit, "1".to_owned())));
    assert!(closings.contains(&("agreement", Outcome::Kept, Basis::Explicit, String::new())));
    let listed: Vec<&Item> = talk.ledger.open().filter(|item| item.kind.is_ask() && item.is_listed(START)).collect();
    assert_eq!(listed.len(), 1);
    assert_eq!(listed[0].opened.position, 7);
    assert_eq!(listed[0].kind.name(), "ask-action");
}
