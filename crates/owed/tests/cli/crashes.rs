//! Syncs and hooks are killed and starved of space at random points. The ledger must come out as if none had been.

#![cfg(unix)]

use std::process::Stdio;
use std::time::Duration;
use std::{fs, thread};

use serde_json::{Value, json};

use crate::harness::{Home, OWED};
use crate::script::{HOSTS, Script};

const STEPS: usize = 14;

/// One file's history: a step adds to it, and may then copy it elsewhere, or cut it short and write it again.
fn change(script: &mut Script, homes: [&Home; 2], step: usize, random: &mut fastrand::Rng) {
    for number in 0..random.usize(1..40) {
        script.person(["yes", "no, leave it", "Look at the logs."][random.usize(..3)]).runs("ls");
        script.agent(&format!("Should I rename module {step}-{number}?"));
    }
    let accident = random.u8(..5);
    let lines = script.unsaved();
    for home in homes {
        let file = home.append(script.file(), &lines);
        let bytes = fs::read(&file).unwrap();
        match accident {
            0 => drop(
                home.append(format!(".claude/projects/copy-{step}/{}", file.file_name().unwrap().display()), bytes),
            ),
            1 => {
                fs::write(&file, &bytes[..bytes.len() / 2]).unwrap();
                home.text(&["sync"]);
                fs::write(&file, bytes).unwrap();
            }
            _ => {}
        }
    }
}

fn interrupt(home: &Home, script: &Script, random: &mut fastrand::Rng) {
    let payload =
        json!({"hook_event_name": "SessionEnd", "session_id": script.id, "transcript_path": home.path(script.file())});
    let input = home.path("payload.json");
    fs::write(&input, payload.to_string()).unwrap();
    // Past the size limit a write fails, as it does on a full disk.
    let limit = if random.bool() { random.u32(8..600).to_string() } else { "unlimited".to_owned() };
    let arguments = if random.bool() { "sync" } else { "hook claude-code" };
    let mut command = home.command("/bin/sh");
    command.args(["-c", &format!("trap '' XFSZ; ulimit -f {limit}; exec \"$0\" {arguments}"), OWED]);
    let mut child =
        command.stdin(fs::File::open(input).unwrap()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    thread::sleep(Duration::from_micros(random.u64(..60_000)));
    child.kill().unwrap();
    child.wait().unwrap();
}

fn ledger(home: &Home) -> Vec<Value> {
    let mut items = home.items(&["--all"]);
    // A command is said when it is recorded.
    items.iter_mut().filter(|item| item["link"] == "manual").for_each(|item| item["closed_at"] = Value::Null);
    items
}

#[test]
fn interruptions_change_nothing_and_lose_no_command() {
    let mut random = fastrand::Rng::with_seed(2000);
    let (quiet, troubled) = (Home::new(), Home::new());
    let mut scripts = HOSTS.map(|host| Script::new(host, &format!("{host:?}")));
    for step in 0..STEPS {
        let script = &mut scripts[step % 2];
        change(script, [&quiet, &troubled], step, &mut random);
        (0..3).for_each(|_| interrupt(&troubled, script, &mut random));
        if random.u8(..3) == 0 {
            for home in [&quiet, &troubled] {
                let listed = home.items(&["--text", "rename"]);
                let question = listed.iter().find(|item| item["waits_on"] == "person").unwrap();
                home.text(&["dismiss", question["id"].as_str().unwrap()]);
            }
        }
    }
    let expected = ledger(&quiet);
    assert!(expected.iter().any(|item| item["outcome"] == "dismissed"));
    assert_eq!(ledger(&troubled), expected);
}
