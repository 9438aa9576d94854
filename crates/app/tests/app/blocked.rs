//! A prompt that a hook told of, and that never reached the agent.

use serde_json::json;

use crate::chat::{Chat, DROP, HOSTS, Host, agreed, ask};

fn blocked(host: Host, prompt: &str) -> Chat {
    let mut chat = Chat::new(host);
    chat.exchange("Hello.", DROP).sync().submit(prompt);
    chat
}

#[test]
fn it_is_no_consent_and_the_next_brief_still_has_the_question() {
    for host in HOSTS {
        let chat = blocked(host, "yes");
        assert_eq!(chat.items(), [ask("answered", DROP)], "{host:?}");
        let brief = chat.start();
        assert!(brief.contains("not answered") && !brief.contains("agreement"), "{host:?}: {brief}");
        assert!(!blocked(host, "🈲 Never push to main.").start().contains("rule"), "{host:?}");
    }
}

#[test]
fn the_next_prompt_answers_in_its_place() {
    for host in HOSTS {
        let mut chat = blocked(host, "yes");
        chat.submit("no");
        assert_eq!(chat.items(), [ask("declined", DROP)], "{host:?}");
    }
}

#[test]
fn a_reply_to_something_else_does_not_bear_it_out() {
    for host in HOSTS {
        let mut chat = blocked(host, "yes");
        assert_eq!(chat.machine_prompt("The build ended.").stop("Noted."), "", "{host:?}");
        assert_eq!(chat.items(), [ask("open", DROP)], "{host:?}");
    }
}

#[test]
fn the_question_comes_back_to_the_list_though_nothing_more_happens() {
    for host in HOSTS {
        assert_eq!(blocked(host, "yes").sync().sync().items(), [ask("open", DROP)], "{host:?}");
    }
}

#[test]
fn a_queued_yes_is_consent_only_once_it_is_delivered() {
    let mut chat = Chat::new(Host::ClaudeCode);
    let call = json!({"type": "tool_use", "id": "call", "name": "Read"});
    let message = json!({"content": [{"type": "text", "text": "🈸 Which store?\n1. Files\n2. SQLite"}, call]});
    chat.prompt("Hello.").write(json!({"type": "assistant", "uuid": "a", "message": message}));
    chat.write(json!({"type": "queue-operation", "operation": "enqueue", "content": "2"}));
    assert!(!chat.start().contains("agreement"));

    chat.write(json!({"type": "queue-operation", "operation": "remove", "content": "2"}));
    assert!(chat.reply("Noted.").start().contains("agreement"));
}

#[test]
fn its_own_reply_bears_a_prompt_out_only_where_there_is_no_transcript() {
    let mut chat = Chat::new(Host::ClaudeCode);
    chat.stop(DROP);
    chat.submit("yes");
    assert!(chat.stop("Noted.").contains(DROP));
    assert_eq!(chat.items(), agreed(DROP));

    let chat = blocked(Host::ClaudeCode, "yes");
    assert_eq!(chat.stop("Noted."), "");
    assert_eq!(chat.items(), [ask("answered", DROP)]);
}
