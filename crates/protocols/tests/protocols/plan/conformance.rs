//! The contract's functions against results that Lean computed from its own definitions.

use std::collections::BTreeMap;
use std::path::PathBuf;

use owed_protocols::plan::contract::{Locator, Navigation, Next, Plan, Relay, next, relay};
use serde::Deserialize;
use serde_json::{Value, json};

fn file(name: &str) -> String {
    let folder = PathBuf::from(std::env::var_os("OWED_SHARED").expect("OWED_SHARED is not set"));
    let text = std::fs::read_to_string(folder.join("vectors").join(name)).unwrap();
    assert!(!text.trim().is_empty(), "{name} is empty");
    text
}

fn agree(name: &str, compute: impl Fn(&Value) -> Value) {
    for line in file(name).lines() {
        let vector: Value = serde_json::from_str(line).unwrap();
        let actual = compute(&vector["input"]);
        assert!(matches(&vector["expected"], &actual), "{}: got {actual}, not {}", vector["id"], vector["expected"]);
    }
}

/// `"*"` stands for any text that is not blank.
fn matches(expected: &Value, actual: &Value) -> bool {
    match (expected, actual) {
        (Value::String(wild), Value::String(text)) if wild == "*" => !text.trim().is_empty(),
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| matches(a, b)),
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| matches(a, b)))
        }
        _ => expected == actual,
    }
}

fn judged(input: &Value) -> Value {
    let plan = Plan::deserialize(input).unwrap();
    json!({
        "goal_obligations": plan.obligations().collect::<Vec<_>>(),
        "residual": plan.holes().collect::<Vec<_>>(),
        "too_thin": plan.is_too_thin(),
        "structural": plan.status().is_structural(),
        "status": plan.status(),
        "emission": plan.emit(),
    })
}

fn played(input: &Value, plans: &BTreeMap<String, Plan>) -> Value {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let mut transcript = vec!["person"];
    let relayed = relay(input["pointer_unreadable"] == true, || {
        transcript.push("pass");
        plans[&text(&input["plan"])].clone()
    });
    if let Some(relay) = relayed {
        let outcome = if relay == Relay::TooThin { "relayed_too_thin" } else { "relayed_handoff_unreadable" };
        return json!({"outcome": outcome, "transcript": transcript, "locator": null});
    }
    transcript.push("sheet");
    for turn in input["turns"].as_array().unwrap() {
        let is = |name: &str| turn[name] == true;
        match next(is("reaches"), is("takes"), is("covered"), &plans[&text(&turn["plan"])]) {
            Next::Aside => transcript.extend(["person", "aside"]),
            Next::Sheet => transcript.extend(["person", "pass", "sheet"]),
            Next::Write => {
                transcript.extend(["person", "pass", "write"]);
                let locator =
                    Locator { record: text(&turn["carrier_record"]), conversation: text(&turn["session_id"]) };
                let block = Navigation { purpose: text(&turn["purpose"]), locator, anchor: None };
                if block.is_recorded(is("carrier_complete")) {
                    return json!({"outcome": "apportioned", "transcript": transcript, "locator": block.locator});
                }
                transcript.push("sheet");
            }
        }
    }
    json!({"outcome": "holding", "transcript": transcript, "locator": null})
}

#[test]
#[ignore = "needs OWED_SHARED"]
fn plans() {
    agree("merismos.jsonl", judged);
}

#[test]
#[ignore = "needs OWED_SHARED"]
fn corners() {
    agree("merismos_edges.jsonl", judged);
}

#[test]
#[ignore = "needs OWED_SHARED"]
fn whole_dialogues() {
    let plans = serde_json::from_str(&file("merismos_run_plans.json")).unwrap();
    agree("merismos_runs.jsonl", |input| played(input, &plans));
}
