//! The readers' scores on model-labelled conversations, which must not slip.

use std::path::Path;

use serde_json::Value;

use crate::harness::{Home, OWED, shared};

/// A little short of the figures in `docs/reading.md`.
const AT_LEAST: [(&str, f64); 8] = [
    ("list_precision", 0.77),
    ("fresh_recall", 0.65),
    ("buried_precision", 0.33),
    ("buried_recall", 0.15),
    ("waiting_right", 0.86),
    ("ask_recall", 0.7),
    ("ask_precision", 0.85),
    ("outcome_accuracy", 0.85),
];
const FALSE_ANSWERS_MAX: f64 = 0.17;

#[test]
#[ignore = "needs OWED_SHARED"]
fn conformance_of_the_list_on_unseen_conversations() {
    let home = Home::new();
    let ran = home.finish(home.command("python3").arg(shared().join("tools/score_list.py")).arg(OWED), "");
    let report = format!("{}{}", ran.stdout, ran.stderr);
    let figure = |measure: &str| -> f64 {
        let mut figures =
            ran.stdout.lines().last().unwrap_or_default().split(' ').filter_map(|pair| pair.split_once('='));
        figures.find(|(name, _)| *name == measure).expect(&report).1.parse().unwrap()
    };
    for (measure, floor) in AT_LEAST {
        assert!(figure(measure) >= floor, "{measure} fell below {floor}\n{report}");
    }
    assert!(figure("false_answers") <= FALSE_ANSWERS_MAX, "false_answers rose above {FALSE_ANSWERS_MAX}\n{report}");
}

#[test]
#[ignore = "needs OWED_SHARED"]
fn conformance_of_the_failures_that_people_reported() {
    for name in ["never-reports-back", "non-english-asks", "queued-message-ignored", "todos-vanish"] {
        let folder = shared().join("reports").join(name);
        let case: Value = serde_json::from_slice(&std::fs::read(folder.join("case.json")).unwrap()).unwrap();
        let (expect, listed) = (&case["expect"], listed_in(&folder.join("home")));
        let is_listed = |words: &Value| listed.iter().any(|text| text.contains(words.as_str().unwrap()));
        assert!(expect["listed"].as_array().unwrap().iter().all(is_listed), "{name}: {listed:?}");
        assert!(!expect["not_listed"].as_array().unwrap().iter().any(is_listed), "{name}: {listed:?}");
        assert!(expect.get("count").is_none_or(|count| *count == listed.len()), "{name}: {listed:?}");
    }
}

#[test]
#[ignore = "needs OWED_SHARED"]
fn conformance_of_an_ask_that_a_file_answers() {
    let (home, packed) = (Home::new(), shared().join("corpus/train/1e33ec92.jsonl.gz"));
    home.append("talk.jsonl", home.command("gzip").arg("-dc").arg(packed).output().unwrap().stdout);
    let read = home.json(&["read", "talk.jsonl"]);
    let mut items = read["conversations"][0]["items"].as_array().unwrap().iter();
    let ask = items.find(|item| item["text"].as_str().unwrap().contains("when the file is ready")).unwrap();
    assert_eq!(ask["outcome"], "answered");
}

fn listed_in(transcripts: &Path) -> Vec<String> {
    let home = Home::new();
    assert_eq!(home.finish(home.command("cp").arg("-R").arg(transcripts.join(".")).arg("."), "").status, 0);
    home.items(&["--full"]).iter().map(|item| item["text"].as_str().unwrap().to_owned()).collect()
}
