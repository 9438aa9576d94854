//! Short plans, their faults, and what else can be said to a sheet.

use std::fs;

use crate::project::{PLAN, Project, assert_has};

const HONEST: &str = "touch $OWED_UNIT";
const SHORT: &str = r#"goal = "Make three files"
run = { command = "sh $HOME/agent.sh", jobs = 2 }
[[units]]
id = "a"
text = "Make a."
checks = [{ run = "sh tests/has.sh a", pins = ["tests"] }]
[[units]]
id = "b"
text = "Make b."
checks = [{ run = "sh tests/has.sh b", pins = ["tests"] }]
[[units]]
id = "c"
text = "Make c."
after = ["a", "b"]
checks = [{ run = "sh tests/has.sh c", pins = ["tests"] }]
"#;

#[test]
fn three_units_take_fifteen_lines_and_what_is_the_persons_to_judge_is_asked() {
    assert_eq!(SHORT.lines().count(), 15);
    let project = Project::new(SHORT, HONEST);
    let sheet = project.at_terminal("plan plan.toml", "take\nfits b\nwaive\ntake\n\n").stdout;
    for words in [
        "Derived: the unit names no obligation",
        "Derived: it is for the unit's only obligation",
        "Comes after     a, b",
        "Up to 2 units",
        "one attempt is enough for a, b, c.",
        "one attempt is enough for a, c.",
        "Say when the whole goal counts as done",
        "Nothing was taken",
    ] {
        assert_has(&sheet, words);
    }
    assert_eq!(project.at_terminal("plan plan.toml", "fits\ntake\n").status, 0);
    assert_has(&project.owed(&["plan", "--show"]).stdout, "Yours: \"fits b\"");
}

#[test]
fn all_of_a_drafts_faults_are_reported_at_once() {
    let faulty = SHORT
        .replace("jobs = 2", "jobs = 0, limits = { total = 'soon' }")
        .replace("text = \"Make a.\"", "txet = 'Make a.'\nafter = ['c', 'z']")
        .replace("text = \"Make b.\"", "text = ' '\nfit = 'maybe'")
        .replace("has.sh c\", pins = [\"tests\"]", "has.sh c\", pins = [3, '../x']");
    let complaints = |text: &str| {
        let errors = Project::new(text, HONEST).owed(&["plan", "plan.toml"]).stderr;
        Vec::from_iter(errors.lines().filter_map(|line| Some(line.split_once("plan.toml:")?.1.to_owned())))
    };
    let expected = [
        "2: write a time",
        "2: give from 1 to 32 jobs",
        "3: missing field `text`",
        "5: unknown field `txet`",
        "6: no unit has the id `z`",
        "6: these units form a cycle, so none could start: a after c after a",
        "10: `text` is blank",
        "11: unknown variant `maybe`",
        "17: invalid type: integer `3`",
        "17: give a path or glob inside the repository",
    ];
    let found = complaints(&faulty);
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(|(it, start)| it.starts_with(start)),
        "{found:#?}"
    );
    assert_eq!(complaints(&SHORT.replace("id = \"a\"", "id = a").replace("id = \"c\"", "id = c")).len(), 2);
}

#[test]
fn an_answer_on_the_sheet_reaches_the_agent() {
    let options = "[{ action = 'Keep it', consequence = 'safe' }, { action = 'Drop it', consequence = 'short' }]";
    let questions =
        ["Keep the flag?", "Keep the log?"].map(|it| format!("[[questions]]\ntext = '{it}'\noptions = {options}\n"));
    let project = Project::new(&format!("{PLAN}{}", questions.concat()), HONEST);
    let ran =
        project.at_terminal("plan plan.toml", "answer 3 a\nanswer 1 z\nanswer 1 B\nanswer 2 only in tests\ntake\n");
    assert_has(&ran.stdout, "has no question `3`");
    assert_has(&ran.stdout, "question 1 has no option z");
    assert_has(&project.read("briefs"), "- Keep the flag? — Drop it\n- Keep the log? — only in tests\n");
}

#[test]
fn a_sheet_is_numbered_by_its_changes_keeps_their_marks_and_can_be_discarded() {
    let project = Project::new(PLAN, HONEST);
    project.at_terminal("plan plan.toml", "\n");
    let mut plan = PLAN.to_owned();
    for (old, new) in [("Make a.", "Write a."), ("Make b.", "Write b."), ("", "")] {
        plan = plan.replace(old, new);
        fs::write(project.home.path("shop/plan.toml"), &plan).unwrap();
        project.owed(&["plan", "plan.toml"]);
    }
    let screen = project.at_terminal("plan", "discard\n").stdout;
    for words in ["Plan, sheet 3", "~ Does            Write a.", "~ Does            Write b.", "is discarded"] {
        assert_has(&screen, words);
    }
    assert_has(&project.owed(&["plan"]).stderr, "no plan waits");
}

#[test]
fn the_sheet_warns_of_what_the_agents_host_will_not_write() {
    let authority = "[[authority]]\nkind = 'edit'\ntarget = '.husky/**'\nlimit = 'freely'";
    let plan = format!("{}{authority}", PLAN.replace("Make b.", "Put b in web/.npmrc."));
    let sheet = |run: &str| {
        let project = Project::new(&plan.replace("command = \"sh $HOME/agent.sh\"", run), "");
        project.owed(&["plan", "plan.toml"]).stdout
    };
    assert_has(&sheet("agent = 'claude-code'"), "Claude Code will refuse to write to .npmrc, .husky,");
    assert!(!sheet("agent = 'codex'").contains("refuse"));
}
