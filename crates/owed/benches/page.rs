//! The inbox beside `owed list` on a large history, and a conversation of 5,000 turns, in the same run.
//!
//! `OWED_SHARED=… OWED_BENCH_MEGABYTES=10000 cargo bench -p owed --bench page`; the default is 1,000.

#![expect(clippy::unwrap_used, clippy::print_stdout, reason = "a benchmark reports, and stops at the first surprise")]

#[path = "../tests/cli/harness.rs"]
#[expect(dead_code, reason = "only the scratch home is needed")]
mod harness;
#[path = "../tests/cli/served.rs"]
#[expect(dead_code, reason = "only pages are fetched")]
mod served;

use std::env;
use std::time::{Duration, Instant};

use harness::{Home, shared};
use serde_json::json;
use served::Served;

const ROUNDS: usize = 31;
const TURNS: usize = 5000;

fn long_conversation() -> String {
    let report = "The module now has **one** job, and its `tests` cover the edge cases. ".repeat(10);
    let turn = |number: usize| {
        let (origin, text) = match number % 4 {
            0 => ("person", format!("Please tidy module {number}.")),
            1 => ("assistant", format!("{report}\n\nShould I also rename table {number}?")),
            2 => ("person", "yes".to_owned()),
            _ => ("assistant", format!("Done: the table is renamed. {report}")),
        };
        format!("{}\n", json!({"conversation": "long", "origin": origin, "text": text}))
    };
    (0..TURNS).map(turn).collect()
}

fn main() {
    let (home, megabytes) = (Home::new(), env::var("OWED_BENCH_MEGABYTES").unwrap_or_else(|_| "1000".to_owned()));
    let grown =
        home.finish(home.command("python3").arg(shared().join("tools/grow.py")).arg(home.path("")).arg(&megabytes), "");
    assert_eq!(grown.status, 0, "{}", grown.stderr);
    home.text(&["sync"]);
    home.text(&["sync", home.append("long.jsonl", long_conversation()).to_str().unwrap()]);
    let served = Served::new(&home);
    assert!(served.page("/").contains("Waiting on you") && served.page("/conversations/long").contains("#5000"));

    let jobs: [(&str, &dyn Fn() -> String); 4] = [
        ("owed list", &|| home.text(&["list"])),
        ("owed list --no-sync", &|| home.text(&["list", "--no-sync"])),
        ("the inbox", &|| served.page("/")),
        ("5,000 turns", &|| served.page("/conversations/long")),
    ];
    let mut times: [Vec<Duration>; 4] = Default::default();
    for _ in 0..ROUNDS {
        for ((_, job), times) in jobs.iter().zip(&mut times) {
            let started = Instant::now();
            job();
            times.push(started.elapsed());
        }
    }
    println!("{megabytes} MB of transcripts, {} listed items", home.items(&["list"]).len());
    let medians = times.map(|mut times| *times.select_nth_unstable(ROUNDS / 2).1);
    for ((name, _), median) in jobs.into_iter().zip(medians) {
        println!("{name:<20}{median:>9.1?}  {:.2} of the list's time", median.div_duration_f64(medians[0]));
    }
}
