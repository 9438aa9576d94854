//! A scratch repository with a plan in it, for the tests of `plan` and `run`.

use std::fs;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::harness::{Home, OWED, Ran};

/// Each unit is done once the file of its name exists. `safe` must stay.
pub(crate) const PLAN: &str = r#"goal = "Make two files"
[run]
command = "sh $HOME/agent.sh"
limits = { attempts = 2 }
[[obligations]]
id = "has-a"
text = "There is a file a"
[[obligations]]
id = "has-b"
text = "There is a file b"
[[obligations]]
id = "is-safe"
text = "The safe stays"
[[units]]
id = "a"
text = "Make a."
covers = ["has-a", "is-safe"]
fit = "fits"
seam = "heuristic"
checks = [
  { for = "has-a", run = "sh tests/has.sh a", pins = ["tests"] },
  { for = "is-safe", run = "sh tests/has.sh safe", pins = ["tests"], kind = "invariant" },
]
[[units]]
id = "b"
text = "Make b."
covers = ["has-b"]
fit = "fits"
seam = "heuristic"
checks = [{ for = "has-b", run = "sh tests/has.sh b", pins = ["tests"] }]
# more of b
[acceptance]
text = "Both are there"
run = "ls a b"
"#;

/// A plan in its short form. Each unit is given as `id` or `id<earlier,earlier`, and is done once its file exists.
pub(crate) fn short_plan(jobs: usize, units: &str) -> String {
    let unit = |unit: &str| {
        let (id, after) = unit.split_once('<').unwrap_or((unit, ""));
        let (after, check) = (Vec::from_iter(after.split_terminator(',')), format!("sh tests/has.sh {id}"));
        format!(
            "[[units]]\nid = '{id}'\ntext = 'Make {id}.'\nfit = 'fits'\nafter = {after:?}\nchecks = [{{ run = '{check}' }}]\n"
        )
    };
    let run = format!("run = {{ command = 'sh $HOME/agent.sh', jobs = {jobs}, limits = {{ attempts = 2 }} }}");
    let units: String = units.split(' ').map(unit).collect();
    format!("goal = 'Make files'\n{run}\nacceptance = {{ text = 'The safe stays', run = 'ls safe' }}\n{units}")
}

pub(crate) struct Project {
    pub(crate) home: Home,
}

impl Project {
    /// `agent` is a shell script. Its unit is noted in ~/calls, and its brief in ~/briefs.
    pub(crate) fn new(plan: &str, agent: &str) -> Self {
        let project = Self { home: Home::new() };
        project.home.append("shop/tests/has.sh", "[ -e \"$1\" ] || { echo \"$1 is missing\"; exit 1; }\n");
        project.home.append("shop/safe", "gold\n");
        project.home.append("shop/.gitignore", "ignored\n");
        project.commit_all();
        project.home.append("shop/plan.toml", plan);
        project.set_agent(agent);
        project
    }

    /// With its plan taken and not started.
    pub(crate) fn taken(plan: &str, agent: &str) -> Self {
        let project = Self::new(plan, agent);
        assert_has(&project.at_terminal("plan plan.toml", "keep\n").stdout, "You kept the start");
        project
    }

    /// A copy of examples/plan.
    pub(crate) fn example() -> Self {
        let (project, example) =
            (Self { home: Home::new() }, concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/plan"));
        project.home.finish(project.home.command("cp").args(["-r", example, "shop"]), "");
        project.commit_all();
        project
    }

    pub(crate) fn set_agent(&self, script: &str) {
        let script = format!("echo $OWED_UNIT >> ~/calls; cat >> ~/briefs\n{script}\n");
        fs::write(self.home.path("agent.sh"), script).unwrap();
    }

    pub(crate) fn commit_all(&self) {
        self.git("init --quiet --initial-branch main");
        self.git("add --all");
        self.git("-c user.name=person -c user.email=person@localhost commit --quiet --message Start");
    }

    pub(crate) fn command(&self, program: &str) -> Command {
        let mut command = self.home.command(program);
        command.current_dir(self.home.path("shop"));
        command
    }

    #[track_caller]
    pub(crate) fn git(&self, args: &str) -> String {
        let ran = self.home.finish(self.command("git").args(args.split(' ')), "");
        assert_eq!(ran.status, 0, "git {args}: {}", ran.stderr);
        ran.stdout
    }

    pub(crate) fn owed(&self, args: &[&str]) -> Ran {
        self.home.finish(self.command(OWED).args(args), "")
    }

    /// Runs `owed` on a terminal, at which the person types `typed`.
    pub(crate) fn at_terminal(&self, args: &str, typed: &str) -> Ran {
        let mut script = self.command("script");
        script.args(["--quiet", "--return", "--command", &format!("'{OWED}' {args}"), "/dev/null"]);
        self.home.finish(script.env("NO_COLOR", "1").env("EDITOR", "sed -i s/Make/Create/"), typed)
    }

    /// The exit status and the report of `owed run ARGS`.
    #[track_caller]
    pub(crate) fn run(&self, args: &[&str]) -> (i32, Value) {
        let ran = self.owed(&[&["run"], args, &["--json"]].concat());
        (ran.status, serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{ran:?}")))
    }

    /// One field of each unit in the report, with spaces between.
    pub(crate) fn units(&self, field: &str) -> String {
        let report = self.run(&["status"]).1;
        Vec::from_iter(report["units"].as_array().unwrap().iter().map(|unit| unit[field].as_str().unwrap())).join(" ")
    }

    /// The id of the only listed item.
    #[track_caller]
    pub(crate) fn ask(&self) -> String {
        let items = self.home.items(&["list"]);
        assert_eq!(items.len(), 1, "{items:#?}");
        items[0]["id"].as_str().unwrap().to_owned()
    }

    pub(crate) fn spawn_run(&self) -> Child {
        self.command(OWED).arg("run").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    }

    /// Those whose ids are noted in ~/child.
    #[track_caller]
    pub(crate) fn wait_for_children_to_die(&self) {
        let is_dead =
            |id: &str| fs::read_to_string(format!("/proc/{id}/stat")).map_or(true, |stat| stat.contains(") Z"));
        assert_ne!(self.read("child"), "");
        wait_until(|| self.read("child").lines().all(is_dead));
    }

    /// A file of the home, or nothing.
    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.home.path(name)).unwrap_or_default()
    }
}

#[track_caller]
pub(crate) fn assert_has(text: &str, words: &str) {
    assert!(text.contains(words), "`{words}` is not in:\n{text}");
}

#[track_caller]
pub(crate) fn wait_until(holds: impl Fn() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(120), "waited in vain");
        thread::sleep(Duration::from_millis(30));
    }
}
