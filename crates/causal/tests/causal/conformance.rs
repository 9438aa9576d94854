use std::fs;
use std::path::PathBuf;

use owed_causal::{Case, QueryAnswer, Report};
use serde_json::Value;

use crate::assert_close;

fn vectors() -> PathBuf {
    PathBuf::from(std::env::var_os("OWED_SHARED").unwrap()).join("vectors")
}

fn check(json: &str) -> (Report, Value) {
    let expected: Value = serde_json::from_str(json).unwrap();
    let case = Case::from_json(json).unwrap();
    let report = case.model.report(&case.query).unwrap();
    for (answer, key) in [(report.answer, "expected"), (report.without_evidence.unwrap(), "interventional")] {
        match expected[key].as_f64() {
            Some(probability) => assert_close(answer.probability().unwrap().value(), probability),
            None => assert_eq!(answer, QueryAnswer::Impossible, "{}", expected["id"]),
        }
    }
    (report, expected)
}

#[test]
#[ignore = "needs OWED_SHARED"]
fn the_small_cases_agree() {
    let cases = fs::read_to_string(vectors().join("causal.jsonl")).unwrap();
    assert_eq!(cases.lines().count(), 234);
    for (report, expected) in cases.lines().map(check) {
        assert_close(
            report.evidence.map_or(0.0, |evidence| evidence.value()),
            expected["p_evidence"].as_f64().unwrap(),
        );
    }
}

#[test]
#[ignore = "needs OWED_SHARED"]
fn the_large_models_agree() {
    for name in ["tree-100", "shared-100", "tree-1400", "shared-1400", "tree-14000", "shared-14000"] {
        let (report, expected) =
            check(&fs::read_to_string(vectors().join(format!("causal-large/{name}.json"))).unwrap());
        assert_close(report.evidence.unwrap().log10(), expected["log10_p_evidence"].as_f64().unwrap());
    }
}
