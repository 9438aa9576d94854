//! An item, with the ways to settle it.

use askama::Template;
use jiff::Timestamp;
use owed_app::items::ItemView;
use owed_app::quote::ANSWER_CHARS_MAX;
use owed_app::settle;
use owed_app::words::{self, time};
use owed_ledger::{ItemKind, Outcome, Side};

use crate::markdown;
use crate::page::encoded;
use crate::site::Site;

#[derive(Template)]
#[template(path = "card.html")]
pub(crate) struct Card<'a> {
    item: &'a ItemView,
    now: Timestamp,
    /// Its agent waits at a prompt or a dialog, which takes only the person's own keys.
    is_answered_in_host: bool,
}

impl<'a> Card<'a> {
    pub(crate) fn new(Site { engine, setting, .. }: &Site, item: &'a ItemView) -> Self {
        // An answer is checked again when it is sent, and reports whatever failed here.
        let is_answered_in_host = settle::is_answered_only_in_host(engine, &setting.agents, item).unwrap_or(false);
        Self { item, now: engine.now(), is_answered_in_host }
    }

    fn takes_answer(&self) -> bool {
        self.item.takes_words() && !self.is_answered_in_host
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
