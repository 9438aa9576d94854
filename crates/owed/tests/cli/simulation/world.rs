//! The two machines with their clocks, and the work on them that is neither an agent's nor an item's.

use std::fs;
use std::path::PathBuf;
use std::thread;

use fastrand::Rng;
use serde_json::{Value, json};

use super::faults::{Ended, Fault, Kind, Rig, Started, clock_step};
use super::tally::{Tally, Work};
use crate::harness::Home;
use crate::project::{Project, short_plan};

/// The agents work here.
pub(super) const DESK: usize = 0;
/// This one knows their conversations only by exchange.
pub(super) const LAPTOP: usize = 1;
/// A run starts some hundred programs, so few seeds have one.
const SEEDS_PER_RUN: u64 = 25;
const RUN_LENGTH: u32 = 8;
const MODEL: &str = r#"cat > /dev/null; cat "$HOME/verdicts""#;

pub(super) struct World<'a> {
    rig: &'a Rig,
    pub(super) random: Rng,
    /// Only a seed with a run has a repository in it.
    pub(super) desk: Project,
    laptop: Home,
    pub(super) has_run: bool,
    has_server: bool,
    /// How far each machine's clock is off.
    pub(super) clock_minutes: [i64; 2],
    /// How often records have travelled.
    pub(super) exchanges: usize,
    /// No more faults strike.
    pub(super) is_calm: bool,
    pub(super) tally: Tally,
    /// Every process so far, to print when the seed fails.
    story: Vec<String>,
}

pub(super) struct Process {
    pub(super) started: Started,
    machine: usize,
    work: Work,
    line: usize,
}

impl<'a> World<'a> {
    pub(super) fn new(rig: &'a Rig, seed: u64, server: Option<&str>) -> Self {
        let has_run = seed.is_multiple_of(SEEDS_PER_RUN);
        let laptop = Home::new();
        let desk = match has_run {
            true => Project::new(&short_plan(1 + usize::from(seed % 2 == 1), "a b"), "echo work >> $OWED_UNIT"),
            false => Project { home: Home::new() },
        };
        for (home, name) in [(&desk.home, "desk"), (&laptop, "laptop")] {
            let url = server.map(|url| format!("url = {url:?}")).unwrap_or_default();
            let settings = format!(
                "watch.desktop = false\nreview.background = false\nmodel_reader.turns_per_sync = 0\n\
                 model = {{ backend = 'command', command = ['sh', '-c', '{MODEL}'] }}\n\
                 [team]\nperson = 'author'\nmachine = '{name}'\n{url}"
            );
            home.append(".config/owed/settings.toml", settings);
        }
        let verdict = json!({"item": 1, "state": "open", "turn": 0, "words": ""});
        desk.home.append("verdicts", json!({"items": [verdict], "missed": []}).to_string());
        if has_run {
            let take = ["-qec", &format!("'{}' plan plan.toml", rig.program.display()), "/dev/null"];
            assert_eq!(desk.home.finish(desk.command("script").args(take), "keep\n").status, 0);
        }
        Self {
            rig,
            random: Rng::with_seed(seed),
            desk,
            laptop,
            has_run,
            has_server: server.is_some(),
            clock_minutes: [0; 2],
            exchanges: 0,
            is_calm: false,
            tally: Tally::default(),
            story: Vec::new(),
        }
    }

    pub(super) fn home(&self, machine: usize) -> &Home {
        [&self.desk.home, &self.laptop][machine]
    }

    pub(super) fn store(&self, machine: usize) -> PathBuf {
        self.home(machine).path(".local/share/owed/owed.db")
    }

    /// Starts `owed`, more often than not with a fault.
    pub(super) fn start(&mut self, machine: usize, work: Work, args: &[&str], payload: Option<&str>) -> Process {
        let length = if work == Work::Run { self.random.u32(1..=RUN_LENGTH) } else { 1 };
        let is_troubled = !self.is_calm && (work == Work::Run || self.random.u8(..4) > 0);
        let fault = is_troubled.then(|| Fault::draw(&mut self.random, length));
        let (home, line, clock) = (self.home(machine), self.story.len(), self.clock_minutes[machine]);
        let mut command = self.rig.command(home, clock);
        command.args(args).envs(payload.map(|_| ("CLAUDE_PID", std::process::id().to_string())));
        if work == Work::Run {
            command.current_dir(home.path("shop"));
        }
        let started = Started::new(command, payload, fault, home.path(format!("struck-{line}")));
        let event = payload.map(|payload| serde_json::from_str::<Value>(payload).unwrap()["hook_event_name"].take());
        let event = event.map(|event| format!(" < {event}")).unwrap_or_default();
        self.story.push(format!("{} at {clock:+}m: owed {}{event}", ["desk", "laptop"][machine], args.join(" ")));
        Process { started, machine, work, line }
    }

    pub(super) fn finish(&mut self, Process { started, machine, work, line }: Process) -> Ended {
        let ended @ Ended { struck, .. } = started.finish();
        let (status, stderr) = (ended.ran.status, &ended.ran.stderr);
        self.story[line] += &format!(" -> {status}, {struck:?} {stderr:.300}");
        if !self.is_calm || struck.is_some() {
            self.tally.note_process(work, struck.map(|fault| fault.kind));
        }
        self.clock_minutes[machine] += struck.filter(|it| it.kind == Kind::ClockStep).map_or(0, |it| it.amount);
        assert!(!stderr.contains("panicked"), "{ended:?}");
        ended
    }

    /// What the command printed, if it succeeded. Only a fault may keep it from that.
    #[track_caller]
    pub(super) fn attempt(&mut self, machine: usize, work: Work, args: &[&str]) -> Option<Value> {
        let process = self.start(machine, work, &[args, &["--json"]].concat(), None);
        let Ended { ran, struck } = self.finish(process);
        assert!(ran.status == 0 || struck.is_some_and(|fault| fault.kind != Kind::ClockStep), "{args:?}: {ran:?}");
        (ran.status == 0).then(|| serde_json::from_str(&ran.stdout).unwrap())
    }

    /// Runs a command with no fault.
    #[track_caller]
    pub(super) fn calmly(&mut self, machine: usize, work: Work, args: &[&str]) -> Value {
        let was_calm = std::mem::replace(&mut self.is_calm, true);
        let printed = self.attempt(machine, work, args).unwrap();
        self.is_calm = was_calm;
        printed
    }

    /// Every item, as the store has it now.
    #[track_caller]
    pub(super) fn items(&mut self, machine: usize, options: &[&str]) -> Vec<Value> {
        let mut list = self.calmly(machine, Work::Sync, &[&["list", "--all"], options].concat());
        serde_json::from_value(list["items"].take()).unwrap()
    }

    pub(super) fn exchange(&mut self) {
        let from = self.random.usize(..2);
        self.send(from, 1 - from);
    }

    /// An export that was cut short is imported all the same.
    pub(super) fn send(&mut self, from: usize, to: usize) {
        self.exchanges += 1;
        if self.has_server {
            for machine in [from, to] {
                let synced = self.attempt(machine, Work::Exchange, &["sync"]).unwrap_or_default();
                assert!(synced["team"]["warning"].is_null(), "{synced}");
            }
            return;
        }
        let file = self.home(from).path("export.jsonl");
        let name = file.to_str().unwrap();
        let _ = fs::remove_file(name);
        if self.attempt(from, Work::Exchange, &["export", name]).is_some() {
            self.attempt(to, Work::Exchange, &["import", name]);
        } else {
            let import = self.start(to, Work::Exchange, &["import", name], None);
            self.finish(import);
        }
    }

    pub(super) fn watch(&mut self) {
        self.exchanges += usize::from(self.has_server);
        self.attempt(DESK, Work::Delivery, &["watch", "--once"]);
    }

    pub(super) fn step_a_clock(&mut self) {
        self.clock_minutes[self.random.usize(..2)] += clock_step(&mut self.random);
    }

    pub(super) fn carry_on_run(&mut self) {
        if self.has_run && self.random.bool() {
            self.attempt(DESK, Work::Run, &["run"]);
        }
    }
}

impl Drop for World<'_> {
    #[expect(clippy::print_stderr, reason = "a failure is of little use without what led to it")]
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!("{}:\n{}", thread::current().name().unwrap_or_default(), self.story.join("\n"));
        }
    }
}
