#![cfg(unix)]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::{fs, thread};

use jiff::tz::TimeZone;
use owed_app::remind::WatchSettings;
use owed_app::{Caller, Condition};
use owed_ledger::Side;
use serde_json::json;

use crate::desk::{Desk, minute};

/// Settings whose `key` command appends its input to the file `heard`.
fn listening(desk: &Desk, key: &str, more: &str) -> WatchSettings {
    let heard = desk.folder.path().join("heard");
    toml::from_str(&format!("{key} = ['/bin/sh', '-c', '/bin/cat >> \"$0\"', {heard:?}]\ndesktop = false\n{more}"))
        .unwrap()
}

fn heard(desk: &Desk) -> String {
    fs::read_to_string(desk.folder.path().join("heard")).unwrap_or_default()
}

fn notified(desk: &Desk, settings: &WatchSettings) -> usize {
    let round = desk.app.watch(settings).unwrap();
    assert_eq!(round.warnings, [""; 0]);
    round.notified.len()
}

#[test]
fn notices_are_batched_back_off_and_stop() {
    let desk = Desk::new();
    let settings = listening(&desk, "command", "");
    desk.say("assistant", "🈸 Deploy `$(reboot)`?\n\n🈸 Rotate the keys?");
    let counts = [0, 10, 30, 30, 400, 80, 10_000].map(|minutes| {
        desk.wait(minutes);
        notified(&desk, &settings)
    });
    assert_eq!(counts, [0, 2, 0, 2, 0, 2, 0]);
    assert_eq!(heard(&desk).matches(r#""title":"owed: 2 waiting on you""#).count(), 3);
    assert!(heard(&desk).contains("$(reboot)"));
}

#[test]
fn quiet_hours_put_a_notice_off() {
    let desk = Desk::new();
    let local = |minutes| minute(minutes).to_zoned_datetime(TimeZone::system()).strftime("%H:%M").to_string();
    let settings = listening(&desk, "command", &format!("quiet_hours = '{}-{}'", local(-1200), local(60)));
    desk.say("assistant", "🈸 Deploy?");
    desk.wait(30);
    assert_eq!(notified(&desk, &settings), 0);
    desk.wait(30);
    assert_eq!(notified(&desk, &settings), 1);
}

#[test]
fn a_webhook_gets_the_batch() {
    let (desk, server) = (Desk::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let settings = toml::from_str(&format!("webhook = 'http://{}/hook'", server.local_addr().unwrap())).unwrap();
    desk.say("assistant", "🈸 Deploy?");
    desk.wait(10);
    let request = thread::spawn(move || {
        let mut stream = BufReader::new(server.accept().unwrap().0);
        let headers: Vec<String> =
            stream.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        let length = headers.iter().find_map(|header| header.strip_prefix("content-length: ")?.parse().ok());
        let body: serde_json::Value = serde_json::from_reader(stream.by_ref().take(length.unwrap())).unwrap();
        stream.get_mut().write_all(b"HTTP/1.1 204 No Content\r\n\r\n").unwrap();
        body
    });
    assert_eq!(notified(&desk, &settings), 1);
    assert_eq!(request.join().unwrap()["items"][0]["text"], "Deploy?");
}

#[test]
fn an_idle_agent_is_woken_once_and_then_the_person_is_told() {
    let desk = Desk::new();
    let settings = listening(&desk, "wake", "");
    desk.say("person", "㊯ Write the migration.");
    let rounds = [5, 5, 5, 5, 5].map(|minutes| {
        desk.wait(minutes);
        let round = desk.app.watch(&settings).unwrap();
        (round.woken.len(), round.notified.len())
    });
    assert_eq!(rounds, [(0, 0), (1, 0), (0, 0), (0, 1), (0, 0)]);
    assert!(heard(&desk).starts_with("[owed]") && heard(&desk).contains("\"Write the migration.\""));
    assert_eq!(desk.item("migration").waits_on, Side::Person);
}

#[test]
fn no_escape_or_bidi_mark_reaches_a_command() {
    let marks = ['\u{1b}', '\u{7}', '\u{9b}', '\u{202e}', '\u{2066}', '\u{200f}'];
    let noise = String::from_iter(marks);
    for (key, origin, opening) in [("command", "assistant", "🈸"), ("wake", "person", "㊯")] {
        let desk = Desk::new();
        let (text, folder) = (format!("{opening} Deploy {noise}it?"), desk.folder.path().join(format!("a{noise}b")));
        fs::create_dir(&folder).unwrap();
        let turn = json!({"conversation": "c", "origin": origin, "text": text, "folder": folder, "at": minute(0)});
        desk.write(format!("{turn}\n").as_bytes());
        desk.wait(10);
        notified(&desk, &listening(&desk, key, ""));
        let heard = heard(&desk);
        assert!(heard.contains("Deploy it?") && !heard.contains(marks) && !heard.contains("\\u"), "{heard:?}");
    }
}

#[test]
fn an_id_that_could_be_an_option_wakes_nothing_and_the_person_is_told() {
    for id in ["--dangerously-skip-permissions", "c --dangerously-skip-permissions", "*", "c\u{202e}"] {
        let desk = Desk::new();
        let settings = listening(&desk, "wake", "");
        let turn = json!({"conversation": id, "origin": "person", "text": "㊯ Write the migration.", "at": minute(0)});
        desk.write(format!("{turn}\n").as_bytes());
        let rounds = [10, 10, 10].map(|minutes| {
            desk.wait(minutes);
            let round = desk.app.watch(&settings).unwrap();
            (round.woken.len(), round.warnings.len())
        });
        assert_eq!((rounds, heard(&desk)), ([(0, 1), (0, 0), (0, 0)], String::new()), "{id}");
        assert_eq!(desk.item("migration").waits_on, Side::Person);
    }
}

#[test]
fn a_countable_pause_ends_by_itself_and_any_other_stays_listed() {
    let desk = Desk::new();
    let settings = listening(&desk, "command", "");
    desk.say("assistant", "🈸 Deploy?");

    desk.app.pause("for two hours", Caller::Person).unwrap();
    desk.wait(119);
    assert_eq!((notified(&desk, &settings), desk.listed().len()), (0, 1));
    desk.wait(1);
    assert_eq!(notified(&desk, &settings), 1);

    desk.app.pause("2 turns", Caller::Person).unwrap();
    desk.say("person", "one");
    assert!(desk.app.is_paused().unwrap());
    desk.say("person", "two");
    assert!(!desk.app.is_paused().unwrap());

    desk.app.pause("until the release is out", Caller::Person).unwrap();
    desk.wait(100_000);
    assert!(desk.app.is_paused().unwrap() && desk.item("release").listed);
    desk.app.end_pauses(Caller::Person).unwrap();
    assert!(!desk.app.is_paused().unwrap());
}

#[test]
fn a_count_inside_other_words_is_not_a_countable_condition() {
    let countable = ["3 days", "a week", "90m", "until 2027-01-04", "20 more turns", "green 3 days running", "3 runs"];
    assert_eq!(countable.map(|text| Condition::of(text).is_countable()), [true, true, true, true, true, false, false]);
}
