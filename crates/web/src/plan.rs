//! Sheets that wait to be taken, and the runs of those that were.

use std::sync::Arc;

use askama::Template;
use axum::extract::{Path, State};
use owed_app::plan::{self, Waiting};
use owed_app::run::{self, report};
use owed_protocols::plan::{Outline, Tone};
use owed_runner::{Report, State as RunState, Verdict};

use crate::page::{self, PLANS, Page, Shown, encoded};
use crate::site::Site;

const RUNS_LISTED_MAX: usize = 50;

#[derive(Template)]
#[template(path = "plans.html")]
struct List {
    waiting: Vec<Waiting>,
    reports: Vec<Report>,
}

#[derive(Template)]
#[template(path = "sheet.html")]
struct Sheet<'a> {
    waiting: &'a Waiting,
    rows: Rows<'a>,
}

#[derive(Template)]
#[template(path = "run.html")]
struct Run<'a> {
    report: &'a Report,
    is_here: bool,
    rows: Rows<'a>,
    as_taken: Rows<'a>,
}

#[derive(Template)]
#[template(path = "outline.html")]
struct Rows<'a> {
    outline: &'a Outline,
}

pub(crate) async fn list(State(site): State<Arc<Site>>) -> Shown {
    page::show(site, |Site { engine, setting, .. }| {
        let latest = plan::taken_here(engine, &setting.environment)?.into_iter().rev().take(RUNS_LISTED_MAX);
        let reports =
            latest.map(|taken| run::run_report(engine, &taken, &setting.environment)).collect::<Result<_, _>>()?;
        Page::new("Plans", PLANS, &List { waiting: plan::waiting_plans(engine)?, reports })
    })
    .await
}

/// `id` is a taken plan's, or that of the conversation in which a sheet waits.
pub(crate) async fn show(State(site): State<Arc<Site>>, Path(id): Path<String>) -> Shown {
    page::show(site, move |Site { engine, setting, .. }| {
        if let Some(waiting) = &plan::waiting_plan(engine, &id.as_str().into())? {
            return Page::new(&waiting.goal, PLANS, &Sheet { waiting, rows: Rows { outline: &waiting.sheet.sheet } });
        }
        let latest_there = plan::taken_here(engine, &setting.environment)?
            .into_iter()
            .rfind(|taken| taken.conversation.as_str() == id);
        let taken = latest_there.map_or_else(|| plan::find_taken(engine, &id), Ok)?;
        let report = &run::run_report(engine, &taken, &setting.environment)?;
        let (outline, trace) = (report::outline(report, true), taken.plan.trace(&taken.id));
        Page::new(
            &report.goal,
            PLANS,
            &Run {
                report,
                is_here: taken.is_here(&setting.environment),
                rows: Rows { outline: &outline },
                as_taken: Rows { outline: &trace },
            },
        )
    })
    .await
}

impl Run<'_> {
    fn passed(&self) -> usize {
        self.report.units.iter().filter(|unit| unit.verdict == Verdict::Passed).count()
    }

    /// The words of the button that starts a runner, if one would find work.
    fn start(&self) -> Option<&'static str> {
        match self.report.state {
            _ if !self.is_here || self.report.units.is_empty() => None,
            RunState::NotStarted => Some("Start the run"),
            RunState::Running => None,
            _ => self.report.can_resume.then_some("Go on with the run"),
        }
    }
}

fn run_tone(report: &Report) -> &'static str {
    match (report.verdict, report.state) {
        (Some(Verdict::Passed), _) => "settled",
        (Some(Verdict::Failed), _) | (None, RunState::SetupFailed) => "alarm",
        (Some(_), _) => "yours",
        (None, RunState::Running) => "theirs",
        (None, _) => "faded",
    }
}

fn row_tone(tone: &Tone) -> &'static str {
    match tone {
        Tone::Plain => "",
        Tone::Good => "settled",
        Tone::Warning => "yours",
        Tone::Bad => "alarm",
    }
}
