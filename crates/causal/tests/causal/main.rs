#![expect(clippy::unwrap_used, reason = "the helpers of tests should panic too")]

mod conformance;
mod drawing;
mod enumeration;
mod gluing;
mod queries;
mod shapes;

use owed_causal::{Error, Model, Query, Theory};

/// The three theories that the design began with.
const REMINDERS: &str = "\
theory answer-your-offers
inputs: asked, answered
interface: stranded
unanswered = not answered
stranded = asked and unanswered

theory token-machine
inputs: machine-on
interface: stranded, nudged
nudged = stranded and machine-on

theory operator-burden
interface: stranded, nudged
left-alone = not nudged
chased = stranded and left-alone
";

fn glue(text: &str) -> Result<Model, Error> {
    Model::glue(&Theory::parse("test.theory", text)?)
}

fn probability(text: &str, query: &Query) -> f64 {
    glue(text).unwrap().answer(query).unwrap().probability().unwrap().value()
}

#[track_caller]
fn assert_close(actual: f64, expected: f64) {
    assert!((actual - expected).abs() < 1e-9, "{actual} is not {expected}");
}
