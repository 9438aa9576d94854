//! The hooks and the MCP server as `owed setup` installed them. They stay in the hosts' files after an upgrade.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{Home, OWED};
use crate::script::{Host, Script};

const FILES: [&str; 5] =
    [".claude/settings.json", ".claude.json", ".codex/hooks.json", ".codex/config.toml", ".gemini/settings.json"];

/// A host's file of hooks, its events for a prompt and for a stop, and the field that holds the agent's reply.
const HOOKS: [(&str, &str, &str, &str); 3] = [
    (".claude/settings.json", "UserPromptSubmit", "Stop", "last_assistant_message"),
    (".codex/hooks.json", "UserPromptSubmit", "Stop", "last_assistant_message"),
    (".gemini/settings.json", "BeforeAgent", "AfterAgent", "prompt_response"),
];

fn installed(file: &str) -> String {
    let name = file.trim_start_matches('.').replace('/', "-");
    let recorded = fs::read_to_string(format!("{}/tests/interface/installed/{name}", env!("CARGO_MANIFEST_DIR")));
    recorded.unwrap().replace("{owed}", OWED)
}

fn installed_command(file: &str, event: &str) -> String {
    let settings: Value = serde_json::from_str(&installed(file)).unwrap();
    settings["hooks"][event][0]["hooks"][0]["command"].as_str().unwrap().to_owned()
}

fn home_as_set_up() -> Home {
    let home = Home::new();
    for file in FILES {
        home.append(file, installed(file));
    }
    home
}

/// Runs the installed command line as its host does, and returns the reply.
fn fire(home: &Home, file: &str, event: &str, mut payload: Value) -> Value {
    payload["hook_event_name"] = json!(event);
    payload["session_id"] = json!("one");
    let ran = home.finish(home.command("sh").args(["-c", &installed_command(file, event)]), &payload.to_string());
    serde_json::from_str(&ran.stdout).unwrap_or_default()
}

#[test]
fn every_installed_hook_still_records_and_replies() {
    for (file, prompt_event, stop_event, reply_field) in HOOKS {
        let home = Home::new();
        fire(&home, file, prompt_event, json!({"prompt": "🈯 Which port is free?"}));
        fire(&home, file, stop_event, json!({reply_field: "🈸 Shall I delete the old writer?"}));
        assert_eq!(home.item("Which port")["waits_on"], "agent", "{file}");
        assert_eq!(home.item("old writer")["waits_on"], "person", "{file}");

        let reply = fire(&home, file, "SessionStart", json!({"source": "resume"}));
        let context = reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default();
        assert!(context.contains("old writer"), "{file}: {reply}");
    }
}

#[test]
fn an_installed_hook_still_sends_an_agent_back() {
    let home = Home::new();
    let path = Script::new(Host::ClaudeCode, "one").person("Hello.").task("Write the migration", "pending").save(&home);
    for (file, _, stop_event, reply_field) in HOOKS {
        let home = Home::new();
        let reply = fire(&home, file, stop_event, json!({"transcript_path": path, reply_field: "That is all."}));
        assert_eq!(reply["decision"], if file.starts_with(".gemini") { "deny" } else { "block" }, "{file}");
        assert!(reply["reason"].as_str().unwrap().contains("Write the migration"), "{file}: {reply}");
    }
}

/// Codex trusts a hook by its text, so a changed line would switch the hook off.
#[test]
fn setting_up_again_keeps_each_hook_once() {
    let home = home_as_set_up();
    home.text(&["setup", "--yes"]);
    for (file, prompt_event, stop_event, _) in HOOKS {
        let settings: Value = serde_json::from_slice(&fs::read(home.path(file)).unwrap()).unwrap();
        for event in ["SessionStart", prompt_event, stop_event] {
            let command = json!(installed_command(file, event)).to_string();
            assert_eq!(settings["hooks"][event].to_string().matches(&command).count(), 1, "{file} {event}");
        }
    }
}

#[test]
fn doctor_notes_the_hooks_that_setup_then_adds_after_the_old_ones() {
    let home = Home::new();
    home.text(&["setup", "claude-code", "codex", "gemini-cli", "--yes"]);
    for file in FILES {
        fs::write(home.path(file), installed(file)).unwrap();
    }
    let notes = || home.text(&["doctor"]).matches("setup would add more").count();
    assert_eq!(notes(), 3);
    home.text(&["setup", "--yes"]);
    assert_eq!(notes(), 0);
    let added: [&[&str]; 3] = [
        &["PermissionRequest", "StopFailure", "SessionEnd", "PreToolUse"],
        &["PermissionRequest", "Interrupt", "SessionEnd", "PreToolUse"],
        &["Notification", "SessionEnd", "BeforeTool"],
    ];
    for ((file, ..), added) in HOOKS.into_iter().zip(added) {
        let texts = [installed(file), fs::read_to_string(home.path(file)).unwrap()];
        let [old, new] = texts.map(|text| serde_json::from_str::<Value>(&text).unwrap()["hooks"].take());
        assert!(old.as_object().unwrap().iter().all(|(event, groups)| groups[0] == new[event][0]), "{file}");
        assert_eq!(new.as_object().unwrap().len(), 3 + added.len(), "{file}");
        for event in added {
            assert_eq!(new[event][0]["hooks"][0]["command"], installed_command(file, "SessionStart"));
            let payload = json!({"hook_event_name": event, "session_id": "one", "tool_name": "Bash"}).to_string();
            let ran = home.finish(home.command("sh").args(["-c", &installed_command(file, "SessionStart")]), &payload);
            assert_eq!(ran.stdout, "", "without a rule, no hook of ours decides a permission");
        }
    }
    assert!(home.text(&["doctor"]).ends_with("No problems.\n"));
}

#[test]
fn all_that_was_installed_can_still_be_removed() {
    let home = home_as_set_up();
    home.text(&["setup", "--remove", "--yes"]);
    for file in FILES {
        let left = fs::read_to_string(home.path(file)).unwrap_or_default();
        assert!(!left.contains(OWED), "{file}: {left}");
    }
}
