//! What waits on the person and what is owed to them, across all conversations.

use std::collections::BTreeMap;
use std::sync::Arc;

use askama::Template;
use axum::extract::{self, State};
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
    /// Each with how many items it would show.
    projects: BTreeMap<String, usize>,
    count_in_all_projects: usize,
    sections: Vec<Headed<'a>>,
    is_new: bool,
    site: &'a Site,
}

struct Headed<'a> {
    /// Identifies it from one drawing to the next.
    name: &'static str,
    heading: String,
    count: usize,
    digest: Excerpt<'a>,
}

pub(crate) async fn show(State(site): State<Arc<Site>>, extract::Query(search): extract::Query<Search>) -> Shown {
    page::show(site, move |site @ Site { engine, .. }| {
        let mut items = items::list(engine, &search.query())?;
        items.retain(|item| search.show != Scope::Snoozed || item.is_snoozed());
        let (projects, count_in_all_projects) = (search.projects(&items), items.len());
        items.retain(|item| search.project.is_empty() || item.project.as_ref() == Some(&search.project));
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
        let inbox = Inbox {
            search: &search,
            projects,
            count_in_all_projects,
            sections: sections.into_iter().filter(|section| section.count > 0).collect(),
            is_new: inbox::conversations(engine)?.is_empty(),
            site,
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
    /// Of every project, so that the menu can count them.
    fn query(&self) -> Query {
        let given = |words: &str| Some(words.trim().to_owned()).filter(|words| !words.is_empty());
        let filter = Filter { text: given(&self.q), ..Filter::default() };
        Query { all: self.show != Scope::Open, filter, ..Query::default() }
    }

    /// The chosen project stays in the menu when it has no items left.
    fn projects(&self, items: &[ItemView]) -> BTreeMap<String, usize> {
        let mut counts = BTreeMap::from_iter((!self.project.is_empty()).then(|| (self.project.clone(), 0)));
        for project in items.iter().filter_map(|item| item.project.clone()) {
            *counts.entry(project).or_default() += 1;
        }
        counts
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
        Card::new(self.site, item)
    }
}
