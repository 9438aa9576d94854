//! Seeded simulations in which commands are killed and starved of space. All must end as if none had been.
//!
//! `OWED_SEEDS=100..400` tries more seeds. A seed fixes what is done, though not how far a process gets before it dies.

#![cfg(unix)]

mod ledger;
#[cfg(target_os = "linux")]
mod runs;

use std::ops::Range;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use fastrand::Rng;

use crate::harness::{Home, OWED};

pub(crate) fn seeds(usual: Range<u64>) -> Range<u64> {
    std::env::var("OWED_SEEDS").map_or(usual, |seeds| {
        let (first, end) = seeds.split_once("..").expect("OWED_SEEDS is a range, such as 0..100");
        first.parse().unwrap()..end.parse().unwrap()
    })
}

/// Runs the simulation with each seed, on a thread whose name says which.
pub(crate) fn for_each_seed(usual: Range<u64>, simulate: impl Fn(&mut Rng) + Sync) {
    let fails = |&seed: &u64| {
        let (named, run) =
            (thread::Builder::new().name(format!("seed {seed}")), || simulate(&mut Rng::with_seed(seed)));
        thread::scope(|scope| named.spawn_scoped(scope, run).unwrap().join().is_err())
    };
    assert_eq!(seeds(usual).filter(fails).collect::<Vec<_>>(), [0; 0], "these seeds failed");
}

/// `owed`, perhaps with a limit on the size of files. Past it a write fails, as on a full disk.
pub(crate) fn starved(home: &Home, args: &[&str], random: &mut Rng) -> Command {
    let blocks = if random.u8(..3) == 0 { random.u32(8..800).to_string() } else { "unlimited".to_owned() };
    let mut command = home.command("/bin/sh");
    command.args(["-c", &format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" \"$@\""), OWED]).args(args);
    command
}

/// Kills the command at some point within `span`, unless it ends first: either alone, or with its process group.
pub(crate) fn kill_within(span: Duration, command: &mut Command, random: &mut Rng) -> ExitStatus {
    let mut child = command.process_group(0).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let (deadline, with_group) = (Instant::now() + span.mul_f64(random.f64()), random.bool());
    while Instant::now() < deadline {
        if let Some(status) = child.try_wait().unwrap() {
            return status;
        }
        thread::sleep(Duration::from_micros(200));
    }
    if with_group {
        // Until it is waited for, the child keeps its group's id from being used again.
        Command::new("/bin/sh").args(["-c", &format!("kill -s KILL -- -{}", child.id())]).status().unwrap();
    }
    child.kill().unwrap();
    child.wait().unwrap()
}

/// How long it took, so that kills fall within such work on any machine.
pub(crate) fn timed(work: impl FnOnce()) -> Duration {
    let started = Instant::now();
    work();
    started.elapsed()
}

/// Commands whose records no transcript could bring back.
pub(crate) fn settling(id: &str) -> [Vec<&str>; 3] {
    [vec!["dismiss", id], vec!["snooze", id, "--until", "2999-01-01"], vec!["correct", id, "--is", "report"]]
}
