//! The one route that changes anything. Whoever has the token is the person.

use std::sync::{Arc, PoisonError};

use axum::Form;
use axum::extract::State;
use owed_app::plan::{HandOff, Planned, Taken};
use owed_app::run::Answerer;
use owed_app::vet::Heard;
use owed_app::{App, Caller, Correction, Response, Undone, Verb, When};
use owed_ledger::Intent;
use serde::Deserialize;

use crate::page::{Notice, UnconfirmedReply};
use crate::problem::Problem;
use crate::server::Site;
use crate::undo::UndoLimit;

const RELOAD: &str = "load the page again";

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Request {
    /// A verb, and after a colon whatever its button adds: `option:2`.
    #[serde(rename = "do")]
    verb: String,
    id: String,
    words: String,
    /// Of the round or sheet that was shown.
    version: usize,
    /// The version of the item or run that was shown. Without it, the request applies to whatever is there now.
    seen: Option<String>,
}

pub(crate) async fn carry_out(State(site): State<Arc<Site>>, Form(request): Form<Request>) -> Result<Notice, Problem> {
    site.work(move |site| {
        let mut undo_limit = site.undo_limit.lock().unwrap_or_else(PoisonError::into_inner);
        let done = request.check_is_as_seen(site).and_then(|()| request.carry_out(site, &undo_limit));
        let notice = done.map_err(|problem| problem.returning(&request.words))?;
        if notice.undoes.is_none() && !request.verb.starts_with("undo") {
            *undo_limit = UndoLimit::here(&site.app)?;
        }
        site.live.announce(&site.app);
        Ok(notice)
    })
    .await
}

impl Request {
    fn check_is_as_seen(&self, Site { app, setting, .. }: &Site) -> Result<(), Problem> {
        Ok(match (self.verb.as_str(), &self.seen) {
            ("judge:yes" | "judge:no", _) => app.check_is_unanswered(&self.id),
            ("start" | "cancel", Some(seen)) => {
                app.check_run_is_as_seen(&app.taken(&self.id)?, seen, &setting.environment)
            }
            (_, Some(seen)) => app.check_item_is_as_seen(&self.id, seen),
            (_, None) => Ok(()),
        }?)
    }

    fn carry_out(&self, site: &Site, undo_limit: &UndoLimit) -> Result<Notice, Problem> {
        let (app, item, words) = (&*site.app, self.id.clone(), self.words.trim());
        match self.verb.split_once(':').unwrap_or((&self.verb, "")) {
            ("yes", _) => self.answer(app, Response::Yes, "you answered yes"),
            ("no", _) => self.answer(app, Response::No, "you answered no"),
            ("option", key) => self.answer(app, Response::Option(key.to_owned()), &format!("you chose option {key}")),
            ("reply", _) => self.answer(app, Response::Words, "you answered"),
            ("done", _) => {
                let verb = Verb::Close { answer: None, chosen: Vec::new(), note: Some(words.to_owned()) };
                self.settle(app, &verb, "marked as done")
            }
            ("dismiss", _) => self.settle(app, &Verb::Dismiss, "dismissed"),
            ("reopen", _) => self.settle(app, &Verb::Reopen, "back in the inbox"),
            ("snooze", length) => {
                let when: When = length.parse().map_err(|expected| Problem::bad_request(expected, RELOAD))?;
                let until = when.after(app.now())?;
                self.settle(
                    app,
                    &Verb::Snooze(until),
                    &format!("snoozed until {}", owed_app::words::time::local(until)),
                )
            }
            ("unanswered", _) => correct(app, &Correction::Unanswered { item }),
            ("answered-by", _) => {
                let number = words.trim_start_matches('#').parse();
                let number =
                    number.map_err(|_| Problem::bad_request("that is no turn's number", "give one such as 12"))?;
                correct(app, &Correction::AnsweredBy { item, number, intent: None })
            }
            ("means", _) => {
                let intent = Intent::from_name(words).ok_or_else(|| Problem::bad_request("no such intent", RELOAD))?;
                correct(app, &Correction::Means { item, intent })
            }
            ("undo", change) => {
                let Undone { undone } = match change {
                    "" => undo_limit.undo(app)?,
                    id => app.undo_change(id.parse().map_err(|error| Problem::bad_request(error, RELOAD))?)?,
                };
                Ok(told(&format!("undone: {undone}")))
            }
            ("round", option) => self.reply_to_round(app, option),
            ("sheet", "") => self.reply_to_sheet(site, words),
            ("sheet", reply) if words.is_empty() => self.reply_to_sheet(site, reply),
            ("sheet", _) => Err(Problem::bad_request("your reply has not been sent", "send it or clear it first")),
            ("judge", verdict @ ("yes" | "no")) => {
                app.answer_run(&item, verdict == "yes", Answerer::Caller(Caller::Person, words))?;
                Ok(told(&format!("you answered {verdict}")))
            }
            ("start", _) => start(site, &app.taken(&item)?),
            ("cancel", _) => {
                app.cancel_run(&app.taken(&item)?, &site.setting.environment)?;
                Ok(told("the run was stopped, and what it had finished is kept"))
            }
            _ => Err(Problem::bad_request("the request does not say what to do", RELOAD)),
        }
    }

    fn reply_to_round(&self, app: &App, option: &str) -> Result<Notice, Problem> {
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
        match app.reply_to_round(run, self.version, &reply, option == "confirm")? {
            (Heard::Taken, _) => Ok(told(&format!("you replied “{reply}”"))),
            (Heard::NeedsLetter(claims), _) => {
                let examples: Vec<_> = claims.iter().map(|claim| format!("“{claim}:”")).collect();
                let hint = format!("start them with {}, and send them again", examples.join(" or "));
                Err(Problem::bad_request("your words do not say which claim they are about", &hint))
            }
            (Heard::NeedsConfirming { warning }, version) => {
                Ok(Notice { confirms: Some(UnconfirmedReply { run, version, words: reply }), ..told(&warning) })
            }
        }
    }

    fn reply_to_sheet(&self, site: &Site, reply: &str) -> Result<Notice, Problem> {
        match site.app.reply_to_sheet(&self.id.as_str().into(), self.version, reply, &site.setting.environment)? {
            Planned::Taken { taken, hand_off: HandOff::Start } => start(site, &taken),
            Planned::Taken { hand_off: HandOff::Hold(hint), .. } => Ok(Notice { hint, ..told("the plan is taken") }),
            Planned::Sheet(_) => Ok(told("the sheet was drawn again, and nothing was taken")),
            Planned::Stopped => Ok(told("planning has stopped")),
        }
    }

    fn answer(&self, app: &App, response: Response, message: &str) -> Result<Notice, Problem> {
        let item = app.answer(&self.id, response, &self.words)?;
        Ok(Notice { hint: format!("{} hears of it at its next hook", item.author), ..undoable(app, message)? })
    }

    fn settle(&self, app: &App, verb: &Verb, message: &str) -> Result<Notice, Problem> {
        app.settle(std::slice::from_ref(&self.id), verb, Caller::Person)?;
        undoable(app, message)
    }
}

fn correct(app: &App, correction: &Correction) -> Result<Notice, Problem> {
    let side_effect = owed_app::words::side_effect(&app.correct(correction, Caller::Person)?);
    let more = side_effect.map(|sentence| format!(". {}", sentence.trim_end_matches('.'))).unwrap_or_default();
    undoable(app, &format!("corrected, and the conversation was read again{more}"))
}

fn start(Site { app, setting, .. }: &Site, taken: &Taken) -> Result<Notice, Problem> {
    (setting.start)(app, taken, &setting.environment)?;
    Ok(told("the run has started"))
}

fn told(message: &str) -> Notice {
    Notice { message: message.to_owned(), ..Notice::default() }
}

/// Its button names the change just made, since by the time it is pressed a later one may be an agent's.
fn undoable(app: &App, message: &str) -> Result<Notice, Problem> {
    Ok(Notice { undoes: app.latest_change()?, ..told(message) })
}
