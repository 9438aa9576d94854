use insta::assert_snapshot;
use owed_transcripts::Error;
use serde_json::json;

use crate::support::{jsonl, read_bytes, try_read};
use crate::write::claude::*;
use crate::write::with;

fn typed(escaped: &str) -> String {
    format!(r#"{{"type":"user","sessionId":"s1","message":{{"content":"{escaped}"}}}}"#)
}

#[test]
fn damage_costs_one_line_at_most() {
    let odd_shapes =
        with(user("odd shapes"), json!({"sessionId": 4, "isMeta": "no", "origin": [], "cwd": {}, "timestamp": false}));
    let lines = [
        "not JSON".to_owned(),
        typed(r"half \ud83d, whole \ud83d\ude00, half \ude00, none \\ud83d"),
        format!(r#"{{"type":"progress","data":{{}}}}{}"#, typed("second on its line")),
        typed("line\u{2028}separator"),
        typed("torn")[..30].to_owned(),
        r#"{"type":"not-yet-invented"}"#.to_owned(),
        "[1, 2]".to_owned(),
        odd_shapes.to_string(),
        format!(r#"{{"deep":{}{},{}"#, "[".repeat(100_000), "]".repeat(100_000), &typed("beside deep nesting")[1..]),
        format!("\0\0{}", typed("bad byte: #")),
        typed("still being written")[..60].to_owned(),
    ];
    let bytes: Vec<u8> = lines.join("\n").bytes().map(|byte| if byte == b'#' { 0xff } else { byte }).collect();
    assert_snapshot!(read_bytes(bytes).dialogue(), @r"
    person you: half �, whole 😀, half �, none \ud83d
    person you: second on its line
    person you: line␤separator
    person you: odd shapes
    person you: beside deep nesting
    person you: bad byte: �
    line 1 skipped: not a whole JSON record
    line 5 skipped: not a whole JSON record
    line 6 skipped: a kind of record that this version does not know
    line 7 skipped: not a whole JSON record
    line 10 skipped: only its bytes that are not UTF-8, which read as `�`; save the file as UTF-8
    ");
}

#[test]
fn a_file_with_no_dialogue_yet_gives_nothing() {
    let bookkeeping = jsonl(&session([json!({"type": "progress"}), queue("enqueue", Some("Hello."))]));
    let codex_header = jsonl(&[crate::write::codex::meta("t1", json!({}))]);
    for start in [
        "",
        "\n",
        "\u{feff}",
        r#"{"type":"us"#,
        "{\"type\":\"new\",\"sessionId\":\"s1\"}\n{",
        &bookkeeping,
        &codex_header,
    ] {
        let stored = read_bytes(start);
        assert!(stored.conversations.is_empty() && stored.skipped.is_empty(), "{start}");
    }
}

#[test]
fn other_files_are_refused_by_name() {
    let many_lines = "{\"level\": \"info\"}\n".repeat(1000);
    let others: [&[u8]; 6] =
        [b"Dear diary", b"{\n  \"name\": \"shop\"\n}\n", b"{}", b"[1]", b"\x89PNG\r\n\x1a\n\0", many_lines.as_bytes()];
    for other in others {
        let error = try_read("notes.jsonl", other).unwrap_err().to_string();
        assert!(error.contains("notes.jsonl is not a transcript") && error.contains("Claude Code, Codex"), "{error}");
    }
    assert!(matches!(try_read("wide.jsonl", b"{\0\"\0"), Err(Error::Utf16 { .. })));
    assert!(matches!(
        try_read("broken.zst", b"\x28\xb5\x2f\xfd\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff"),
        Err(Error::Io { .. })
    ));
}

#[test]
fn a_long_paste_keeps_both_ends() {
    let stored = read_bytes(typed(&format!("Look: {} Why?", "é ".repeat(200_000))));
    let text = &stored.turns().next().unwrap().text;
    assert!(text.starts_with("Look:") && text.ends_with("Why?") && text.len() < 300_000);
}
