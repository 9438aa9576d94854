//! A rewind restores the ledger as it was.

use std::fs;

use owed_app::environment::Caller;
use owed_app::items::{Filter, Query};
use owed_app::settings::AgentContext;
use owed_app::settle::{self, Verb};
use owed_app::{agents, inbox};
use serde_json::json;

use crate::chat::{Chat, DROP, HOSTS, Host, RENAME, THREAD, agreed, ask};

fn two_questions(host: Host, between: &str) -> Chat {
    let mut chat = Chat::new(host);
    chat.exchange("Hello.", RENAME).exchange(between, DROP);
    chat
}

#[test]
fn a_yes_goes_to_the_question_before_the_undone_turns() {
    for host in HOSTS {
        for (between, was_synced) in [("What time is it?", true), ("no", true), ("no", false)] {
            let mut chat = two_questions(host, between);
            if was_synced {
                chat.sync();
            }
            chat.rewind(1).exchange("yes", "Noted.");
            let nudge = chat.stop("Noted.");
            assert!(nudge.contains(RENAME) && !nudge.contains(DROP), "{host:?}: {nudge}");
            assert_eq!(chat.sync().items(), agreed(RENAME), "{host:?}");
            assert_eq!(chat.read_afresh(), agreed(RENAME), "{host:?}");
        }
    }
}

#[test]
fn an_undone_yes_leaves_no_agreement_and_an_undone_rule_no_standing() {
    for host in HOSTS {
        let mut chat = two_questions(host, "yes");
        let before = chat.exchange("🈲 Never push to main.", "Noted.").sync().machine.engine.now();
        chat.rewind(1).exchange("What time is it?", "Noon.").sync();
        assert!(chat.machine.item("cart").outcome.is_none() && chat.items().len() == 1, "{host:?}: {:?}", chat.items());
        assert_eq!(inbox::standings(&chat.machine.engine, &Query::default()).unwrap(), []);
        assert_eq!(
            inbox::standings(&chat.machine.engine, &Query { known_at: Some(before), ..Query::default() })
                .unwrap()
                .len(),
            2
        );
    }
}

#[test]
fn the_first_prompt_and_one_long_ago_can_be_rewound_to() {
    for host in HOSTS {
        let mut chat = two_questions(host, "no");
        (0..50).for_each(|number| _ = chat.exchange(&format!("What is {number} squared?"), "A number."));
        assert_eq!(chat.sync().rewind(1).exchange("yes", "Noted.").sync().items(), agreed(RENAME), "{host:?}");
        assert_eq!(chat.rewind(0).exchange("Good day.", DROP).sync().items(), [ask("open", DROP)], "{host:?}");
    }
}

#[test]
fn a_note_between_the_rewind_and_the_prompt_does_not_hide_it() {
    let mut chat = two_questions(Host::ClaudeCode, "no");
    chat.sync().rewind(1).machine_prompt("The build ended.").exchange("yes", "Noted.");
    assert_eq!(chat.sync().items(), agreed(RENAME));
}

#[test]
fn an_answer_that_the_agent_was_told_goes_with_the_turns_and_a_dismissal_stays() {
    for host in HOSTS {
        let mut chat = two_questions(host, "What time is it?");
        chat.sync().machine.settle("cart", Verb::Dismiss, Caller::Person).unwrap();
        chat.machine.wait(1);
        chat.machine.answer_yes("orders");
        assert!(chat.submit("Go on.").contains("Their answer: yes"));
        chat.prompt("Go on.").reply("Noted.").sync().rewind(2).exchange("no", "Noted.");
        assert_eq!(chat.sync().items(), [ask("declined", DROP), ask("dismissed", RENAME)], "{host:?}");
    }
}

#[test]
fn a_rewind_leaves_what_the_same_command_answered_in_another_conversation() {
    let mut chat = two_questions(Host::ClaudeCode, "What time is it?");
    chat.sync().machine.say("assistant", "🈸 Shall I rotate the keys?");
    let ids = ["orders", "rotate"].map(|words| chat.machine.item(words).id.short());
    let close = Verb::Close { answer: None, chosen: Vec::new(), note: Some("after lunch".to_owned()) };
    settle::settle(&chat.machine.engine, &ids, &close, Caller::Person).unwrap();
    assert!(chat.submit("Go on.").contains("after lunch"));

    chat.prompt("Go on.").reply("Noted.").sync().rewind(2).exchange("Hello again.", "Hello.").sync();

    let agents = agents::agents(&chat.machine.engine, &AgentContext::default(), &Filter::default()).unwrap();
    let unsent = agents.iter().filter(|agent| agent.answer_unsent).map(|agent| agent.conversation.as_str());
    assert_eq!(Vec::from_iter(unsent), ["c"]);
    settle::undo(&chat.machine.engine).unwrap();
    assert!(chat.machine.item("rotate").listed);
}

#[test]
fn an_answer_to_an_undone_question_is_not_passed_on() {
    for host in HOSTS {
        let mut chat = two_questions(host, "no");
        chat.sync();
        chat.machine.answer_yes("orders");
        assert_eq!(chat.rewind(1).exchange("no", "Noted.").stop("Noted."), "", "{host:?}");
    }
}

#[test]
fn a_codex_rollout_finds_its_base_in_the_archive_and_outranks_it() {
    let mut chat = two_questions(Host::Codex, "no");
    let first = chat.sync().file.clone();
    chat.rewind(1).exchange("yes", "Noted.");
    let archive = chat.machine.folder.path().join("archived_sessions");
    fs::create_dir(&archive).unwrap();
    fs::rename(&first, archive.join(first.file_name().unwrap())).unwrap();
    chat.stop("Noted.");
    assert_eq!(chat.sync().items(), agreed(RENAME));
}

#[test]
fn without_its_base_a_codex_rollouts_yes_answers_nothing() {
    let mut chat = two_questions(Host::Codex, "no");
    let first = chat.sync().file.clone();
    chat.rewind(1).exchange("yes", "Noted.");
    fs::remove_file(first).unwrap();
    assert_eq!(chat.sync().items(), [""; 0]);
}

#[test]
fn a_codex_fork_answers_the_question_that_it_inherits() {
    let mut chat = two_questions(Host::Codex, "no");
    chat.sync().fork(1, &THREAD.replace("019", "01a")).exchange("yes", "Noted.");
    let [agreement, accepted] = agreed(RENAME);
    assert_eq!(chat.sync().items(), [agreement, accepted, ask("open", DROP)]);
}

#[test]
fn a_web_chat_follows_the_branch_of_the_newest_export_there_and_back() {
    let mut chat = Chat::new(Host::ClaudeCode);
    let node = |parent: &str, role: &str, time: u32, text: &str| {
        let content = json!({"content_type": "text", "parts": [text]});
        json!({"parent": parent, "message": {"author": {"role": role}, "create_time": 1_700_000_000 + time, "content": content}})
    };
    let mut mapping = json!({"a": node("", "assistant", 0, RENAME), "b": node("a", "user", 1, "no")});
    for (leaf, added) in [
        ("c", node("b", "assistant", 2, DROP)),
        ("d", node("a", "user", 3, "What time is it?")),
        ("e", node("c", "user", 4, "yes")),
    ] {
        mapping[leaf] = added;
        let export = json!([{"id": "chat", "create_time": 1, "current_node": leaf, "mapping": mapping}]);
        fs::write(chat.machine.folder.path().join(format!("{leaf}.json")), export.to_string()).unwrap();
        chat.sync();
    }
    let [agreement, accepted] = agreed(DROP);
    assert_eq!(chat.items(), [agreement, accepted, ask("declined", RENAME)]);
}

#[test]
fn no_agent_is_sent_back_until_the_transcript_shows_what_the_prompt_followed() {
    for host in HOSTS {
        let mut chat = two_questions(host, "What time is it?");
        chat.sync().rewind(1).submit("yes");
        assert_eq!(chat.stop("Noted."), "", "{host:?}");
        assert!(!chat.start().contains("agreement"), "{host:?}");
        let nudge = chat.prompt("yes").reply("Noted.").stop("Noted.");
        assert!(nudge.contains(RENAME) && !nudge.contains(DROP), "{host:?}: {nudge}");
    }
}

#[test]
fn nor_is_it_sent_back_to_an_earlier_agreement_or_an_answer_that_may_be_undone() {
    for reply in ["Very well.", ""] {
        let mut chat = two_questions(Host::ClaudeCode, "yes");
        chat.sync().rewind(1).submit("What time is it?");
        chat.machine.answer_yes("orders");
        assert_eq!(chat.stop(reply), "");
    }
}

#[test]
fn a_prompt_on_disk_is_enough_for_a_nudge_though_the_reply_lags() {
    for host in HOSTS {
        let mut chat = two_questions(host, "no");
        chat.submit("yes");
        assert!(chat.prompt("yes").stop("Noted.").contains(DROP), "{host:?}");
    }
}

#[test]
fn an_answer_that_outruns_the_rewind_quotes_its_question_and_says_when_to_disregard_it() {
    let mut chat = two_questions(Host::ClaudeCode, "no");
    chat.sync();
    chat.machine.answer_yes("orders");
    let told = chat.rewind(1).submit("Tell me about carts.");
    assert!(told.contains(DROP) && told.contains("is not in your conversation, disregard its answer"), "{told}");
    assert!(!(chat.prompt("Tell me about carts.").reply("Noted.").stop("Noted.") + &chat.start()).contains(DROP));
}
