//! What a sheet, the stored plan and its trace hold.

use owed_protocols::plan::contract::{Locator, Predicate, ReservedSubject, Scope};
use owed_protocols::plan::{Act, Setback};
use serde_json::json;

use super::{Talk, assert_has, heard, heard_of, text};

/// A plan with one of everything.
fn rich() -> Talk {
    let mut talk = Talk::new();
    talk.draft = json!({
        "goal": "Port the parser and ship it",
        "replaces": "p0",
        "run": {"agent": "claude-code", "setup": "make deps"},
        "obligations": [
            {"id": "parses", "text": "It parses the samples", "evidence": "the ticket"},
            {"id": "fast", "text": "It is fast"},
            {"id": "reads", "text": "Its errors read well"},
            {"id": "shipped", "text": "It is published"},
            {"id": "linted", "text": "Lints pass", "always": true},
            {"id": "safe", "text": "Main is never pushed to",
             "out_of_scope": {"guarded_by": "branch protection", "because": "a check comes too late"}},
        ],
        "units": [
            {"id": "port", "text": "Port it.", "covers": ["parses", "fast", "reads"], "fit": "overflows",
             "seam": "it has its own tests", "capabilities": ["edit C"], "feasibility": ["the grammar is old"],
             "checks": [{"for": "parses", "run": "make test", "pins": ["tests"], "partial": true},
                        {"for": "fast", "run": "make bench", "sharpens": "Under a second", "kind": "invariant"}],
             "gaps": [{"for": "parses"}],
             "reservations": [{"for": "reads", "ground": "three real errors", "because": "it is taste"}]},
            {"id": "ship", "text": "Publish it.", "covers": ["shipped"], "fit": "fits", "seam": "heuristic",
             "irreversible": true, "gaps": [{"for": "shipped"}]},
        ],
        "conditions": [{"id": "builds", "text": "All of it builds", "run": "make", "pins": ["Makefile"],
                        "because": "make builds every target"}],
        "acceptance": {"text": "The demo runs"},
        "authority": [{"kind": "run", "target": "make", "limit": "as often as needed"}],
        "doubts": [{"about": "port", "text": "It is large.", "because": "there are 9,000 lines"}],
        "questions": [{"text": "Keep the old flag?", "options": [
            {"action": "Keep it", "consequence": "old scripts work", "recommended_because": "many use it"},
            {"action": "Drop it", "consequence": "less code"}]}],
        "bundle": {"outcomes": ["a port", "a release"], "bond": "one review"},
    });
    talk
}

#[test]
fn the_sheet_shows_the_whole_plan() {
    insta::assert_snapshot!(rich().sheet(&[heard_of(Act::Set, "goal", "Port the parser")]));
}

#[test]
fn the_trace_shows_how_each_line_came_to_stand() {
    let mut talk = rich();
    talk.sheet(&[heard_of(Act::Set, "goal", "Port the parser")]);
    talk.person("Keep those limits. Take it.");
    let plan = talk.taken(&[heard(Act::Take, "Take it."), heard_of(Act::Set, "limits", "Keep those limits.")]);
    insta::assert_snapshot!(text(&plan.trace("p1")));
}

#[test]
fn the_stored_plan_is_read_back_from_the_emission() {
    let mut talk = rich();
    talk.sheet(&[]);
    let take = talk.take();
    let plan = talk.taken(&[take]);
    let (units, envelope) = (&plan.emission.units, &plan.emission.envelope);
    assert_eq!(units.iter().map(|unit| (unit.reference, &*unit.name)).collect::<Vec<_>>(), [(0, "port"), (1, "ship")]);
    let certificate = &units[0].certificate;
    assert_eq!((certificate.checks.len(), certificate.accepted.len(), certificate.reserved.len()), (2, 1, 1));
    assert_eq!(envelope.accepted_residuals.iter().map(|gap| gap.unit).collect::<Vec<_>>(), [0, 1]);
    assert_eq!((envelope.subtracted.len(), envelope.out_of_scope.len(), envelope.waived), (1, 1, false));
    let last = plan.emission.plan_conditions.last().unwrap();
    assert_eq!(
        (&last.scope, &last.dischargeable_when.predicate),
        (&Scope::WholeGoalAcceptance, &Predicate::PlanTerminal { units: 2 })
    );
    let doubts: Vec<_> = plan.doubts.iter().map(|doubt| (&*doubt.about, doubt.unit)).collect();
    assert_eq!(doubts, [("port", Some(0)), ("plan", None), ("replaces", None)]);
    assert_eq!(plan.held_back, [1], "the bundle's doubt bears on what cannot be undone");
    assert_has(&plan.duties, "Nothing is decided in their place.");
}

#[test]
fn acceptance_is_exactly_one_of_defined_open_and_waived() {
    for (act, words) in [(Act::LeaveAcceptanceOpen, "Left open on purpose"), (Act::WaiveAcceptance, "Waived")] {
        let mut talk = Talk::shown(&[]);
        talk.person("Never mind the demo. Take it.");
        let plan = talk.taken(&[heard(act, "Never mind the demo."), heard(Act::Take, "Take it.")]);
        let envelope = &plan.emission.envelope;
        let is_reserved = envelope.reserved.last().is_some_and(|it| it.subject == ReservedSubject::Acceptance);
        assert_eq!((is_reserved, envelope.waived), (act == Act::LeaveAcceptanceOpen, act == Act::WaiveAcceptance));
        assert_eq!(plan.emission.plan_conditions, []);
        let trace = text(&plan.trace("p1"));
        assert_has(&trace, words);
        assert!(!trace.contains("make demo"), "{trace}");
    }
}

#[test]
fn changes_are_marked_against_the_last_sheet_that_the_person_saw() {
    let mut talk = Talk::shown(&[]);
    talk.person("Use the quick tests.");
    talk.set("units/0/checks/0/run", json!("make quick"));
    talk.set("obligations/1/always", json!(true));
    talk.set("units/0/covers", json!(["parses"]));
    talk.set("units/0/gaps", json!([]));
    talk.pass(&[]).unwrap();
    talk.set("run/setup", json!("make deps"));
    let sheet = talk.sheet(&[]);
    assert_has(&sheet, "\nGoal: Port the parser");
    assert_has(&sheet, "(changed) Done when: $ make quick");
    assert_has(&sheet, "(changed) Always asked: It is tidy");
    assert_has(&sheet, "(new) First: $ make deps");
    assert_has(&sheet, "[Gone since the last sheet]\nNot checked:");
}

#[test]
fn a_redraft_is_marked_although_no_turn_shows_that_a_sheet_was_seen() {
    let mut talk = Talk::shown(&[]);
    talk.set("units/0/checks/0/run", json!("make quick"));
    assert_has(&talk.sheet(&[]), "(changed) Done when: $ make quick");
    talk.set("units/0/checks/0/run", json!("make test"));
    assert_has(&talk.sheet(&[]), "(changed) Done when: $ make test");
}

#[test]
fn after_a_bad_write_the_sheet_says_what_was_written() {
    let talk = Talk::shown(&[]);
    let sheet =
        talk.latest().clone().set_back(Setback::BadWrite { record: "p9".into(), missing: "it is cut short".into() });
    assert_has(
        &text(&talk.planning.outline(&sheet)),
        "Record p9 was written, but it is cut short. Nothing was handed off",
    );
}

#[test]
fn the_block_is_a_pointer_and_is_found_in_any_text() {
    let mut talk = Talk::shown(&[]);
    let take = talk.take();
    let locator = Locator { record: "p1".into(), conversation: "a/b".into() };
    let block = talk.taken(&[take]).navigation(locator.clone());
    assert!(block.is_recorded(true) && !block.is_recorded(false));
    assert!(!block.to_string().contains("make test"));
    assert_eq!(Locator::find(&format!("/owed-plan: please run\n> {block}")), Some(locator));
    assert_eq!(Locator::find("no pointer here"), None);
}
