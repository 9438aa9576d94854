//! Compares each definition, the private ones too, with what Lean computed.

use serde_json::{Value, json};

use super::*;

fn deficit(given: &Value) -> Deficit {
    match given.as_str() {
        Some(name) => name.to_owned().into(),
        None => Deficit::Named(given["emergent"].as_str().unwrap().to_owned()),
    }
}

fn answer(given: &Value) -> Option<ClaimAnswer> {
    Some(match given["kind"].as_str()? {
        "synthesis" => ClaimAnswer::Synthesis { words: given["words"].as_str().unwrap().to_owned() },
        _ => ClaimAnswer::Elsewhere { deficit: deficit(&given["deficit"]) },
    })
}

fn closing(given: &Value) -> Option<Closing> {
    Some(match given["kind"].as_str()? {
        "done" => Closing::Done,
        "stop" => Closing::Stop,
        _ => Closing::Route(given["target"].as_str().unwrap().to_owned()),
    })
}

fn expected_whose(given: &Value) -> Whose {
    match given["kind"].as_str().unwrap() {
        "here" => Whose::Here,
        "unclear" => Whose::Unclear,
        _ => Whose::Elsewhere(deficit(&given["deficit"])),
    }
}

fn expected_standing(given: &Value) -> Standing {
    match given["kind"].as_str().unwrap() {
        "open" => Standing::Open,
        "answered" => Standing::Answered(answer(&given["answer"]).unwrap()),
        _ => Standing::Handed(deficit(&given["deficit"])),
    }
}

fn each<T>(list: &Value, read: impl Fn(&Value) -> T) -> Vec<T> {
    list.as_array().unwrap().iter().map(read).collect()
}

#[test]
#[ignore = "needs OWED_SHARED"]
fn every_vector_agrees() {
    let path = std::path::Path::new(&std::env::var_os("OWED_SHARED").unwrap()).join("vectors/elenchus.jsonl");
    let vectors = std::fs::read_to_string(path).unwrap();
    assert!(!vectors.trim().is_empty());
    for line in vectors.lines() {
        let vector: Value = serde_json::from_str(line).unwrap();
        let (id, claims, expected) = (&vector["id"], &vector["input"]["claims"], &vector["expected"]);
        let owners = |claim: &Value| each(&claim["claimed_by"], deficit);
        let standings = each(claims, |claim| standing(&owners(claim), answer(&claim["answer"]).as_ref()));
        let closing = closing(&vector["input"]["closing"]);
        let outcome = outcome(&standings, closing.as_ref());

        assert_eq!(each(claims, |claim| whose(&owners(claim))), each(&expected["whose"], expected_whose), "{id}");
        assert_eq!(standings, each(&expected["standing"], expected_standing), "{id}");
        assert_eq!(json!(nothing_open(&standings)), expected["nothing_open"], "{id}");
        assert_eq!(json!(person_closed(&standings, closing.as_ref())), expected["person_closed"], "{id}");
        assert_eq!(json!(outcome.is_some()), expected["closable"], "{id}");
        assert_eq!(json!(close(closing.as_ref())), expected["close"], "{id}");
        assert_eq!(outcome.map_or(json!({"kind": "holding"}), |ended| json!(ended)), expected["outcome"], "{id}");
    }
}
