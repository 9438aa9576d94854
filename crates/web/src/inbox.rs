//! What waits on the person and what is owed to them, across all conversations.

use std::collections::BTreeSet;
use std::sync::Arc;

use askama::Template;
use axum::extract::{self, State};
use jiff::Timestamp;
use owed_app::items::{self, Excerpt, Filter, ItemView, Query, Section};
use owed_app::{inbox, words};
use owed_ledger::Side;
use serde::{Deserialize, Serialize};

use crate::card::Card;
use crate::page::{self, INBOX, Page, Shown, encoded};
use crate::site::Site;

/// How many items each section shows at first, and how many "Show more" adds.
const ITEMS_PER_STEP: usize = 30;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Search {
    q: String,
    project: String,
    show: Scope,
    more: u16,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Scope {
    #[default]
    Open,
    Snoozed,
    All,
}

#[derive(Template)]
#[template(path = "inbox.html")]
struct Inbox<'a> {
    search: &'a Search,
    projects: BTreeSet<String>,
    sections: Vec<Headed<'a>>,
    is_new: bool,
    now: Timestamp,
}

struct Headed<'a> {
    /// Identifies it from one drawing to the next.
    name: &'static str,
    heading: String,
    count: usize,
    digest: Excerpt<'a>,
}

pub(crate) async fn show(State(site): State<Arc<Site>>, extract::Query(search): extract::Query<Search>) -> Shown {
    page::show(site, move |Site { engine, .. }| {
        let mut items = items::list(engine, &search.query())?;
        items.retain(|item| search.show != Scope::Snoozed || item.is_snoozed());
        let count = |section| items.iter().filter(|item| Section::of(item) == section).count();
        let shown = (usize::from(search.more) + 1) * ITEMS_PER_STEP;
        let sections = Section::ALL.map(|section| Headed {
            name: match section {
                Section::Listed(Side::Person) => "yours",
                Section::Listed(Side::Agent) => "theirs",
                Section::Unlisted => "unlisted",
            },
            heading: words::heading(section, "you"),
            count: count(section),
            digest: Excerpt::first(&items, section, shown),
        });
        let conversations = inbox::conversations(engine)?;
        let inbox = Inbox {
            search: &search,
            projects: conversations
                .iter()
                .filter_map(|summary| summary.conversation.project())
                .map(str::to_owned)
                .collect(),
            sections: sections.into_iter().filter(|section| section.count > 0).collect(),
            is_new: conversations.is_empty(),
            now: engine.now(),
        };
        let title = match items.iter().filter(|item| item.is_pending_with(Side::Person)).count() {
            waiting @ 1.. if search.show == Scope::Open => format!("({waiting}) Inbox"),
            _ => "Inbox".to_owned(),
        };
        Page::new(title, INBOX, &inbox)
    })
    .await
}

impl Search {
    fn query(&self) -> Query {
        let given = |words: &str| Some(words.trim().to_owned()).filter(|words| !words.is_empty());
        let filter = Filter { text: given(&self.q), project_name: given(&self.project), ..Filter::default() };
        Query { all: self.show != Scope::Open, filter, ..Query::default() }
    }

    fn narrows(&self) -> bool {
        !self.q.is_empty() || !self.project.is_empty() || self.show != Scope::Open
    }

    fn more_url(&self) -> String {
        let more = Self { more: self.more.saturating_add(1), ..self.clone() };
        format!("/?{}", serde_urlencoded::to_string(more).unwrap_or_default())
    }
}

impl Inbox<'_> {
    fn card<'a>(&self, item: &'a ItemView) -> Card<'a> {
        Card { item, now: self.now }
    }
}
