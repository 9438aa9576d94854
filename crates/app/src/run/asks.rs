//! What a run needs of the person: each ask is an item, and its answer an event of the run.

use owed_engine::{Command, Engine, Result};
use owed_ledger::{Act, ActId, Anchor, Conversation, Intent, Item, ItemId, Link, Reason, RecordedAt, Via};
use owed_protocols::ground::{Citation, Moment};
use owed_runner::Event;
use owed_transcripts::redact;

use super::refusal::RunRefusal;
use super::{RunEvent, load_progress, record_event};
use crate::environment::Caller;
use crate::gate::{self, GateRefusal};
use crate::items;
use crate::plan::{self, Taken};

/// Who answers a run's ask.
#[derive(Debug, Clone, Copy)]
pub enum Answerer<'a> {
    /// Whoever ran the command, with words of their own.
    Caller(Caller, &'a str),
    /// The person, as quoted from this conversation.
    Quoted(&'a Conversation, &'a str),
}

/// Settles a reservation or an agent's question, and returns the plan that it belongs to.
pub fn answer_run(engine: &Engine, item: &str, agrees: bool, answerer: Answerer<'_>) -> Result<Taken> {
    let item = engine.find_item(&items::own_item(engine, item)?.id.to_string())?.held.value;
    let words = match answerer {
        Answerer::Caller(Caller::Person, words) => redact(words).into_owned(),
        Answerer::Caller(Caller::Unknown, _) => return Err(GateRefusal::NotThePerson.into()),
        Answerer::Quoted(conversation, quote) => {
            check_quoted(engine, &item, conversation, quote)?;
            quote.trim().to_owned()
        }
    };
    for taken in plan::all_taken(engine)? {
        let asks = load_progress(engine, &taken)?.report(false).asks;
        let Some(ask) = asks.into_iter().find(|ask| item_of(&taken.id, &ask.key) == item.id) else { continue };
        let (id, said) = (engine.new_id(&ask.key), format!("{} {words}", if agrees { "Yes." } else { "No." }));
        let act =
            Act::new(id, Intent::Discharge, Via::Tool, &said).linked(Link::manual(item.id, Reason::PersonAnswered));
        let closing = item.is_open().then(|| Command::by_owed(id, "run", vec![act]));
        record_event(engine, &taken, &Event::Answered { ask: ask.key, agrees, words }, closing)?;
        return Ok(taken);
    }
    Err(RunRefusal::NotFromARun { id: item.id.short() }.into())
}

/// The item that you last answered for a run, and when.
pub(crate) fn latest_run_answer(engine: &Engine) -> Result<Option<(ItemId, RecordedAt)>> {
    let events = engine.store().all_records::<RunEvent>()?;
    let answers = engine.made_by_me(events)?.into_iter().filter_map(|stored| match &stored.record.event {
        Event::Answered { ask, .. } => Some((item_of(&stored.record.plan, ask), stored.recorded)),
        _ => None,
    });
    Ok(answers.max_by_key(|&(_, recorded)| recorded))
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

/// Opens an item for each ask that has no answer yet.
pub(super) fn opening_asks(engine: &Engine, taken: &Taken) -> Result<Option<Command>> {
    let asks = load_progress(engine, taken)?.report(true).asks.into_iter().filter(|ask| ask.agrees.is_none());
    let open = |ask: owed_runner::Ask| {
        let id = item_of(&taken.id, &ask.key);
        let text = format!("{} (`owed run answer {} yes`, or `no`)", ask.text, id.short());
        Act::new(id, Intent::Reservation, Via::Tool, &text)
    };
    let acts: Vec<_> = asks.map(open).collect();
    Ok((!acts.is_empty()).then(|| Command::by_owed(engine.new_id(&taken.id), "run", acts)))
}

pub(super) fn item_of(plan: &str, ask: &str) -> ItemId {
    ActId::of(Anchor::of(&[plan]), &[ask])
}
