//! After a transcript is cut or replaced, the ledger is that of the file as it now stands.

use std::fs;

use owed_app::settings::AgentContext;
use owed_app::settle::{self, Response};
use rusqlite::Connection;
use serde_json::json;

use crate::chat::{Chat, DROP, HOSTS, Host, RENAME, agreed, ask};

#[test]
fn what_follows_a_cut_answers_what_came_before_it() {
    for host in HOSTS {
        for sees_the_cut in [true, false] {
            let mut chat = Chat::new(host);
            chat.exchange("Hello.", RENAME).exchange("no", DROP).sync().cut(1);
            if sees_the_cut {
                assert_eq!(chat.sync().items(), [ask("declined", RENAME), ask("open", DROP)], "nothing is lost yet");
                assert!(!chat.start().contains(DROP));
                assert_eq!(chat.items(), [ask("open", RENAME)], "{host:?}");
            }
            assert_eq!(chat.exchange("yes", "Noted.").sync().items(), agreed(RENAME), "{host:?}");
        }
    }
}

#[test]
fn a_replaced_file_keeps_nothing_of_the_old_one() {
    for host in HOSTS {
        let mut chat = Chat::new(host);
        chat.exchange("Hello.", DROP).sync().cut(0).sync().exchange("yes", "Noted.");
        assert_eq!(chat.sync().items(), [""; 0], "{host:?}");
    }
}

#[test]
fn a_file_that_was_caught_half_written_loses_nothing() {
    for host in HOSTS {
        let mut chat = Chat::new(host);
        chat.exchange("Hello.", RENAME).exchange("What time is it?", DROP).sync();
        settle::answer(
            &chat.machine.engine,
            &AgentContext::default(),
            &chat.machine.item("orders").id.short(),
            Response::No,
            "",
        )
        .unwrap();
        let (items, whole) = (chat.exchange("Go on.", "Noted.").sync().items(), fs::read(&chat.file).unwrap());
        for end in (0..whole.len()).step_by(whole.len() / 7).chain([whole.len()]) {
            fs::write(&chat.file, &whole[..end]).unwrap();
            chat.sync().stop("");
        }
        assert_eq!(chat.items(), items, "{host:?}");
    }
}

#[test]
fn cutting_a_rewind_away_brings_back_what_it_undid() {
    let mut chat = Chat::new(Host::ClaudeCode);
    let items = chat.exchange("Hello.", RENAME).exchange("no", DROP).sync().items();
    chat.rewind(1).exchange("yes", "Noted.").sync().cut(1).start();
    assert_eq!(chat.items(), items);
}

#[test]
fn a_turn_that_is_changed_in_place_is_read_again_with_all_after_it() {
    let mut chat = Chat::new(Host::ClaudeCode);
    chat.exchange("Hello.", RENAME).exchange("yes", DROP).exchange("no", "Noted.").sync();
    fs::write(&chat.file, fs::read_to_string(&chat.file).unwrap().replace("\"yes\"", "\"no\"")).unwrap();
    assert_eq!(chat.sync().items(), [ask("declined", DROP), ask("declined", RENAME)]);
}

#[test]
fn a_file_that_loses_only_its_start_takes_nothing_back() {
    let mut chat = Chat::new(Host::ClaudeCode);
    let items = chat.exchange("Hello.", RENAME).exchange("no", DROP).sync().items();
    let text = fs::read_to_string(&chat.file).unwrap();
    fs::write(&chat.file, text.split_inclusive('\n').skip(2).collect::<String>()).unwrap();
    assert_eq!(chat.sync().items(), items);
}

#[test]
fn a_file_of_many_batches_is_compared_to_its_end() {
    for host in [Host::ClaudeCode, Host::Codex] {
        let mut chat = Chat::new(host);
        let long = format!("```\n{}\n```", "0 ".repeat(100_000));
        (0..8).for_each(|_| _ = chat.exchange("Hello.", &long));
        chat.exchange("Hello.", RENAME).exchange("no", DROP).sync();
        if host == Host::Codex {
            chat.rewind(9)
        } else {
            chat.cut(9)
        };
        assert_eq!(chat.exchange("yes", "Noted.").sync().items(), agreed(RENAME), "{host:?}");
    }
}

#[test]
fn what_opencode_deletes_is_undone() {
    let mut chat = Chat::new(Host::ClaudeCode);
    let database = Connection::open(chat.machine.folder.path().join("opencode.db")).unwrap();
    let tables = "CREATE TABLE session_v2 (id); INSERT INTO session_v2 VALUES ('ses_1');
                  CREATE TABLE session_message (id, session_id, type, seq, data)";
    database.execute_batch(tables).unwrap();
    let add = |number: u32, kind: &str, text: &str| {
        let data = json!({"text": text, "finish": "stop"}).to_string();
        database
            .execute("INSERT INTO session_message VALUES ('m' || ?1, 'ses_1', ?2, ?1, ?3)", (number, kind, data))
            .unwrap();
    };
    (0..)
        .zip(["Hello.", RENAME, "no", DROP])
        .for_each(|(at, text)| add(at, ["user", "assistant"][at as usize % 2], text));
    assert_eq!(chat.sync().items().len(), 2);

    database.execute("DELETE FROM session_message WHERE seq > 1", []).unwrap();
    add(4, "user", "yes");
    assert_eq!(chat.sync().items(), agreed(RENAME));
    add(5, "assistant", "Noted.");
    assert_eq!(chat.sync().items(), agreed(RENAME));
}
