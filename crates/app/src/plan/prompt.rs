//! What the person types below a sheet.

use owed_engine::{Engine, Result};
use owed_protocols::ground::Utterance;
use owed_protocols::plan::{Act, PlanningEvent, Reading};

use super::refusal::PlanRefusal;
use super::{PlanLocation, Planned, SheetView, Submission, load_planning, record_step, show_plan, take_pass};
use crate::environment::{Caller, Environment};
use crate::gate;

/// Hears `words` as the reply to `sheet`. If another has been drawn since, they settle nothing.
pub fn reply_to_plan(
    engine: &Engine,
    location: &PlanLocation,
    sheet: &SheetView,
    words: &str,
    caller: Caller,
    environment: &Environment,
) -> Result<Planned> {
    let typed = gate::typed(engine, &gate::context(engine, &location.conversation)?, words, caller)?;
    hear_reply(engine, location, sheet, typed, environment)
}

pub(super) fn hear_reply(
    engine: &Engine,
    location: &PlanLocation,
    sheet: &SheetView,
    typed: Utterance,
    environment: &Environment,
) -> Result<Planned> {
    let (planning, steps) = load_planning(engine, location)?;
    let readings = (!typed.words().eq_ignore_ascii_case("discard")).then(|| readings_of(typed.words())).transpose()?;
    if planning.version() != sheet.version {
        return show_plan(engine, location, environment);
    }
    let Some(readings) = readings else {
        return record_step(engine, location, steps, PlanningEvent::Discarded).map(|()| Planned::Discarded);
    };
    let submission = Submission { readings, typed: Some(typed), printed: true, ..Submission::default() };
    take_pass(engine, location, submission, environment)
}

fn readings_of(words: &str) -> Result<Vec<Reading>> {
    let (verb, rest) = first_word(words);
    let (second, remainder) = first_word(rest);
    let (act, quote, line) = match (verb.to_lowercase().as_str(), second) {
        ("take", "") => (Act::Take, words, None),
        ("keep", "") => (Act::TakeAndKeepStart, words, None),
        ("open", "") => (Act::LeaveAcceptanceOpen, words, None),
        ("waive", "") => (Act::WaiveAcceptance, words, None),
        ("done", "when") if !remainder.is_empty() => (Act::StateAcceptance, remainder, None),
        ("accept", unit) if !unit.is_empty() => (Act::AcceptFit, words, Some(unit.to_owned())),
        ("fits", unit) if remainder.is_empty() => (Act::SayFits, words, (!unit.is_empty()).then(|| unit.to_owned())),
        ("answer", number) if !remainder.is_empty() => (Act::Answer, remainder, Some(number.to_owned())),
        _ => return Err(PlanRefusal::UnknownReply.into()),
    };
    // Whoever answers at this prompt has come back to the plan.
    let returns = Reading { act: Act::Return, quote: words.to_owned(), line: None };
    Ok(vec![returns, Reading { act, quote: quote.to_owned(), line }])
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}
