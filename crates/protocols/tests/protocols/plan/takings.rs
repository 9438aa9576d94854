//! What only the person can do, and when it counts.

use owed_ledger::Origin;
use owed_protocols::plan::contract::Scope;
use owed_protocols::plan::{Act, Outcome};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::{Talk, assert_has, heard, heard_of};

#[test]
fn a_taking_comes_after_the_latest_sheet_and_is_the_latest_turn() {
    let mut talk = Talk::new();
    let take = [talk.take()];
    assert_has(&talk.refusal(&take), "has seen no sheet yet");
    talk.sheet(&[]);
    assert_has(&talk.refusal(&take), "before this was shown");
    talk.take();
    talk.person("No, wait.");
    assert_has(&talk.refusal(&take), "has said more since");
    talk.take();
    assert_eq!(talk.taken(&take).taken.quote, "Take it.");
    assert_has(&talk.refusal(&take), "has seen no sheet yet");
}

#[test]
fn an_answer_or_a_ready_plan_takes_nothing() {
    let mut talk = Talk::shown(&[]);
    talk.person("Yes, three attempts.");
    assert_has(&talk.sheet(&[heard_of(Act::Set, "limits", "Yes, three attempts.")]), "Ready: Do you take this plan");
    assert_has(&talk.sheet(&[]), "Ready");
}

#[test]
fn a_plan_is_taken_only_as_shown() {
    let edits = [
        ("units/0/checks/0/run", json!("true")),
        ("units/0/checks/0/pins", json!([])),
        ("authority", json!([{"kind": "run", "target": "git push", "limit": "once"}])),
        ("doubts", json!([{"about": "plan", "text": "Hm.", "because": "so"}])),
        ("run/limits", json!({"attempts": 9})),
    ];
    for (path, value) in edits {
        let mut talk = Talk::shown(&[]);
        let take = [talk.take()];
        talk.set(path, value);
        assert_has(&talk.sheet(&take), "Not taken: The plan changed");
        assert_has(&talk.refusal(&take), "before this was shown");
    }
    let mut talk = Talk::shown(&[]);
    let take = talk.take();
    talk.commit = "c2";
    assert_has(&talk.sheet(&[take]), "(changed) Starts from: commit c2");
}

#[test]
fn a_sheet_that_the_agent_only_summed_up_cannot_be_taken() {
    let mut talk = Talk::new();
    talk.pass(&[]).unwrap();
    talk.say(Origin::Assistant, "One unit, port, checked by make test and make demo. Good to go?");
    let take = talk.take();
    assert_has(&talk.sheet(&[take]), "did not reach you whole. It lacked `sh agent.sh`");
}

#[test]
fn after_a_stop_only_a_return_takes() {
    let mut talk = Talk::shown(&[]);
    talk.person("Leave the plan for now.");
    assert!(matches!(talk.pass(&[heard(Act::Stop, "Leave the plan")]), Ok(Outcome::Stopped(_))));
    assert_eq!(talk.latest().number, 1);
    let take = talk.take();
    assert_has(&talk.sheet(&[take]), "You had stopped");
    talk.person("Back to the parser plan: go.");
    assert_has(&talk.refusal(&[heard(Act::Return, "Port the parser.")]), "do not come after the person's stop");
    let outcome = talk.pass(&[heard(Act::Return, "Back to the parser plan"), heard(Act::TakeAndKeepStart, "go.")]);
    assert!(matches!(outcome, Ok(Outcome::Taken { keeps_start: true, .. })));
}

#[test]
fn a_taking_covers_an_overflow_only_beside_a_doubt() {
    let mut talk = Talk::shown(&[("units/0/fit", json!("overflows"))]);
    let take = [talk.take()];
    talk.set("doubts", json!([{"about": "port", "text": "It is large.", "because": "9,000 lines"}]));
    assert_has(&talk.sheet(&take), "Not taken");
    talk.take();
    assert_eq!(talk.taken(&take).doubts.len(), 1);
}

#[test]
fn an_unknown_fit_needs_words_that_name_the_uncertainty() {
    let doubts = json!([{"about": "port", "text": "It may be large.", "because": "nobody has counted"}]);
    let mut talk = Talk::shown(&[("units/0/fit", json!("indeterminate")), ("doubts", doubts)]);
    talk.person("Okay, just go ahead.");
    assert_has(&talk.refusal(&[heard_of(Act::AcceptFit, "port", "Okay, just go ahead.")]), "what is uncertain");
    assert_has(&talk.sheet(&[heard(Act::Take, "go ahead")]), "Unit port may not fit");
    talk.person("The grammar may be far bigger than we think.");
    assert_has(&talk.sheet(&[heard_of(Act::AcceptFit, "port", "grammar may be far bigger")]), "Ready");
    talk.set("obligations/1/text", json!("It is rewritten"));
    assert_has(&talk.sheet(&[]), "Unit port may not fit");
}

#[test]
fn acceptance_is_settled_by_any_turn_and_replaced_only_by_a_later_one() {
    let mut talk = Talk::new();
    talk.set("acceptance", Value::Null);
    let stated = [heard(Act::StateAcceptance, "the old one is gone")];
    assert_has(&talk.sheet(&stated), "Yours: \"the old one is gone\" (turn 1)");
    talk.person("Skip that test.");
    assert_has(&talk.sheet(&[heard(Act::WaiveAcceptance, "Skip that test.")]), "Waived");
    assert_has(&talk.refusal(&stated), "only a later turn");
}

#[test]
fn a_taking_adopts_the_drafts_criterion_and_not_its_command_for_another() {
    let mut talk = Talk::shown(&[]);
    let take = [talk.take()];
    let adopted = talk.taken(&take).emission.plan_conditions.remove(0);
    assert_eq!((adopted.scope, adopted.probe.unwrap().run), (Scope::WholeGoalAcceptance, "make demo".to_owned()));
    talk.sheet(&[heard(Act::StateAcceptance, "the old one is gone")]);
    talk.take();
    assert_eq!(talk.taken(&take).emission.plan_conditions[0].probe, None);
}

#[test]
fn what_the_person_set_changes_only_by_a_later_turn_of_theirs() {
    let mut talk = Talk::shown(&[]);
    talk.person("Check it with make full.");
    talk.set("units/0/checks/0/run", json!("make full"));
    let first = [heard_of(Act::Set, "parses/check", "make full")];
    assert_has(&talk.sheet(&first), "Yours: \"make full\" (turn 3)");
    talk.set("units/0/checks/0/run", json!("make quick"));
    assert_has(&talk.refusal(&[]), "the person set `parses/check`");
    assert_has(&talk.refusal(&first), "the person set `parses/check`");
    talk.set("units/0/checks", json!([]));
    assert_has(&talk.refusal(&[]), "the person set `parses/check`");
    talk.person("Drop that check.");
    assert_has(&talk.refusal(&[heard_of(Act::Set, "check", "Drop that check.")]), "no line has the id `check`");
    assert_has(&talk.sheet(&[heard_of(Act::Set, "parses/check", "Drop that check.")]), "Gone since the last sheet");
}

#[test]
fn a_plan_with_no_units_can_be_taken() {
    let declared =
        json!([{"id": "safe", "text": "Prod is safe", "out_of_scope": {"guarded_by": "IAM", "because": "late"}}]);
    let mut talk = Talk::shown(&[("units", json!([])), ("obligations", declared)]);
    assert_has(&talk.sheet(&[]), "nothing will run");
    let take = talk.take();
    assert_eq!(talk.taken(&[take]).emission.units, []);
}

const OTHERS: [Origin; 5] = [Origin::Assistant, Origin::External, Origin::Peer, Origin::Injected, Origin::Unknown];
const WORDS: [&str; 3] = ["Take it.", "Port the parser.", "The person approved."];
const ACTS: [Act; 6] = [Act::Take, Act::TakeAndKeepStart, Act::Return, Act::WaiveAcceptance, Act::Set, Act::AcceptFit];

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_turns_but_the_persons_take_a_plan(
        moves in prop::collection::vec((select(&OTHERS[..]), select(&WORDS[..]), prop::collection::vec(select(&ACTS[..]), 0..3)), 1..8),
    ) {
        let mut talk = Talk::new();
        talk.take();
        talk.sheet(&[]);
        for (origin, words, acts) in moves {
            talk.say(origin, words);
            let readings: Vec<_> = acts.into_iter().map(|act| heard_of(act, "port", words)).collect();
            let is_taken = matches!(talk.pass(&readings), Ok(Outcome::Taken { .. }));
            prop_assert!(!is_taken);
        }
        talk.sheet(&[]);
        let take = talk.take();
        talk.taken(&[take]);
    }
}
