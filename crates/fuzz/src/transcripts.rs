//! Transcripts: as a stream, as a file that grows, in a zip archive, in OpenCode's database, and all the way to a ledger.

use std::fs;
use std::io::{Cursor, Write};
use std::sync::LazyLock;

use owed_app::settings::WatchSettings;
use owed_engine::Input;
use owed_explain::{LoadedPatterns, TurnJudge};
use owed_transcripts::{Error, Transcript};
use rusqlite::Connection;
use zip::CompressionMethod::{Deflated, Stored};
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::{saved, text};

pub(crate) const SAMPLES: [&str; 22] = [
    include_str!("../../app/demo/billing.jsonl"),
    include_str!("../../app/demo/search.jsonl"),
    include_str!("../seeds/native.jsonl"),
    include_str!("../seeds/hosts/aider.md"),
    include_str!("../seeds/hosts/chatgpt.json"),
    include_str!("../seeds/hosts/claude-code.jsonl"),
    include_str!("../seeds/hosts/cline-extension.json"),
    include_str!("../seeds/hosts/cline.json"),
    include_str!("../seeds/hosts/codex.jsonl"),
    include_str!("../seeds/hosts/copilot-cli.jsonl"),
    include_str!("../seeds/hosts/cursor.jsonl"),
    include_str!("../seeds/hosts/droid.jsonl"),
    include_str!("../seeds/hosts/gemini-cli.jsonl"),
    include_str!("../seeds/hosts/messages.jsonl"),
    include_str!("../seeds/hosts/opencode.json"),
    include_str!("../seeds/hosts/pi.jsonl"),
    include_str!("../seeds/hosts/qwen-code.jsonl"),
    include_str!("../seeds/hosts/specstory.md"),
    include_str!("../seeds/hosts/vscode-chat.json"),
    include_str!("../seeds/hosts/vscode-chat.jsonl"),
    EXPORT,
    "User: Tidy it up.\nAssistant: Shall I split it too?\nUser: yes\n",
];
const EXPORT: &str =
    r#"[{"uuid": "c", "chat_messages": [{"uuid": "1", "sender": "assistant", "text": "Shall I split it?"}]}]"#;

/// Where hosts keep a transcript, and the file beside it that says more.
const PLACES: [(&str, &str); 6] = [
    ("sessions/s1/s1.messages.json", "sessions/s1/s1.json"),
    ("0a/chatSessions/s1.jsonl", "0a/workspace.json"),
    ("sessions/s1.jsonl", "sessions/s1.settings.json"),
    (".cursor/projects/shop/agent-transcripts/c1/c1.jsonl", ".cursor/chats/0a/c1/meta.json"),
    (".codex/sessions/2026/03/01/rollout-s1.jsonl", ".codex/session_index.jsonl"),
    ("tmp/shop/chats/session-s1.jsonl", "tmp/shop/.project_root"),
];
const SIDE_FILE: &str = r#"{"id": "s1", "thread_name": "Totals", "source": "cli", "interactive": false, "cwd": "/shop", "folder": "file:///c%3A/my%20shop", "tags": [{"name": "exec"}]}"#;

const TABLES: &str = "
    CREATE TABLE session (id, parent_id, title, permission);
    CREATE TABLE message (id, session_id, time_created, data);
    CREATE TABLE part (id, message_id, type, data);
    CREATE TABLE session_message (id, session_id, type, data, seq);";
/// One row a line: its table, then four columns.
const ROWS: &str = include_str!("../seeds/opencode.tsv");

pub(crate) fn stream(bytes: &[u8]) -> bool {
    has_turns(owed_hosts::open_stream("input", Cursor::new(bytes.to_vec())))
}

pub(crate) fn file(bytes: &[u8]) -> bool {
    has_turns(owed_hosts::open(saved(bytes).path(), None))
}

/// A place's number, a transcript and its side file. The transcript is read in part, and then from that cursor.
pub(crate) fn growing(bytes: &[u8]) -> bool {
    let Some((&place, bytes)) = bytes.split_first() else { return false };
    let mut parts = bytes.splitn(2, |&byte| byte == 0);
    let [whole, side] = [(); 2].map(|()| parts.next().unwrap_or_default());
    let (home, (name, side_name)) = (tempfile::tempdir().unwrap(), PLACES[usize::from(place) % PLACES.len()]);
    let save = |name: &str, bytes: &[u8]| {
        fs::create_dir_all(home.path().join(name).parent().unwrap()).unwrap();
        fs::write(home.path().join(name), bytes).unwrap();
    };
    save(side_name, side);
    let (mut cursor, mut turns) = ("null".to_owned(), 0);
    for length in [whole.len() * usize::from(place) / 256, whole.len()] {
        save(name, &whole[..length]);
        let opened = owed_hosts::open(&home.path().join(name), serde_json::from_str(&cursor).unwrap());
        let Ok(mut transcript) = opened else { continue };
        while let Ok(Some(batch)) = transcript.next_batch() {
            turns += batch.parts.iter().map(|part| part.turns.len()).sum::<usize>();
            cursor = serde_json::to_string(&batch.cursor).unwrap();
        }
    }
    turns > 0
}

pub(crate) fn with_side_files() -> Vec<Vec<u8>> {
    let seed = |(place, sample): (u8, &str)| [&[place], sample.as_bytes(), b"\0", SIDE_FILE.as_bytes()].concat();
    (128..).zip(SAMPLES).map(seed).collect()
}

/// Most damage to the file stops in SQLite, so an input may also be the rows of a sound one.
pub(crate) fn database(bytes: &[u8]) -> bool {
    if bytes.starts_with(b"SQLite") { file(bytes) } else { file(&database_of(&text(bytes))) }
}

pub(crate) fn ledger(bytes: &[u8]) -> bool {
    static PATTERNS: LazyLock<LoadedPatterns> = LazyLock::new(|| LoadedPatterns::load(&[]));
    let input = Input::Stream { name: "input".to_owned(), bytes: Box::new(Cursor::new(bytes.to_vec())) };
    let watch = WatchSettings::default();
    let read = owed_explain::read(vec![input], false, TurnJudge::new(&PATTERNS, None, &watch).unwrap());
    read.is_ok_and(|(conversations, _)| serde_json::to_string(&conversations).unwrap() != "[]")
}

fn has_turns(transcript: Result<Transcript, Error>) -> bool {
    let (Ok(mut transcript), mut turns) = (transcript, 0) else { return false };
    while let Ok(Some(batch)) = transcript.next_batch() {
        assert!(batch.parts.iter().all(|part| part.turns.is_sorted_by_key(|turn| turn.provisional)));
        turns += batch.parts.iter().map(|part| part.turns.len()).sum::<usize>();
    }
    turns > 0
}

pub(crate) fn archives() -> Vec<Vec<u8>> {
    let archive = |(method, is_large)| {
        let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
        let options = SimpleFileOptions::default().compression_method(method).large_file(is_large);
        for name in ["user.json", "export/conversations-000.json", "export/conversations-001.json"] {
            archive.start_file(name, options).unwrap();
            archive.write_all(EXPORT.as_bytes()).unwrap();
        }
        archive.finish().unwrap().into_inner()
    };
    [(Stored, false), (Deflated, true)].map(archive).into()
}

pub(crate) fn databases() -> Vec<Vec<u8>> {
    vec![ROWS.into(), database_of(ROWS)]
}

fn database_of(rows: &str) -> Vec<u8> {
    let file = saved(b"");
    let database = Connection::open(file.path()).unwrap();
    database.execute_batch(&format!("PRAGMA page_size = 512; PRAGMA synchronous = OFF; BEGIN; {TABLES}")).unwrap();
    for row in rows.lines() {
        let [table, id, parent, third, data] = row.splitn(5, '\t').collect::<Vec<_>>()[..] else { continue };
        let values = match table {
            "session" | "message" | "part" => "?, ?, ?, ?",
            "session_message" => "?, ?, ?, ?, 0",
            _ => continue,
        };
        database.execute(&format!("INSERT INTO {table} VALUES ({values})"), [id, parent, third, data]).unwrap();
    }
    database.execute_batch("COMMIT").unwrap();
    fs::read(file).unwrap()
}
