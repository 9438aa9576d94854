//! The one route that changes anything. Whoever has the token is the person.

mod protocols;

use std::collections::BTreeMap;
use std::sync::{Arc, PoisonError};

use axum::Form;
use axum::extract::State;
use owed_app::environment::Caller;
use owed_app::plan;
use owed_app::run;
use owed_app::settle::{self, Correction, Response, Undone, Verb};
use owed_app::when::When;
use owed_engine::Engine;
use owed_ledger::Intent;
use serde::Deserialize;

use self::protocols::start;
use crate::page::Notice;
use crate::problem::Problem;
use crate::site::Site;
use crate::subject::{self, Subject};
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
    /// A ticked option is a field named `option:KEY`.
    #[serde(flatten)]
    other_fields: BTreeMap<String, String>,
}

pub(crate) async fn carry_out(State(site): State<Arc<Site>>, Form(request): Form<Request>) -> Result<Notice, Problem> {
    site.work(move |site| {
        let mut undo_limit = site.undo_limit.lock().unwrap_or_else(PoisonError::into_inner);
        // A correction may remove the item, so it is looked up first.
        let subject = Subject::find(&site.engine, &request.id);
        let mut done = request.check_is_as_seen(site).and_then(|()| request.carry_out(site, &undo_limit));
        if let Some(subject) = subject {
            done = subject.name_in(done);
        }
        let notice = done.map_err(|problem| problem.returning(request.typed_words()))?;
        if notice.undoes.is_none() && !request.verb.starts_with("undo") {
            *undo_limit = UndoLimit::here(&site.engine)?;
        }
        site.live.announce(&site.engine);
        Ok(notice)
    })
    .await
}

impl Request {
    fn check_is_as_seen(&self, Site { engine, setting, .. }: &Site) -> Result<(), Problem> {
        Ok(match (self.verb.as_str(), &self.seen) {
            (verb, _) if verb.starts_with("judge") => run::check_is_unanswered(engine, &self.id),
            (verb, Some(seen)) if matches!(verb, "start" | "cancel") || verb.starts_with("retry:") => {
                run::check_run_is_as_seen(engine, &plan::find_taken(engine, &self.id)?, seen, &setting.environment)
            }
            (_, Some(seen)) => settle::check_item_is_as_seen(engine, &self.id, seen),
            (_, None) => Ok(()),
        }?)
    }

    /// A correction's words come from a menu.
    fn typed_words(&self) -> &str {
        if matches!(self.verb.as_str(), "means" | "answered-by") { "" } else { &self.words }
    }

    fn reply(&self, site: &Site) -> Result<Notice, Problem> {
        let keys: Vec<_> = self.other_fields.keys().filter_map(|name| name.strip_prefix("option:")).collect();
        let message = match keys[..] {
            [] => return self.answer(site, Response::Words, "you answered"),
            [key] => format!("you chose option {key}"),
            _ => format!("you chose options {}", keys.join(", ")),
        };
        self.answer(site, Response::Options(keys.into_iter().map(str::to_owned).collect()), &message)
    }

    fn carry_out(&self, site: &Site, undo_limit: &UndoLimit) -> Result<Notice, Problem> {
        let (engine, item, words) = (&*site.engine, self.id.clone(), self.words.trim());
        match self.verb.split_once(':').unwrap_or((&self.verb, "")) {
            ("yes", _) => self.answer(site, Response::Yes, "you answered yes"),
            ("no", _) => self.answer(site, Response::No, "you answered no"),
            ("option", key) => self.answer(site, Response::Option(key.to_owned()), &format!("you chose option {key}")),
            ("reply", _) => self.reply(site),
            ("done", _) => {
                let verb = Verb::Close { answer: None, chosen: Vec::new(), note: Some(words.to_owned()) };
                let done =
                    settle::settle_after(engine, &site.setting.agents, || Ok(()), &[item], &verb, Caller::Person)?;
                let hint = done.deliveries.into_iter().map(|delivery| delivery.text).collect();
                Ok(Notice { hint, ..undoable(engine, "marked as done")? })
            }
            ("dismiss", _) => self.settle(engine, &Verb::Dismiss, "dismissed"),
            ("reopen", _) => self.settle(engine, &Verb::Reopen, "back in the inbox"),
            ("snooze", length) => {
                let when: When = length.parse().map_err(|expected| Problem::bad_request(expected, RELOAD))?;
                let until = when.after(engine.now())?;
                self.settle(
                    engine,
                    &Verb::Snooze(until),
                    &format!("snoozed until {}", owed_app::words::time::local(until)),
                )
            }
            ("unanswered", _) => correct(engine, &Correction::Unanswered { item }),
            ("answered-by", _) => {
                let number = words.trim_start_matches('#').parse();
                let number =
                    number.map_err(|_| Problem::bad_request("no message was chosen", "choose one from the list"))?;
                correct(engine, &Correction::AnsweredBy { item, number, intent: None })
            }
            ("means", _) => {
                let intent = Intent::from_name(words)
                    .ok_or_else(|| Problem::bad_request("no meaning was chosen", "choose one from the list"))?;
                correct(engine, &Correction::Means { item, intent })
            }
            ("undo", change) => {
                let Undone { undone, already_sent } = match change {
                    "" => undo_limit.undo(engine)?,
                    id => {
                        settle::undo_change(engine, id.parse().map_err(|error| Problem::bad_request(error, RELOAD))?)?
                    }
                };
                let hint = if already_sent { Undone::ALREADY_SENT } else { "" }.to_owned();
                Ok(Notice { hint, ..subject::undone(engine, &undone) })
            }
            ("round", option) => self.reply_to_round(site, option),
            ("sheet", "discard") => self.discard_sheet(engine),
            ("sheet", "") => self.reply_to_sheet(site, words),
            ("sheet", reply) if words.is_empty() => self.reply_to_sheet(site, reply),
            ("sheet", _) => Err(Problem::bad_request("your reply has not been sent", "send it or clear it first")),
            ("judge", verdict @ ("yes" | "no" | "")) => self.answer_run(site, verdict),
            ("retry", unit) => self.send_back(site, unit),
            ("start", _) => start(site, &plan::find_taken(engine, &item)?),
            ("cancel", _) => {
                run::cancel_run(engine, &plan::find_taken(engine, &item)?, &site.setting.environment)?;
                Ok(told("the run was stopped, and what it had finished is kept"))
            }
            _ => Err(Problem::bad_request("the request does not say what to do", RELOAD)),
        }
    }

    fn answer(
        &self,
        Site { engine, setting, .. }: &Site,
        response: Response,
        message: &str,
    ) -> Result<Notice, Problem> {
        let sent = settle::answer(engine, &setting.agents, &self.id, response, &self.words)?;
        Ok(Notice {
            hint: sent.delivery.map(|delivery| delivery.text).unwrap_or_default(),
            ..undoable(engine, message)?
        })
    }

    fn settle(&self, engine: &Engine, verb: &Verb, message: &str) -> Result<Notice, Problem> {
        settle::settle(engine, std::slice::from_ref(&self.id), verb, Caller::Person)?;
        undoable(engine, message)
    }
}

fn correct(engine: &Engine, correction: &Correction) -> Result<Notice, Problem> {
    let side_effect = settle::correct(engine, correction, Caller::Person)?.side_effect();
    let hint = side_effect.unwrap_or_default();
    undoable(engine, "corrected, and the conversation was read again").map(|notice| Notice { hint, ..notice })
}

fn told(message: &str) -> Notice {
    Notice { message: message.to_owned(), ..Notice::default() }
}

/// Its button names the change just made, since by the time it is pressed a later one may be an agent's.
fn undoable(engine: &Engine, message: &str) -> Result<Notice, Problem> {
    Ok(Notice { undoes: settle::latest_change(engine)?, ..told(message) })
}
