//! What each agent is doing, from transcripts, hooks and processes.

use std::process::Child;

use serde_json::{Value, json};

use crate::harness::{Home, OWED};
use crate::hooks::{fire, payload};
use crate::script::{HOSTS, Host, Script};
use crate::served::Served;

const REQUEST: &str = "Merge the refund branch.";

/// Stands in for a host's process.
pub(crate) struct HostProcess(Child);

impl HostProcess {
    pub(crate) fn start(home: &Home) -> Self {
        Self(home.command("sleep").arg("600").spawn().unwrap())
    }

    pub(crate) fn id(&self) -> String {
        self.0.id().to_string()
    }

    pub(crate) fn fire(&self, home: &Home, script: &Script, event: &str, fields: Value) -> String {
        let mut hook = home.command(OWED);
        hook.args(["hook", "claude-code"]).env("CLAUDE_PID", self.id());
        home.finish(&mut hook, &payload(home, script, event, fields)).stdout
    }
}

impl Drop for HostProcess {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

fn agents(home: &Home) -> Vec<Value> {
    home.json(&["agents"])["agents"].as_array().unwrap().clone()
}

#[track_caller]
fn state(home: &Home) -> String {
    let [agent] = &agents(home)[..] else { panic!("there should be one agent") };
    agent["state"].as_str().unwrap().to_owned()
}

fn stuck(home: &Home) -> Vec<String> {
    let items = home.items(&[]).into_iter().filter(|item| item["stuck"] == true);
    items.map(|item| item["text"].as_str().unwrap().to_owned()).collect()
}

fn started(host: Host, id: &str, minutes_ago: i64) -> Script {
    let mut script = Script::new(host, id);
    script.minutes_ago(minutes_ago).person(REQUEST);
    script
}

#[test]
fn those_that_need_the_person_come_first() {
    for host in HOSTS {
        let home = Home::new();
        started(host, "idle", 1).agent("It is merged.").save(&home);
        started(host, "working", 2).starts("cargo test").save(&home);
        started(host, "waiting", 3).agent("🈸 Shall I delete the branch?").save(&home);
        started(host, "stalled", 40).starts("git merge refunds").save(&home);
        started(host, "failed", 50).hits_limit("You've hit your limit").save(&home);

        let agents = agents(&home);
        let states: Vec<_> = agents.iter().map(|agent| agent["state"].as_str().unwrap()).collect();
        assert_eq!(states, ["failed", "stalled", "waiting", "working", "idle"]);
        assert!(agents.iter().all(|agent| agent["state"] == agent["conversation"] && agent["goal"] == REQUEST));
        assert_eq!(agents[4]["last_words"], "It is merged.");
        assert_eq!(home.text(&["status"]), "3 waiting on you · 2 stuck\n");
        assert!(Served::new(&home).page("/agents").contains("git merge refunds"));
    }
}

#[test]
fn a_stall_is_listed_until_the_conversation_moves_on() {
    for host in HOSTS {
        let home = Home::new();
        let mut script = started(host, "c", 45);
        script.starts("git merge refunds").save(&home);
        let item = home.item("Pending: “git merge refunds”");
        assert_eq!(
            (&item["via"], &item["waits_on"], &item["listed"]),
            (&json!("tool"), &json!("person"), &json!(true))
        );

        script.minutes_ago(0).agent("It is merged.").save(&home);
        assert_eq!((state(&home).as_str(), stuck(&home).len()), ("idle", 0));
        assert_eq!(home.item("Stalled")["state"], "closed");
    }
}

#[test]
fn the_stall_time_is_a_setting_and_a_dismissal_holds() {
    let home = Home::new();
    started(Host::ClaudeCode, "c", 10).save(&home);
    assert_eq!(state(&home), "working");
    let mut agents = home.command(OWED);
    agents
        .args(["agents", "--json"])
        .env("OWED_SETTINGS", home.append("own.toml", "[agents]\nstalled_after = \"5m\"\n"));
    assert!(home.finish(&mut agents, "").stdout.contains(&format!("Unfinished: “{REQUEST}”")));

    let home = Home::new();
    started(Host::ClaudeCode, "c", 60).save(&home);
    home.text(&["dismiss", home.item("Stalled")["id"].as_str().unwrap()]);
    assert_eq!((state(&home).as_str(), stuck(&home).len()), ("stalled", 0));
}

#[test]
fn a_stall_of_last_month_raises_no_item_and_one_of_last_week_does() {
    let home = Home::new();
    for (id, days) in [("month", 25), ("week", 8)] {
        started(Host::ClaudeCode, id, days * 24 * 60).starts(&format!("make {id}")).save(&home);
    }
    assert!(matches!(&stuck(&home)[..], [only] if only.contains("make week")));
}

#[test]
fn a_failure_long_before_the_latest_conversation_is_not_listed() {
    let home = Home::new();
    started(Host::ClaudeCode, "old", 200 * 24 * 60).hits_limit("You've hit your limit").save(&home);
    assert_eq!(stuck(&home).len(), 1);
    started(Host::ClaudeCode, "new", 1).agent("It is merged.").save(&home);
    assert_eq!(stuck(&home).len(), 0);
}

#[test]
fn a_failure_names_its_cause_and_closes_when_the_person_goes_on() {
    for host in HOSTS {
        let home = Home::new();
        let mut script = started(host, "c", 5);
        let file = script.hits_limit("You've hit your limit, which resets at 1pm").save(&home);
        let text = "Stopped by a usage limit: “You've hit your limit, which resets at 1pm” Unfinished: “Merge the refund branch.”";
        assert_eq!(stuck(&home), [text]);
        assert!(home.text(&["read", file.to_str().unwrap()]).contains("usage limit"));

        script.minutes_ago(0).person("continue").save(&home);
        assert_eq!((state(&home).as_str(), stuck(&home).len()), ("working", 0));
    }
}

#[test]
fn what_the_person_interrupted_or_ended_raises_nothing() {
    for host in HOSTS {
        let home = Home::new();
        started(host, "c", 90).starts("cargo test").is_interrupted().save(&home);
        assert_eq!((state(&home).as_str(), stuck(&home).len()), ("idle", 0));

        let home = Home::new();
        let mut script = started(host, "c", 90);
        script.hits_limit("You've hit your limit").save(&home);
        assert_eq!(stuck(&home).len(), 1);
        fire(&home, &script, "SessionEnd", json!({"reason": "prompt_input_exit"}));
        assert_eq!((state(&home).as_str(), stuck(&home).len()), ("ended", 0));
    }
}

#[test]
fn a_permission_prompt_is_listed_at_once_and_never_answered() {
    for host in HOSTS {
        let home = Home::new();
        let mut script = started(host, "c", 1);
        script.starts("git push --force").save(&home);
        let call = json!({"tool_name": "Bash", "tool_input": {"command": "git push --force"}});
        assert_eq!(fire(&home, &script, "PermissionRequest", call), Value::Null);
        assert_eq!(stuck(&home), ["Blocked at a permission prompt for “git push --force”"]);

        let mut watch = home.command(OWED);
        watch
            .args(["watch", "--once", "--json"])
            .env("OWED_SETTINGS", home.append("own.toml", "[watch]\ndesktop = false\n"));
        let round: Value = serde_json::from_str(&home.finish(&mut watch, "").stdout).unwrap();
        assert_eq!(round["notified"][0]["project"], "shop");

        let refused = crate::answering::answer(&home, "Blocked", "yes");
        assert!(refused.status == 1 && refused.stdout.contains("owed open"), "{refused:?}");
        let noted = format!("close {} --note yes", home.item("Blocked")["id"].as_str().unwrap());
        assert!(crate::answering::at_terminal(&home, &noted).stdout.contains("never answers"));
        assert_eq!(state(&home), "blocked");

        script.minutes_ago(0).agent("Pushed.").save(&home);
        assert_eq!(stuck(&home).len(), 0);
    }
}

#[test]
fn a_prompt_that_is_signalled_before_its_call_is_written_is_one_item() {
    let (home, mut script) = (Home::new(), started(Host::ClaudeCode, "c", 2));
    script.save(&home);
    fire(&home, &script, "PermissionRequest", json!({"tool_name": "Bash", "tool_input": {"command": "git push"}}));
    let first = home.item("Blocked");
    script.minutes_ago(1).starts("git push").save(&home);
    assert_eq!((&home.item("Blocked")["id"], stuck(&home).len()), (&first["id"], 1));
}

#[test]
fn a_long_command_is_work_while_its_process_lives_and_a_failure_once_that_is_gone() {
    let home = Home::new();
    let (host, mut script) = (HostProcess::start(&home), started(Host::ClaudeCode, "c", 0));
    script.starts("cargo build --release").save(&home);
    host.fire(&home, &script, "PreToolUse", json!({"tool_name": "Bash"}));
    std::thread::sleep(std::time::Duration::from_secs(1));
    let mut agents = home.command(OWED);
    agents
        .args(["agents", "--json"])
        .env("OWED_SETTINGS", home.append("own.toml", "[agents]\nstalled_after = \"1s\"\n"));
    assert!(home.finish(&mut agents, "").stdout.contains(r#""state":"working""#));

    drop(host);
    assert_eq!(state(&home), "failed");
    assert!(stuck(&home)[0].contains("process ended") && stuck(&home)[0].contains("cargo build --release"));
}

#[test]
fn a_worktree_belongs_to_its_repositorys_project() {
    let home = Home::new();
    let git = "git init -q cli && cd cli && git -c user.name=a -c user.email=a@localhost commit -q --allow-empty -m Start \
               && git worktree add -q ../fix-7";
    assert_eq!(home.finish(home.command("sh").args(["-c", git]), "").status, 0);
    for (id, folder) in [("beside", home.path("fix-7")), ("gone", "/src/cli/.worktrees/3".into())] {
        let mut script = started(Host::ClaudeCode, id, 1);
        let lines = script.agent("🈸 Shall I delete the branch?").unsaved();
        home.append(script.file(), lines.replace("/src/shop", folder.to_str().unwrap()));
    }
    assert_eq!(agents(&home).iter().map(|agent| &agent["project"]).collect::<Vec<_>>(), ["cli", "cli"]);
    assert_eq!(home.items(&["list", "--project", "cli"]).len(), 2);
}

#[test]
fn a_failure_that_is_found_among_stored_turns_does_not_stop_the_agent_now() {
    let home = Home::new();
    let now = jiff::Timestamp::now().to_string();
    let line = |kind, payload: Value| format!("{}\n", json!({"timestamp": now, "type": kind, "payload": payload}));
    let event = |payload| line("event_msg", payload);
    let header = line("session_meta", json!({"id": "one", "cwd": "/src/shop"}));
    let prompt = |words| event(json!({"type": "user_message", "message": words}));
    let reply =
        event(json!({"type": "agent_message", "message": "Merged."})) + &event(json!({"type": "task_complete"}));
    for (file, failure) in [("a.jsonl", String::new()), ("b.jsonl", event(json!({"type": "error", "message": "Oh."})))]
    {
        let path =
            home.append(file, [header.clone(), prompt(REQUEST), failure, prompt("Again."), reply.clone()].concat());
        home.text(&["sync", path.to_str().unwrap()]);
    }
    assert_eq!(state(&home), "idle");
}
