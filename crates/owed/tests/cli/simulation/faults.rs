//! Runs the binary with `faults.c` preloaded, so that a fault strikes at an exact call.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use fastrand::Rng;

use crate::harness::{Home, OWED, Ran};

/// Stands in for `codex queue --thread THREAD --message MESSAGE`.
const CODEX: &str = "#!/bin/sh\n[ ! -e ~/codex-fails ] && printf '%s\\n' \"$5\" >> ~/\"queue-$3\"\n";
const CLOCK_STEPS_MINUTES: [i64; 6] = [-2880, -60, -2, 2, 60, 2880];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Kill,
    /// Part of a write is made, and then the process dies.
    TornWrite,
    /// It stays full until the process ends.
    FullDisk,
    ClockStep,
}

/// Which calls are counted. Counting a few apart lets faults find the rare ones among the many writes to the store.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Calls {
    Any,
    Flushes,
    /// Making, writing, renaming and removing files, other than writing to the store.
    Files,
    Output,
    /// Starting programs, and sending to them or to a server.
    Outside,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Fault {
    pub(super) kind: Kind,
    pub(super) calls: Calls,
    /// From 1.
    pub(super) number: u32,
    /// The minutes of a clock step, or the percentage of a write that is made.
    pub(super) amount: i64,
}

impl Kind {
    pub(super) const ALL: [Self; 4] = [Self::Kill, Self::TornWrite, Self::FullDisk, Self::ClockStep];
}

impl Fault {
    /// `length` says how many times as long as a hook the work is.
    pub(super) fn draw(random: &mut Rng, length: u32) -> Self {
        let kind = random.choice([Kind::Kill].iter().chain(&Kind::ALL).copied().collect::<Vec<_>>()).unwrap();
        let (calls, most) = match (random.u8(..8), kind) {
            (0, Kind::Kill | Kind::FullDisk) => (Calls::Flushes, 4),
            (1 | 2, Kind::Kill | Kind::FullDisk) => (Calls::Files, 12),
            (3, Kind::Kill | Kind::TornWrite) => (Calls::Output, 1),
            (4, Kind::Kill | Kind::TornWrite) => (Calls::Outside, 6),
            _ => (Calls::Any, 16 << random.u8(..4)),
        };
        let amount = if kind == Kind::ClockStep { clock_step(random) } else { random.i64(1..100) };
        Self { kind, calls, number: random.u32(1..=most * length), amount }
    }

    fn variable(self) -> String {
        let (kind, calls) = (["k", "t", "f", "c"][self.kind as usize], ["a", "s", "f", "o", "x"][self.calls as usize]);
        format!("{kind} {calls} {} {}", self.number, self.amount)
    }
}

pub(super) fn clock_step(random: &mut Rng) -> i64 {
    random.choice(CLOCK_STEPS_MINUTES).unwrap()
}

/// The compiled library, and the programs that stand in for others.
pub(super) struct Rig {
    folder: Home,
    pub(super) program: PathBuf,
}

pub(super) struct Started {
    pub(super) child: Child,
    fault: Option<Fault>,
    mark: PathBuf,
}

#[derive(Debug)]
pub(super) struct Ended {
    pub(super) ran: Ran,
    /// `None` if the process ended before the fault's call.
    pub(super) struck: Option<Fault>,
}

impl Rig {
    pub(super) fn new() -> Self {
        let (folder, flags) = (Home::new(), "-shared -fPIC -O1 -Wall -Wextra -Werror -o faults.so faults.c -ldl");
        folder.append("faults.c", include_str!("faults.c"));
        let compiled = folder.finish(folder.command("cc").args(flags.split(' ')), "");
        assert_eq!(compiled.status, 0, "{}", compiled.stderr);
        fs::set_permissions(folder.append("codex", CODEX), fs::Permissions::from_mode(0o755)).unwrap();
        Self { folder, program: std::env::var_os("OWED_PROGRAM").map_or(OWED.into(), PathBuf::from) }
    }

    pub(super) fn command(&self, home: &Home, clock_minutes: i64) -> Command {
        let mut command = home.command(&self.program);
        command.env("LD_PRELOAD", self.folder.path("faults.so")).env("CLOCK_MINUTES", clock_minutes.to_string());
        command.env("PATH", format!("{}:/usr/bin:/bin", self.folder.path("").display())).env("TMPDIR", home.path(""));
        // Clearing huge pages is a good part of the time of so short a process.
        command.env("MIMALLOC_ALLOW_THP", "0");
        command
    }
}

impl Started {
    /// Without a hook's `payload`, the input is a terminal, so that the caller is the person.
    pub(super) fn new(mut command: Command, payload: Option<&str>, fault: Option<Fault>, mark: PathBuf) -> Self {
        command.envs(fault.map(|fault| ("FAULT", fault.variable()))).env("FAULT_MARK", &mark);
        command.stdin(payload.map_or_else(|| File::open("/dev/ptmx").unwrap().into(), |_| Stdio::piped()));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        if let Some((mut input, payload)) = child.stdin.take().zip(payload) {
            // It may be dead already.
            let _ = input.write_all(payload.as_bytes());
        }
        Self { child, fault, mark }
    }

    pub(super) fn finish(self) -> Ended {
        let output = self.child.wait_with_output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let ran = Ran {
            status: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        };
        Ended { ran, struck: self.fault.filter(|_| fs::remove_file(&self.mark).is_ok()) }
    }
}
