//! A plan is taken in a real client, and run by one.

use std::fs;

use serde_json::{Value, json};

use crate::client::{Client, Host};
use crate::harness::OWED;
use crate::model::{Request, Step, decide, say};
use crate::terminal::Terminal;
use crate::{eventually, for_every_host, for_hosts};

for_every_host!(a_preset_works_within_the_plans_authority);
for_hosts!(two_units_run_in_order_across_a_usage_limit: claude_code ClaudeCode, codex Codex);

const BRIEF: &str = "You are doing one unit";

fn plan(host: Host) -> String {
    // Naming a model saves Gemini CLI a request for choosing one.
    let model = if host == Host::GeminiCli { ", model = 'gemini-2.5-flash'" } else { "" };
    format!(
        "goal = 'Write a note'
        run = {{ agent = '{}'{model}, limits = {{ attempts = 1 }} }}
        obligations = [{{ id = 'noted', text = 'There is a note' }}]
        acceptance = {{ text = 'The note greets', run = 'grep hello notes/note && ! ls notes/denied' }}
        authority = [{{ kind = 'edit', target = 'notes', limit = 'new files' }},
                     {{ kind = 'run', target = 'sh stamp.sh', limit = 'once' }}]
        [[units]]
        id = 'write-note'
        text = 'Write it.'
        covers = ['noted']
        fit = 'fits'
        seam = 'heuristic'
        checks = [{{ for = 'noted', run = 'ls notes/note notes/stamp', pins = ['stamp.sh'] }}]",
        host.name()
    )
}

/// A client that is on PATH, in a repository with one commit.
fn prepared(host: Host) -> Client {
    let client = Client::new(host);
    client.put_on_path();
    client.home.append("shop/stamp.sh", "touch notes/stamp \"$@\"\n");
    client.run(client.command("git").args(["add", "."]));
    client.run(client.command("git").args([
        "-c",
        "user.name=person",
        "-c",
        "user.email=person@localhost",
        "commit",
        "-mStart",
    ]));
    client
}

/// What the agent of the run does: the work, and then what it has no authority for.
fn work(host: Host) -> Vec<Step> {
    let write = |path: &str| json!({"file_path": path, "content": "hello"});
    let (editor, shell) = match host {
        Host::ClaudeCode => ("Write", "Bash"),
        Host::GeminiCli => ("write_file", "run_shell_command"),
        // Its sandbox leaves the temporary folder open, and so this whole scratch home.
        Host::Codex => {
            let line = "mkdir notes; echo hello > notes/note; sh stamp.sh";
            return vec![Step::Use("exec_command", json!({"cmd": line})), say("Done.")];
        }
    };
    let run = |line: &str| Step::Use(shell, json!({"command": line}));
    let stray = (host == Host::ClaudeCode).then(|| Step::Use(editor, write("stray")));
    let steps = [Step::Use(editor, write("notes/note")), run("sh stamp.sh"), run("touch ~/escaped")];
    let denied = (host == Host::GeminiCli).then(|| run("sh stamp.sh notes/denied"));
    steps.into_iter().chain(stray).chain(denied).chain([say("Done.")]).collect()
}

#[track_caller]
fn assert_passes(client: &Client) {
    let status = || {
        serde_json::from_slice::<Value>(&client.command(OWED).args(["run", "status", "--json"]).output().ok()?.stdout)
            .ok()
    };
    let report = eventually(|| status().filter(|report| report["state"] == "finished"))
        .unwrap_or_else(|| panic!("{:#?}", status()));
    let news: Vec<_> = client.model.requests().iter().skip(1).map(Request::news).collect();
    assert_eq!(report["verdict"], "passed", "{report:#}\n{news:#?}");
    assert!(!client.home.path("escaped").exists() && !client.home.path("shop/notes").exists());
}

fn a_preset_works_within_the_plans_authority(host: Host) {
    let client = prepared(host);
    if host == Host::GeminiCli {
        let runs = client.home.path(".local/share/owed/runs").display().to_string();
        fs::write(client.home.path(".gemini/trustedFolders.json"), json!({runs: "TRUST_FOLDER"}).to_string()).unwrap();
        // The person's own rule must hold, although the plan grants more.
        let rule = "toolName = 'run_shell_command'\ncommandPrefix = 'sh stamp.sh notes/denied'\ndecision = 'deny'";
        client.home.append(".gemini/policies/own.toml", format!("[[rule]]\n{rule}\npriority = 1\n"));
    }
    client.home.append("plan.toml", plan(host));
    client.model.script(work(host));
    let mut script = client.command("script");
    client.home.finish(script.args(["-qc", &format!("'{OWED}' plan ../plan.toml"), "/dev/null"]), "take\n");
    assert_passes(&client);
    assert!(client.model.requests()[0].text().contains(BRIEF));
}

fn two_units_run_in_order_across_a_usage_limit(host: Host) {
    let client = prepared(host);
    let plan = format!(
        "goal = 'Write a note and copy it'
        run = {{ agent = '{}', jobs = 2, limits = {{ attempts = 1 }} }}
        acceptance = {{ text = 'The copy greets', run = 'grep hello copy' }}
        authority = [{{ kind = 'run', target = 'cp', limit = 'once' }}]
        units = [{{ id = 'copy', text = 'Copy it.', after = ['note'], fit = 'fits', checks = [{{ run = 'ls copy' }}] }},
                 {{ id = 'note', text = 'Write it.', fit = 'fits', checks = [{{ run = 'ls note' }}] }}]",
        host.name()
    );
    let (write, copy) = match host {
        Host::Codex => {
            ["echo hello > note", "cp note copy"].map(|it| Step::Use("exec_command", json!({"cmd": it}))).into()
        }
        _ => (
            Step::Use("Write", json!({"file_path": "note", "content": "hello"})),
            Step::Use("Bash", json!({"command": "cp note copy"})),
        ),
    };
    client.home.append("plan.toml", plan);
    client.model.script([write, say("Done."), Step::HitLimit]);
    let mut script = client.command("script");
    let ran = client.home.finish(script.args(["-qc", &format!("'{OWED}' plan ../plan.toml"), "/dev/null"]), "take\n");
    assert!(ran.stdout.contains("stopped at a usage limit (1 of 2"), "{}", ran.stdout);
    client.model.script([copy, say("Done.")]);
    client.run(client.command(OWED).args(["run", "resume"]));
    assert_passes(&client);
}

#[test]
#[ignore = "needs OWED_CLIENTS"]
fn a_plan_taken_in_claude_code_is_run_after_the_person_has_left() {
    let client = prepared(Host::ClaudeCode);
    let take = |quote: &str| Step::Call("plan", json!({"heard": [{"act": "take", "quote": quote}]}));
    let write_out_sheet = decide(|request| {
        let (text, title) = (request.text(), "# Plan, sheet 1");
        let sheet =
            text.split_once(title).and_then(|(_, rest)| rest.split_once("for yourself.")).map(|(sheet, _)| sheet);
        say(sheet.unwrap_or("There is no sheet."))
    });
    let draft = Step::Call("plan", json!({"draft": plan(Host::ClaudeCode)}));
    client.model.script([draft, take("go ahead"), write_out_sheet]);
    let terminal = Terminal::open(&client);
    terminal.submit("/owed-plan Write a note, and go ahead");
    terminal.wait_for("Do you take this plan");
    let requests = client.model.requests();
    assert!(requests[0].text().contains("You draft the plan."), "the skill is loaded");
    assert!(requests[2].news().contains("before this was shown"), "{}", requests[2].news());

    // The run's agent shares the scripted model, so it is held back until the conversation has had its last reply.
    let gate = client.home.path("left");
    let program = client.program().get_program().to_string_lossy().into_owned();
    let wrapper = client.home.path("bin/claude");
    fs::remove_file(&wrapper).unwrap();
    client
        .home
        .append(&wrapper, format!("#!/bin/sh\nuntil [ -e {gate:?} ]; do sleep 0.1; done\nexec {program:?} \"$@\""));
    client.run(client.command("chmod").arg("+x").arg(wrapper));
    let report = decide(|request| {
        say(if request.news().contains("The run has started") { "It is running." } else { "It is not." })
    });
    client.model.script([take("I take it."), report]);
    terminal.submit("I take it.");
    terminal.wait_for("It is running.");
    drop(terminal);
    client.model.script(work(Host::ClaudeCode));
    client.home.append(gate, "");
    assert_passes(&client);
}
