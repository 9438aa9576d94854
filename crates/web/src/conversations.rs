//! The list of conversations, and the search of what was said in them.

use std::collections::HashMap;
use std::sync::Arc;

use askama::Template;
use axum::extract::{self, State};
use owed_app::items::{self, Filter};
use owed_app::search::{self, Found};
use owed_app::when::When;
use owed_app::words::time;
use owed_ledger::ConversationId;
use serde::{Deserialize, Serialize};

use crate::page::{self, CONVERSATIONS, Page, Shown, encoded};
use crate::site::Site;

const CONVERSATIONS_PER_PAGE: usize = 50;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Search {
    q: String,
    project: String,
    since: String,
    before: String,
    page: u16,
}

#[derive(Template)]
#[template(path = "conversations.html")]
struct List {
    search: Search,
    found: Found,
    /// How many listed items each conversation has.
    listed: HashMap<ConversationId, usize>,
    has_more: bool,
}

pub(crate) async fn show(State(site): State<Arc<Site>>, extract::Query(search): extract::Query<Search>) -> Shown {
    page::show(site, move |Site { engine, .. }| {
        // A date that is half typed narrows nothing yet.
        let time = |words: &str| words.parse::<When>().ok().and_then(|when| when.before(engine.now()).ok());
        let project = Some(search.project.trim().to_owned());
        let filter = Filter {
            project: project.filter(|it| !it.is_empty()),
            since: time(&search.since),
            until: time(&search.before),
            ..Filter::default()
        };
        let start = usize::from(search.page) * CONVERSATIONS_PER_PAGE;
        let shown = start..start + CONVERSATIONS_PER_PAGE;
        let found = match search.q.contains(char::is_alphanumeric) {
            true => search::search(engine, &search.q, &filter, shown.clone())?,
            false => search::latest(engine, &filter, shown.clone())?,
        };
        let ids: Vec<_> = found.conversations.iter().map(|found| found.conversation.clone()).collect();
        let mut listed: HashMap<ConversationId, usize> = HashMap::new();
        for item in items::listed_in(engine, &ids)? {
            *listed.entry(item.conversation).or_default() += 1;
        }
        Page::new("Conversations", CONVERSATIONS, &List { search, has_more: found.total > shown.end, found, listed })
    })
    .await
}

impl Search {
    fn narrows(&self) -> bool {
        [&self.q, &self.project, &self.since, &self.before].iter().any(|field| !field.is_empty())
    }

    fn next_url(&self) -> String {
        let next = Self { page: self.page.saturating_add(1), ..self.clone() };
        format!("/conversations?{}", serde_urlencoded::to_string(next).unwrap_or_default())
    }
}
