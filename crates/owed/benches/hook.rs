//! Hooks on a 1 GB history and a 100 MB transcript, beside an empty Python program in the same run.
//!
//! `OWED_SHARED=… cargo bench -p owed --bench hook`

#![expect(clippy::unwrap_used, clippy::print_stdout, reason = "a benchmark reports, and stops at the first surprise")]

#[path = "../tests/cli/harness.rs"]
#[expect(dead_code, reason = "only the scratch home is needed")]
mod harness;

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use harness::{Home, OWED, shared};
use jiff::Timestamp;
use serde_json::{Value, json};

const PYTHON: &str = "/usr/bin/python3";
const ROUNDS: usize = 101;
const SESSION: &str = "0badcafe-0000-4000-8000-000000000000";

fn grow(home: &Home, megabytes: &str) {
    let ran =
        home.finish(home.command(PYTHON).arg(shared().join("tools/grow.py")).arg(home.path("")).arg(megabytes), "");
    assert_eq!(ran.status, 0, "{}", ran.stderr);
}

/// Many conversations' lines in one file. Its name makes them one conversation.
fn long_transcript(home: &Home) -> PathBuf {
    let parts = Home::new();
    grow(&parts, "100");
    let name = format!(".claude/projects/-src-long/{SESSION}.jsonl");
    for project in fs::read_dir(parts.path(".claude/projects")).unwrap() {
        for file in fs::read_dir(project.unwrap().path()).unwrap() {
            home.append(&name, fs::read(file.unwrap().path()).unwrap());
        }
    }
    home.path(name)
}

fn row(round: usize, role: &str, content: Value) -> String {
    let (id, at) = (format!("{role}-{round}"), Timestamp::now());
    let message = json!({"id": id, "role": role, "content": content});
    let row = json!({"type": role, "uuid": id, "promptId": format!("p{round}"), "sessionId": SESSION, "timestamp": at, "message": message});
    format!("{row}\n")
}

fn main() {
    let home = Home::new();
    grow(&home, "1000");
    let transcript = long_transcript(&home);
    home.text(&["sync"]);

    let timed = |program: &str, args: &[&str], input: &str| {
        let started = Instant::now();
        assert_eq!(home.finish(home.command(program).args(args), input).status, 0);
        started.elapsed()
    };
    let mut times: [Vec<Duration>; 4] = Default::default();
    for round in 0..ROUNDS {
        let (prompt, reply) =
            (format!("Please tidy module {round}."), format!("Module {round} is tidy. Should I test it too?"));
        let hook = |event: &str| {
            let payload = json!({"hook_event_name": event, "session_id": SESSION, "transcript_path": transcript,
                "prompt_id": format!("p{round}"), "prompt": prompt, "last_assistant_message": reply});
            timed(OWED, &["hook", "claude-code"], &payload.to_string())
        };
        times[0].push(timed(PYTHON, &["-c", "pass"], ""));
        times[1].push(hook("SessionStart"));
        // As in a real client, the file lags: each hook reads the turn before its own.
        times[2].push(hook("UserPromptSubmit"));
        home.append(&transcript, row(round, "user", json!(prompt)));
        times[3].push(hook("Stop"));
        home.append(&transcript, row(round, "assistant", json!([{"type": "text", "text": reply}])));
    }
    let faults = owed_app::hook::Trace::beside(&home.path(".local/share/owed/owed.db")).faults();
    assert!(faults.is_empty(), "{faults:?}");

    let medians = times.map(|mut times| *times.select_nth_unstable(ROUNDS / 2).1);
    for (name, median) in ["python3 -c pass", "start hook", "prompt hook", "stop hook"].into_iter().zip(medians) {
        println!("{name:<16}{median:>9.1?}  {:.2} of Python's time", median.div_duration_f64(medians[0]));
    }
}
