//! One item: why it matters, its evidence, and the ways to put its reading right.

use std::sync::Arc;

use askama::Template;
use axum::extract::{Path, Query, State};
use owed_app::inbox::{self, Detail};
use owed_app::items::StateView;
use owed_app::words::{self, time};
use owed_explain::{WhatIf, Why};
use owed_ledger::Intent;
use serde::Deserialize;

use crate::card::Card;
use crate::page::{self, INBOX, Page, Shown, encoded};
use crate::site::Site;
use crate::{explanation, markdown};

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

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Supposing {
    /// The inputs to switch, between commas.
    flip: String,
}

#[derive(Template)]
#[template(path = "item.html")]
struct View<'a> {
    detail: &'a Detail,
    card: Card<'a>,
    why: Why,
    what_if: Option<WhatIf>,
}

pub(crate) async fn show(
    State(site): State<Arc<Site>>,
    Path(id): Path<String>,
    Query(supposing): Query<Supposing>,
) -> Shown {
    page::show(site, move |Site { engine, setting, .. }| {
        let (detail, why) =
            (&inbox::show(engine, &id)?, owed_explain::why(engine, &id, &setting.patterns, &setting.watch)?);
        let what_if = why.what_if(&setting.patterns, &supposing.flip.split(',').collect::<Vec<_>>())?;
        let card = Card { item: &detail.item, now: engine.now() };
        Page::new(format!("Why {}", detail.item.id.short()), INBOX, &View { detail, card, why, what_if })
    })
    .await
}
