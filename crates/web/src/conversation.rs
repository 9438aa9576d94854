//! One conversation's turns beside the lines of its items.

mod place;
mod rows;

use std::ops::Range;
use std::sync::Arc;

use askama::Template;
use axum::extract::{self, Path, State};
use owed_app::inbox::{self, Spoken, Timeline, Traced, Until};
use owed_app::items::{EvidenceView, TurnView};
use owed_app::words::{self, time};
use owed_ledger::{Conversation, Effect, clip};

use self::place::Place;
use self::rows::{Content, Row};
use crate::card::tone;
use crate::markdown;
use crate::page::{self, CONVERSATIONS, Page, STYLE, Shown, encoded, printable};
use crate::site::Site;

/// A longer turn is folded, down to its opening.
const TURN_BYTES_MAX: usize = 2400;
const STEP_CHARS_MAX: usize = 90;
const TOOLS_NAMED_MAX: usize = 4;

#[derive(Template)]
#[template(path = "conversation.html")]
struct View<'a> {
    timeline: &'a Timeline,
    shown: Range<usize>,
    rows: Vec<Row<'a>>,
    /// What the address asked for. A report has none, and can neither link nor take corrections.
    place: Option<&'a Place>,
}

#[derive(Template)]
#[template(path = "report.html")]
struct Report<'a> {
    view: View<'a>,
}

pub(crate) async fn show(
    State(site): State<Arc<Site>>,
    Path(id): Path<String>,
    extract::Query(place): extract::Query<Place>,
) -> Shown {
    page::show(site, move |Site { engine, .. }| {
        let timeline = inbox::timeline(engine, engine.find_conversation(&id)?, place.until(engine.now())?)?;
        Page::new(name(&timeline.conversation), CONVERSATIONS, &View::new(&timeline, Some(&place)))
    })
    .await
}

/// The whole conversation as one HTML file, which has no script and asks for nothing.
pub fn report(timeline: &Timeline) -> std::io::Result<String> {
    let report = Report { view: View::new(timeline, None) };
    Ok(printable(&report.render().map_err(askama::Error::into_io_error)?))
}

impl<'a> View<'a> {
    fn new(timeline: &'a Timeline, place: Option<&'a Place>) -> Self {
        let shown = place.map_or(0..timeline.turns.len(), |place| place.page_of(timeline));
        Self { timeline, rows: rows::of(timeline, shown.clone()), shown, place }
    }

    fn is_served(&self) -> bool {
        self.place.is_some()
    }

    fn url(&self) -> String {
        format!("/conversations/{}", encoded(self.timeline.conversation.id.as_str()))
    }

    /// The part of a query that keeps to the same moment.
    fn same_moment(&self) -> String {
        match self.timeline.until {
            Until::Now => String::new(),
            Until::Time(at) => format!("&as-of={at}"),
            Until::Turn(number) => format!("&as-of-turn={number}"),
        }
    }

    /// When the conversation is shown as of, if that is in the past.
    fn past(&self) -> Option<String> {
        match self.timeline.until {
            Until::Now => None,
            Until::Time(at) => Some(format!("at {}", time::local(at))),
            Until::Turn(number) => Some(format!("after #{number}")),
        }
    }

    fn number_at(&self, index: usize) -> Option<u32> {
        self.timeline.turns.get(index).map(|spoken| spoken.turn.number)
    }

    fn last_shown(&self) -> Option<u32> {
        self.number_at(self.shown.end.checked_sub(1)?)
    }

    fn wanted_turn(&self) -> Option<u32> {
        self.place?.wanted_turn(self.timeline)
    }

    /// The page around the turn with this index, at the same moment.
    fn url_around(&self, index: usize) -> Option<String> {
        let number = self.number_at(index)?;
        Some(format!("{}?turn={number}{}#turn-{number}", self.url(), self.same_moment()))
    }

    fn present_url(&self) -> String {
        let turn = self.wanted_turn().or_else(|| self.last_shown());
        self.url() + &turn.map(|number| format!("?turn={number}#turn-{number}")).unwrap_or_default()
    }

    /// The same turns again and, if the page reaches the conversation's end, those said since.
    fn update_url(&self) -> String {
        let from = self.number_at(self.shown.start).filter(|_| self.shown.start > 0).unwrap_or_default();
        let to = self.last_shown().filter(|_| self.shown.end < self.timeline.turns.len());
        let rest = [("to", to), ("turn", self.wanted_turn())].into_iter();
        let rest: String = rest.filter_map(|(name, number)| Some(format!("&{name}={}", number?))).collect();
        format!("{}?from={from}{rest}{}", self.url(), self.same_moment())
    }

    /// The script leaves each fold as the reader has it, so an update decides only for a turn that is new or has grown.
    fn starts_unfolded(&self, turn: &TurnView) -> bool {
        let is_last = self.timeline.turns.last().is_some_and(|last| last.turn.number == turn.number);
        is_last || self.place.is_some_and(Place::is_update) || self.wanted_turn() == Some(turn.number)
    }

    fn misses_item(&self) -> bool {
        self.place.is_some_and(|place| place.names_missing_item(self.timeline))
    }

    fn earlier_url(&self) -> Option<String> {
        self.url_around(self.shown.start.checked_sub(1)?)
    }

    fn later_url(&self) -> Option<String> {
        self.url_around(self.shown.end)
    }

    /// Corrections apply to the present.
    fn is_live(&self) -> bool {
        self.is_served() && self.timeline.until == Until::Now
    }

    fn can_take_back(&self, Traced { item, is_closed_by_reading, .. }: &Traced, evidence: &EvidenceView) -> bool {
        let is_closing = matches!(evidence.effect, Effect::Closed(_)) && item.closed_by == evidence.turn;
        self.is_live() && item.is_here && *is_closed_by_reading && is_closing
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
