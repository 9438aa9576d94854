//! The hosts that get hooks alone or are only read, and hosts that meet: borrowed hooks and copied transcripts.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{Home, OWED};

const PROMISE: &str = "The totals now round half to even. I'll add a regression test for the rounding next.";
const QUESTION: &str = "Should refunds use the original exchange rate?";
const CURSORS: &str = ".cursor/projects/shop/agent-transcripts/c1/c1.jsonl";

fn lines(rows: &[Value]) -> String {
    rows.iter().map(|row| format!("{row}\n")).collect()
}

fn cursor_rows(turns: &[&str]) -> String {
    let row = |(role, words): (&&str, &&str)| json!({"role": role, "message": {"content": [{"type": "text", "text": words}]}});
    lines(&["user", "assistant"].iter().cycle().zip(turns).map(row).collect::<Vec<_>>())
}

fn settings(home: &Home, path: &str) -> Value {
    serde_json::from_str(&fs::read_to_string(home.path(path)).unwrap()).unwrap()
}

/// Runs a hook's line as Cursor does, with the payload in a here-document after it.
fn as_cursor(home: &Home, command: &Value, event: &str, more: Value) -> String {
    let mut payload = json!({
        "hook_event_name": event, "conversation_id": "c1", "cursor_version": "3.1", "workspace_roots": [home.path("")],
        "transcript_path": home.path(CURSORS),
    });
    payload.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    let script = format!("{} <<'END'\n{payload}\nEND", command.as_str().unwrap());
    let ran = home.finish(home.command("sh").env("CURSOR_VERSION", "3.1").args(["-c", &script]), "");
    assert_eq!((ran.status, &*ran.stderr), (0, ""));
    ran.stdout
}

fn listed(home: &Home) -> Vec<String> {
    home.items(&[]).iter().map(|item| item["text"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn setup_writes_each_hosts_own_shape_and_remove_restores_every_byte() {
    let home = Home::new();
    let files = [
        (
            ".cursor/hooks.json",
            "{\n  \"version\": 1,\n  \"hooks\": {\n    \"stop\": [\n      {\"command\": \"mine\"}\n    ]\n  }\n}\n",
        ),
        (".copilot/config.json", "{}"),
        (".factory/hooks.json", "{\n  \"showHookOutput\": false\n}\n"),
        (".qwen/settings.json", "{\n  \"theme\": \"dark\"\n}\n"),
    ];
    files.iter().for_each(|(path, text)| drop(home.append(path, text)));
    home.text(&["setup", "--yes"]);
    let guarded = |host| format!("{OWED} hook {host} 2>/dev/null || true");
    assert_eq!(settings(&home, files[0].0)["hooks"]["stop"][1]["command"], format!("{OWED} hook cursor"));
    let copilots = settings(&home, ".copilot/hooks/owed.json");
    assert_eq!(
        (&copilots["version"], &copilots["hooks"]["Stop"][0]["command"]),
        (&json!(1), &json!(guarded("copilot-cli")))
    );
    assert_eq!(settings(&home, files[2].0)["Stop"][0]["hooks"][0]["command"], guarded("droid"));
    assert_eq!(settings(&home, files[3].0)["hooks"]["Stop"][0]["hooks"][0]["timeout"], 15_000);
    assert_eq!(home.text(&["doctor"]).matches("hooks are in place").count(), 4);

    assert_eq!(home.json(&["setup"])["changes"], json!([]));
    home.text(&["setup", "--remove", "--yes"]);
    files.iter().for_each(|(path, text)| assert_eq!(fs::read_to_string(home.path(path)).unwrap(), *text));
    assert!(!home.path(".copilot/hooks/owed.json").exists());
}

#[test]
fn setup_starts_no_file_of_hooks_that_would_hide_those_in_droids_settings() {
    let home = Home::new();
    home.text(&["setup", "droid", "--yes"]);
    assert!(
        settings(&home, ".factory/settings.json")["hooks"]["Stop"].is_array()
            && !home.path(".factory/hooks.json").exists()
    );
}

#[test]
fn cursor_is_sent_back_for_a_promise_but_not_when_the_person_stopped_it() {
    let home = Home::new();
    home.append(CURSORS, cursor_rows(&["Fix the rounding in the invoice totals.", PROMISE]));
    home.text(&["setup", "--yes"]);
    let command = &settings(&home, ".cursor/hooks.json")["hooks"]["stop"][0]["command"];
    assert_eq!(as_cursor(&home, command, "stop", json!({"status": "aborted"})), "");
    let reply: Value =
        serde_json::from_str(&as_cursor(&home, command, "stop", json!({"status": "completed"}))).unwrap();
    assert!(reply["followup_message"].as_str().unwrap().contains("regression test"), "{reply}");
}

#[test]
fn cursors_next_prompt_overwrites_its_last_row_and_costs_no_item() {
    let home = Home::new();
    let (first, ended) =
        (["Look at the refunds.", QUESTION], lines(&[json!({"type": "turn_ended", "status": "success"})]));
    let file = home.append(CURSORS, cursor_rows(&first) + &ended);
    let asked = home.item(QUESTION)["id"].clone();
    fs::write(file, cursor_rows(&[&first[..], &["yes", "Done."]].concat()) + &ended).unwrap();
    let answered = home.item(QUESTION);
    assert_eq!((&answered["id"], &answered["state"]), (&asked, &json!("closed")));
}

#[test]
fn a_rule_stops_a_call_in_each_hosts_own_words() {
    let home = Home::new();
    home.append(CURSORS, cursor_rows(&["Never push to main.", "Understood."]));
    home.feed(
        &["hook", "cursor"],
        &json!({"hook_event_name": "stop", "conversation_id": "c1", "transcript_path": home.path(CURSORS)}).to_string(),
    );
    for (host, event, tool, decision, expected) in [
        ("cursor", "preToolUse", "Shell", "/permission", "deny"),
        ("copilot-cli", "PreToolUse", "Bash", "/permissionDecision", "ask"),
        ("droid", "PreToolUse", "Execute", "/hookSpecificOutput/permissionDecision", "deny"),
        ("qwen-code", "PreToolUse", "run_shell_command", "/hookSpecificOutput/permissionDecision", "ask"),
    ] {
        let reply = |command: &str| {
            let input = json!({"command": command});
            let payload = json!({"hook_event_name": event, "session_id": "c1", "conversation_id": "c1", "tool_name": tool, "tool_input": input});
            home.feed(&["hook", host], &payload.to_string()).stdout
        };
        let refusal: Value = serde_json::from_str(&reply("git push origin main")).unwrap();
        assert_eq!(
            (refusal.pointer(decision).unwrap().as_str(), &*reply("git status")),
            (Some(expected), ""),
            "{host}"
        );
    }
}

#[test]
fn an_editor_that_borrows_another_hosts_hooks_gets_nothing_and_is_no_fault() {
    let home = Home::new();
    home.text(&["setup", "claude-code", "copilot-cli", "--yes"]);
    for group in settings(&home, ".claude/settings.json")["hooks"]["Stop"].as_array().unwrap() {
        assert_eq!(as_cursor(&home, &group["hooks"][0]["command"], "stop", json!({"session_id": "c1"})), "");
    }
    let log = "/editor/workspaceStorage/0a/transcripts/v1.jsonl";
    let payloads = [
        json!({"hook_event_name": "UserPromptSubmit", "session_id": "v1", "timestamp": "2026-03-01T10:00:00Z", "transcript_path": log, "prompt": "Hi"}),
        json!({"hookEventName": "Stop", "sessionId": "v1"}),
    ];
    for arguments in [&["hook", "claude-code"][..], &["hook", "claude-code", "--wait"], &["hook", "copilot-cli"]] {
        payloads.iter().for_each(|payload| assert_eq!(home.feed(arguments, &payload.to_string()).status, 0));
    }
    home.feed(
        &["hook", "claude-code"],
        r#"{"hook_event_name": "sessionStart", "conversation_id": "c1", "cursor_version": "3"}"#,
    );
    let report = home.text(&["doctor"]);
    assert!(report.contains("does not exist yet") && !report.contains("failed"), "{report}");
}

#[test]
fn a_specstory_copy_gives_way_to_the_hosts_own_transcript() {
    let home = Home::new();
    let copy = format!(
        "<!-- Generated by SpecStory -->\n<!-- cursor Session c1 (2026-03-01 10:00Z) -->\n_**User**_\n\nLook.\n\n---\n\n_**Agent**_\n\n{QUESTION}\n"
    );
    home.append("history/chat.md", copy);
    home.text(&["sync", "history"]);
    assert_eq!(listed(&home), [QUESTION]);
    home.append(CURSORS, cursor_rows(&["Look.", QUESTION]));
    let items = home.items(&[]);
    assert!(matches!(&items[..], [item] if item["conversation"] == "c1"), "{items:#?}");
    assert_eq!(home.json(&["agents"])["agents"].as_array().unwrap().len(), 1);
    assert_eq!(home.json(&["read", "history", ".cursor"])["conversations"].as_array().unwrap().len(), 1);
}

#[test]
fn aiders_history_is_found_in_projects_but_only_for_one_who_uses_aider() {
    let home = Home::new();
    let history = format!("# aider chat started at 2026-03-01 10:00:00\n\n#### Look at the refunds.  \n\n{QUESTION}\n");
    home.append("shop/.aider.chat.history.md", history);
    let inside = home.append("shop/src/main.py", "").with_file_name("");
    let look = || home.finish(home.command(OWED).current_dir(&inside), "").stdout;
    assert!(!look().contains(QUESTION));
    home.append(".aider/installs.json", "{}");
    assert!(look().contains(QUESTION));
    home.append("shop/.aider.chat.history.md", "\n#### yes  \n\nDone.\n");
    assert_eq!(home.item(QUESTION)["state"], "closed", "it is followed from any folder");
}

#[test]
fn a_row_of_an_unknown_kind_is_counted_and_is_no_fault() {
    let home = Home::new();
    home.append(CURSORS, cursor_rows(&["Hello."]) + "{\"type\": \"of-tomorrow\"}\n");
    let synced = home.json(&["sync"]);
    assert_eq!((&synced["skipped"], &synced["unknown"]), (&json!(0), &json!(1)));
    let report = home.text(&["doctor"]);
    assert!(report.contains("passed over 1 row") && !report.contains("could not be read"), "{report}");
    assert_eq!(home.run(&["read", CURSORS]).stderr, "");
}
