//! What the hosts' own files, variables and screens say of a running agent.

use std::fs;
use std::path::Path;

use owed_hosts::{Home, Live, Open, Signal, Wake, host, resume_words};
use owed_ledger::{Conversation, Format, SaidAt};
use serde_json::json;

use crate::write::with;

fn live(name: &'static str) -> &'static Live {
    host(Format::named(name)).unwrap().live.as_ref().unwrap()
}

fn open_in(home: &Path, name: &'static str) -> Option<Vec<Open>> {
    (live(name).open_conversations)(&Home { folder: home, variable: &|_| None })
}

#[test]
fn claude_code_is_headless_only_if_a_variable_says_so() {
    for (name, value, expected) in [
        ("CLAUDE_CODE_ENTRYPOINT", "sdk-cli", true),
        ("CLAUDE_CODE_ENTRYPOINT", "cli", false),
        ("CLAUDE_CODE_SESSION_ATTENDED", "0", true),
        ("CLAUDE_CODE_SESSION_ATTENDED", "1", false),
        ("TERM", "dumb", false),
    ] {
        let home = Home { folder: Path::new(""), variable: &|asked| (asked == name).then(|| value.into()) };
        assert_eq!((live("claude-code").is_headless)(&home), expected, "{name}={value}");
    }
}

#[test]
fn claude_codes_files_list_its_conversations_unless_one_is_in_doubt() {
    let home = tempfile::tempdir().unwrap();
    let (folder, open) = (home.path().join(".claude/sessions"), || open_in(home.path(), "claude-code"));
    assert_eq!(open(), None);
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("41.ab12.key"), "not JSON").unwrap();
    assert_eq!(open(), Some(Vec::new()));

    let running =
        json!({"sessionId": "s1", "startedAt": 1_790_000_000_000_i64, "statusUpdatedAt": 1_790_000_001_000_i64});
    for (status, reason, signal) in [
        ("idle", "", Some(Signal::Idle)),
        ("busy", "", Some(Signal::Working)),
        ("waiting", "permission prompt", Some(Signal::Blocked { call: None })),
        ("waiting", "dialog open", None),
    ] {
        let file = with(running.clone(), json!({"status": status, "waitingFor": reason}));
        fs::write(folder.join("41.json"), file.to_string()).unwrap();
        let (opened, status) = (Some(SaidAt(1_790_000_000_000_000)), signal.zip(Some(SaidAt(1_790_000_001_000_000))));
        assert_eq!(open(), Some(vec![Open { conversation: "s1".into(), process: 41, opened, status }]));
    }
    for doubtful in [r#"{"sessionId": "s"#, r#"{"sessionId": "s2", "pidDomain": "linux:ab12:pid:[1]"}"#] {
        fs::write(folder.join("42.json"), doubtful).unwrap();
        assert_eq!(open(), None, "{doubtful}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_codex_thread_is_open_while_its_lock_is_held() {
    let home = tempfile::tempdir().unwrap();
    let (folder, open) = (home.path().join(".codex/thread-writer-locks"), || open_in(home.path(), "codex"));
    assert_eq!(open(), None);
    fs::create_dir_all(&folder).unwrap();
    let [held, _left_behind] = ["t1.lock", "t2.lock"].map(|name| fs::File::create(folder.join(name)).unwrap());
    held.lock().unwrap();
    let expected = Open { conversation: "t1".into(), process: std::process::id(), opened: None, status: None };
    assert_eq!(open(), Some(vec![expected]));
    held.unlock().unwrap();
    assert_eq!(open(), Some(Vec::new()));
}

#[test]
fn a_message_is_one_argument_for_the_hosts_that_take_it() {
    let Wake::Command(queue) = live("codex").wake else { panic!("Codex has a queue") };
    assert_eq!(queue(&"t1".into(), "[owed] a; b"), ["codex", "queue", "--thread", "t1", "--message", "[owed] a; b"]);
    let resume = |host| resume_words(&Conversation::new("t1".into(), Format::named(host)), Some("[owed] a; b"));
    assert_eq!(resume("codex").unwrap(), ["codex", "resume", "t1", "[owed] a; b"]);
    assert_eq!([resume("gemini-cli"), resume("opencode")], [None, None]);
}

#[test]
fn gemini_cli_takes_keys_only_when_ready_with_an_empty_box() {
    let Wake::Keys { is_idle, is_input_empty } = live("gemini-cli").wake else { panic!("Gemini CLI takes keys") };
    assert!(is_idle("◇  Ready (shop)    "));
    assert!(!["✦  Working… (Ready)", "✋  Action Required (shop)", "Gemini CLI (shop)", ""].into_iter().any(is_idle));
    let empty = " >   Type your message or @path/to/file";
    assert!(is_input_empty(&format!(" > Merge it.\n✦ Shall I?\n{empty}\n ~/shop   no sandbox")));
    assert!(is_input_empty(&format!("│{empty}   │")));
    for input in [" > half a thought", " !   Type your shell command"] {
        assert!(!is_input_empty(&format!("{empty}\n{input}")), "{input}");
    }
    assert!(!is_input_empty("Allow execution?\n● 1. Allow once"));
}
