//! How an item was read, and the ways to put that right.

use askama::Template;
use owed_app::items::{ItemView, TurnView};
use owed_app::settle::{self, Correctable};
use owed_app::words;
use owed_engine::{Engine, Result};
use owed_ledger::{Intent, clip, one_line};

const EXCERPT_CHARS_MAX: usize = 90;

/// What an item's words are most often mistaken for, or mistaken from.
const MEANINGS: [(Intent, &str); 8] = [
    (Intent::Report, "a statement, with nothing owed"),
    (Intent::AskAction, "a yes-or-no question"),
    (Intent::Clarify, "an open question"),
    (Intent::Offer, "an offer or a choice"),
    (Intent::Propose, "a proposal"),
    (Intent::Delegate, "a request"),
    (Intent::Promise, "a promise"),
    (Intent::ReportProblem, "a problem"),
];

#[derive(Template)]
#[template(path = "corrections.html")]
pub(crate) struct Corrections<'a> {
    item: &'a ItemView,
    offered: Correctable,
}

impl<'a> Corrections<'a> {
    pub(crate) fn new(engine: &Engine, item: &'a ItemView) -> Result<Self> {
        Ok(Self { item, offered: settle::correctable(engine, item)? })
    }

    fn present_meaning(&self) -> String {
        let known = MEANINGS.iter().find(|(intent, _)| Some(*intent) == self.offered.read_as);
        known.map_or_else(|| format!("a {}", words::kind(self.item.kind)), |(_, meaning)| (*meaning).to_owned())
    }

    fn other_meanings(&self) -> impl Iterator<Item = (Intent, &'static str)> {
        MEANINGS.into_iter().filter(|(intent, _)| Some(*intent) != self.offered.read_as)
    }
}

fn excerpt(turn: &TurnView) -> String {
    clip(&one_line(&words::unmarked(&turn.text)), EXCERPT_CHARS_MAX)
}
