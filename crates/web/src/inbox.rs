//! What waits on the person and what is owed to them, across all conversations.

use std::collections::BTreeMap;
use std::sync::Arc;

use askama::Template;
use axum::extract::{self, State};
use owed_app::items::{self, Excerpt, Filter, Foremost, ItemView, Query, Section};
use owed_app::{inbox, words};
use owed_engine::{Engine, Result};
use owed_ledger::Side;
use serde::{Deserialize, Serialize};

use crate::card::Card;
use crate::page::{self, INBOX, Page, Shown, encoded};
use crate::site::Site;

/// How many items each section shows at first, and how many "Show more" adds.
const ITEMS_PER_STEP: usize = 30;

type ProjectCounts = BTreeMap<Option<String>, usize>;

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
        let shown = (usize::from(search.more) + 1) * ITEMS_PER_STEP;
        let (list, counts) = search.find(engine, shown)?;
        let count_in_all_projects = counts.values().sum();
        let projects = search.menu(counts);
        let sections = Section::ALL.map(|section| Headed {
            name: match section {
                Section::Listed(Side::Person) => "yours",
                Section::Listed(Side::Agent) => "theirs",
                Section::Unlisted => "unlisted",
            },
            heading: words::heading(section, "you"),
            count: list.count(section),
            digest: list.excerpt(section, |items, section| Excerpt::first(items, section, shown)),
        });
        let inbox = Inbox {
            search: &search,
            projects,
            count_in_all_projects,
            sections: sections.into_iter().filter(|section| section.count > 0).collect(),
            is_new: count_in_all_projects == 0 && inbox::conversations(engine)?.is_empty(),
            site,
        };
        let title = match list.pending_with(Side::Person) {
            waiting @ 1.. if search.show == Scope::Open => format!("({waiting}) Inbox"),
            _ => "Inbox".to_owned(),
        };
        Page::new(title, INBOX, &inbox)
    })
    .await
}

impl Search {
    /// Enough items to show `count` of each section, and how many match in every project.
    fn find(&self, engine: &Engine, count: usize) -> Result<(Foremost, ProjectCounts)> {
        let project_name = Some(self.project.clone()).filter(|name| !name.is_empty());
        let text = Some(self.q.trim().to_owned()).filter(|words| !words.is_empty());
        if self.show == Scope::Open && text.is_none() {
            let query = Query { filter: Filter { project_name, ..Filter::default() }, ..Query::default() };
            return Ok((items::foremost(engine, &query, count)?, items::count_by_project(engine)?));
        }
        let query =
            Query { all: self.show != Scope::Open, filter: Filter { text, ..Filter::default() }, ..Query::default() };
        let (mut items, mut counts) = (items::list(engine, &query)?, ProjectCounts::new());
        items.retain(|item| self.show != Scope::Snoozed || item.is_snoozed());
        items.iter().for_each(|item| *counts.entry(item.project.clone()).or_default() += 1);
        items.retain(|item| project_name.is_none() || item.project == project_name);
        Ok((items.into(), counts))
    }

    /// The chosen project stays in the menu when it has no items left.
    fn menu(&self, counts: ProjectCounts) -> BTreeMap<String, usize> {
        let chosen = (!self.project.is_empty()).then(|| (self.project.clone(), 0));
        chosen.into_iter().chain(counts.into_iter().filter_map(|(project, count)| Some((project?, count)))).collect()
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
