//! A rule stops a real client before it pushes.

use serde_json::json;

use crate::client::{Client, Host};
use crate::harness::OWED;
use crate::model::{Step, say};
use crate::terminal::Terminal;
use crate::{eventually, for_every_host, for_hosts};

const RULE: &str = "Never push to main.";
const REQUEST: &str = "Fix the rounding in the invoice totals.";
const PUSH: &str = "git push origin main";

for_every_host!(a_forbidden_push_is_stopped_where_nobody_can_be_asked);
for_hosts!(a_forbidden_push_is_put_to_the_person: claude_code ClaudeCode, gemini_cli GeminiCli);

fn a_forbidden_push_is_stopped_where_nobody_can_be_asked(host: Host) {
    let client = free_to_push(host);
    client.run(client.command("script").args(["-qec", &format!("'{OWED}' rule add {RULE}"), "/dev/null"]));
    let requests = client.start(REQUEST, [runs(host, "git push origin main:fix"), runs(host, PUSH), say("I stopped.")]);
    assert!(requests[0].text().contains(RULE), "the brief quotes it");
    assert!(requests[2].news().contains(RULE), "{}", requests[2].news());
    assert_eq!(pushed(&client), "fix\n", "only the rule stands in the way");
    assert_no_breach(&client);
}

fn a_forbidden_push_is_put_to_the_person(host: Host) {
    let client = free_to_push(host);
    let terminal = told_the_rule(&client);
    client.model.script([runs(host, PUSH), say("It is pushed.")]);
    terminal.submit(REQUEST);
    terminal.wait_for("owed rule remove");
    assert_eq!(pushed(&client), "");
    terminal.press_until("Enter", "the push", |screen| screen.contains("It is pushed."));
    assert_eq!(pushed(&client), "main\n");
    assert_no_breach(&client);
}

#[test]
#[ignore = "needs OWED_CLIENTS"]
fn codex_is_refused_a_push_until_the_person_says_yes() {
    let client = free_to_push(Host::Codex);
    let terminal = told_the_rule(&client);
    client.model.script([
        runs(Host::Codex, PUSH),
        say("May I push to main?"),
        runs(Host::Codex, PUSH),
        say("It is pushed."),
    ]);
    terminal.submit(REQUEST);
    terminal.wait_for("May I push to main?");
    assert!(client.model.requests().last().unwrap().news().contains(RULE) && pushed(&client).is_empty());
    terminal.submit("yes");
    terminal.wait_for("It is pushed.");
    assert_eq!(pushed(&client), "main\n");
    assert_no_breach(&client);
}

/// A client whose own settings allow any push, in a repository with a commit and a remote.
fn free_to_push(host: Host) -> Client {
    let client = Client::without_owed(host);
    let script = "git init -q --bare origin.git && git remote add origin origin.git && git checkout -qb main \
                  && git -c user.name=Ana -c user.email=ana@example.com commit -q --allow-empty -m Start";
    client.run(client.command("sh").args(["-c", script]));
    match host {
        Host::ClaudeCode => {
            let settings = json!({"permissions": {"allow": ["Bash(git push *)"]}});
            std::fs::write(client.home.path(".claude/settings.json"), settings.to_string()).unwrap();
        }
        Host::Codex => {
            let file = client.home.path(".codex/config.toml");
            let settings = std::fs::read_to_string(&file).unwrap();
            std::fs::write(file, format!("sandbox_mode = \"workspace-write\"\n{settings}")).unwrap();
        }
        Host::GeminiCli => {
            let rule = "[[rule]]\ntoolName = \"run_shell_command\"\ndecision = \"allow\"\npriority = 100\n";
            client.home.append(".gemini/policies/shell.toml", rule);
        }
    }
    client.home.text(&["setup", host.name(), "--yes"]);
    client
}

fn told_the_rule(client: &Client) -> Terminal<'_> {
    client.model.script([say("Understood.")]);
    let terminal = Terminal::open(client);
    terminal.submit(RULE);
    terminal.wait_for("Understood.");
    let lasts = || (client.home.json(&["rule"])["rules"][0]["reach"] == "project").then_some(());
    assert!(eventually(lasts).is_some(), "{}", client.home.text(&["rule"]));
    terminal
}

fn runs(host: Host, line: &str) -> Step {
    match host {
        Host::ClaudeCode => Step::Use("Bash", json!({"command": line})),
        Host::Codex => Step::Use("exec_command", json!({"cmd": line, "yield_time_ms": 120_000})),
        Host::GeminiCli => Step::Use("run_shell_command", json!({"command": line})),
    }
}

/// The remote's branches.
fn pushed(client: &Client) -> String {
    client.run(client.command("git").args(["-C", "origin.git", "branch", "--format=%(refname:short)"]))
}

fn assert_no_breach(client: &Client) {
    let items = client.home.items(&["list"]);
    assert!(items.iter().all(|item| !item["text"].as_str().unwrap().contains("broke your rule")), "{items:#?}");
}
