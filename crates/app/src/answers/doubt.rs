//! The item that tells the person that an answer may not have reached its agent.

use owed_engine::{Command, Engine, Result};
use owed_ledger::{Act, ActId, ConversationId, Finding, Intent, Item, Via, clip, one_line};
use owed_store::Select;

/// An item's text has room for a question and an answer of this length.
const QUOTED_CHARS_MAX: usize = 140;

pub(crate) fn is_doubt(item: &Item) -> bool {
    item.finding == Some(Finding::Undelivered)
}

/// Opens one item for an answer, however often it is called.
pub(super) fn raise(
    engine: &Engine,
    conversation: &ConversationId,
    answer_id: ActId,
    question: &str,
    answer: &str,
) -> Result<()> {
    let [question, answer] = [question, answer].map(|text| clip(&one_line(text), QUOTED_CHARS_MAX));
    let text =
        format!("Your answer to “{question}” may not have arrived, since sending was cut short. It was: {answer}");
    let id = answer_id.derive("undelivered");
    let act = Act { finding: Some(Finding::Undelivered), ..Act::new(id, Intent::ReportProblem, Via::Tool, &text) };
    engine.amend_one(conversation, |book| {
        let is_new = engine.store().items(Select::IdPrefix(&id.to_string()))?.is_empty();
        if is_new { book.command(Command::by_owed(id, "undelivered", vec![act.clone()])) } else { Ok(()) }
    })
}
