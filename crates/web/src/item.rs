//! One item: its evidence, and the ways to put its reading right.

use std::sync::Arc;

use askama::Template;
use axum::extract::{Path, State};
use owed_app::words::{self, time};
use owed_app::{Detail, StateView};
use owed_ledger::Intent;

use crate::card::Card;
use crate::page::{self, INBOX, Page, Shown, encoded};
use crate::server::Site;

/// What an item's words are most often mistaken for, or mistaken from.
const MEANINGS: [(Intent, &str); 7] = [
    (Intent::Report, "a statement, with nothing owed"),
    (Intent::AskAction, "a yes-or-no question"),
    (Intent::Clarify, "an open question"),
    (Intent::Propose, "a proposal"),
    (Intent::Delegate, "a request"),
    (Intent::Promise, "a promise"),
    (Intent::ReportProblem, "a problem"),
];

#[derive(Template)]
#[template(path = "item.html")]
struct ItemPage<'a> {
    detail: &'a Detail,
    card: Card<'a>,
}

pub(crate) async fn show(State(site): State<Arc<Site>>, Path(id): Path<String>) -> Shown {
    page::show(site, move |Site { app, .. }| {
        let detail = app.show(&id)?;
        let card = Card { item: &detail.item, now: app.now() };
        Page::new(format!("Why {}", detail.item.id.short()), INBOX, &ItemPage { detail: &detail, card })
    })
    .await
}
