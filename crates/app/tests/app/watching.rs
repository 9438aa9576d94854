#![cfg(unix)]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::{fs, thread};

use jiff::tz::TimeZone;
use owed_app::environment::Caller;
use owed_app::remind::{self, Condition};
use owed_app::settings::{AgentContext, WatchSettings};
use owed_ledger::Side;
use serde_json::json;

use crate::machine::{Machine, minute};

/// Settings whose `key` command appends its input to the file `heard`.
fn listening(machine: &Machine, key: &str, more: &str) -> WatchSettings {
    let heard = machine.folder.path().join("heard");
    toml::from_str(&format!("{key} = ['/bin/sh', '-c', '/bin/cat >> \"$0\"', {heard:?}]\ndesktop = false\n{more}"))
        .unwrap()
}

fn heard(machine: &Machine) -> String {
    fs::read_to_string(machine.folder.path().join("heard")).unwrap_or_default()
}

fn notified(machine: &Machine, settings: &WatchSettings) -> usize {
    let round = remind::watch(&machine.engine, &AgentContext::default(), settings).unwrap();
    assert_eq!(round.warnings, [""; 0]);
    round.notified.len()
}

#[test]
fn notices_are_batched_back_off_and_stop() {
    let machine = Machine::new();
    let settings = listening(&machine, "command", "");
    machine.say("assistant", "🈸 Deploy `$(reboot)`?\n\n🈸 Rotate the keys?");
    let counts = [0, 10, 30, 30, 400, 80, 10_000].map(|minutes| {
        machine.wait(minutes);
        notified(&machine, &settings)
    });
    assert_eq!(counts, [0, 2, 0, 2, 0, 2, 0]);
    assert_eq!(heard(&machine).matches(r#""title":"owed: 2 waiting on you""#).count(), 3);
    assert!(heard(&machine).contains("$(reboot)"));
}

#[test]
fn a_watcher_that_stays_comes_back_to_filed_conversations_when_they_are_due() {
    let (machine, mut watcher) = (Machine::new(), remind::Watcher::default());
    let settings = listening(&machine, "command", "");
    let counts = [0, 10, 30, 30, 400, 80, 10_000].map(|minutes| {
        machine.wait(minutes);
        if minutes == 0 {
            (0..20).for_each(|number| machine.chat(number, ["Look at it.", "🈸 Deploy?"], minute(0)));
        }
        machine.sync_projects();
        assert!(machine.engine.store().unfiled().unwrap().is_empty());
        watcher.round(&machine.engine, &AgentContext::default(), &settings).unwrap().notified.len()
    });
    assert_eq!(counts, [0, 20, 0, 20, 0, 20, 0]);
}

#[test]
fn a_turn_dated_next_year_silences_no_question() {
    let machine = Machine::new();
    let settings = listening(&machine, "command", "");
    machine.chat(0, ["Look at it.", "㊢ It is fine."], minute(600_000));
    machine.chat(0, ["And the keys?", "🈸 Rotate the keys?"], minute(0));
    machine.sync_projects();
    let counts = [0, 10].map(|minutes| {
        machine.wait(minutes);
        notified(&machine, &settings)
    });
    assert_eq!(counts, [0, 1]);
}

#[test]
fn quiet_hours_put_a_notice_off() {
    let machine = Machine::new();
    let local = |minutes| minute(minutes).to_zoned_datetime(TimeZone::system()).strftime("%H:%M").to_string();
    let settings = listening(&machine, "command", &format!("quiet_hours = '{}-{}'", local(-1200), local(60)));
    machine.say("assistant", "🈸 Deploy?");
    machine.wait(30);
    assert_eq!(notified(&machine, &settings), 0);
    machine.wait(30);
    assert_eq!(notified(&machine, &settings), 1);
}

#[test]
fn a_webhook_gets_the_batch() {
    let (machine, server) = (Machine::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let settings = toml::from_str(&format!("webhook = 'http://{}/hook'", server.local_addr().unwrap())).unwrap();
    machine.say("assistant", "🈸 Deploy?");
    machine.wait(10);
    let request = thread::spawn(move || {
        let mut stream = BufReader::new(server.accept().unwrap().0);
        let headers: Vec<String> =
            stream.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        let length = headers.iter().find_map(|header| header.strip_prefix("content-length: ")?.parse().ok());
        let body: serde_json::Value = serde_json::from_reader(stream.by_ref().take(length.unwrap())).unwrap();
        stream.get_mut().write_all(b"HTTP/1.1 204 No Content\r\n\r\n").unwrap();
        body
    });
    assert_eq!(notified(&machine, &settings), 1);
    assert_eq!(request.join().unwrap()["items"][0]["text"], "Deploy?");
}

#[test]
fn an_idle_agent_is_woken_once_and_then_the_person_is_told() {
    let machine = Machine::new();
    let settings = listening(&machine, "wake", "");
    machine.say("person", "㊯ Write the migration.");
    let rounds = [5, 5, 5, 5, 5].map(|minutes| {
        machine.wait(minutes);
        let round = remind::watch(&machine.engine, &AgentContext::default(), &settings).unwrap();
        (round.woken.len(), round.notified.len())
    });
    assert_eq!(rounds, [(0, 0), (1, 0), (0, 0), (0, 1), (0, 0)]);
    assert!(heard(&machine).starts_with("[owed]") && heard(&machine).contains("\"Write the migration.\""));
    assert_eq!(machine.item("migration").waits_on, Side::Person);
}

#[test]
fn no_escape_or_bidi_mark_reaches_a_command() {
    let marks = ['\u{1b}', '\u{7}', '\u{9b}', '\u{202e}', '\u{2066}', '\u{200f}'];
    let noise = String::from_iter(marks);
    for (key, origin, opening) in [("command", "assistant", "🈸"), ("wake", "person", "㊯")] {
        let machine = Machine::new();
        let (text, folder) = (format!("{opening} Deploy {noise}it?"), machine.folder.path().join(format!("a{noise}b")));
        fs::create_dir(&folder).unwrap();
        let turn = json!({"conversation": "c", "origin": origin, "text": text, "folder": folder, "at": minute(0)});
        machine.write(format!("{turn}\n").as_bytes());
        machine.wait(10);
        notified(&machine, &listening(&machine, key, ""));
        let heard = heard(&machine);
        assert!(heard.contains("Deploy it?") && !heard.contains(marks) && !heard.contains("\\u"), "{heard:?}");
    }
}

#[test]
fn an_id_that_could_be_an_option_wakes_nothing_and_the_person_is_told() {
    for id in ["--dangerously-skip-permissions", "c --dangerously-skip-permissions", "*", "c\u{202e}"] {
        let machine = Machine::new();
        let settings = listening(&machine, "wake", "");
        let turn = json!({"conversation": id, "origin": "person", "text": "㊯ Write the migration.", "at": minute(0)});
        machine.write(format!("{turn}\n").as_bytes());
        let rounds = [10, 10, 10].map(|minutes| {
            machine.wait(minutes);
            let round = remind::watch(&machine.engine, &AgentContext::default(), &settings).unwrap();
            (round.woken.len(), round.warnings.len())
        });
        assert_eq!((rounds, heard(&machine)), ([(0, 1), (0, 0), (0, 0)], String::new()), "{id}");
        assert_eq!(machine.item("migration").waits_on, Side::Person);
    }
}

#[test]
fn a_countable_pause_ends_by_itself_and_any_other_stays_listed() {
    let machine = Machine::new();
    let settings = listening(&machine, "command", "");
    machine.say("assistant", "🈸 Deploy?");

    remind::pause(&machine.engine, "for two hours", Caller::Person).unwrap();
    machine.wait(119);
    assert_eq!((notified(&machine, &settings), machine.listed().len()), (0, 1));
    machine.wait(1);
    assert_eq!(notified(&machine, &settings), 1);

    remind::pause(&machine.engine, "2 turns", Caller::Person).unwrap();
    machine.say("person", "one");
    assert!(remind::is_paused(&machine.engine).unwrap());
    machine.say("person", "two");
    assert!(!remind::is_paused(&machine.engine).unwrap());

    remind::pause(&machine.engine, "until the release is out", Caller::Person).unwrap();
    machine.wait(100_000);
    assert!(remind::is_paused(&machine.engine).unwrap() && machine.item("release").listed);
    remind::end_pauses(&machine.engine, Caller::Person).unwrap();
    assert!(!remind::is_paused(&machine.engine).unwrap());
}

#[test]
fn a_count_inside_other_words_is_not_a_countable_condition() {
    let countable = ["3 days", "a week", "90m", "until 2027-01-04", "20 more turns", "green 3 days running", "3 runs"];
    assert_eq!(countable.map(|text| Condition::of(text).is_countable()), [true, true, true, true, true, false, false]);
}
