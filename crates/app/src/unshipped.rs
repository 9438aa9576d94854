//! Keeps an item open for work that a quiet conversation left uncommitted or unpushed, while its repository shows that.

mod checkout;

use std::collections::BTreeSet;

use owed_engine::{Command, Engine, Result};
use owed_evidence::Unshipped;
use owed_ledger::{Act, ActId, Anchor, Conversation, Finding, Intent, Item, ItemId, Link, Phase, Reason, SaidAt, Via};
use owed_store::{Head, Held, Record, Select};
use serde::{Deserialize, Serialize};

pub(crate) use self::checkout::Checkout;
use crate::account::account;
use crate::agents::{RAISED_WITHIN_MICROS, has_an_agent};
use crate::settings::AgentContext;

/// The note with the quiet spells that have been looked into, so that each is read once.
const EXAMINED: &str = "unshipped-examined";

/// The work that an item is about.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct LeftWork {
    item: ItemId,
    work: Unshipped,
}

impl Record for LeftWork {
    const KIND: &'static str = "left-work";
}

/// Sync first. It runs git, and only to read.
pub fn note_unshipped(engine: &Engine, context: &AgentContext) -> Result<()> {
    let now = engine.said_now();
    let unfiled = engine.store().unfiled()?;
    let quiet_since = now.0.saturating_sub(context.settings.stalled_after.duration().as_micros() as i64);
    let (before, mut examined) = (examined(engine)?, BTreeSet::new());
    for head in unfiled.iter().map(|it| &it.head).filter(|head| head.last_at.0 <= quiet_since) {
        let Some((spell, checkout)) = quiet_spell(head, now) else { continue };
        if !before.contains(&spell) {
            examine(engine, head, &checkout)?;
        }
        examined.insert(spell);
    }
    if examined != before {
        engine.store().set_note(EXAMINED, &examined)?;
    }
    let listed = engine.store().items_worth_raising(Select::Unfiled)?;
    let mut left = listed.iter().filter(|held| held.value.finding == Some(Finding::Unshipped) && held.value.is_open());
    left.try_for_each(|held| look_again(engine, held))
}

/// Tells whether [`note_unshipped`] has yet to look into a conversation.
pub(crate) fn is_unexamined(engine: &Engine) -> Result<impl Fn(&Head) -> bool> {
    let (examined, now) = (examined(engine)?, engine.said_now());
    Ok(move |head: &Head| quiet_spell(head, now).is_some_and(|(spell, _)| !examined.contains(&spell)))
}

fn examined(engine: &Engine) -> Result<BTreeSet<ActId>> {
    Ok(engine.store().note(EXAMINED)?.unwrap_or_default())
}

/// Names the time since the conversation's last turn, if it may have left work in a repository.
fn quiet_spell(head: &Head, now: SaidAt) -> Option<(ActId, Checkout)> {
    if head.last_at.0 < now.0.saturating_sub(RAISED_WITHIN_MICROS) || !has_an_agent(head) {
        return None;
    }
    let spell = ActId::of(Anchor::of(&[head.conversation.id.as_str()]), &[&head.last_at.0.to_string()]);
    Some((spell, Checkout::of(&head.conversation)?))
}

fn examine(engine: &Engine, head: &Head, checkout: &Checkout) -> Result<()> {
    let (conversation, items) = (&head.conversation, engine.items_in(&head.conversation.id)?);
    // An agent that is stuck, or has asked whether to ship, is on the list already.
    let asks_to_ship =
        |item: &Item| item.kind.is_ask() && ["ommit", "push", "Push"].iter().any(|word| item.text.contains(word));
    let is_at_rest = !matches!(engine.activity(&conversation.id)?.activity.phase, Phase::Working | Phase::Failed(_));
    if !is_at_rest || items.iter().any(|item| item.is_worth_raising() && asks_to_ship(item)) {
        return Ok(());
    }
    let work = account(engine, conversation)?.1.all_work();
    let Some(work) = checkout.confirm(&checkout.untouched_since(work, head.last_at)).filter(|work| !work.is_empty())
    else {
        return Ok(());
    };
    let names = work.uncommitted.iter().chain(work.unpushed.iter().map(|commit| &commit.sha)).map(String::as_str);
    let id = ActId::of(Anchor::of(&[conversation.id.as_str(), "unshipped"]), &names.collect::<Vec<_>>());
    // The person may have dismissed this very work.
    if items.iter().any(|item| item.id == id) {
        return Ok(());
    }
    let earlier = items.iter().filter(|item| item.finding == Some(Finding::Unshipped) && item.is_open());
    let mut acts: Vec<Act> = earlier.map(|item| bearing_on(item.id, Intent::Withdraw, "")).collect();
    acts.push(Act {
        finding: Some(Finding::Unshipped),
        ..Act::new(id, Intent::ReportProblem, Via::Tool, &work.to_string())
    });
    let (command, record) = (Command::by_owed(id, "unshipped", acts), LeftWork { item: id, work });
    engine.amend_one(&conversation.id, |book| {
        book.command_at(command.clone(), head.last_at)?;
        book.append(&record)
    })
}

fn look_again(engine: &Engine, Held { value: item, conversation, .. }: &Held<Item>) -> Result<()> {
    let Some(work) = work_of(engine, conversation, item.id)? else { return Ok(()) };
    let act = match Checkout::of(conversation).map(|checkout| checkout.confirm(&work)) {
        None => bearing_on(item.id, Intent::Withdraw, ""),
        Some(Some(left)) if left.is_empty() => bearing_on(item.id, Intent::Fulfil, ""),
        Some(Some(left)) => bearing_on(item.id, Intent::Restate, &left.to_string()),
        // Git failed, which shows nothing either way.
        Some(None) => return Ok(()),
    };
    if act.text == item.text || (item.pinned && act.intent != Intent::Restate) {
        return Ok(());
    }
    let command = Command::by_owed(engine.new_id("shipped"), "shipped", vec![act]);
    engine.amend_one(&conversation.id, |book| book.command(command.clone()))
}

/// `None` for an item that another machine opened, whose repository is there.
fn work_of(engine: &Engine, conversation: &Conversation, item: ItemId) -> Result<Option<Unshipped>> {
    let records = engine.store().records::<LeftWork>(&conversation.id)?;
    Ok(records.into_iter().rfind(|stored| stored.is_local && stored.record.item == item).map(|it| it.record.work))
}

fn bearing_on(item: ItemId, intent: Intent, text: &str) -> Act {
    Act::new(item.derive(intent.name()), intent, Via::Tool, text)
        .linked(Link::explicit(item, Reason::RepositoryChanged))
}
