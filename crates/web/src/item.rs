//! One item: why it matters, its evidence, and the ways to put its reading right.

use std::sync::Arc;

use askama::Template;
use axum::extract::{Path, Query, State};
use owed_app::inbox::{self, Detail};
use owed_app::words::{self, time};
use owed_explain::{WhatIf, Why};
use serde::Deserialize;

use crate::card::Card;
use crate::corrections::Corrections;
use crate::page::{self, INBOX, Page, Shown, encoded};
use crate::site::Site;
use crate::{explanation, markdown};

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
    corrections: Corrections<'a>,
    why: Why,
    what_if: Option<WhatIf>,
}

pub(crate) async fn show(
    State(site): State<Arc<Site>>,
    Path(id): Path<String>,
    Query(supposing): Query<Supposing>,
) -> Shown {
    page::show(site, move |site @ Site { engine, setting, .. }| {
        let (detail, why) =
            (&inbox::show(engine, &id)?, owed_explain::why(engine, &id, &setting.patterns, &setting.watch)?);
        let what_if = why.what_if(&setting.patterns, &supposing.flip.split(',').collect::<Vec<_>>())?;
        let (card, corrections) = (Card::new(site, &detail.item), Corrections::new(engine, &detail.item)?);
        Page::new(
            format!("Why: {}", owed_ledger::clip(&words::words(&detail.item), 60)),
            INBOX,
            &View { detail, card, corrections, why, what_if },
        )
    })
    .await
}
