//! Every format, as people save it and as accidents leave it.

use std::io;

use owed_transcripts::{SkipReason, Skipped};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::support::{Stored, jsonl, read_bytes, read_in_pieces, try_read};
use crate::{
    aider, cline, copilot_chat, copilot_cli, cursor, droid, exports, markdown, opencode, pi, pieces, qwen_code,
};

fn json_samples() -> Vec<Vec<Value>> {
    let documents = [
        opencode::export(json!({})),
        exports::chatgpt("c1", "g"),
        exports::claude_ai(),
        cline::sample(),
        copilot_chat::sample(),
    ];
    let logs = [pi::sample(), droid::sample(), qwen_code::sample(), copilot_cli::sample()];
    let messages = exports::messages().as_array().unwrap().clone();
    pieces::logs().into_iter().chain(logs).chain(documents.map(|document| vec![document])).chain([messages]).collect()
}

fn samples() -> Vec<String> {
    let others = [aider::sample(), jsonl(&cursor::sample()), cline::older_sample().to_string()];
    let texts = [markdown::SPECSTORY, markdown::PASTED].map(str::to_owned).into_iter().chain(others);
    let laid_out = format!("{:#}", json!([exports::chatgpt("c1", "g"), exports::chatgpt("c2", "f")]));
    json_samples().iter().map(|records| jsonl(records)).chain(texts).chain([laid_out]).collect()
}

#[test]
fn encodings_and_line_endings_change_nothing() {
    for text in samples() {
        let plain = read_bytes(&text).conversations;
        assert!(!plain.is_empty(), "{text}");
        let marked = format!("\u{feff}\r\n\r\n{}\r\n", text.replace('\n', "\r\n"));
        let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
        let packed = zstd::encode_all(&utf16(u16::to_le_bytes)[..], 1).unwrap();
        for saved in [utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), packed, marked.clone().into_bytes()] {
            assert_eq!(read_bytes(saved).conversations, plain, "{text}");
        }
    }
}

#[test]
fn a_paste_is_read_with_odd_spaces_and_colours_in_any_of_its_labels() {
    for (person, agent) in [("You said:", "ChatGPT said:"), ("User:", "Assistant:"), ("## User", "## Assistant")] {
        let chat = |labels: [&str; 3]| {
            let [first, second, third] = labels;
            read_bytes(format!("{first}\nTidy\u{a0}it.\n{second}\nShall I split it?\n{third}\nyes\n")).dialogue()
        };
        let plain = chat([person, agent, person]);
        assert!(plain.lines().count() == 3 && plain.contains("Tidy\u{a0}it."), "{plain}");
        let spoilers: [fn(&str) -> String; 6] = [
            |label| label.replace(' ', "\u{a0}"),
            |label| label.replace(' ', "\u{202f}").replace(':', "\u{a0}:"),
            |label| format!("\u{200b}{label}\u{a0}"),
            |label| format!("\x1b[1;32m{label}\x1b[0m"),
            |label| format!("\x1b[38:5:208m{}", label.replace(':', "\x1b[m:")),
            |label| format!("\x1b[2K\x1b[1m{label}\x1b(B\x1b[m"),
        ];
        for (spoil, place) in spoilers.into_iter().flat_map(|spoil| [0, 1, 2].map(|place| (spoil, place))) {
            let mut labels = [person, agent, person];
            let spoilt = spoil(labels[place]);
            labels[place] = &spoilt;
            assert_eq!(chat(labels), plain, "{labels:?}");
        }
    }
}

#[test]
fn a_paste_in_windows_1252_is_refused_with_the_line_and_the_remedy() {
    let error = try_read("chat.txt", b"User: Tidy it.\r\n\r\nAssistant: I\x92ll do it tomorrow.\r\n").unwrap_err();
    let error = error.to_string();
    assert!(
        error.starts_with("line 3 of") && error.ends_with("chat.txt is not UTF-8: save the file as UTF-8"),
        "{error}"
    );
}

#[test]
fn a_line_in_windows_1252_is_read_and_reported_and_costs_no_other() {
    let turn = |text: &[u8]| [br#"{"origin": "assistant", "text": ""#, text, br#""}"#].concat();
    let lines = [turn(b"I\x92ll do it."), turn("I’ll test it.".as_bytes()), turn(b"Caf\xe9?")];
    let stored = read_bytes(lines.join(&b'\n'));
    let texts: Vec<&str> = stored.turns().map(|turn| turn.text.as_str()).collect();
    assert_eq!(texts, ["I�ll do it.", "I’ll test it.", "Caf�?"]);
    assert_eq!(stored.skipped, [1, 3].map(|line| Skipped { line, reason: SkipReason::NotUtf8 }));
}

#[test]
fn a_growing_file_resumes_anywhere_in_any_encoding() {
    let turns = ["Déjà vu?", "I’ll see. 🈸"].map(|text| json!({"origin": "assistant", "text": text}));
    let marked = format!("\u{feff}{}", jsonl(&turns).replace('\n', "\r\n"));
    let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (saved, unit_bytes) in [(marked.as_bytes(), 1), (&utf16, 2)] {
        let stored = read_in_pieces(saved, (0..saved.len()).step_by(unit_bytes).collect());
        assert_eq!((stored.conversations, stored.skipped), (read_bytes(jsonl(&turns)).conversations, Vec::new()));
    }
}

#[test]
fn the_layout_of_json_changes_nothing() {
    for records in json_samples() {
        let plain = read_bytes(jsonl(&records)).conversations;
        let each_laid_out: String = records.iter().map(|record| format!("{record:#}\n")).collect();
        let without_line_feeds = jsonl(&records).replace('\n', "\r") + "\n";
        for saved in [without_line_feeds, each_laid_out, format!("{:#}", json!(records)), json!(records).to_string()] {
            assert_eq!(read_bytes(&saved).conversations, plain, "{saved}");
        }
    }
}

#[test]
fn the_letter_case_of_a_blocks_kind_changes_nothing() {
    for text in json_samples().iter().map(|records| jsonl(records)) {
        let shouted =
            text.replace(r#"type":"text""#, r#"type":"TEXT""#).replace(r#"type":"gemini""#, r#"type":"Gemini""#);
        assert_eq!(read_bytes(&shouted).conversations, read_bytes(&text).conversations, "{shouted}");
    }
}

/// What means something to one parser or another.
const TOKENS: &[&str] = &[
    "",
    "\"",
    "\\",
    "\\ud83d",
    "{",
    "}",
    "[",
    "]",
    ",",
    ":",
    "null",
    "-1e999",
    "9223372036854775807",
    "é",
    "🈸",
    "\0",
    "\n",
    "\r",
    " ",
    "`",
    "```",
    "**",
    "_**",
    "#",
    "<",
    ">",
    "(",
    "\nUser:",
    "\n<tool-use",
    "</tool-use>\n",
    "/",
    "=",
];

fn mutate(mut bytes: Vec<u8>, edits: Vec<(Index, usize, &str, Option<Index>)>) -> Vec<u8> {
    for (place, length, token, source) in edits {
        let stretch =
            |start: Index| start.index(bytes.len() + 1)..(start.index(bytes.len() + 1) + length).min(bytes.len());
        let copied = source.map(|source| bytes[stretch(source)].to_vec()).unwrap_or_default();
        bytes.splice(stretch(place), token.bytes().chain(copied));
    }
    bytes
}

// `PROPTEST_CASES=1000000` makes a fuzzing run of these.
proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn damage_gives_turns_or_a_named_error(
        text in select(samples()),
        edits in prop::collection::vec(
            (any::<Index>(), prop_oneof![0..2_usize, 0..40_usize], select(TOKENS), any::<Option<Index>>()),
            1..6,
        ),
    ) {
        let mut stored = Stored::default();
        let damaged = io::Cursor::new(mutate(text.into_bytes(), edits));
        if let Err(error) = owed_hosts::open_stream("sample", damaged).and_then(|transcript| stored.take(transcript)) {
            prop_assert!(error.to_string().contains("sample"));
        }
    }

    #[test]
    fn a_value_of_any_shape_may_stand_anywhere(
        records in select(json_samples()),
        edits in prop::collection::vec((any::<[Index; 8]>(), 2..8_usize, odd_value()), 1..6),
    ) {
        let mut records = json!(records);
        for (path, depth, value) in edits {
            *path[..depth].iter().fold(&mut records, child) = value;
        }
        let text = io::Cursor::new(records.to_string());
        if let Ok(transcript) = owed_hosts::open_stream("sample", text) {
            prop_assert!(Stored::default().take(transcript).is_ok());
        }
    }
}

fn odd_value() -> impl Strategy<Value = Value> {
    let text = prop::collection::vec(select(TOKENS), 0..6).prop_map(|tokens| json!(tokens.concat()));
    let others = json!([null, true, 0, -1, 1e300, i64::MAX, i64::MIN, [], {}, [[]], [null, {}], "a", "e", "user"]);
    prop_oneof![text, select(others.as_array().unwrap().clone())]
}

fn child<'a>(value: &'a mut Value, index: &Index) -> &'a mut Value {
    let count = value.as_array().map(Vec::len).or(value.as_object().map(|fields| fields.len())).unwrap_or_default();
    match (count, value) {
        (1.., Value::Array(elements)) => &mut elements[index.index(count)],
        (1.., Value::Object(fields)) => fields.values_mut().nth(index.index(count)).unwrap(),
        (_, leaf) => leaf,
    }
}
