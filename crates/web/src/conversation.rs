//! The list of conversations, and one conversation's turns beside the lines of its items.

mod rows;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use askama::Template;
use axum::extract::{self, Path, State};
use owed_app::inbox::{self, Spoken, Summary, Timeline};
use owed_app::items::{self, Query, TurnView};
use owed_app::when::When;
use owed_app::words::{self, time};
use owed_ledger::{Conversation, ConversationId, ItemId, clip};
use serde::Deserialize;

use self::rows::{Content, Row};
use crate::card::tone;
use crate::markdown;
use crate::page::{self, CONVERSATIONS, Page, STYLE, Shown, encoded, printable};
use crate::problem::Problem;
use crate::site::Site;

const TURNS_PER_PAGE: usize = 100;
const CONVERSATIONS_PER_PAGE: usize = 100;
/// A longer turn is folded, down to its opening.
const TURN_BYTES_MAX: usize = 2400;
const OPENING_CHARS: usize = 320;
const TOOLS_NAMED_MAX: usize = 4;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct Place {
    turn: Option<u32>,
    item: Option<ItemId>,
    as_of: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Search {
    q: String,
    page: u16,
}

#[derive(Template)]
#[template(path = "conversations.html")]
struct List {
    search: Search,
    /// Each with how many listed items it has.
    conversations: Vec<(Summary, usize)>,
    has_older: bool,
}

#[derive(Template)]
#[template(path = "conversation.html")]
struct View<'a> {
    timeline: &'a Timeline,
    shown: Range<usize>,
    rows: Vec<Row<'a>>,
    /// It has a server behind it, so it can link and take corrections.
    is_served: bool,
}

#[derive(Template)]
#[template(path = "report.html")]
struct Report<'a> {
    view: View<'a>,
}

pub(crate) async fn list(State(site): State<Arc<Site>>, extract::Query(search): extract::Query<Search>) -> Shown {
    page::show(site, move |Site { engine, .. }| {
        let mut listed: HashMap<ConversationId, usize> = HashMap::new();
        items::list(engine, &Query::default())?
            .into_iter()
            .for_each(|item| *listed.entry(item.conversation).or_default() += 1);
        let matching = inbox::conversations(engine)?.into_iter().filter(|summary| summary.mentions(&search.q));
        let mut rest = matching.skip(usize::from(search.page) * CONVERSATIONS_PER_PAGE).map(|summary| {
            let count = listed.get(&summary.conversation.id).copied().unwrap_or_default();
            (summary, count)
        });
        let conversations = rest.by_ref().take(CONVERSATIONS_PER_PAGE).collect();
        let has_older = rest.next().is_some();
        Page::new("Conversations", CONVERSATIONS, &List { search, conversations, has_older })
    })
    .await
}

pub(crate) async fn show(
    State(site): State<Arc<Site>>,
    Path(id): Path<String>,
    extract::Query(place): extract::Query<Place>,
) -> Shown {
    page::show(site, move |Site { engine, .. }| {
        let when = (!place.as_of.is_empty()).then(|| place.as_of.parse::<When>()).transpose();
        let when = when.map_err(|expected| Problem::bad_request("that is not a time", expected))?;
        let as_of = when.map(|when| when.before(engine.now())).transpose()?;
        let timeline = inbox::timeline(engine, engine.find_conversation(&id)?, as_of)?;
        Page::new(name(&timeline.conversation), CONVERSATIONS, &View::new(&timeline, place.page_of(&timeline), true))
    })
    .await
}

/// The whole conversation as one HTML file, which has no script and asks for nothing.
pub fn report(timeline: &Timeline) -> std::io::Result<String> {
    let report = Report { view: View::new(timeline, 0..timeline.turns.len(), false) };
    Ok(printable(&report.render().map_err(askama::Error::into_io_error)?))
}

impl Place {
    /// The turns around the one that is asked for, or else the last ones.
    fn page_of(&self, Timeline { turns, items, .. }: &Timeline) -> Range<usize> {
        let opened = items.iter().find(|traced| Some(traced.item.id) == self.item).map(|traced| traced.opened);
        let wanted = opened.or(self.turn).unwrap_or(u32::MAX);
        let index = turns.partition_point(|spoken| spoken.turn.number < wanted);
        let start = index.saturating_sub(TURNS_PER_PAGE / 2).min(turns.len().saturating_sub(TURNS_PER_PAGE));
        start..turns.len().min(start + TURNS_PER_PAGE)
    }
}

impl<'a> View<'a> {
    fn new(timeline: &'a Timeline, shown: Range<usize>, is_served: bool) -> Self {
        Self { timeline, rows: rows::of(timeline, shown.clone()), shown, is_served }
    }

    fn url(&self) -> String {
        format!("/conversations/{}", encoded(self.timeline.conversation.id.as_str()))
    }

    /// The page around the turn with this index, at the same time.
    fn url_around(&self, index: usize) -> Option<String> {
        let number = self.timeline.turns.get(index)?.turn.number;
        let as_of = self.timeline.as_of.map(|at| format!("&as-of={at}")).unwrap_or_default();
        Some(format!("{}?turn={number}{as_of}#turn-{number}", self.url()))
    }

    fn earlier_url(&self) -> Option<String> {
        self.url_around(self.shown.start.checked_sub(1)?)
    }

    fn later_url(&self) -> Option<String> {
        self.url_around(self.shown.end)
    }

    /// Corrections apply to the present.
    fn can_correct(&self) -> bool {
        self.is_served && self.timeline.as_of.is_none()
    }

    fn listed_count(&self) -> usize {
        self.timeline.items.iter().filter(|traced| traced.item.listed).count()
    }
}

fn name(conversation: &Conversation) -> &str {
    conversation.title.as_deref().or(conversation.project()).unwrap_or(conversation.id.as_str())
}

/// Agents write Markdown, and people seldom mean to.
fn prose(turn: &TurnView) -> String {
    match turn.origin.is_prompt() {
        true => format!(r#"<div class="prose verbatim">{}</div>"#, markdown::verbatim(&turn.text)),
        false => format!(r#"<div class="prose">{}</div>"#, markdown::html(&turn.text)),
    }
}

/// `None` for a turn that is short enough to show whole.
fn opening(text: &str) -> Option<String> {
    (text.len() > TURN_BYTES_MAX).then(|| words::unmarked(&clip(text, OPENING_CHARS)))
}

/// "3 tool calls: Read, Edit".
fn tools(spoken: &Spoken) -> String {
    let mut names: Vec<&str> = Vec::new();
    for name in &spoken.tools {
        if names.len() < TOOLS_NAMED_MAX && !names.contains(&name.as_str()) {
            names.push(name);
        }
    }
    format!("{}: {}", words::count(spoken.tools.len(), "tool call"), names.join(", "))
}

/// Whether a file that opens with this text was written by [`report`].
pub fn is_report(opening: &str) -> bool {
    opening.starts_with("<!doctype html>") && opening.contains(r#"<meta name="generator" content="owed">"#)
}
