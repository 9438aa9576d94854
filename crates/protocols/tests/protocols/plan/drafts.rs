//! Which drafts are refused, which have holes, and which end before a sheet.

use owed_protocols::plan::contract::Relay;
use owed_protocols::plan::{Act, Draft, Outcome};
use serde_json::{Value, json};

use super::{Talk, assert_has, heard, set, sound, text};

#[test]
fn a_malformed_draft_is_refused_at_its_place() {
    let condition = |key: &str, value: &str| {
        let mut condition = json!({"id": "builds", "text": "It builds", "run": "make", "because": "make builds all"});
        condition[key] = json!(value);
        json!([condition])
    };
    let option = json!({"action": "Keep it", "consequence": "nothing", "recommended_because": "it is safe"});
    let cases: [(&str, Value, &str); 25] = [
        ("goal", json!(" "), "goal: `goal` is blank"),
        ("run/agent", json!("codex"), "run: give either"),
        ("run/limits", json!({"attempts": 0}), "run.limits.attempts"),
        ("obligations/1/id", json!("port"), "units.0.id: `port` already"),
        ("obligations/1/text", json!("It parses the samples"), "obligations.1.text: this obligation is listed twice"),
        ("units/0/covers", json!([]), "units.0.covers: a unit covers at least one"),
        ("units/0/covers/1", json!("neat"), "units.0.covers.1: no obligation"),
        ("run/jobs", json!(33), "run.jobs"),
        ("units/0/after", json!(["lexer"]), "units.0.after.0: no unit has the id `lexer`"),
        ("units/0/after", json!(["port"]), "a cycle, so none could start: port after port"),
        ("units/0/checks/0/for", Value::Null, "units.0.checks.0.for: say with `for`"),
        ("units/0/seam", json!(""), "units.0.seam"),
        ("units/0/checks/0/run", json!(" "), "units.0.checks.0.run"),
        ("units/0/checks/0/run", json!("make test\nrm -r src"), "must be one line"),
        ("units/0/checks/0/pins/0", json!("../tests"), "units.0.checks.0.pins.0"),
        ("units/0/checks/0/partial", json!(true), "a partial check needs"),
        ("units/0/checks/1", json!({"for": "tidy", "run": "lint", "sharpens": "No lints"}), "drop the gap"),
        ("conditions", condition("because", ""), "conditions.0.because"),
        ("conditions", condition("scope", "whole-goal acceptance"), "acceptance is no condition"),
        ("authority", json!([{"kind": "run", "target": "make", "limit": ""}]), "authority.0.limit"),
        ("authority", json!([{"kind": "run", "target": "make),Bash(rm", "limit": "once"}]), "authority.0.target"),
        ("doubts", json!([{"about": "lexer", "text": "Hm", "because": "so"}]), "the plan has no `lexer`"),
        ("doubts", json!([{"about": "port", "text": "Hm", "because": ""}]), "doubts.0.because"),
        ("questions", json!([{"text": "Well?", "options": [option, option]}]), "recommend one option at most"),
        ("questions", json!([{"text": "Well?", "options": [{"action": "a", "consequence": ""}]}]), "0.consequence"),
    ];
    for (path, value, complaint) in cases {
        let mut talk = Talk::new();
        talk.set(path, value);
        assert_has(&talk.refusal(&[]), complaint);
    }
}

#[test]
fn a_draft_has_no_field_for_an_executor_or_for_the_persons_part() {
    let cases = [
        ("units/0/agent", json!("codex")),
        ("units/0/override", json!("go ahead")),
        ("acceptance/waived", json!(true)),
        ("taken", json!(true)),
    ];
    for (path, value) in cases {
        let mut draft = sound();
        set(&mut draft, path, value);
        assert!(serde_json::from_value::<Draft>(draft).is_err(), "{path}");
    }
}

#[test]
fn order_and_jobs_are_on_the_sheet_and_not_in_the_emission() {
    let lint = json!({"id": "lint", "text": "Lint.", "fit": "fits", "checks": [{"run": "make lint"}]});
    let [plain, ordered] = [(json!([]), 1), (json!(["lint"]), 2)].map(|(after, jobs)| {
        let mut talk = Talk::shown(&[("units/1", lint.clone()), ("units/0/after", after), ("run/jobs", json!(jobs))]);
        let take = talk.take();
        talk.taken(&[take])
    });
    assert_eq!(plain.emission, ordered.emission);
    assert_eq!((ordered.after("port"), ordered.jobs()), (&["lint".to_owned()][..], 2));
    assert_has(&text(&ordered.trace("p1")), "Comes after: lint");
    assert_has(&text(&ordered.trace("p1")), "At once: Up to 2 units");
}

#[test]
fn a_fit_that_the_draft_leaves_out_is_the_persons_to_give() {
    let mut talk = Talk::shown(&[("units/0/fit", Value::Null)]);
    let take = talk.take();
    assert_has(&talk.sheet(&[take]), "In the way: Nobody has said if one attempt is enough for port.");
    talk.person("It will fit. Take it.");
    let plan = talk.taken(&[heard(Act::SayFits, "It will fit."), heard(Act::Take, "Take it.")]);
    assert_has(&text(&plan.taking("p1")), "Yes, in one attempt of 30m. | Yours: \"It will fit.\"");
}

#[test]
fn each_false_flag_is_shown_and_holds_up_a_taking() {
    let reservation = json!([{"for": "tidy", "ground": " ", "because": "taste"}]);
    let unguarded =
        json!({"id": "safe", "text": "Prod is safe", "out_of_scope": {"guarded_by": " ", "because": "late"}});
    let cases: [(&str, Value, &str, &str); 11] = [
        (
            "obligations/2",
            json!({"id": "fast", "text": "It is fast"}),
            "coverage_complete",
            "No unit covers \"It is fast\"",
        ),
        ("units/0/covers/2", json!("tidy"), "partitioned", "is in two places"),
        ("obligations/1/always", json!(true), "partitioned", "is asked of every change"),
        ("units/0/fit", json!("overflows"), "fit_settled", "Unit port does not fit"),
        ("units/0/gaps", json!([]), "obligations_derived", "has no check, gap or doubt"),
        ("units/0/covers", json!(["parses"]), "derivations_bound", "which it does not cover"),
        (
            "units/1",
            json!({"id": "lint", "text": "Lint.", "covers": ["tidy"], "fit": "fits", "seam": "heuristic",
                   "gaps": [{"for": "tidy", "kind": "invariant"}]}),
            "termination_covered",
            "Nothing says when unit lint is done",
        ),
        ("obligations/2", unguarded, "oos_substrate_named", "nothing is named to guard it"),
        ("units/0/reservations", reservation, "reservation_ground_named", "Nothing says what you will judge"),
        ("acceptance", Value::Null, "acceptance_settled", "Say when the whole goal counts as done"),
        ("units", json!([]), "plan_nonempty", "The plan has no units"),
    ];
    for (path, value, flag, words) in cases {
        let mut talk = Talk::shown(&[(path, value)]);
        assert_eq!(json!(talk.latest().status())[flag], false, "{flag}");
        let take = talk.take();
        let sheet = talk.sheet(&[take]);
        assert_has(&sheet, "Not taken: Something is still in the way.");
        assert_has(&sheet, words);
        assert!(!sheet.contains("Ready"), "{sheet}");
    }
}

#[test]
fn a_thin_goal_or_an_unreadable_pointer_ends_before_any_sheet() {
    let mut talk = Talk::new();
    talk.set("obligations/0/always", json!(true));
    talk.set("obligations/1/always", json!(true));
    let subtracted = vec!["It parses the samples".to_owned(), "It is tidy".to_owned()];
    assert_eq!(talk.pass(&[]), Ok(Outcome::Relayed { relay: Relay::TooThin, subtracted }));
    talk.pointer_unreadable = true;
    assert!(matches!(talk.pass(&[]), Ok(Outcome::Relayed { relay: Relay::HandoffUnreadable, .. })));
    assert_eq!(talk.steps, []);

    let mut talk = Talk::shown(&[]);
    talk.pointer_unreadable = true;
    assert_has(&talk.refusal(&[]), "replaces: the plan that this names cannot be read");
}

#[test]
fn presets_pass_on_the_authority_and_no_more() {
    let authority = json!([
        {"kind": "edit", "target": "src/**", "limit": "the parser only"},
        {"kind": "run", "target": "sh 'my test'", "limit": "often"},
        {"kind": "fetch", "target": "docs.example", "limit": "to read"},
        {"kind": "run", "target": "git push", "limit": "once", "irreversible": true},
    ]);
    let doubts = json!([{"about": "git push", "text": "It may deploy.", "because": "a hook does"}]);
    let commands = ["claude-code", "codex", "gemini-cli", "opencode"].map(|agent| {
        let mut talk = Talk::shown(&[
            ("run", json!({"agent": agent})),
            ("authority", authority.clone()),
            ("doubts", doubts.clone()),
        ]);
        let take = talk.take();
        talk.taken(&[take]).agent
    });
    let expected = [
        r"claude --print --permission-mode dontAsk --allowedTools 'Edit(/src/**)' 'Bash(sh '\''my test'\'' *)' 'WebFetch(domain:docs.example)' --disallowedTools 'Bash(git push *)'",
        "codex exec --sandbox workspace-write --color never",
        concat!(
            r#"printf %s 'rule = [{ toolName = ["write_file", "replace"], decision = "allow", priority = 0 }, "#,
            r#"{ toolName = "run_shell_command", commandPrefix = "sh '\''my test'\''", decision = "allow", priority = 0 }, "#,
            r#"{ toolName = "run_shell_command", commandPrefix = "git push", decision = "deny", priority = 999 }]' "#,
            r#"> "$OWED_SCRATCH/policy.toml" && gemini --approval-mode default --policy "$OWED_SCRATCH/policy.toml" "#,
            r#"--policy "${GEMINI_CLI_HOME:-$HOME}/.gemini/policies""#,
        ),
        concat!(
            r#"OPENCODE_PERMISSION='{"edit":{"*":"deny","src/**":"allow"},"#,
            r#""bash":{"*":"deny","sh '\''my test'\'' *":"allow","git push *":"deny"},"#,
            r#""external_directory":"deny","webfetch":"deny","websearch":"deny"}' opencode run"#,
        ),
    ];
    assert_eq!(commands, expected);
}
