use std::fs::File;
use std::io::{Cursor, Write};

use owed_transcripts::LINE_BYTES_MAX;

use crate::support::{read_bytes, try_read};

fn turn(text: &str, more: &str) -> String {
    format!("{{\"origin\": \"person\", \"text\": \"{text}\"{more}}}\n")
}

#[test]
fn a_long_record_loses_only_the_middle_of_its_strings() {
    let long = turn(&format!("Look:{} Why?", r#" é\"\\ \ud83d ................................"#.repeat(100_000)), "");
    let stored = read_bytes(long + &turn("after", ""));
    let texts: Vec<&str> = stored.turns().map(|turn| turn.text.as_str()).collect();
    assert!(texts[0].starts_with("Look: é\"\\ \u{fffd} ") && texts[0].ends_with("Why?") && texts[0].len() < 2 << 20);
    assert_eq!(texts[1..], ["after"]);
}

#[test]
fn a_long_record_is_cut_between_characters() {
    let stored = read_bytes(turn(&"中".repeat(2 << 20), ""));
    assert!(stored.skipped.is_empty() && !stored.turns().next().unwrap().text.contains(['?', '�']));
}

#[test]
fn a_record_that_stays_too_long_is_passed_over() {
    let long = turn("long", &format!(", \"more\": {}", "1".repeat(LINE_BYTES_MAX)));
    let stored = read_bytes([turn("before", ""), long, turn("after", "")].concat());
    assert_eq!(stored.dialogue(), "person you: before\nperson you: after\nline 2 skipped: longer than 32 MiB\n");
}

#[test]
fn a_record_of_too_many_messages_is_reported() {
    let mapping: Vec<_> = (0..=100_000).map(|id| format!("\"{id}\":0")).collect();
    let stored = read_bytes(format!(r#"[{{"current_node": "0", "mapping": {{{}}}}}]"#, mapping.join(",")));
    assert_eq!(stored.dialogue(), "line 1 skipped: more than 100000 messages in one record\n");
}

#[test]
fn a_reading_of_too_many_fragments_is_reported() {
    let fragments = [r#"{"start": 0, "end": 1, "intent": "approve"}"#; 1001].join(",");
    let stored = read_bytes(turn("Hi.", "") + &turn("yes", &format!(r#", "reading": {{"fragments": [{fragments}]}}"#)));
    assert_eq!(
        stored.dialogue(),
        "person you: Hi.\nline 2 skipped: `reading` has more than 1000 fragments and pointers\n"
    );
}

#[test]
fn a_reply_of_very_many_blocks_keeps_both_ends() {
    let blocks: Vec<_> = (0..90_000).map(|number| format!(r#"{{"type":"text","text":"Block {number}."}}"#)).collect();
    let message = format!(r#"{{"role":"assistant","content":[{}]}}"#, blocks.join(","));
    let stored = read_bytes(format!(r#"{{"type":"assistant","uuid":"1","sessionId":"s","message":{message}}}"#));
    let text = &stored.turns().next().unwrap().text;
    assert!(text.starts_with("Block 0.\n\nBlock 1.") && text.ends_with("Block 89999."));
}

#[test]
fn a_bomb_is_refused() {
    let pack = |text: &str| zstd::encode_all(text.as_bytes(), 1).unwrap();
    let bomb = [pack(&format!("[{}", turn("Hi.", ""))), pack(&" ".repeat(1 << 20)).repeat(1000)].concat();
    assert!(try_read("bomb.zst", bomb).unwrap_err().to_string().contains("unpacks to over 200 times its size"));
}

#[test]
fn what_is_packed_past_a_limit_gives_no_turn_before_it_is_refused() {
    let many = |text: &str| text.repeat((1 << 20) / text.len());
    let pack = |text: &str| zstd::encode_all(text.as_bytes(), 1).unwrap();
    let turns = pack(&many(&turn("Shall I split it?", "")));
    let mut wide = zstd::Encoder::new(Vec::new(), 1).unwrap();
    wide.window_log(27).unwrap();
    wide.write_all(turn("Hi.", "").as_bytes()).unwrap();
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file("conversations.json", zip::write::SimpleFileOptions::default()).unwrap();
    archive.write_all(format!("[{},", crate::exports::claude_ai()).as_bytes()).unwrap();
    (0..48).for_each(|_| archive.write_all(many(" ").as_bytes()).unwrap());

    for (packed, is_zip, cause) in [
        (turns.repeat(64), false, "unpacks to over 200 times"),
        ([turns, wide.finish().unwrap()].concat(), false, "a window of over 32 MiB"),
        (archive.finish().unwrap().into_inner(), true, "unpacks to over 200 times"),
    ] {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, &packed).unwrap();
        let as_stream = (!is_zip).then(|| owed_hosts::open_stream("input", Cursor::new(packed)));
        for opened in as_stream.into_iter().chain([owed_hosts::open(file.path(), None)]) {
            let refusal = opened.err().unwrap().to_string();
            assert!(refusal.contains(cause), "{refusal}");
        }
    }
}

#[test]
#[cfg(unix)] // Elsewhere the file would not be sparse.
fn a_huge_file_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    File::set_len(file.as_file(), 17 << 30).unwrap();
    assert!(owed_hosts::open(file.path(), None).err().unwrap().to_string().contains("larger than 16 GiB"));
}
