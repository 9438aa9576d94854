//! One round of `owed watch`: wake idle agents, then tell the person what they have left waiting.

use std::collections::{BTreeSet, HashMap};

use jiff::tz::TimeZone;
use owed_engine::sharing::{self, Connection};
use owed_engine::{Engine, Result};
use owed_ledger::{ConversationId, SaidAt, Side};
use serde::Serialize;

use super::channels;
use super::notices::claim_notices;
use super::pause::is_paused;
use super::wake::{may_yet_be_woken, wake_if_idle};
use crate::deliver;
use crate::expect::CheckRun;
use crate::items::{self, ItemView};
use crate::settings::{AgentContext, WatchSettings};

/// One write takes the notices of so many.
const CONVERSATIONS_AT_ONCE: usize = 500;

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

/// Remembers when each conversation's next reminder is due, so that a round looks at no other.
#[derive(Debug, Default)]
pub struct Watcher {
    /// How far the store's records have been taken into account.
    mark: i64,
    due: HashMap<ConversationId, SaidAt>,
}

/// The one round of a new [`Watcher`].
pub fn watch(engine: &Engine, agents: &AgentContext, settings: &WatchSettings) -> Result<WatchRound> {
    Watcher::default().round(engine, agents, settings)
}

impl Watcher {
    /// Sync first. However many watchers run, each reminder is claimed by one: on the server, then in the store.
    pub fn round(&mut self, engine: &Engine, agents: &AgentContext, settings: &WatchSettings) -> Result<WatchRound> {
        let mut connection = sharing::connect(engine)?;
        connection.exchange()?;
        let mut round = WatchRound::default();
        let local = engine.now().to_zoned_datetime(TimeZone::system()).time();
        if !settings.quiet_hours.is_some_and(|hours| hours.contain(local)) && !is_paused(engine)? {
            round.woken = deliver::deliver_waiting(engine, agents)?;
            let looked = self.look(engine, agents, settings, &mut connection, &mut round);
            // What has been claimed is never due again, so it goes out even if the rest failed.
            notify(&mut round, settings);
            looked?;
        }
        if !round.notified.is_empty() || !round.woken.is_empty() {
            connection.exchange()?;
        }
        round.warnings.extend(connection.exchanged.warning);
        Ok(round)
    }

    fn look(
        &mut self,
        engine: &Engine,
        agents: &AgentContext,
        settings: &WatchSettings,
        connection: &mut Connection<'_>,
        round: &mut WatchRound,
    ) -> Result<()> {
        let (now, (written, mark)) = (engine.said_now(), engine.store().written_since(self.mark)?);
        let unfiled = engine.store().unfiled()?.into_iter().map(|unfiled| unfiled.head.conversation.id);
        let due = self.due.iter().filter(|&(_, &at)| at <= now).map(|(id, _)| id.clone());
        let all: BTreeSet<ConversationId> = written.into_iter().chain(unfiled).chain(due).collect();
        for ids in Vec::from_iter(all).chunks(CONVERSATIONS_AT_ONCE) {
            let mut listed = items::listed_in(engine, ids)?;
            let is_owed =
                |item: &&ItemView| item.waits_on == Side::Agent && ids.binary_search(&item.conversation).is_ok();
            let owing: BTreeSet<_> = listed.iter().filter(is_owed).map(|item| item.conversation.clone()).collect();
            let mut wakeable = HashMap::new();
            for conversation in &owing {
                match wake_if_idle(engine, agents, conversation, settings, connection)? {
                    Some(Ok(())) => round.woken.push(conversation.clone()),
                    Some(Err(warning)) => round.warnings.push(warning),
                    None => {}
                }
                wakeable.extend(may_yet_be_woken(engine, conversation)?.then(|| (conversation.clone(), now)));
            }
            // An agent that stopped again has just had its items passed to the person.
            if !owing.is_empty() {
                listed = items::listed_in(engine, ids)?;
            }
            listed.retain(|item| item.is_pending_with(Side::Person) && ids.binary_search(&item.conversation).is_ok());
            let claimed = claim_notices(engine, listed, settings.idle_time(), connection)?;
            round.notified.extend(claimed.items);
            ids.iter().for_each(|id| _ = self.due.remove(id));
            self.due.extend(claimed.next.into_iter().chain(wakeable));
        }
        self.mark = mark;
        Ok(())
    }
}

fn notify(round: &mut WatchRound, settings: &WatchSettings) {
    round.notified.sort_by_key(|item| std::cmp::Reverse((item.order, item.id)));
    if !round.notified.is_empty() {
        let sent = channels::notify(&round.notified, settings);
        round.every_channel_failed = !sent.is_empty() && sent.iter().all(Result::is_err);
        round.warnings.extend(sent.into_iter().filter_map(Result::err));
        round.warnings.extend(channels::desktop_advice(settings).map(str::to_owned));
    }
}
