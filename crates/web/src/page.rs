//! The frame around every view.

use std::sync::Arc;

use askama::Template;
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Response};
use owed_ledger::{ActId, is_unprintable};

use crate::markdown;
use crate::problem::Problem;
use crate::site::Site;

pub(crate) const STYLE: &str = include_str!("../assets/page.css");

/// The path and name of each part of the site.
pub(crate) type Tab = (&'static str, &'static str);

pub(crate) const INBOX: Tab = ("/", "Inbox");
pub(crate) const AGENTS: Tab = ("/agents", "Agents");
pub(crate) const CONVERSATIONS: Tab = ("/conversations", "Conversations");
pub(crate) const DIGEST: Tab = ("/digest", "Digest");
pub(crate) const VET: Tab = ("/vet", "Vet");
pub(crate) const PLANS: Tab = ("/plans", "Plans");
pub(crate) const STATS: Tab = ("/stats", "Stats");
const TABS: [Tab; 7] = [INBOX, AGENTS, DIGEST, CONVERSATIONS, VET, PLANS, STATS];

pub(crate) type Shown = Result<Html<String>, Problem>;

#[derive(Template, Default)]
#[template(path = "page.html")]
pub(crate) struct Page {
    title: String,
    tab: Tab,
    body: String,
    /// Of the store that it shows. A page without one is not kept up to date.
    version: String,
    warnings: Vec<String>,
    /// Its lasting path, if it can also be reached by one that expires.
    path: Option<String>,
}

/// What came of a request. The script shows it over the present page; without the script it is a page of its own.
#[derive(Template, Default)]
#[template(path = "notice.html")]
pub(crate) struct Notice {
    pub(crate) message: String,
    pub(crate) hint: String,
    /// The words of the item that it is about.
    pub(crate) subject: String,
    /// The words of a request that was refused.
    pub(crate) unsent: String,
    pub(crate) is_problem: bool,
    pub(crate) undoes: Option<ActId>,
    pub(crate) confirms: Option<UnconfirmedReply>,
}

/// A reply to a round, to be sent again if the person means it to end the run as vetted.
pub(crate) struct UnconfirmedReply {
    pub(crate) run: ActId,
    pub(crate) version: usize,
    pub(crate) words: String,
}

impl Page {
    pub(crate) fn new(title: impl Into<String>, tab: Tab, body: &impl Template) -> Result<Self, Problem> {
        Ok(Self { title: title.into(), tab, body: body.render()?, ..Self::default() })
    }

    pub(crate) fn at(self, path: String) -> Self {
        Self { path: Some(path), ..self }
    }

    fn html(&self) -> Shown {
        Ok(Html(printable(&self.render()?)))
    }
}

/// Draws a page that follows the store.
pub(crate) async fn show(site: Arc<Site>, draw: impl FnOnce(&Site) -> Result<Page, Problem> + Send + 'static) -> Shown {
    site.work(|site| {
        // Read first, so that a change made while drawing still counts as news.
        let (version, warnings) = (site.live.version(), site.live.warnings());
        Page { version, warnings, ..draw(site)? }.html()
    })
    .await
}

impl IntoResponse for Notice {
    fn into_response(self) -> Response {
        match Page::new(&self.message, Tab::default(), &self).and_then(|page| page.html()) {
            // The reply is not taken yet, so the script must leave its words in the field.
            Ok(html) if self.confirms.is_some() => (StatusCode::CONFLICT, html).into_response(),
            Ok(html) => html.into_response(),
            Err(_) => (StatusCode::INTERNAL_SERVER_ERROR, self.message).into_response(),
        }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let Self { status, message, hint, subject, unsent } = self;
        (status, Notice { message, hint, subject, unsent, is_problem: true, ..Notice::default() }).into_response()
    }
}

/// Without control characters, and those that reorder the text around them.
pub(crate) fn printable(html: &str) -> String {
    html.replace(|character| is_unprintable(character) && !matches!(character, '\n' | '\t'), "")
}

/// Text as one segment of a path, or one value of a query.
pub(crate) fn encoded(text: &str) -> String {
    askama::filters::urlencode_strict(text).map(|encoded| encoded.to_string()).unwrap_or_default()
}

/// Errors' messages start in lower case, to follow "error:".
pub(crate) fn sentence(text: &str) -> String {
    let mut characters = text.chars();
    let starts_with_id =
        text.split(' ').next().is_some_and(|word| word.contains(|letter: char| letter.is_ascii_digit()));
    let first = characters.next().map(|first| if starts_with_id { first } else { first.to_ascii_uppercase() });
    first.into_iter().chain(characters).chain((!text.ends_with(['.', '?'])).then_some('.')).collect()
}
