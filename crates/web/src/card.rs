//! An item, with the ways to settle it.

use askama::Template;
use jiff::Timestamp;
use owed_app::words::{self, time};
use owed_app::{ANSWER_CHARS_MAX, ItemView, StateView};
use owed_ledger::{ItemKind, Outcome, Side};

use crate::markdown;
use crate::page::encoded;

#[derive(Template)]
#[template(path = "card.html")]
pub(crate) struct Card<'a> {
    pub(crate) item: &'a ItemView,
    pub(crate) now: Timestamp,
}

impl Card<'_> {
    fn is_closed(&self) -> bool {
        self.item.state == StateView::Closed
    }

    fn takes_words(&self) -> bool {
        !self.is_closed() && self.item.waits_on == Side::Person && !self.item.escalated && !self.item.kind.is_gate()
    }

    fn takes_yes_or_no(&self) -> bool {
        self.takes_words()
            && self.item.kind.is_ask()
            && self.item.kind != ItemKind::Clarify
            && self.item.options.is_empty()
    }

    fn can_be_done(&self) -> bool {
        !self.is_closed()
            && !self.item.kind.is_ask()
            && (!self.item.kind.is_gate() || self.item.kind == ItemKind::Pause)
    }

    fn alarms(&self) -> impl Iterator<Item = &'static str> {
        let item = self.item;
        [item.went_ahead.then_some(words::WENT_AHEAD), (item.escalated && item.listed).then_some(words::LEFT_UNDONE)]
            .into_iter()
            .flatten()
    }
}

/// The class that gives an item its colour.
pub(crate) fn tone(item: &ItemView) -> &'static str {
    match (item.outcome, item.waits_on) {
        (Some(Outcome::Lapsed | Outcome::Dismissed | Outcome::Withdrawn), _) => "faded",
        (Some(_), _) => "settled",
        (None, _) if !item.listed => "faded",
        (None, Side::Person) => "yours",
        (None, Side::Agent) => "theirs",
    }
}

/// The place in its conversation where an item opened.
pub(crate) fn context_url(item: &ItemView) -> String {
    format!("/conversations/{}?item={1}#opened-{1}", encoded(item.conversation.as_str()), item.id)
}
