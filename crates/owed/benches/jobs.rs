//! A run of four independent units on four jobs, beside a run of one unit, with an agent that only takes its time.
//!
//! `OWED_BENCH_SECONDS=5 cargo bench -p owed --bench jobs`; the agent's 5 seconds are the default.

#![expect(clippy::unwrap_used, clippy::print_stdout, reason = "a benchmark reports, and stops at the first surprise")]

#[path = "../tests/cli/harness.rs"]
#[expect(dead_code, reason = "only the scratch home is needed")]
mod harness;
#[path = "../tests/cli/project.rs"]
#[expect(dead_code, reason = "only a plan is run")]
mod project;

use std::env;
use std::time::{Duration, Instant};

use project::{Project, short_plan};

const ROUNDS: usize = 5;

fn timed(jobs: usize, units: &str, seconds: &str) -> Duration {
    let project = Project::taken(&short_plan(jobs, units), &format!("sleep {seconds}; touch $OWED_UNIT"));
    let started = Instant::now();
    assert_eq!(project.run(&[]).0, 0);
    started.elapsed()
}

fn main() {
    let seconds = env::var("OWED_BENCH_SECONDS").unwrap_or_else(|_| "5".to_owned());
    let rounds = (0..ROUNDS).map(|_| (timed(1, "a", &seconds), timed(4, "a b c d", &seconds)));
    let times: (Vec<_>, Vec<_>) = rounds.unzip();
    let [one, four] = <[_; 2]>::from(times).map(|mut times| *times.select_nth_unstable(ROUNDS / 2).1);
    println!("one unit {one:.2?}, four on four jobs {four:.2?}: {:.2} times as long", four.div_duration_f64(one));
}
