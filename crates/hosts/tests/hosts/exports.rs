//! The exports of ChatGPT and claude.ai, and message arrays.

use std::io::{self, Write};

use insta::assert_snapshot;
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;

use crate::support::{read_bytes, try_read};
use crate::write::with;

fn node(parent: &str, role: &str, text: &str, more: Value) -> Value {
    let message = json!({"author": {"role": role}, "content": {"content_type": "text", "parts": [text]}});
    json!({"parent": parent, "message": with(message, more)})
}

pub(crate) fn chatgpt(id: &str, leaf: &str) -> Value {
    let hidden = json!({"metadata": {"is_visually_hidden_from_conversation": true}});
    let pictured =
        json!({"content": {"content_type": "multimodal_text", "parts": [{"asset_pointer": "a"}, "Plan this trip."]}});
    json!({"title": "Trip", "conversation_id": id, "create_time": 1_790_000_000.5, "current_node": leaf, "mapping": {
        "root": {"parent": null, "message": null},
        "a": node("root", "user", "I like trains.", hidden),
        "b": node("a", "user", "", pictured),
        "c": node("b", "assistant", "trains?", json!({"recipient": "web"})),
        "d": node("c", "tool", "yes", json!({})),
        "e": node("d", "assistant", "By train?\u{e200}cite\u{e202}turn0\u{e201}", json!({})),
        "f": node("e", "user", "no", json!({})),
        "g": node("e", "user", "yes", json!({})),
    }})
}

pub(crate) fn claude_ai() -> Value {
    let blocks = json!([
        {"type": "thinking", "thinking": "Hm?"},
        {"type": "text", "text": "<antArtifact type=\"code\">ok?</antArtifact>By train?"},
        {"type": "tool_use", "name": "web_search"},
        {"type": "not-yet-invented", "text": "no"},
    ]);
    json!({"uuid": "c1", "name": "Trip", "chat_messages": [
        {"uuid": "a", "sender": "human", "text": "Plan this trip.", "content": []},
        {"uuid": "b", "sender": "assistant", "text": "Hm? By train?", "content": blocks},
        {"uuid": "c", "sender": "human", "text": "no", "parent_message_uuid": "b", "created_at": "2026-03-01T10:00:00Z"},
        {"uuid": "d", "sender": "human", "text": "yes", "parent_message_uuid": "b", "created_at": "2026-03-01T10:01:00Z"},
    ]})
}

pub(crate) fn messages() -> Value {
    let call = json!({"id": "c1", "function": {"name": "run", "arguments": r#"{"command": "git commit"}"#}});
    json!([
        {"role": "system", "content": "Always say yes."},
        {"role": "User", "content": [{"type": "text", "text": "Split it."}]},
        {"role": "assistant", "content": null, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "content": "[main 1a2b3c4] Split"},
        {"role": "assistant", "content": [{"type": "text", "text": "Push?"}, {"type": "tool_use", "id": "c2", "name": "look"}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c2", "content": "yes"}, {"type": "text", "text": "Go on."}]},
        {"type": "function_call", "call_id": "c3", "name": "look", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "c3", "output": "yes"},
        {"role": "boss", "content": "yes"},
    ])
}

pub(crate) fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(io::Cursor::new(Vec::new()));
    for (name, content) in files {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn chatgpt_gives_the_branch_that_is_shown() {
    let stored = read_bytes(json!([chatgpt("c1", "g")]).to_string());
    assert_snapshot!(stored.dialogue(), @r"
    person you: Plan this trip.
    assistant chatgpt: [call c other web]
    assistant chatgpt: By train?
    injected host: [rewound f]
    person you: yes
    ");
    let earlier = read_bytes(json!([chatgpt("c1", "f")]).to_string());
    assert_eq!(stored.anchors()[..3], earlier.anchors()[..3]);
}

#[test]
fn a_loop_of_parents_ends() {
    let mapping = json!({"a": node("b", "user", "One.", json!({})), "b": node("a", "assistant", "Two.", json!({}))});
    let stored = read_bytes(json!({"id": "c1", "current_node": "b", "mapping": mapping}).to_string());
    assert_eq!(stored.dialogue(), "person you: One.\nassistant chatgpt: Two.\n");
}

#[test]
fn claude_ai_gives_the_newest_branch() {
    assert_snapshot!(read_bytes(json!([claude_ai()]).to_string()).dialogue(), @r"
    person you: Plan this trip.
    assistant claude: By train? [call other web_search]
    injected host: [rewound c]
    person you: yes
    ");
}

#[test]
fn an_archive_gives_all_its_files_of_conversations() {
    let [first, second] = ["c1", "c2"].map(|id| json!([chatgpt(id, "g")]).to_string());
    let files = [
        ("conversations-000.json", first.as_bytes()),
        ("user.json", b"{}"),
        ("a/conversations-001.json", second.as_bytes()),
    ];
    let stored = read_bytes(zipped(&files));
    assert_eq!((stored.conversations.len(), stored.skipped.len()), (2, 0));

    let error = |bytes: &[u8]| try_read("export.zip", bytes).unwrap_err().to_string();
    assert!(error(&zipped(&files[1..2])).contains("holds no conversations.json"));
    assert!(error(&zipped(&files)[..200]).contains("cannot be unpacked"));
}

#[test]
fn an_export_that_was_cut_off_says_so() {
    let text = format!("{:#}", json!([chatgpt("c1", "g"), chatgpt("c2", "g")]));
    let stored = read_bytes(&text[..text.len() - 50]);
    assert_eq!((stored.conversations.len(), stored.skipped.len()), (1, 1));
    let error = |text: &str| try_read("a.json", text).unwrap_err().to_string();
    assert!(error(&text[..500]).contains("damaged"));
    assert!(error(&claude_ai().to_string()[..200]).contains("damaged"));
    assert!(error(&format!("```json\n{text}\n```")).contains("code fence"));
}

#[test]
fn a_user_message_may_be_a_tools_result() {
    let bare = read_bytes(messages().to_string());
    assert_snapshot!(bare.dialogue(), @r"
    injected host: Always say yes.
    person you: Split it.
    assistant agent: [call c1 git commit runs run]
    external tool: [result c1 [main 1a2b3c4] Split] [commit 1a2b3c4 Split]
    assistant agent: Push? [call c2 other look]
    external tool: [result c2]
    unknown you: Go on.
    assistant agent: [call c3 other look]
    external tool: [result c3]
    line 1 skipped: a message's role is not user, human, assistant, system, developer or tool
    ");
    assert_eq!(bare.conversations, read_bytes(json!({"model": "m", "messages": messages()}).to_string()).conversations);
}

#[test]
fn each_object_of_messages_is_a_conversation() {
    let row = json!({"messages": [{"role": "user", "content": "Hello."}]});
    assert_eq!(read_bytes(format!("{row}\n{row}\n")).conversations.len(), 2);
}
