//! `owed plan`, from a file, a model and an agent.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::harness::OWED;
use crate::mcp::Mcp;
use crate::project::{PLAN, Project, assert_has, wait_until};

const HONEST: &str = "touch $OWED_UNIT";

fn in_repository(path: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

#[test]
fn the_example_is_taken_run_and_judged() {
    let project = Project::example();
    let ran = project.at_terminal("plan plan.toml", "take\n");
    assert_eq!(ran.status, 5, "{}", ran.stdout);
    let order =
        ["Plan, sheet 1", "owed-plan:", "as taken", "The run starts now.", "changed pinned files", "greeting: passed"];
    let places = order.map(|words| ran.stdout.find(words).unwrap_or_else(|| panic!("{words}: {}", ran.stdout)));
    assert!(places.is_sorted(), "{}", ran.stdout);

    assert_eq!(ran.stdout.matches("Who works").count(), 1, "the taking does not print the plan again");
    assert_eq!(project.units("stage"), "ended asking behind");

    let answered = project.at_terminal(&format!("run answer {} French", project.ask()), "").stdout;
    assert_has(&answered, "Unit farewell: ready to go on");
    assert!(!answered.contains("greeting") && !answered.contains("failed"), "{answered}");
    assert_eq!(project.run(&["resume"]).0, 5);
    project.at_terminal(&format!("run answer {} no add an example", project.ask()), "");
    assert_eq!((project.units("stage"), project.run(&["resume"]).0), ("ended ended ready".into(), 5));

    let item = project.home.items(&["list"]).remove(0);
    let id = item["id"].as_str().unwrap();
    assert_eq!(
        (&item["kind"], &item["waits_on"], &item["listed"]),
        (&json!("reservation"), &json!("person"), &json!(true))
    );
    assert_eq!(project.run(&["status"]).1["asks"][1]["item"], id);
    assert_has(&project.owed(&["run", "answer", id, "yes"]).stderr, "only the person can answer");
    assert_has(&project.at_terminal(&format!("close {id}"), "").stdout, "owed run answer");
    assert_has(&project.at_terminal(&format!("run answer {id} yes it reads well"), "").stdout, "3 of 3 units passed");
    assert_has(&project.owed(&["undo"]).stderr, "undo does not take back");
    assert_eq!((project.run(&["status"]).0, project.home.items(&["list"])), (0, vec![]));
    project.at_terminal(&format!("run answer {id} no"), "");
    assert_eq!(project.run(&["status"]).0, 3);
    project.at_terminal(&format!("run answer {id} yes"), "");
    assert_has(&project.at_terminal("run land --squash", "y\n").stdout, "3 files changed");
    assert_has(&project.read("shop/USAGE.txt"), "prints 'Hello, Ada!', and 'sh bye.sh' prints 'Au revoir!'");
}

#[test]
fn nothing_but_the_persons_word_at_a_terminal_takes_a_file() {
    let project = Project::new(PLAN, HONEST);
    let piped = project.home.finish(project.command(OWED).args(["plan", "plan.toml"]), "take\n");
    assert_has(&piped.stdout, "$ sh $HOME/agent.sh");
    assert_has(&piped.stderr, "Nothing was taken");
    assert_has(&project.at_terminal("plan", "sure\n\n").stdout, "not one of the replies");
    assert_has(&project.owed(&["run"]).stderr, "no plan has been taken");
    assert_eq!(
        (project.read("calls"), project.git("branch --format %(refname:short)")),
        (String::new(), "main\n".into())
    );
}

#[test]
fn the_person_edits_and_settles_at_the_prompt() {
    let project = Project::new(&PLAN.replacen("\"fits\"", "\"indeterminate\"", 1), HONEST);
    let typed = "take\nedit\naccept a\naccept a the disk may be full\ndone when the shop opens\nkeep\n";
    let screen = project.at_terminal("plan plan.toml", typed).stdout;
    for words in
        ["Not taken", "~ Goal            Create two files", "what is uncertain", "\"the shop opens\" (at the terminal)"]
    {
        assert_has(&screen, words);
    }
    let (status, report) = project.run(&[]);
    assert_eq!((status, &report["asks"][0]["text"]), (5, &json!("Does this hold: \"the shop opens\"?")));
}

#[test]
fn errors_point_at_the_line_however_the_file_is_saved() {
    let cases = [
        ("covers = [\"has-b\"]", "covers = [\"has-c\"]", "plan.toml:27: no obligation has the id `has-c`"),
        ("# more of b", "before = \"a\"", "plan.toml:31: unknown field `before`"),
        ("attempts = 2", "total = \"soon\"", "plan.toml:4: write a time such as"),
        ("ls a b", "deploy ghp_a1B2c3D4e5F6g7H8i9J0a1B2c3D4e5F6g7H8", "plan.toml:34: this looks like a secret"),
    ];
    let project = Project::new(PLAN, HONEST);
    let sheet = || {
        let mut sheet: Value = serde_json::from_str(&project.owed(&["plan", "plan.toml", "--json"]).stdout).unwrap();
        sheet["sheet"]["sections"].take()
    };
    let save =
        |text: &str| fs::write(project.home.path("shop/plan.toml"), format!("\u{feff}{}", text.replace('\n', "\r\n")));
    let plain = sheet();
    save(PLAN).unwrap();
    assert_eq!(sheet(), plain);
    for (sound, faulty, complaint) in cases {
        save(&PLAN.replace(sound, faulty)).unwrap();
        let ran = project.owed(&["plan", "plan.toml"]);
        assert_has(&ran.stderr, complaint);
        assert!(ran.status == 1 && !ran.stderr.contains("a1B2c3"), "{ran:?}");
    }
}

#[test]
fn the_sheet_warns_of_what_the_run_will_not_see() {
    let project = Project::new(&PLAN.replace("pins = [\"tests\"] }]", "pins = [\"new.sh\"] }]"), HONEST);
    project.home.append("shop/new.sh", "true");
    let sheet = project.owed(&["plan", "plan.toml"]).stdout;
    assert_has(&sheet, "uncommitted changes to new.sh.");
    assert_has(&sheet, "new.sh is pinned, but git has no such file");
}

#[test]
fn without_a_model_a_goal_gives_a_template_whose_every_part_parses() {
    let project = Project::new(PLAN, HONEST);
    assert_has(&project.owed(&["plan", "Say \"hi\" in Cargo.toml"]).stdout, "Wrote owed-plan.toml");
    assert_has(&project.owed(&["plan", "Another"]).stdout, "Wrote owed-plan-2.toml");
    assert_has(&project.owed(&["plan", "owed-plan.toml"]).stderr, "owed-plan.toml:13: `text` is blank");
    let template = project.read("shop/owed-plan.toml").replace("= \"\"", "= \"filled\"");
    let uncomment = |line: &'_ str| {
        line.strip_prefix("# ").filter(|it| it.starts_with("[[") || it.contains(" = ")).unwrap_or(line).to_owned()
    };
    fs::write(project.home.path("shop/owed-plan.toml"), template.lines().map(uncomment).collect::<Vec<_>>().join("\n"))
        .unwrap();
    assert_has(&project.owed(&["plan", "owed-plan.toml"]).stderr, "too thin to plan: the project asks all this");
}

#[test]
fn a_model_drafts_from_the_repository_and_mends_its_draft_once() {
    let project = Project::new(PLAN, HONEST);
    project.home.append("shop/README.md", "Test with tests/has.sh.");
    project.commit_all();
    let draft = |covers: &str| {
        let unit = json!({"id": "a", "text": "Make a.", "covers": [covers], "fit": "fits", "seam": "heuristic",
                          "checks": [{"for": "has-a", "run": "sh tests/has.sh a", "pins": ["tests"], "sharpens": null}]});
        json!({"goal": "Make a", "run": {"agent": "codex"}, "obligations": [{"id": "has-a", "text": "a is there"}], "units": [unit]})
    };
    project.home.append("first", draft("has-z").to_string());
    project.home.append("second", draft("has-a").to_string());
    let model = "cd; cat >> prompts; cat first && mv second first";
    project.home.append(
        ".config/owed/settings.toml",
        format!("[model]\nbackend = 'command'\ncommand = ['sh', '-c', '{model}; true']"),
    );
    project.home.append("goal.md", "Make a");
    assert_has(&project.owed(&["plan", "../goal.md"]).stdout, "$ codex exec");
    assert_has(&project.read("prompts"), "Test with tests/has.sh.");
    assert_has(&project.read("prompts"), "units.0.covers.0: no obligation");
    assert_has(&project.read("shop/owed-plan.toml"), "[[units.checks]]");
}

#[test]
fn a_block_runs_from_anywhere_and_an_unreadable_one_is_never_planned_afresh() {
    let project = Project::taken(PLAN, HONEST);
    let block = project.owed(&["plan", "--show"]).stdout;
    let shown: Value = serde_json::from_str(&project.owed(&["plan", "--show", "--json"]).stdout).unwrap();
    assert_eq!([&shown["goal"], &shown["draft"]["units"][1]["id"]], ["Make two files", "b"]);
    assert!(block.starts_with(shown["navigation"].as_str().unwrap()) && shown.get("plan").is_none(), "{shown}");
    let broken = project.owed(&["plan", &block.replace("owed-protocol-", "elsewhere-")]);
    assert_has(&broken.stderr, "holds no taken plan");
    assert_eq!(project.read("shop/owed-plan.toml"), "");
    assert_eq!(project.home.feed(&["run", "-"], &block).status, 0);

    let sheet = project.owed(&["plan", &block]).stdout;
    assert_has(&sheet, "Replaces");
    assert_has(&sheet, "already has its conditions");
    project.home.append("shop/lost.toml", format!("replaces = \"zzz\"\n{PLAN}"));
    assert_has(&project.owed(&["plan", "lost.toml"]).stderr, "cannot be read");
}

#[test]
fn a_plan_changed_replaced_or_taken_elsewhere_does_not_run() {
    let project = Project::taken(PLAN, HONEST);
    let id = project.run(&["status"]).1["plan"].as_str().unwrap().to_owned();
    let mut elsewhere = project.command(OWED);
    elsewhere
        .env("XDG_DATA_HOME", project.home.path("other"))
        .env("OWED_STORE", project.home.path(".local/share/owed/owed.db"));
    assert_has(&project.home.finish(elsewhere.args(["run", &id]), "").stderr, "not taken on this machine");
    fs::write(project.home.path("shop/plan.toml"), PLAN.replace("ls a b", "true")).unwrap();
    assert_has(&project.owed(&["run"]).stderr, "has changed since you took it");
    assert_has(&project.at_terminal("plan plan.toml", "keep\n").stdout, &format!("Replaces        plan {id}"));
    assert_has(&project.owed(&["run", &id]).stderr, "was replaced");
    assert_eq!(project.read("calls"), "");
}

#[test]
fn an_agent_drafts_and_only_the_persons_turn_starts_the_run() {
    let project = Project::new("", HONEST);
    let say = |id: &str, role: &str, text: &str| {
        let content = if role == "user" { json!(text) } else { json!([{"type": "text", "text": text}]) };
        let row = json!({
            "type": role, "uuid": id, "sessionId": "one", "cwd": project.home.path("shop"), "entrypoint": "cli",
            "origin": {"kind": "human"}, "timestamp": jiff::Timestamp::now(),
            "message": {"id": id, "role": role, "content": content, "stop_reason": "end_turn"},
        });
        project.home.append(".claude/projects/shop/one.jsonl", format!("{row}\n"));
    };
    say("1", "user", "Plan two files, and take it from there.");
    let mut mcp = Mcp::claude(&project.home, "one");
    let take = |quote: &str| json!({"heard": [{"act": "take", "quote": quote}]});
    assert_has(&mcp.call("plan", &json!({})).unwrap(), "[[obligations]]");
    assert_has(&mcp.call("plan", &json!({"draft": "goal = 3"})).unwrap_err(), "the draft:1:");
    let sheet = mcp.call("plan", &json!({"draft": PLAN.replace("run = \"ls a b\"", "")})).unwrap();
    say("2", "assistant", &format!("{sheet}\nApproved."));
    assert_has(&mcp.call("plan", &take("take it")).unwrap_err(), "before this was shown");
    assert_has(&mcp.call("plan", &take("Approved.")).unwrap_err(), "only the person");
    say("3", "user", "Looks right, go.");
    assert_has(&mcp.call("plan", &take("Looks right, go.")).unwrap(), "The run has started");

    wait_until(|| project.run(&["status"]).0 == 5);
    let item = project.home.item("Both are there\"?")["id"].clone();
    let answer = |quote: &str| json!({"id": item, "agrees": true, "quote": quote});
    assert_has(&mcp.call("run_answer", &answer("Looks right")).unwrap_err(), "before this was shown");
    say("4", "assistant", "It has run.");
    say("5", "user", "Fine, what next?");
    say("6", "assistant", "Are both there?");
    say("7", "user", "Yes, both are there.");
    assert_has(&mcp.call("run_answer", &answer("Fine")).unwrap_err(), "only their latest turn");
    assert_has(&mcp.call("run_answer", &answer("Yes, both are there.")).unwrap(), ": passed (2 of 2");

    project.at_terminal(&format!("run answer {} no", item.as_str().unwrap()), "");
    assert_has(&mcp.call("run_answer", &answer("Yes, both are there.")).unwrap_err(), "already answered");
    assert_has(&mcp.call("run_status", &json!({})).unwrap(), ": failed (2 of 2");
}

#[test]
fn a_sheet_too_long_for_a_tool_is_left_to_the_terminal() {
    let project = Project::new("", HONEST);
    let doubt =
        |number| format!("[[doubts]]\nabout = 'a'\ntext = '{number} {}'\nbecause = 'why'\n", "word ".repeat(190));
    let draft = format!("{PLAN}{}", (0..40).map(doubt).collect::<String>());
    let mut mcp = Mcp::connect(project.command(OWED).env("CLAUDE_CODE_SESSION_ID", "one"), "claude-code");
    assert_has(&mcp.call("plan", &json!({"draft": draft})).unwrap(), "too long to pass on");
    assert_has(&project.at_terminal("plan", "keep\n").stdout, "You kept the start");
}

#[test]
fn the_published_schema_is_current() {
    let printed = crate::harness::Home::new().text(&["plan", "--schema"]);
    let published = fs::read_to_string(in_repository("docs/plan.schema.json")).unwrap();
    let parsed = |text: &str| serde_json::from_str::<Value>(text).unwrap();
    assert_eq!(parsed(&printed), parsed(&published), "run `owed plan --schema > docs/plan.schema.json`");
}

#[test]
fn a_plan_with_no_units_starts_nothing() {
    let obligation =
        "{ id = 'safe', text = 'Prod is safe', out_of_scope = { guarded_by = 'IAM', because = 'too late' } }";
    let project = Project::new(&format!("goal = 'Guard it'\nrun.agent = 'codex'\nobligations = [{obligation}]"), "");
    assert_has(&project.at_terminal("plan plan.toml", "waive\ntake\n").stdout, "no units, so nothing was started");
    assert_has(&project.owed(&["run"]).stderr, "nothing to run");
}

#[test]
fn a_stored_plan_whose_digest_does_not_match_is_refused() {
    let project = Project::taken(PLAN, "touch $OWED_UNIT");
    std::fs::remove_file(project.home.path("shop/plan.toml")).unwrap();
    let store = rusqlite::Connection::open(project.home.path(".local/share/owed/owed.db")).unwrap();
    store.set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false).unwrap();
    project.home.text(&["export", "ledger.jsonl"]);
    let export = project.read("ledger.jsonl");
    let line = export.lines().find(|line| line.contains(r#""kind":"plan","#)).unwrap();
    let record = &serde_json::from_str::<serde_json::Value>(line).unwrap()["record"]["body"];
    let run_with = |body: String| {
        store.execute("UPDATE records SET body = ? WHERE kind = 'plan'", [body]).unwrap();
        project.owed(&["run", record["id"].as_str().unwrap()])
    };
    assert_has(&run_with(record.to_string().replace("ls a b", "true")).stderr, "altered after you took it");
    assert_eq!(project.read("calls"), "");
    let unaltered = run_with(record.to_string());
    assert_eq!(unaltered.status, 0, "{unaltered:?}");
    assert_eq!(project.read("calls"), "a\nb\n");
}
