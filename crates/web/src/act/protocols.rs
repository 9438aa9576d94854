//! Replies to rounds, sheets and runs.

use std::path::Path;

use owed_app::environment::Caller;
use owed_app::plan::{self, Drafted, HandOff, PlanLocation, Planned, Taken};
use owed_app::run::{self, Answerer, Reply, report};
use owed_app::vet::{self, Heard, Replied};
use owed_engine::Engine;
use owed_runner::State;

use super::{RELOAD, Request, told};
use crate::page::{Notice, UnconfirmedReply};
use crate::problem::Problem;
use crate::site::Site;

const DISCARDED: &str = "the sheet is discarded, and no file was touched";

impl Request {
    pub(super) fn reply_to_round(&self, site: &Site, option: &str) -> Result<Notice, Problem> {
        let run = self.id.parse().map_err(|error| Problem::bad_request(error, RELOAD))?;
        let reply = match (option, self.words.trim()) {
            ("" | "confirm", words) => words.to_owned(),
            (_, "") => option.to_owned(),
            // Without the comma, a number would be read as the first of the words.
            (_, words) => format!("{option}, {words}"),
        };
        if reply.is_empty() {
            return Err(Problem::bad_request("the answer is empty", "type it first"));
        }
        let Replied { heard, version, untaken, to_plan } =
            vet::reply_to_round(&site.engine, run, self.version, &reply, option == "confirm")?;
        match (heard, untaken, to_plan) {
            (Heard::Taken, _, Some((goal, folder))) => Ok(start_planning(site, &goal, &folder)),
            (Heard::Taken, None, None) => Ok(told(&format!("you replied “{reply}”"))),
            (Heard::Taken, Some((why, is_partly_taken)), None) => {
                let what = if is_partly_taken { "part of your reply" } else { "your reply" };
                Err(Problem::bad_request(format!("{what} was not taken: {why}"), "choose an option, or reword it"))
            }
            (Heard::NeedsLetter(claims), ..) => {
                let examples: Vec<_> = claims.iter().map(|claim| format!("“{claim}:”")).collect();
                let hint = format!("start them with {}, and send them again", examples.join(" or "));
                Err(Problem::bad_request("your words do not say which claim they are about", &hint))
            }
            (Heard::NeedsConfirming { warning }, ..) => {
                Ok(Notice { confirms: Some(UnconfirmedReply { run, version, words: reply }), ..told(&warning) })
            }
        }
    }

    pub(super) fn reply_to_sheet(&self, site: &Site, reply: &str) -> Result<Notice, Problem> {
        let Site { engine, setting, .. } = site;
        match plan::reply_to_sheet(engine, &self.id.as_str().into(), self.version, reply, &setting.environment)? {
            Planned::Taken { taken, hand_off: HandOff::Start } => start(site, &taken),
            Planned::Taken { hand_off: HandOff::Hold(hint), .. } => Ok(Notice { hint, ..told("the plan is taken") }),
            Planned::Sheet(sheet) => Ok(match sheet.setback {
                Some(setback) => Notice { hint: setback.to_string(), ..told("the plan was not taken") },
                None => told("your reply is on the sheet, and the plan is not taken yet"),
            }),
            Planned::Stopped => Ok(told("planning has stopped")),
            Planned::Discarded => Ok(told(DISCARDED)),
        }
    }

    pub(super) fn discard_sheet(&self, engine: &Engine) -> Result<Notice, Problem> {
        plan::discard_sheet(engine, &self.id.as_str().into(), self.version)?;
        Ok(told(DISCARDED))
    }

    /// `verdict` is "yes", "no", or empty for the words alone.
    pub(super) fn answer_run(&self, Site { engine, setting, .. }: &Site, verdict: &str) -> Result<Notice, Problem> {
        let reply = Reply { agrees: (!verdict.is_empty()).then_some(verdict == "yes"), words: &self.words };
        let change = run::answer_run(engine, &self.id, reply, Answerer::Caller(Caller::Person), &setting.environment)?;
        Ok(Notice { hint: report::consequence(&change), ..told(format!("you answered {verdict}").trim_end()) })
    }

    pub(super) fn send_back(&self, site: &Site, unit: &str) -> Result<Notice, Problem> {
        let (taken, environment) = (plan::find_taken(&site.engine, &self.id)?, &site.setting.environment);
        let change = run::send_back(&site.engine, &taken, unit, &self.words, Caller::Person, environment)?;
        if change.report.state != State::Running {
            start(site, &taken)?;
        }
        Ok(told(&format!("unit {unit} will be tried again")))
    }
}

pub(super) fn start(Site { engine, setting, .. }: &Site, taken: &Taken) -> Result<Notice, Problem> {
    (setting.start)(engine, taken, &setting.environment)?;
    Ok(told("the run has started"))
}

/// As `owed plan GOAL` in the folder. The vetting has ended whatever comes of it.
fn start_planning(Site { engine, setting, .. }: &Site, goal: &str, folder: &Path) -> Notice {
    let drafted = plan::draft_plan(engine, goal, folder, &setting.environment, &|| {});
    let next = drafted.and_then(|Drafted { file, template }| {
        if template {
            return Ok(format!("fill in the blanks of {}, then run `owed plan` on it", file.display()));
        }
        plan::draw_plan(engine, &PlanLocation::of_file(&file, folder)?, &setting.environment)?;
        Ok("its sheet waits under Plans".to_owned())
    });
    match next {
        Ok(hint) => Notice { hint, ..told("the vetting has ended, and a plan is drafted") },
        Err(error) => {
            let message = format!("the vetting has ended, but no plan could be drafted: {error}");
            Notice { hint: error.hint().to_string(), is_problem: true, ..told(&message) }
        }
    }
}
