use owed_causal::{Error, Query, QueryAnswer};

use crate::{REMINDERS, assert_close, glue, probability};

fn seen(outcome: &str, answered: bool, chased: bool) -> Query {
    Query::of(outcome)
        .given("asked", true)
        .given("answered", answered)
        .given("machine-on", false)
        .given("chased", chased)
}

#[test]
fn with_reminders_on_nobody_would_have_chased_the_open_question() {
    let report = glue(REMINDERS).unwrap().report(&seen("chased", false, true).had("machine-on", true)).unwrap();
    assert_eq!((report.answer, report.abduction_changed()), (QueryAnswer::No, Some(false)));
}

#[test]
fn the_answered_offer_would_not_have_been_nudged() {
    let report = glue(REMINDERS).unwrap().report(&seen("nudged", true, false).had("machine-on", true)).unwrap();
    assert_eq!((report.answer, report.abduction_changed()), (QueryAnswer::No, Some(false)));
    assert_eq!(report.without_evidence, Some(QueryAnswer::Undetermined));
}

#[test]
fn abduction_works_back_from_an_effect() {
    let query = Query::of("nudged").given("chased", true).had("machine-on", true);
    let report = glue(REMINDERS).unwrap().report(&query).unwrap();
    assert_eq!((report.answer, report.without_abduction), (QueryAnswer::Yes, Some(QueryAnswer::Undetermined)));
    assert_eq!(report.abduction_changed(), Some(true));
}

#[test]
fn seeing_is_not_doing() {
    let text = "inputs: storm = 0.1\nlow-glass = storm\nrain = storm";
    assert_close(probability(text, &Query::of("rain").given("low-glass", true)), 1.0);
    assert_close(probability(text, &Query::of("rain").had("low-glass", true)), 0.1);
}

#[test]
fn noise_is_the_same_in_both_worlds() {
    let text = "inputs: sent = 0.5, resent = 0.5\narrived = (sent or resent) and 0.9";
    let lost = Query::of("arrived").given("sent", true).given("arrived", false).had("resent", true);
    assert_eq!(glue(text).unwrap().answer(&lost), Ok(QueryAnswer::No));
    assert_close(probability(text, &Query::of("arrived").had("resent", true)), 0.9);
}

#[test]
fn a_soft_reading_weighs_against_the_prior_or_stands_in_for_it() {
    let reading = Query::of("yes").given("yes", 0.8);
    assert_close(probability("inputs: yes = 0.2", &reading), 0.5);
    assert_close(probability("inputs: yes", &reading), 0.8);
}

#[test]
fn an_input_without_a_probability_matters_only_where_the_answer_turns_on_it() {
    let model = glue("inputs: a, b, coin = 0.25\neither = a or b\nboth = a and coin").unwrap();
    assert_eq!(model.answer(&Query::of("coin").given("either", true)), Ok(QueryAnswer::Chance(0.25.into())));
    assert_eq!(model.answer(&Query::of("both")), Ok(QueryAnswer::Undetermined));
}

#[test]
fn impossible_evidence_is_told_from_very_unlikely_evidence() {
    let names: Vec<String> = (0..500).map(|number| format!("s{number}")).collect();
    let sensors: String = names.iter().map(|name| format!("{name} = fault and 0.001 or 0.001\n")).collect();
    let model = glue(&format!("inputs: fault = 0.5\n{sensors}quiet = not s0")).unwrap();
    let query = names.iter().fold(Query::of("fault"), |query, name| query.given(name, true));
    let report = model.report(&query).unwrap();
    assert_close(report.evidence.unwrap().log10(), 0.5_f64.log10() + 500.0 * 0.001_999_f64.log10());
    assert!(matches!(report.answer, QueryAnswer::Chance(_)));
    assert_eq!(model.answer(&query.given("quiet", true)), Ok(QueryAnswer::Impossible));
}

#[test]
fn a_tiny_answer_keeps_its_digits() {
    let model = glue("rare = not (not 1e-200 or not 2e-200)").unwrap();
    assert_eq!(model.answer(&Query::of("rare")).unwrap().probability().unwrap().to_string(), "2.000e-400");
}

#[test]
fn a_bad_query_says_what_is_wrong() {
    let model = glue("inputs: a").unwrap();
    assert_eq!(model.answer(&Query::of("b")), Err(Error::UnknownVariable("b".into())));
    assert_eq!(model.answer(&Query::of("a").had("a", true).had("a", false)), Err(Error::SetTwice("a".into())));
    assert!(matches!(model.answer(&Query::of("a").given("a", 7.0)), Err(Error::NotAProbability { .. })));
}
