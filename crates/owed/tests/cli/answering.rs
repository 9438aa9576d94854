//! An answer reaches its agent once, and owed says how far it got.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde_json::{Value, json};

use crate::agents::HostProcess;
use crate::harness::{Home, OWED, Ran};
use crate::hooks::{fire, payload};
use crate::script::{Host, Script};
use crate::served::Served;

pub(crate) const ASK: &str = "🈸 Shall I delete the old branch?";

pub(crate) fn at_terminal(home: &Home, arguments: &str) -> Ran {
    let mut script = home.command("script");
    let path = format!("{}:/usr/bin:/bin", home.path("bin").display());
    script.env("NO_COLOR", "1").env("COLUMNS", "300").env("PATH", path);
    home.finish(script.args(["-qec", &format!("{OWED} {arguments}"), "/dev/null"]), "")
}

pub(crate) fn answer(home: &Home, item: &str, words: &str) -> Ran {
    at_terminal(home, &format!("answer {} {words}", home.item(item)["id"].as_str().unwrap()))
}

pub(crate) fn asking(home: &Home, host: Host, id: &str, ask: &str) -> Script {
    let mut script = Script::new(host, id);
    script.minutes_ago(1).person("Tidy up the repository.").agent(ask).save(home);
    script
}

/// A program that notes its folder and its arguments in `calls`.
fn install(home: &Home, name: &str, status: u8) {
    let _ = fs::remove_file(home.path("bin").join(name));
    let body = format!("#!/bin/sh\nprintf '%s\\n' \"$PWD\" \"$@\" >> ~/calls\nexit {status}\n");
    fs::set_permissions(home.append(format!("bin/{name}"), body), fs::Permissions::from_mode(0o755)).unwrap();
}

fn calls(home: &Home) -> String {
    fs::read_to_string(home.path("calls")).unwrap_or_default()
}

fn start_waiter(home: &Home, script: &Script, (variable, value): (&str, &str)) -> Child {
    let mut hook = home.command(OWED);
    hook.args(["hook", "claude-code", "--wait"]).env(variable, value);
    let mut child = hook.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(payload(home, script, "Stop", json!({})).as_bytes()).unwrap();
    child
}

/// Returns once it is the conversation's waiter.
fn waiter(home: &Home, host: &HostProcess, script: &Script) -> Child {
    host.fire(home, script, "Stop", json!({}));
    let child = start_waiter(home, script, ("CLAUDE_PID", &host.id()));
    let is_named = |entry: fs::DirEntry| {
        fs::read_to_string(entry.path()).is_ok_and(|text| text.contains(&format!("\"id\":{},", child.id())))
    };
    let mail = [".local/share", "Library/Application Support"].map(|data| home.path(data).join("owed/owed.db.mail"));
    let deadline = Instant::now() + Duration::from_secs(60);
    while !mail.iter().flat_map(fs::read_dir).flatten().flatten().any(is_named) {
        assert!(Instant::now() < deadline, "the hook did not start waiting");
        thread::sleep(Duration::from_millis(20));
    }
    child
}

fn ending(mut waiter: Child) -> (Option<i32>, String) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while waiter.try_wait().unwrap().is_none() && Instant::now() < deadline {
        thread::sleep(Duration::from_millis(20));
    }
    waiter.kill().unwrap();
    let output = waiter.wait_with_output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn a_waiting_hook_wakes_the_agent_that_asked_and_no_other() {
    let home = Home::new();
    let (host, other_host) = (HostProcess::start(&home), HostProcess::start(&home));
    let script = asking(&home, Host::ClaudeCode, "c", "🈸 Which store?\n1. SQLite\n2. Postgres");
    let other = waiter(&home, &other_host, &asking(&home, Host::ClaudeCode, "d", ASK));
    let (first, second) = (waiter(&home, &host, &script), waiter(&home, &host, &script));
    assert_eq!(ending(first), (Some(0), String::new()), "a conversation has one waiter");

    let answered = answer(&home, "Which store", "2");
    assert!(answered.stdout.contains("Delivered: claude has your answer."), "{answered:?}");
    let (status, message) = ending(second);
    assert!(
        status == Some(2) && message.starts_with("[owed]") && message.contains("option \"2. Postgres\""),
        "{message}"
    );
    assert!(!host.fire(&home, &script, "UserPromptSubmit", json!({"prompt": "And then?"})).contains("Their answer"));
    assert!(home.text(&["undo"]).contains("already has that answer"));

    let gone = other_host.id();
    drop(other_host);
    assert_eq!(ending(other), (Some(0), String::new()), "a waiter ends with its host");
    let late = start_waiter(&home, &script, ("CLAUDE_PID", &gone));
    assert_eq!(ending(late), (Some(0), String::new()), "even if that went before it had started");
}

#[test]
fn the_page_delivers_too_and_a_waiter_ends_with_its_conversation() {
    let home = Home::new();
    let (host, script) = (HostProcess::start(&home), asking(&home, Host::ClaudeCode, "c", ASK));
    let woken = waiter(&home, &host, &script);
    let notice = Served::new(&home).post(&format!("do=yes&id={}", home.item("old branch")["id"].as_str().unwrap()));
    assert!(notice.body.contains("Delivered"), "{}", notice.body);
    assert!(ending(woken).1.contains("Their answer: yes"));

    let left = waiter(&home, &host, &script);
    host.fire(&home, &script, "SessionEnd", json!({"reason": "clear"}));
    assert_eq!(ending(left), (Some(0), String::new()));
}

#[test]
fn the_persons_words_reach_the_agent_unchanged() {
    let home = Home::new();
    let (host, script) = (HostProcess::start(&home), asking(&home, Host::ClaudeCode, "c", ASK));
    let (woken, words) = (waiter(&home, &host, &script), r#"return Vec<String> and say "done"  $(twice)"#);
    answer(&home, "old branch", &format!("'{words}'"));
    assert!(ending(woken).1.contains(words));
}

#[test]
fn a_headless_host_is_not_kept_waiting() {
    let home = Home::new();
    let script = asking(&home, Host::ClaudeCode, "c", ASK);
    assert_eq!(ending(start_waiter(&home, &script, ("CLAUDE_CODE_ENTRYPOINT", "sdk-cli"))).0, Some(0));
}

#[test]
fn only_the_person_answers_and_without_hooks_the_answer_is_held() {
    let home = Home::new();
    asking(&home, Host::ClaudeCode, "c", ASK);
    let by_script = home.run(&["answer", home.item("old branch")["id"].as_str().unwrap(), "yes"]);
    assert!(by_script.status == 1 && by_script.stderr.contains("only the person"), "{by_script:?}");
    assert_eq!(home.item("old branch")["state"], "open");

    let held = answer(&home, "old branch", "yes, but keep the tag").stdout;
    assert!(held.contains("Held: no hook of owed has fired") && held.contains("owed setup"), "{held}");
    assert_eq!(home.item("old branch")["outcome"], "answered", "words are no plain yes");
    assert!(home.text(&["agents"]).contains("your answer has not reached it"));
    assert!(!home.text(&["undo"]).contains("already has"));
}

#[test]
fn an_agent_at_work_gets_its_answer_when_it_stops() {
    let home = Home::new();
    let (host, mut script) = (HostProcess::start(&home), asking(&home, Host::ClaudeCode, "c", ASK));
    script.starts("cargo test").save(&home);
    host.fire(&home, &script, "PreToolUse", json!({"tool_name": "Bash"}));
    let id = home.item("old branch")["id"].as_str().unwrap().to_owned();
    assert!(at_terminal(&home, &format!("close {id} --as declined")).stdout.contains("Queued"));
    assert!(host.fire(&home, &script, "Stop", json!({})).contains("Their answer: no"));
}

#[test]
fn a_yes_comes_without_a_reminder_and_the_nudge_is_kept() {
    let home = Home::new();
    let (host, mut script) = (HostProcess::start(&home), asking(&home, Host::ClaudeCode, "c", ASK));
    script.task("Write the migration", "pending").starts("cargo test").save(&home);
    host.fire(&home, &script, "PreToolUse", json!({"tool_name": "Bash"}));
    answer(&home, "old branch", "yes");
    script.minutes_ago(0).agent("The tests pass.").save(&home);
    let first = host.fire(&home, &script, "Stop", json!({}));
    assert!(first.contains("Their answer: yes") && !first.contains("still open"), "{first}");
    script.agent("That is all.").save(&home);
    let second = host.fire(&home, &script, "Stop", json!({}));
    assert!(second.contains("still open") && second.contains("block"), "{second}");
}

#[test]
fn the_answer_goes_to_the_conversation_that_waits_and_not_to_its_fork() {
    let home = Home::new();
    let (host, script) = (HostProcess::start(&home), asking(&home, Host::ClaudeCode, "c", ASK));
    let (woken, mut fork) = (waiter(&home, &host, &script), script.resumed("fork"));
    fork.minutes_ago(0).person("Only profile the query, and change nothing.").agent("It takes a second.").save(&home);
    assert!(answer(&home, "old branch", "yes").stdout.contains("Delivered"));
    assert!(ending(woken).1.contains("Their answer: yes"));
}

#[test]
fn what_could_not_arrive_as_typed_is_refused() {
    let home = Home::new();
    asking(&home, Host::ClaudeCode, "c", ASK);
    assert!(answer(&home, "old branch", "yes, with token=search_idx_v2").stdout.contains("looks like a secret"));
    assert_eq!(home.item("old branch")["state"], "open");

    let (host, mut script) = (HostProcess::start(&home), Script::new(Host::ClaudeCode, "d"));
    let lines = script.minutes_ago(1).person("Pick a store.").dialog("Which store?", None).unsaved();
    let (before_result, _) = lines.trim_end().rsplit_once('\n').unwrap();
    home.append(script.file(), format!("{before_result}\n"));
    host.fire(&home, &script, "PreToolUse", json!({"tool_name": "AskUserQuestion"}));
    assert!(answer(&home, "Which store", "SQLite").stdout.contains("a dialog that is open"));
    assert_eq!(home.item("Which store")["state"], "open");
}

#[test]
fn a_queued_answer_is_not_counted_again_and_a_failed_one_is_kept() {
    let home = Home::new();
    install(&home, "codex", 0);
    let mut script = asking(&home, Host::Codex, "c", ASK);
    assert!(answer(&home, "old branch", "yes").stdout.contains("Queued"));
    let sent = calls(&home);
    let message = &sent[sent.find("[owed]").unwrap()..];
    assert!(sent.contains("queue\n--thread\nc\n") && message.contains("Their answer: yes"), "{sent}");

    script.minutes_ago(0).agent("🈸 Shall I drop the old table too?").person(message).save(&home);
    assert_eq!(home.item("old table")["state"], "open");
    assert_eq!(home.item("old branch")["in_conflict"], false);

    install(&home, "codex", 1);
    assert!(answer(&home, "old table", "no").stdout.contains("Held: waking codex failed"));
    let reply = fire(&home, &script, "UserPromptSubmit", json!({"prompt": "Well?"})).to_string();
    assert!(reply.contains("Their answer: no") && !reply.contains("Their answer: yes"), "{reply}");
}

#[test]
fn an_ended_conversation_is_resumed_with_its_answer_and_a_live_one_never() {
    let home = Home::new();
    install(&home, "claude", 0);
    let (host, mut script) = (HostProcess::start(&home), Script::new(Host::ClaudeCode, "conversation"));
    let lines = script.minutes_ago(1).person("Tidy up the repository.").agent(ASK).unsaved();
    home.append(script.file(), lines.replace("/src/shop", home.path("bin").to_str().unwrap()));
    host.fire(&home, &script, "Stop", json!({}));
    let refused = at_terminal(&home, "open conversation");
    assert!(refused.status == 1 && refused.stdout.contains("two writers") && calls(&home).is_empty(), "{refused:?}");

    drop(host);
    assert!(answer(&home, "old branch", "yes").stdout.contains("`owed open conversation` resumes it with your answer"));
    assert!(home.text(&["open", "conversation"]).contains("cd ~/bin && claude --resume conversation"));
    assert!(calls(&home).is_empty(), "without a terminal nothing starts");
    assert_eq!(at_terminal(&home, "open conversation").status, 0);
    assert!(
        calls(&home).contains("/bin\n--resume\nconversation\n[owed]") && calls(&home).contains("Their answer: yes")
    );
}

fn watch_once(home: &Home, settings: &str) -> Value {
    fs::write(home.path("own.toml"), format!("[watch]\ndesktop = false\nidle = \"1s\"\n{settings}")).unwrap();
    let mut watch = home.command(OWED);
    watch.args(["watch", "--once", "--json"]).env("OWED_SETTINGS", home.path("own.toml"));
    serde_json::from_str(&home.finish(&mut watch, "").stdout).unwrap()
}

fn owing(home: &Home) -> Script {
    let mut script = Script::new(Host::ClaudeCode, "c");
    let lines = script.minutes_ago(1).person("Hello.").task("Write the migration", "pending").agent("Bye.").unsaved();
    home.append(script.file(), lines.replace("/src/shop", home.path("").to_str().unwrap()));
    script
}

#[test]
fn a_reminder_goes_by_the_waiting_hook_and_starts_no_second_writer() {
    let home = Home::new();
    let (host, script) = (HostProcess::start(&home), owing(&home));
    // The stop's own hook would use up the nudge.
    home.text(&["pause", "for now"]);
    let woken = waiter(&home, &host, &script);
    home.text(&["pause", "--end"]);
    let round = watch_once(&home, r#"wake = ["sh", "-c", "touch ~/second-writer # --resume"]"#);
    assert_eq!(round["woken"], json!(["c"]));
    assert!(ending(woken).1.contains("Write the migration") && !home.path("second-writer").exists());
}

#[test]
fn the_wake_command_leaves_alone_an_agent_that_may_be_at_work() {
    let home = Home::new();
    owing(&home).starts("cargo test").save(&home);
    assert_eq!(watch_once(&home, r#"wake = ["true"]"#)["woken"], json!([]));
}

#[test]
fn a_failed_wake_does_not_use_up_the_nudge() {
    let home = Home::new();
    owing(&home);
    let failed = watch_once(&home, r#"wake = ["false"]"#);
    assert!(failed["woken"] == json!([]) && failed["warnings"][0].as_str().unwrap().contains("failed"), "{failed}");
    thread::sleep(Duration::from_secs(1));
    assert_eq!(watch_once(&home, r#"wake = ["true"]"#)["woken"], json!(["c"]));
    assert_eq!(home.item("Write the migration")["escalated"], false);
}
