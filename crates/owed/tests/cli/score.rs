//! The readers' scores on model-labelled conversations, which must not slip.

use crate::harness::{Home, OWED, shared};

/// A little short of the figures in `docs/reading.md`.
const AT_LEAST: [(&str, f64); 3] = [("ask_recall", 0.93), ("ask_precision", 0.92), ("outcome_accuracy", 0.84)];
const FALSE_ANSWERS_MAX: f64 = 0.2;

#[test]
#[ignore = "needs OWED_SHARED"]
fn conformance_of_the_ask_measures() {
    let home = Home::new();
    let ran = home.finish(home.command("python3").arg(shared().join("tools/score.py")).arg(OWED), "");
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
