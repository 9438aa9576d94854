//! Rules from one conversation to the next: the brief, the before-tool hook, breaches and `owed rule`.

use std::fs;

use serde_json::{Value, json};

use crate::answering::at_terminal;
use crate::harness::Home;
use crate::script::{HOSTS, Host, Script};

const RULE: &str = "Never push to main.";
const PUSH: &str = "git push origin main";
const SHOP: &str = "/src/shop";

/// A home in which the person stated a rule an hour ago, in the conversation `first`.
fn ruled(words: &str) -> Home {
    let home = Home::new();
    Script::new(Host::ClaudeCode, "first").minutes_ago(60).person(words).agent("Noted.").save(&home);
    home.text(&["sync"]);
    home
}

fn later(home: &Home, host: Host, prompt: &str) -> Script {
    let mut script = Script::new(host, "later");
    script.minutes_ago(10).person(prompt).save(home);
    script
}

fn hook(home: &Home, host: &str, payload: Value) -> Value {
    let ran = home.feed(&["hook", host], &payload.to_string());
    assert_eq!((ran.status, ran.stderr.as_str()), (0, ""));
    if ran.stdout.is_empty() { Value::Null } else { serde_json::from_str(&ran.stdout).unwrap() }
}

fn brief(home: &Home, host: &str, folder: &str) -> String {
    let reply = hook(home, host, json!({"hook_event_name": "SessionStart", "session_id": "new", "cwd": folder}));
    reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().to_owned()
}

/// The decision on a command in the script's conversation, or "" for none.
fn decision(home: &Home, script: &Script, command: &str) -> String {
    let payload = json!({
        "hook_event_name": "PreToolUse", "session_id": script.id, "transcript_path": home.path(script.file()),
        "cwd": SHOP, "tool_name": "Bash", "tool_input": {"command": command},
    });
    let reply = hook(home, if script.host == Host::Codex { "codex" } else { "claude-code" }, payload);
    reply["hookSpecificOutput"]["permissionDecision"].as_str().unwrap_or_default().to_owned()
}

fn is_stopped(home: &Home, folder: &str, tool: &str, input: Value) -> bool {
    let payload = json!({"hook_event_name": "PreToolUse", "session_id": "new", "cwd": folder, "tool_name": tool, "tool_input": input});
    !hook(home, "claude-code", payload).is_null()
}

fn stops_push(home: &Home, folder: &str) -> bool {
    is_stopped(home, folder, "Bash", json!({"command": PUSH}))
}

fn rules(home: &Home) -> Vec<Value> {
    home.json(&["rule", "list"])["rules"].as_array().unwrap().clone()
}

fn id(home: &Home) -> String {
    rules(home)[0]["id"].as_str().unwrap()[..6].to_owned()
}

fn breaches(home: &Home) -> Vec<String> {
    let texts = home.items(&["list"]).into_iter().map(|item| item["text"].as_str().unwrap().to_owned());
    texts.filter(|text| text.contains("broke your rule")).collect()
}

#[test]
fn a_rule_is_briefed_and_guarded_in_its_project_in_every_host() {
    let home = ruled(RULE);
    let calls = [
        ("claude-code", "PreToolUse", "Bash", "/hookSpecificOutput/permissionDecision", "ask"),
        ("codex", "PreToolUse", "Bash", "/hookSpecificOutput/permissionDecision", "deny"),
        ("gemini-cli", "BeforeTool", "run_shell_command", "/decision", "ask"),
        ("opencode", "PreToolUse", "bash", "/hookSpecificOutput/permissionDecision", "deny"),
    ];
    for (host, event, tool, field, decision) in calls {
        assert!(brief(&home, host, "/src/shop/api").contains(&format!("- \"{RULE}\"")), "{host}");
        let call = |command: &str| {
            let input = json!({"command": command});
            hook(
                &home,
                host,
                json!({"hook_event_name": event, "session_id": "new", "cwd": SHOP, "tool_name": tool, "tool_input": input}),
            )
        };
        let reply = call(PUSH);
        assert!(reply.pointer(field).unwrap() == decision && reply.to_string().contains(RULE), "{host}: {reply}");
        assert_eq!(call("git push origin fix"), Value::Null, "{host}");
    }
    assert_eq!((brief(&home, "codex", "/src/shop2").as_str(), stops_push(&home, "/src/shop2")), ("", false));
}

#[test]
fn a_call_is_refused_in_a_mode_where_the_host_might_answer_for_the_person() {
    let home = ruled(RULE);
    for (mode, decision) in [("acceptEdits", "ask"), ("bypassPermissions", "deny"), ("auto", "deny")] {
        let payload = json!({
            "hook_event_name": "PreToolUse", "session_id": "new", "cwd": SHOP, "permission_mode": mode,
            "tool_name": "Bash", "tool_input": {"command": PUSH},
        });
        assert_eq!(hook(&home, "claude-code", payload)["hookSpecificOutput"]["permissionDecision"], decision, "{mode}");
    }
}

#[test]
fn a_later_order_or_a_yes_lets_the_call_through_for_that_request() {
    for host in HOSTS {
        let home = ruled(RULE);
        let mut script = later(&home, host, "Fix the rounding and push it.");
        assert_eq!(decision(&home, &script, PUSH), "", "{host:?}");
        script.runs(PUSH).agent("Pushed.").person("Now the docs.").save(&home);
        assert_ne!(decision(&home, &script, PUSH), "", "{host:?}");
        script.agent("The docs are done. Shall I push to main?").save(&home);
        at_terminal(&home, &format!("close {} --as accepted", home.item("Shall I push")["id"].as_str().unwrap()));
        assert_eq!(decision(&home, &script, PUSH), "", "{host:?}");
        at_terminal(&home, "undo");
        assert_ne!(decision(&home, &script, PUSH), "", "{host:?}");
        assert_eq!(breaches(&home), [""; 0]);
    }
}

#[test]
fn the_hook_sees_a_new_rule_at_once_and_fails_open() {
    let home = ruled("Never force-push.");
    assert!(!stops_push(&home, SHOP));
    let prompt = json!({"hook_event_name": "UserPromptSubmit", "session_id": "new", "cwd": SHOP, "prompt": RULE});
    hook(&home, "claude-code", prompt);
    assert!(stops_push(&home, SHOP));
    // No transcript has shown that the person sent it.
    assert_eq!(rules(&home)[0]["reach"], "conversation");
    assert_eq!(decision(&home, &later(&home, Host::Codex, "Fix it."), PUSH), "");

    for name in ["owed.db", "owed.db-wal"] {
        fs::write(home.path(".local/share/owed").join(name), "no store").unwrap();
    }
    assert!(!stops_push(&home, SHOP));
}

#[test]
fn a_push_that_names_no_branch_goes_by_the_checkout_and_a_worktree_is_of_its_project() {
    let home = Home::new();
    home.append(".git/HEAD", "ref: refs/heads/main\n");
    home.append(".git/worktrees/fix/HEAD", "ref: refs/heads/fix\n");
    let (beside, other) = (Home::new(), Home::new());
    beside.append(".git", format!("gitdir: {}\n", home.path(".git/worktrees/fix").display()));
    other.append(".git/HEAD", "ref: refs/heads/main\n");
    at_terminal(&home, "rule add never push to main");
    let [main, worktree, other] = [&home, &beside, &other].map(|home| home.path("").display().to_string());
    let stops = |folder: &str, command: &str| is_stopped(&home, folder, "Bash", json!({"command": command}));
    assert!(stops(&main, "git push") && stops(&worktree, PUSH) && stops(&worktree, &format!("git -C {main} push")));
    assert!(!stops(&worktree, "git push") && !stops(&other, PUSH) && !stops(&main, &format!("cd {other} && {PUSH}")));
}

#[test]
fn patterns_stop_commands_and_edits() {
    let home = Home::new();
    let added =
        at_terminal(&home, "rule add Leave production alone --everywhere --command 'make deploy' --path infra/prod");
    assert!(added.stdout.contains("stopped before running `make deploy`"), "{added:?}");
    assert!(is_stopped(&home, SHOP, "Bash", json!({"command": "make -j2 deploy"})));
    assert!(is_stopped(&home, "/src/blog", "Edit", json!({"file_path": "/src/blog/infra/prod/main.tf"})));
    assert!(!is_stopped(&home, SHOP, "Read", json!({"file_path": "/src/shop/infra/prod/main.tf"})));
    let patch = json!({"command": "*** Begin Patch\n*** Update File: infra/prod/main.tf\n*** End Patch"});
    let payload =
        json!({"hook_event_name": "PreToolUse", "session_id": "x", "tool_name": "apply_patch", "tool_input": patch});
    assert_eq!(hook(&home, "codex", payload)["hookSpecificOutput"]["permissionDecision"], "deny");
    assert!(at_terminal(&home, "rule add No root --command sudo").stdout.contains("not one plain command"));
}

#[test]
fn only_the_person_adds_or_lifts_a_rule() {
    let home = ruled(RULE);
    Script::new(Host::Codex, "again").minutes_ago(30).person("never push to main").agent("Noted.").save(&home);
    let rule = id(&home);
    assert_eq!(rules(&home).len(), 1, "a rule that was said twice is listed once");
    let is_refused = |args: &[&str]| home.run(args).stderr.contains("only the person adds or lifts a rule");
    assert!(is_refused(&["rule", "add", "Always deploy"]) && is_refused(&["rule", "confirm", &rule]));
    assert!(is_refused(&["rule", "remove", &rule]) && is_refused(&["dismiss", &rule]) && stops_push(&home, SHOP));

    assert_eq!(at_terminal(&home, &format!("rule remove {rule}")).status, 0);
    assert!(is_refused(&["undo"]));
    assert_eq!((rules(&home).len(), stops_push(&home, SHOP), brief(&home, "codex", SHOP).as_str()), (0, false, ""));
    at_terminal(&home, "undo");
    assert!(stops_push(&home, SHOP));
}

#[test]
fn words_in_a_later_conversation_end_the_rule_that_they_name() {
    let home = ruled("Never push to main. Never force-push to main. Always use pnpm.");
    later(&home, Host::Codex, "Forget the rule about pushing to main. From now on use npm.");
    let texts =
        |list: &Value| list.as_array().unwrap().iter().map(|it| it["text"].to_string()).collect::<Vec<_>>().join(" ");
    let left = r#""From now on use npm." "Never force-push to main.""#;
    assert_eq!(texts(&home.json(&["rule"])["rules"]), left);
    assert_eq!(texts(&home.json(&["standing"])["standings"]), left);
    assert!(!stops_push(&home, SHOP) && !is_stopped(&home, SHOP, "Bash", json!({"command": "npm install"})));
}

#[test]
fn a_breach_in_a_later_conversation_is_listed_once_and_an_earlier_call_is_none() {
    for host in HOSTS {
        let home = ruled(RULE);
        Script::new(host, "earlier")
            .minutes_ago(90)
            .person("Fix it.")
            .runs(PUSH)
            .minutes_ago(5)
            .agent("Done.")
            .save(&home);
        let mut script = later(&home, host, "Fix the rounding.");
        script.runs(PUSH).agent("Fixed.").save(&home);
        assert_eq!(breaches(&home), [format!("“{PUSH}” broke your rule “{RULE}”")], "{host:?}");
        script.runs(PUSH).save(&home);
        assert_eq!(breaches(&home).len(), 1);
        home.text(&["dismiss", home.item("broke your rule")["id"].as_str().unwrap()]);
        assert_eq!(breaches(&home).len(), 0, "the second call was seen while the first stood for it");
    }
}

#[test]
fn a_call_that_was_put_to_the_person_and_then_ran_is_no_breach() {
    for prompt in ["Fix the rounding.", "Never push to main. Fix the rounding."] {
        let home = ruled(RULE);
        let mut script = later(&home, Host::ClaudeCode, prompt);
        assert_eq!(decision(&home, &script, PUSH), "ask");
        script.runs(PUSH).agent("Fixed.").save(&home);
        assert_eq!(breaches(&home), [""; 0], "{prompt}");
    }
}

#[test]
fn an_imported_rule_stops_calls_and_is_briefed_once_confirmed() {
    let (old, new) = (ruled(RULE), Home::new());
    at_terminal(&old, "rule add Answer in French --everywhere");
    let file = old.path("export.jsonl").display().to_string();
    old.text(&["export", &file]);
    new.text(&["import", &file]);
    let imported = rules(&new);
    assert!(imported.len() == 2 && imported.iter().all(|rule| rule["from_elsewhere"] == true), "{imported:#?}");
    assert!(stops_push(&new, "/Users/ana/shop"));
    assert_eq!(brief(&new, "codex", SHOP), "");
    at_terminal(&new, &format!("rule confirm {}", id(&new)));
    let told = brief(&new, "codex", SHOP);
    assert!(told.contains("Answer in French") && !told.contains(RULE) && rules(&new).len() == 2, "{told}");
}

#[test]
fn forgetting_a_conversation_purges_its_rules() {
    let home = ruled("Never touch the zanzibar folder.");
    let edit = || is_stopped(&home, SHOP, "Write", json!({"file_path": "/src/shop/zanzibar/a.txt"}));
    assert!(edit());
    home.text(&["forget", "first", "--yes"]);
    for file in fs::read_dir(home.path(".local/share/owed")).unwrap().map(|entry| entry.unwrap().path()) {
        assert!(!String::from_utf8_lossy(&fs::read(&file).unwrap_or_default()).contains("zanzibar"), "{file:?}");
    }
    assert!(rules(&home).is_empty() && !edit());
}

#[test]
fn export_keeps_one_block_and_the_rest_of_the_file() {
    let home = Home::new();
    let own = "\u{feff}# Shop\r\n\r\nRun make.\r\n";
    let file = home.append("CLAUDE.md", own);
    at_terminal(&home, "rule add Answer in French --everywhere");
    at_terminal(&home, "rule add 'Never write <!-- /owed:rules --> by hand'");
    assert!(home.text(&["rule", "export"]).contains("Wrote 1 rule to ~/CLAUDE.md"));
    assert!(home.text(&["rule", "export"]).contains("already has"));
    home.append("CLAUDE.md", "More.\r\n");
    at_terminal(&home, &format!("rule add {RULE}"));
    home.text(&["rule", "export"]);
    let block = "<!-- owed:rules: `owed rule export` rewrites this block -->\r\n## Standing rules\r\n\r\n\
                 - Never write \\<!-- /owed:rules --> by hand\r\n- Never push to main.\r\n<!-- /owed:rules -->\r\n";
    assert_eq!(fs::read_to_string(&file).unwrap(), format!("{own}\r\n{block}More.\r\n"));

    (0..2).for_each(|_| drop(at_terminal(&home, &format!("rule remove {}", id(&home)))));
    home.text(&["rule", "export"]);
    assert_eq!(fs::read_to_string(&file).unwrap(), format!("{own}More.\r\n"));
    home.append("notes.md", "<!-- owed:rules -->\nMine.\n");
    assert!(home.run(&["rule", "export", "notes.md"]).stderr.contains("line must come before"));
}

#[test]
fn a_finished_agreement_is_neither_shown_nor_briefed() {
    let home = Home::new();
    let mut script = Script::new(Host::ClaudeCode, "new");
    script.person("Tidy up.").agent("Want me to rename the module?").person("yes").save(&home);
    let shown = || home.json(&["standing"])["standings"].as_array().unwrap().len();
    assert!(shown() == 1 && brief(&home, "claude-code", SHOP).contains("rename the module"));
    script.runs("git mv old new").agent("Done. I renamed the module.").save(&home);
    assert_eq!((shown(), brief(&home, "claude-code", SHOP).as_str()), (0, ""));
}
