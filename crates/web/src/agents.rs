//! What each agent is doing, with what it waits for.

use std::sync::Arc;

use askama::Template;
use axum::extract::State;
use jiff::Timestamp;
use owed_app::agents::{self, AgentState, AgentView};
use owed_app::items::{Filter, ItemView};
use owed_app::words::{self, time};

use crate::card::Card;
use crate::page::{self, AGENTS, Page, Shown, encoded};
use crate::site::Site;

const AGENTS_MAX: usize = 60;
const CARDS_MAX: usize = 3;

#[derive(Template)]
#[template(path = "agents.html")]
struct Agents<'a> {
    site: &'a Site,
    agents: Vec<AgentView>,
    left_out: usize,
    now: Timestamp,
}

pub(crate) async fn show(State(site): State<Arc<Site>>) -> Shown {
    page::show(site, |site @ Site { engine, setting, .. }| {
        let mut agents = agents::agents(engine, &setting.agents, &Filter::default())?;
        let left_out = agents.drain(AGENTS_MAX.min(agents.len())..).count();
        Page::new("Agents", AGENTS, &Agents { site, agents, left_out, now: engine.now() })
    })
    .await
}

impl Agents<'_> {
    fn card<'a>(&self, item: &'a ItemView) -> Card<'a> {
        Card::new(self.site, item)
    }
}

/// The class that gives a state its colour.
fn tone(agent: &AgentView) -> &'static str {
    match agent.state {
        AgentState::Blocked | AgentState::Failed | AgentState::Stalled => "alarm",
        AgentState::Waiting => "yours",
        AgentState::Working => "settled",
        AgentState::Idle | AgentState::Ended => "faded",
    }
}
