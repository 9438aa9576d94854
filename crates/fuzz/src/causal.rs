//! Equations, theory files and JSON queries.

use owed_causal::{Case, Model, Query, Theory};

use crate::text;

pub(crate) const GARDEN: &str = "inputs: rain = 0.2, hose = 1e-300, broken # unknown\ninterface: wet\n\
    wet = rain or (hose and not broken)\ntheory path\ninterface: wet\nslippery = wet and 0.9 or false\n";
pub(crate) const CASE: &str = r#"{"model": {"inputs": {"a": 0.25, "b": 1e-300, "c": null},
    "equations": {"d": "not (a or b) and 0.5", "e": "d or c and a"}},
    "query": {"outcome": "e", "evidence": {"d": true, "c": 0.8}, "intervention": {"a": false}}}"#;

/// Small, so that a hard query is no hang.
const BUDGET: usize = 5000;

pub(crate) fn theory(bytes: &[u8]) -> bool {
    let Ok(model) = Theory::parse("input", &text(bytes)).and_then(|theories| Model::glue(&theories)) else {
        return false;
    };
    assert!(model.dot().starts_with("digraph"));
    assert!(model.svg().ok().is_none_or(|svg| !svg.contains("=\"NaN")));
    let names: Vec<&str> = model.inputs().map(|input| input.0).chain(model.owners().map(|owned| owned.0)).collect();
    let [first, .., seen, last] = names[..] else { return false };
    is_answered(&model, Query::of(last).given(seen, 0.7).given(last, true).had(first, false))
}

pub(crate) fn query(bytes: &[u8]) -> bool {
    Case::from_json(&text(bytes)).is_ok_and(|Case { model, query }| is_answered(&model, query))
}

fn is_answered(model: &Model, query: Query) -> bool {
    let Ok(report) = model.report(&query.within(BUDGET)) else { return false };
    for probability in report.answer.probability().into_iter().chain(report.evidence) {
        let shown: f64 = probability.to_string().parse().unwrap();
        assert!((shown - probability.value()).abs() < 1e-5 && (0.0..=1.0).contains(&shown), "{probability:?}");
    }
    true
}
