//! Real transcripts.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use owed_hosts::{find, prompt_anchor};
use owed_ledger::{Event, Format, Origin};
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::support::{Stored, read_bytes, read_in_pieces};

fn shared(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("OWED_SHARED").expect("OWED_SHARED names the reference folder")).join(path)
}

fn real_files() -> Vec<(Format, PathBuf)> {
    let folders = [Format::named("claude-code"), Format::named("codex"), Format::named("gemini-cli")]
        .map(|format| (format, format!("conversations/{}", format.name())));
    let files = |(format, folder): (Format, String)| {
        let files = find(&shared(&folder)).files;
        assert!(!files.is_empty(), "{folder}");
        files.into_iter().map(move |file| (format, file))
    };
    folders.into_iter().chain([(Format::NATIVE, "notebook".to_owned())]).flat_map(files).collect()
}

fn read(path: &str) -> Stored {
    read_bytes(fs::read(shared(path)).unwrap())
}

#[test]
#[ignore = "needs OWED_SHARED"]
fn conformance_exports_are_found_and_read_whole() {
    for format in [
        Format::named("opencode"),
        Format::named("specstory"),
        Format::named("chatgpt-export"),
        Format::named("claude-ai-export"),
        Format::named("messages-array"),
    ] {
        let files = find(&shared(&format!("conversations/{}", format.name()))).files;
        assert!(!files.is_empty(), "{format:?}");
        for path in files {
            let stored = read_bytes(fs::read(&path).unwrap());
            assert_eq!((stored.conversation().format, &stored.skipped[..]), (format, &[][..]), "{path:?}");
            for origin in [Origin::Person, Origin::Assistant] {
                assert!(stored.turns().any(|turn| turn.origin == origin), "{path:?}");
            }
            assert!(stored.turns().all(|turn| turn.at.is_some()), "{path:?}");
            let ids: BTreeSet<_> = stored.turns().map(|turn| &turn.id).collect();
            assert_eq!(ids.len(), stored.turns().count(), "{path:?}");
        }
    }
}

#[test]
#[ignore = "needs OWED_SHARED"]
fn conformance_every_file_reads_the_same_in_pieces() {
    for (format, path) in real_files() {
        let bytes = fs::read(&path).unwrap();
        let whole = read_bytes(&bytes);
        assert_eq!((whole.conversation().format, &whole.skipped[..]), (format, &[][..]), "{path:?}");
        assert!(whole.turns().any(|turn| turn.origin == Origin::Assistant), "{path:?}");
        assert!(serde_json::to_string(&whole.cursor).unwrap().len() < 16 << 10, "{path:?}");
        assert!(whole.turns().all(|turn| turn.at.is_some()), "{path:?}");
        assert_eq!(
            whole.turns().map(|turn| &turn.id).collect::<BTreeSet<_>>().len(),
            whole.turns().count(),
            "{path:?}"
        );

        let anywhere = (0..200).map(|seed| xxh3_64_with_seed(b"cut", seed) as usize % bytes.len());
        let before_newlines = memchr::memchr_iter(b'\n', &bytes).step_by(7).take(300);
        let cuts = anywhere.chain(before_newlines).chain([bytes.len()]).collect();
        assert!(read_in_pieces(&bytes, cuts) == whole, "{path:?}");
    }
}

#[test]
#[ignore = "needs OWED_SHARED"]
fn conformance_only_copies_share_an_anchor() {
    let mut first_seen = BTreeMap::new();
    let mut copies = 0;
    for (_, path) in real_files().into_iter().filter(|(format, _)| *format != Format::NATIVE) {
        for turn in read_bytes(fs::read(&path).unwrap()).turns() {
            let (file, id) = first_seen.entry(format!("{:?}", turn.anchor)).or_insert((path.clone(), turn.id.clone()));
            if *file != path {
                assert_eq!(*id, turn.id, "{file:?} and {path:?}");
                copies += 1;
            }
        }
    }
    assert_eq!(copies, read("conversations/claude-code/19.jsonl").turns().count(), "it is a copy of the start of 18");
}

#[test]
#[ignore = "needs OWED_SHARED"]
fn conformance_hooks_and_transcripts_agree() {
    for (hooks, transcript, origin) in [
        ("claude-code-interactive", "claude-code/current-interactive", Origin::Person),
        ("claude-code-headless", "claude-code/current-headless", Origin::Unknown),
        ("codex-exec", "codex/current-exec", Origin::Unknown),
    ] {
        let stored = read(&format!("conversations/{transcript}.jsonl"));
        let samples = fs::read_to_string(shared(&format!("hosts/samples/{hooks}-hooks.jsonl"))).unwrap();
        let mut prompts = 0;
        for payload in samples.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
            let (words, origin) = match payload["hook_event_name"].as_str() {
                Some("UserPromptSubmit") => (&payload["prompt"], origin),
                Some("Stop") => (&payload["last_assistant_message"], Origin::Assistant),
                _ => continue,
            };
            let anchor = prompt_anchor(payload["prompt_id"].as_str().or(payload["turn_id"].as_str()).unwrap());
            assert_eq!(payload["session_id"], stored.conversation().id.as_str());
            assert!(
                stored.turns().any(|turn| (turn.anchor, turn.origin) == (anchor, origin) && *words == turn.text),
                "{payload}"
            );
            prompts += usize::from(origin.is_prompt());
        }
        assert_eq!(prompts, stored.turns().filter(|turn| turn.origin.is_prompt()).count());
        assert!(stored.turns().flat_map(|turn| &turn.events).any(|event| matches!(event, Event::Commit(_))));
    }
}
