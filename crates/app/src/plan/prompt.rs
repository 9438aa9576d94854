//! What the person types below a sheet.

use owed_protocols::ground::Utterance;
use owed_protocols::plan::{Act, Reading};

use super::{Desk, Planned, SheetView, Submission};
use crate::{App, Caller, Environment, Error, Result};

impl App {
    /// Hears `words` as the reply to `sheet`. If another has been drawn since, they settle nothing.
    pub fn reply_to_plan(
        &self,
        desk: &Desk,
        sheet: &SheetView,
        words: &str,
        caller: Caller,
        environment: &Environment,
    ) -> Result<Planned> {
        let typed = self.typed(&self.context(&desk.conversation)?, words, caller)?;
        self.hear_reply(desk, sheet, typed, environment)
    }

    pub(super) fn hear_reply(
        &self,
        desk: &Desk,
        sheet: &SheetView,
        typed: Utterance,
        environment: &Environment,
    ) -> Result<Planned> {
        let readings = readings(typed.words())?;
        if self.planning(desk)?.1 != sheet.steps {
            return self.show_plan(desk, environment);
        }
        self.pass(desk, Submission { text: None, readings, typed: Some(typed), printed: true }, environment)
    }
}

fn readings(words: &str) -> Result<Vec<Reading>> {
    let (verb, rest) = first_word(words);
    let (second, remainder) = first_word(rest);
    let (act, quote, line) = match (verb.to_lowercase().as_str(), second) {
        ("take", "") => (Act::Take, words, None),
        ("keep", "") => (Act::TakeAndKeepStart, words, None),
        ("open", "") => (Act::LeaveAcceptanceOpen, words, None),
        ("waive", "") => (Act::WaiveAcceptance, words, None),
        ("done", "when") if !remainder.is_empty() => (Act::StateAcceptance, remainder, None),
        ("accept", unit) if !unit.is_empty() => (Act::AcceptFit, words, Some(unit.to_owned())),
        _ => return Err(Error::refused("that is not one of the replies", "type one of the words above, in full")),
    };
    // Whoever answers at this prompt has come back to the plan.
    let returns = Reading { act: Act::Return, quote: words.to_owned(), line: None };
    Ok(vec![returns, Reading { act, quote: quote.to_owned(), line }])
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}
