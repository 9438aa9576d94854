//! What the person says to a run: an answer to one of its asks, or that a unit is to be tried again.

use owed_engine::{Command, Engine, Result};
use owed_ledger::{Act, Conversation, Intent, Item, ItemId, Link, Reason, Via};
use owed_protocols::ground::{Citation, Moment};
use owed_runner::{Ask, AskKind, Event, Report, Stage, State};
use owed_transcripts::redact;

use super::log::{RunEvent, item_of, load_progress, record_event};
use super::refusal::RunRefusal;
use super::run_report;
use crate::environment::{Caller, Environment};
use crate::gate::{self, GateRefusal};
use crate::items;
use crate::plan::{self, Taken};
use crate::recency::{self, Recency};

const OPEN_QUESTION_WORDS: [&str; 8] = ["which", "what", "where", "when", "who", "whose", "why", "how"];

/// Who answers a run's ask.
#[derive(Debug, Clone, Copy)]
pub enum Answerer<'a> {
    /// Whoever ran the command.
    Caller(Caller),
    /// The person, as quoted from this conversation.
    Quoted(&'a Conversation),
}

#[derive(Debug, Clone, Copy)]
pub struct Reply<'a> {
    /// A yes or a no that was given apart from the words.
    pub agrees: Option<bool>,
    pub words: &'a str,
}

/// What the person's words did to a run.
#[derive(Debug)]
pub struct Change {
    pub report: Report,
    /// The ask as it now stands, if they answered one.
    pub ask: Option<Ask>,
    /// The unit that it bears on.
    pub unit: Option<String>,
}

impl<'a> Reply<'a> {
    /// A judgment takes its yes or no from the first word. A question's words stay whole, as in "no preference".
    fn read_for(self, kind: AskKind) -> Self {
        let words = self.words.trim();
        let (first, rest) = words.split_once(char::is_whitespace).unwrap_or((words, ""));
        let opening = match first.trim_end_matches([',', '.', '!', ':', ';']).to_lowercase().as_str() {
            "yes" | "y" => Some(true),
            "no" | "n" => Some(false),
            _ => None,
        };
        match (self.agrees, opening) {
            (None, Some(_)) if rest.is_empty() => Self { agrees: opening, words: "" },
            (None, Some(_)) if kind == AskKind::Judgment => Self { agrees: opening, words },
            (Some(_), _) if rest.is_empty() && opening == self.agrees => Self { words: "", ..self },
            _ => Self { words, ..self },
        }
    }
}

/// Whether buttons for yes and no make sense beside a run's ask.
pub fn takes_yes_or_no(text: &str) -> bool {
    let first = text.split(|character: char| !character.is_alphabetic()).next().unwrap_or_default();
    !OPEN_QUESTION_WORDS.contains(&first.to_lowercase().as_str())
}

/// Settles a judgment or an agent's question. A no that comes with words sends the work back with them.
pub fn answer_run(
    engine: &Engine,
    item: &str,
    reply: Reply<'_>,
    answerer: Answerer<'_>,
    environment: &Environment,
) -> Result<Change> {
    let item = engine.find_item(&items::own_item(engine, item)?.id.to_string())?.held.value;
    match answerer {
        Answerer::Caller(Caller::Person) => {}
        Answerer::Caller(Caller::Unknown) => return Err(GateRefusal::NotThePerson.into()),
        Answerer::Quoted(conversation) => check_quoted(engine, &item, conversation, reply.words)?,
    }
    let (taken, report, ask) = find_ask(engine, item.id)?;
    let Reply { agrees, words } = reply.read_for(ask.kind);
    let (key, words) = (ask.key.clone(), redact(words).into_owned());
    let only_unit = if let [only] = &report.units[..] { Some(only.id.clone()) } else { None };
    let unit = ask.unit.or(only_unit);
    let said = format!("{}{words}", agrees.map_or("", |agrees| if agrees { "Yes. " } else { "No. " }));
    let event = match (agrees, ask.kind) {
        (None, _) if words.is_empty() => return Err(RunRefusal::EmptyAnswer.into()),
        (None, AskKind::Judgment) => return Err(RunRefusal::NeedsVerdict { id: item.id.short() }.into()),
        (None, AskKind::Question) => Event::Replied { ask: key, words },
        (Some(agrees), kind) => {
            let is_feedback = kind == AskKind::Judgment && !agrees && !words.is_empty() && report.landed.is_none();
            Event::Answered { ask: key, agrees, words, sends_back: unit.clone().filter(|_| is_feedback) }
        }
    };
    let id = engine.new_id(&ask.key);
    let act = Act::new(id, Intent::Discharge, Via::Tool, &said).linked(Link::manual(item.id, Reason::PersonAnswered));
    record_event(engine, &taken, &event, item.is_open().then(|| Command::by_owed(id, "run", vec![act])))?;
    let report = run_report(engine, &taken, environment)?;
    Ok(Change { ask: report.asks.iter().find(|now| now.key == ask.key).cloned(), report, unit })
}

fn find_ask(engine: &Engine, item: ItemId) -> Result<(Taken, Report, Ask)> {
    for taken in plan::all_taken(engine)? {
        let progress = load_progress(engine, &taken)?;
        if progress.outdated_asks().iter().any(|key| item_of(&taken.id, key) == item) {
            return Err(RunRefusal::Outdated { id: item.short() }.into());
        }
        let report = progress.report(false);
        if let Some(ask) = report.asks.iter().find(|ask| item_of(&taken.id, &ask.key) == item).cloned() {
            return Ok((taken, report, ask));
        }
    }
    Err(RunRefusal::NotFromARun { id: item.short() }.into())
}

/// Has the unit tried again. Without words, its brief gets those of a no that stands against it.
pub fn send_back(
    engine: &Engine,
    taken: &Taken,
    unit: &str,
    words: &str,
    caller: Caller,
    environment: &Environment,
) -> Result<Change> {
    if caller != Caller::Person {
        return Err(GateRefusal::NotThePerson.into());
    }
    plan::check_stands(engine, taken, environment)?;
    let (report, unit) = (run_report(engine, taken, environment)?, unit.to_owned());
    let Some(at) = report.units.iter().position(|known| known.id == unit) else {
        let units = report.units.iter().map(|known| known.id.as_str()).collect::<Vec<_>>().join(", ");
        return Err(RunRefusal::NoSuchUnit { unit, units }.into());
    };
    match report.units[at].stage {
        _ if report.state == State::NotStarted => Err(RunRefusal::NotStarted { plan: taken.id.clone() }),
        _ if report.landed.is_some() => Err(RunRefusal::AlreadyLanded),
        _ if taken.plan.held_back.contains(&at) => Err(RunRefusal::HeldBack { unit: unit.clone() }),
        Stage::Asking => Err(RunRefusal::Asking { unit: unit.clone() }),
        _ => Ok(()),
    }?;
    let is_against = |ask: &&Ask| {
        let is_about = ask.kind == AskKind::Judgment && ask.unit.as_ref().is_none_or(|its| *its == unit);
        is_about && ask.agrees == Some(false) && !report.units[at].feedback.contains(&ask.words)
    };
    let standing = report.asks.iter().find(is_against).map_or("", |ask| &ask.words);
    let words = redact(if words.trim().is_empty() { standing } else { words.trim() }).into_owned();
    record_event(engine, taken, &Event::SentBack { unit: unit.clone(), words }, None)?;
    Ok(Change { report: run_report(engine, taken, environment)?, ask: None, unit: Some(unit) })
}

/// The item that you last answered for a run, and when.
pub(crate) fn latest_run_answer(engine: &Engine) -> Result<Option<(ItemId, Recency)>> {
    let events = engine.store().all_records::<RunEvent>()?;
    let answers = engine.made_by_me(events)?.into_iter().filter_map(|stored| match &stored.record.event {
        Event::Answered { ask, .. } | Event::Replied { ask, .. } => {
            Some((item_of(&stored.record.plan, ask), Recency::of(&stored)))
        }
        _ => None,
    });
    Ok(recency::last(answers, |&(_, recency)| recency))
}

/// An agent passes on only a first answer, and only from the person's latest turn.
fn check_quoted(engine: &Engine, item: &Item, conversation: &Conversation, quote: &str) -> Result<()> {
    if !item.is_open() {
        return Err(RunRefusal::AlreadyAnswered { id: item.id.short() }.into());
    }
    let context = gate::context(engine, conversation)?;
    let said = context.person(&Citation::of(quote), Moment { position: 0, at: item.opened.said });
    let said = said.map_err(|cause| RunRefusal::UnfoundedQuote { cause })?;
    if context.has_prompt_after(said.moment()) {
        return Err(RunRefusal::StaleQuote.into());
    }
    Ok(())
}
