//! One round of `owed watch`: wake idle agents, then tell the person what they have left waiting.

use std::collections::{BTreeSet, HashMap};

use jiff::SignedDuration;
use jiff::tz::TimeZone;
use owed_engine::sharing::{self, Connection};
use owed_engine::{Engine, Result};
use owed_ledger::{ConversationId, Item, ItemId, SaidAt, Side};
use owed_store::Record;
use serde::{Deserialize, Serialize};

use super::channels;
use super::decide::is_left_idle;
use super::pause::is_paused;
use super::wake::wake_if_idle;
use crate::expect::CheckRun;
use crate::items::{self, ItemView, Query};
use crate::settings::{AgentContext, WatchSettings};
use crate::{agents, deliver};

/// How long after each notice of an item the next may come. After the last there are no more.
const BACK_OFF: [SignedDuration; 2] = [SignedDuration::from_hours(1), SignedDuration::from_hours(8)];
/// The person was told of these items.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Notice {
    items: Vec<ItemId>,
}

impl Record for Notice {
    const KIND: &'static str = "notice";
}

#[derive(Debug, Default, Serialize)]
pub struct WatchRound {
    /// What the person was told of, in one batch.
    pub notified: Vec<ItemView>,
    pub woken: Vec<ConversationId>,
    /// The checks that were run for this round.
    pub checked: Vec<CheckRun>,
    /// Channels that failed. The others were still used.
    pub warnings: Vec<String>,
    #[serde(skip)]
    pub every_channel_failed: bool,
}

/// Sync first. However many watchers run, each reminder is claimed by one: on the server, then in the store.
pub fn watch(engine: &Engine, agents: &AgentContext, settings: &WatchSettings) -> Result<WatchRound> {
    let mut connection = sharing::connect(engine)?;
    connection.exchange()?;
    let mut round = send_reminders(engine, agents, settings, &mut connection)?;
    if !round.notified.is_empty() || !round.woken.is_empty() {
        connection.exchange()?;
    }
    round.warnings.extend(connection.exchanged.warning);
    Ok(round)
}

fn send_reminders(
    engine: &Engine,
    agents: &AgentContext,
    settings: &WatchSettings,
    connection: &mut Connection<'_>,
) -> Result<WatchRound> {
    let mut round = WatchRound::default();
    let local = engine.now().to_zoned_datetime(TimeZone::system()).time();
    if settings.quiet_hours.is_some_and(|hours| hours.contain(local)) || is_paused(engine)? {
        return Ok(round);
    }
    round.woken = deliver::deliver_waiting(engine, agents)?;
    let listed = items::list(engine, &Query::default())?;
    let owing = listed.iter().filter(|item| item.waits_on == Side::Agent).map(|item| &item.conversation);
    for conversation in BTreeSet::from_iter(owing) {
        match wake_if_idle(engine, agents, conversation, settings, connection)? {
            Some(Ok(())) => round.woken.push(conversation.clone()),
            Some(Err(warning)) => round.warnings.push(warning),
            None => {}
        }
    }
    // An agent that stopped again has just had its items passed to the person.
    let mut waiting = if listed.iter().any(|item| item.waits_on == Side::Agent) {
        items::list(engine, &Query::default())?
    } else {
        listed
    };
    waiting.retain(|item| item.is_pending_with(Side::Person));
    let mut by_conversation: HashMap<ConversationId, Vec<ItemView>> = HashMap::new();
    waiting.into_iter().for_each(|item| by_conversation.entry(item.conversation.clone()).or_default().push(item));
    for (conversation, items) in by_conversation {
        round.notified.extend(claim_notices(engine, &conversation, &items, settings.idle_time(), connection)?);
    }
    round.notified.sort_by_key(|item| std::cmp::Reverse((item.order, item.id)));
    if !round.notified.is_empty() {
        let sent = channels::notify(&round.notified, settings);
        round.every_channel_failed = !sent.is_empty() && sent.iter().all(Result::is_err);
        round.warnings.extend(sent.into_iter().filter_map(Result::err));
        round.warnings.extend(channels::desktop_advice(settings).map(str::to_owned));
    }
    Ok(round)
}

/// Whether any reminder of the item has gone out, through a hook or a watcher.
pub fn was_told(engine: &Engine, conversation: &ConversationId, item: &Item) -> Result<bool> {
    let notices = engine.store().records::<Notice>(conversation)?;
    Ok(item.was_reminded() || notices.iter().any(|notice| notice.record.items.contains(&item.id)))
}

/// Logs a notice for those of one conversation's items that are due one, and returns them.
fn claim_notices(
    engine: &Engine,
    conversation: &ConversationId,
    items: &[ItemView],
    idle: SignedDuration,
    connection: &mut Connection<'_>,
) -> Result<Vec<ItemView>> {
    let mut candidates = due_for_notice(engine, conversation, items, idle)?;
    if !candidates.is_empty() {
        let last_prompt = agents::last_prompt_at(engine, conversation)?;
        let is_left = |item: &ItemView| is_left_idle(item.order.0, last_prompt, engine.said_now(), idle);
        candidates.retain(|(item, _)| is_left(item) || agents::holds_agent_up(engine, item).unwrap_or(false));
    }
    let mut won = Vec::new();
    for (item, notices) in candidates {
        let is_ours = connection.claim(conversation, &[&item.id.to_string(), &notices.to_string()])?;
        won.extend(is_ours.then_some(item));
    }
    if won.is_empty() {
        return Ok(won);
    }
    engine.amend_one(conversation, |book| {
        let claimed: Vec<_> =
            due_for_notice(engine, conversation, &won, idle)?.into_iter().map(|(item, _)| item).collect();
        book.append(&Notice { items: claimed.iter().map(|item| item.id).collect() })?;
        Ok(claimed)
    })
}

/// Those of `items` whose next notice is due, each with the number that it has had.
fn due_for_notice(
    engine: &Engine,
    conversation: &ConversationId,
    items: &[ItemView],
    idle: SignedDuration,
) -> Result<Vec<(ItemView, usize)>> {
    let (notices, mut due) = (engine.store().records::<Notice>(conversation)?, Vec::new());
    for item in items {
        let earlier = notices.iter().filter(|notice| notice.record.items.contains(&item.id));
        let ages: Vec<_> = earlier.map(|notice| since(engine, SaidAt(notice.recorded.0))).collect();
        // A stuck agent does no work while it waits, so the person hears of it at once.
        let idle = if agents::holds_agent_up(engine, item)? { SignedDuration::ZERO } else { idle };
        due.extend(is_due(since(engine, item.order.0), &ages, idle).then(|| (item.clone(), ages.len())));
    }
    Ok(due)
}

fn since(engine: &Engine, then: SaidAt) -> SignedDuration {
    SignedDuration::from_micros(engine.said_now().0.saturating_sub(then.0))
}

/// `notice_ages` are those of the item's earlier notices, oldest first.
fn is_due(age: SignedDuration, notice_ages: &[SignedDuration], idle: SignedDuration) -> bool {
    match notice_ages.split_last() {
        None => age >= idle,
        Some((latest, earlier)) => BACK_OFF.get(earlier.len()).is_some_and(|gap| latest >= gap),
    }
}
