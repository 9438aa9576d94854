//! What the agents did lately, and what not to believe.

use std::sync::Arc;

use askama::Template;
use axum::extract::{Query, State};
use jiff::{SignedDuration, Timestamp};
use owed_app::digest::{self, Digest, Line, Tone};
use owed_app::items::Filter;
use owed_app::words::time;
use serde::Deserialize;

use crate::page::{self, DIGEST, Page, Shown, encoded};
use crate::site::Site;

const SPANS: [(u16, &str); 3] = [(1, "Last day"), (3, "3 days"), (7, "Week")];
const CONVERSATIONS_MAX: usize = 60;

#[derive(Deserialize)]
pub(crate) struct Options {
    days: Option<u16>,
    #[serde(default)]
    full: bool,
}

#[derive(Template)]
#[template(path = "digest.html")]
struct DigestPage {
    digest: Digest,
    days: u16,
    is_full: bool,
    left_out: usize,
    now: Timestamp,
}

pub(crate) async fn show(State(site): State<Arc<Site>>, Query(options): Query<Options>) -> Shown {
    page::show(site, move |Site { engine, setting, .. }| {
        let (days, now) = (options.days.unwrap_or(1), engine.now());
        let since = Some(now - SignedDuration::from_hours(24 * i64::from(days)));
        let mut digest = digest::digest(engine, &setting.agents, &Filter { since, ..Filter::default() })?;
        let left_out = digest.conversations.drain(CONVERSATIONS_MAX.min(digest.conversations.len())..).count();
        Page::new("Digest", DIGEST, &DigestPage { digest, days, is_full: options.full, left_out, now })
    })
    .await
}

/// The class that gives a line's label its colour.
fn tone(line: &Line) -> &'static str {
    match line.tone {
        Tone::Alarm => "chip alarm",
        Tone::Doubt => "chip yours",
        Tone::Good => "chip settled",
        Tone::Plain | Tone::Faint => "",
    }
}
