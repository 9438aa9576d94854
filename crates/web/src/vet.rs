//! Vetting's runs, and the round of each.

use std::sync::Arc;

use askama::Template;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use jiff::Timestamp;
use owed_app::vet::{self, Line, Round, RunState, RunView};
use owed_app::words::{self, time};
use owed_engine::{Engine, id_prefix};
use owed_ledger::ActId;

use crate::page::{self, Page, Shown, VET};
use crate::problem::Problem;
use crate::site::Site;

const RUNS_LISTED_MAX: usize = 100;

#[derive(Template)]
#[template(path = "runs.html")]
struct List {
    runs: Vec<RunView>,
    now: Timestamp,
}

#[derive(Template)]
#[template(path = "round.html")]
struct View {
    round: Round,
}

pub(crate) async fn list(State(site): State<Arc<Site>>) -> Shown {
    page::show(site, |Site { engine, .. }| {
        let mut runs = vet::all_runs(engine)?;
        runs.sort_by_key(|run| run.state != RunState::Open);
        runs.truncate(RUNS_LISTED_MAX);
        Page::new("Vet", VET, &List { runs, now: engine.now() })
    })
    .await
}

pub(crate) async fn show(State(site): State<Arc<Site>>, Path(id): Path<String>) -> Shown {
    page::show(site, move |Site { engine, .. }| {
        let round = vet::round_of(engine, whole_id(engine, &id)?)?;
        let path = format!("/vet/{}", round.run.id);
        Ok(Page::new(round.run.action.clone(), VET, &View { round })?.at(path))
    })
    .await
}

/// `id` may be the start of a vetting's id, or of one of its claims'.
fn whole_id(engine: &Engine, id: &str) -> Result<ActId, Problem> {
    if let Ok(whole) = id.parse() {
        return Ok(whole);
    }
    let (start, runs) = (id_prefix(id)?, vet::all_runs(engine)?);
    let ids = runs.iter().flat_map(|run| run.claims.iter().filter_map(|claim| claim.item).chain([run.id]));
    match ids.filter(|whole| whole.to_string().starts_with(&start)).collect::<Vec<_>>()[..] {
        [whole] => Ok(whole),
        _ => Err(Problem::new(StatusCode::NOT_FOUND, format!("`{id}` names no single vetting"), "Vet lists them all")),
    }
}

impl View {
    fn is_open(&self) -> bool {
        self.round.run.state == RunState::Open
    }

    fn blocks(&self) -> impl Iterator<Item = &[Line]> {
        self.round.lines.split(|line| *line == Line::Gap)
    }

    /// The block's claim, if j and k are needed to say which of several claims a number is for.
    fn stop(&self, block: &[Line]) -> Option<String> {
        let claims = self.round.lines.iter().filter(|line| matches!(line, Line::Claim { .. })).count();
        let Some(Line::Claim { id, .. }) = block.first() else { return None };
        (self.is_open() && claims > 1).then(|| id.to_string())
    }
}

/// The 2 of the option "B2".
fn number(option: &str) -> &str {
    option.trim_start_matches(char::is_alphabetic)
}

fn is_about_claims(block: &[Line]) -> bool {
    matches!(block.first(), Some(Line::Claim { .. } | Line::Listed { .. }))
}

/// A chip's class and words.
fn state(run: &RunView) -> (&'static str, &'static str) {
    match run.state {
        RunState::Open => ("yours", "waits on you"),
        RunState::Vetted => ("settled", "vetted"),
        RunState::Stopped => ("faded", "stopped"),
        RunState::Routed => ("faded", "sent on"),
    }
}
