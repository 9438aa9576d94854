//! Sheets that wait to be taken, and the runs of those that were.

mod picture;

use std::sync::Arc;

use askama::Template;
use axum::extract::{Path, State};
use owed_app::plan::{self, Waiting};
use owed_app::run::{self, report};
use owed_protocols::plan::{Outline, Tone};
use owed_runner::{Ask, AskKind, Report, Stage, State as RunState, UnitReport, Verdict};

use self::picture::Picture;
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
    picture: Picture,
    rows: Rows<'a>,
    as_taken: Rows<'a>,
}

#[derive(Template)]
#[template(path = "no_sheet.html")]
struct NoSheet;

#[derive(Template)]
#[template(path = "outline.html")]
struct Rows<'a> {
    outline: &'a Outline,
}

pub(crate) async fn list(State(site): State<Arc<Site>>) -> Shown {
    page::show(site, |Site { engine, setting, .. }| {
        let reports = run::latest_reports(engine, RUNS_LISTED_MAX, &setting.environment)?;
        Page::new("Plans", PLANS, &List { waiting: plan::waiting_plans(engine)?, reports })
    })
    .await
}

/// `id` is a taken plan's, or that of the conversation in which a sheet waits.
pub(crate) async fn show(State(site): State<Arc<Site>>, Path(id): Path<String>) -> Shown {
    page::show(site, move |Site { engine, setting, .. }| {
        if let Some(waiting) = &plan::fresh_waiting_plan(engine, &id.as_str().into(), &setting.environment)? {
            return Page::new(&waiting.goal, PLANS, &Sheet { waiting, rows: Rows { outline: &waiting.sheet.sheet } });
        }
        let latest_there = plan::taken_here(engine, &setting.environment)?
            .into_iter()
            .rfind(|taken| taken.conversation.as_str() == id);
        if latest_there.is_none() && engine.find_conversation(&id).is_ok_and(|found| found.id.as_str() == id) {
            return Page::new("Plans", PLANS, &NoSheet);
        }
        let taken = latest_there.map_or_else(|| plan::find_taken(engine, &id), Ok)?;
        let report = &run::run_report(engine, &taken, &setting.environment)?;
        let (outline, trace) = (report::outline(report, true), taken.plan.trace(&taken.id));
        Page::new(
            &report.goal,
            PLANS,
            &Run {
                report,
                is_here: taken.is_here(&setting.environment),
                picture: Picture::of(report),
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
            _ if !self.is_here || self.report.units.is_empty() || !self.report.can_resume => None,
            RunState::NotStarted => Some("Start the run"),
            RunState::Running => None,
            _ => Some("Go on with the run"),
        }
    }

    /// Each ask that waits, with its item.
    fn asks(&self) -> Vec<(&Ask, &String)> {
        self.report.asks.iter().filter(|ask| !ask.answered).filter_map(|ask| Some((ask, ask.item.as_ref()?))).collect()
    }

    /// The units that fell short, or all of them if only the whole goal did.
    fn to_try_again(&self) -> Vec<&UnitReport> {
        let report = self.report;
        let ended = report.units.iter().filter(|unit| unit.stage == Stage::Ended);
        let is_short = |unit: &&UnitReport| matches!(unit.verdict, Verdict::Failed | Verdict::CannotTell);
        match ended.clone().filter(is_short).collect::<Vec<_>>() {
            _ if !self.is_here || report.replaced_by.is_some() || report.landed.is_some() => Vec::new(),
            short if short.is_empty() && report.verdict == Some(Verdict::Failed) => ended.collect(),
            short => short,
        }
    }
}

fn run_tone(report: &Report) -> &'static str {
    match (report.verdict, report.state) {
        (Some(Verdict::Passed), _) => "settled",
        (_, state) if report.replaced_by.is_some() && state != RunState::Running => "faded",
        (Some(Verdict::Failed), _) | (None, RunState::SetupFailed) => "alarm",
        (Some(_), _) | (None, RunState::UsageLimit) => "yours",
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
