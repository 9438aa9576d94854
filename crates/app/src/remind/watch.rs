//! One round of `owed watch`: wake idle agents, then tell the person what they have left waiting.

use std::collections::{BTreeSet, HashMap};

use jiff::SignedDuration;
use jiff::tz::TimeZone;
use owed_ledger::{ActId, Anchor, AsOf, Attendance, Conversation, ConversationId, Item, ItemId, SaidAt, Side};
use owed_runner::Folder;
use owed_store::{Head, Record};
use serde::{Deserialize, Serialize};

use super::{Stop, WatchSettings, at_stop, deliver};
use crate::sync::Ending;
use crate::team::Link;
use crate::{App, ItemView, Query, Result};

/// How long after each notice of an item the next may come. After the last there are no more.
const BACK_OFF: [SignedDuration; 2] = [SignedDuration::from_hours(1), SignedDuration::from_hours(8)];
/// Waking an agent spends money and edits files, which nobody expects of last month's conversation.
const WAKE_WITHIN: SignedDuration = SignedDuration::from_hours(24);

/// The person was told of these items.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Notice {
    items: Vec<ItemId>,
}

impl Record for Notice {
    const KIND: &'static str = "notice";
}

#[derive(Debug, Default, Serialize)]
pub struct Round {
    /// What the person was told of, in one batch.
    pub notified: Vec<ItemView>,
    pub woken: Vec<ConversationId>,
    /// Channels that failed. The others were still used.
    pub warnings: Vec<String>,
    #[serde(skip)]
    pub every_channel_failed: bool,
}

impl App {
    /// Sync first. However many watchers run, each reminder is claimed by one: on the server, then in the store.
    pub fn watch(&self, settings: &WatchSettings) -> Result<Round> {
        let mut link = self.link()?;
        link.exchange()?;
        let mut round = self.send_reminders(settings, &mut link)?;
        if !round.notified.is_empty() || !round.woken.is_empty() {
            link.exchange()?;
        }
        round.warnings.extend(link.exchanged.warning);
        Ok(round)
    }

    fn send_reminders(&self, settings: &WatchSettings, link: &mut Link<'_>) -> Result<Round> {
        let mut round = Round::default();
        let local = self.now().to_zoned_datetime(TimeZone::system()).time();
        if settings.quiet_hours.is_some_and(|hours| hours.contain(local)) || self.is_paused()? {
            return Ok(round);
        }
        if !settings.wake.is_empty() {
            for conversation in self.conversations_waiting_on(Side::Agent)? {
                self.wake(&conversation, settings, link, &mut round)?;
            }
        }
        let mut waiting = self.list(&Query::default())?;
        waiting.retain(|item| item.is_pending_with(Side::Person));
        let mut by_conversation: HashMap<ConversationId, Vec<ItemView>> = HashMap::new();
        waiting.into_iter().for_each(|item| by_conversation.entry(item.conversation.clone()).or_default().push(item));
        for (conversation, items) in by_conversation {
            round.notified.extend(self.claim_notices(&conversation, &items, settings.idle_time(), link)?);
        }
        round.notified.sort_by_key(|item| std::cmp::Reverse((item.order, item.id)));
        if !round.notified.is_empty() {
            let sent = deliver::notify(&round.notified, settings);
            round.every_channel_failed = !sent.is_empty() && sent.iter().all(Result::is_err);
            round.warnings.extend(sent.into_iter().filter_map(Result::err));
        }
        Ok(round)
    }

    /// Whether any reminder of the item has gone out, through a hook or a watcher.
    pub(crate) fn was_told(&self, conversation: &ConversationId, item: &Item) -> Result<bool> {
        let notices = self.store().records::<Notice>(conversation)?;
        Ok(item.was_reminded() || notices.iter().any(|notice| notice.record.items.contains(&item.id)))
    }

    fn conversations_waiting_on(&self, side: Side) -> Result<BTreeSet<ConversationId>> {
        let items = self.list(&Query::default())?.into_iter();
        Ok(items.filter(|item| item.waits_on == side).map(|item| item.conversation).collect())
    }

    /// An idle agent is treated as one that has just stopped: nudged once, and then its items go to the person.
    fn wake(
        &self,
        conversation: &ConversationId,
        settings: &WatchSettings,
        link: &mut Link<'_>,
        round: &mut Round,
    ) -> Result<()> {
        let Some(head) = self.store().head(conversation)?.filter(Head::is_here) else { return Ok(()) };
        let reminded =
            self.listed_in(conversation)?.iter().filter_map(|item| Some(item.evidence.last()?.at.said)).max();
        let still_since = head.last_at.max(reminded.unwrap_or_default());
        let still_for = self.since(still_since);
        if !(settings.idle_time()..WAKE_WITHIN).contains(&still_for) || !may_be_woken(&head.conversation) {
            return Ok(());
        }
        if !link.claim(conversation, &["wake", &still_since.0.to_string()])? {
            return Ok(());
        }
        let Ending { waits_on_person, lacks_prompt } = self.hear(&head.conversation, None)?;
        if lacks_prompt {
            return Ok(());
        }
        let stop = Stop { waits_on_person, ..Stop::default() };
        let occasion = ActId::of(Anchor::of(&[conversation.as_str()]), &[&head.revision.to_string()]);
        let reminder = self.remind(conversation, occasion, |listed| at_stop(listed, stop))?;
        if let Some(nudge) = reminder.and_then(|reminder| reminder.for_agent()) {
            match deliver::wake(&head.conversation, &nudge, &settings.wake) {
                Ok(()) => round.woken.push(conversation.clone()),
                Err(failure) => round.warnings.push(failure),
            }
        }
        Ok(())
    }

    /// Logs a notice for those of one conversation's items that are due one, and returns them.
    fn claim_notices(
        &self,
        conversation: &ConversationId,
        items: &[ItemView],
        idle: SignedDuration,
        link: &mut Link<'_>,
    ) -> Result<Vec<ItemView>> {
        // Each with the number of notices that it has had.
        let due = |items: &[ItemView]| -> Result<Vec<(ItemView, usize)>> {
            let notices = self.store().records::<Notice>(conversation)?;
            let if_due = |item: &ItemView| {
                let earlier = notices.iter().filter(|notice| notice.record.items.contains(&item.id));
                let ages: Vec<_> = earlier.map(|notice| self.since(SaidAt(notice.recorded.0))).collect();
                is_due(self.since(item.order.0), &ages, idle).then(|| (item.clone(), ages.len()))
            };
            Ok(items.iter().filter_map(if_due).collect())
        };
        let candidates = due(items)?;
        if candidates.is_empty() || self.since(self.last_prompt(conversation)?) < idle {
            return Ok(Vec::new());
        }
        let mut won = Vec::new();
        for (item, notices) in candidates {
            let is_ours = link.claim(conversation, &[&item.id.to_string(), &notices.to_string()])?;
            won.extend(is_ours.then_some(item));
        }
        if won.is_empty() {
            return Ok(won);
        }
        self.amend_one(conversation, |book| {
            let claimed: Vec<_> = due(&won)?.into_iter().map(|(item, _)| item).collect();
            book.append(&Notice { items: claimed.iter().map(|item| item.id).collect() })?;
            Ok(claimed)
        })
    }

    fn last_prompt(&self, conversation: &ConversationId) -> Result<SaidAt> {
        let entries = self.history(conversation, AsOf::LATEST).entries()?;
        Ok(entries.iter().rfind(|entry| entry.origin.is_prompt()).map(|entry| entry.said).unwrap_or_default())
    }

    fn since(&self, then: SaidAt) -> SignedDuration {
        SignedDuration::from_micros(self.said_now().0.saturating_sub(then.0))
    }
}

/// A subagent answers to its parent, and a run's agent to the plan.
fn may_be_woken(Conversation { attendance, folder, .. }: &Conversation) -> bool {
    *attendance != Attendance::Subagent && !folder.as_ref().is_some_and(|folder| Folder::is_worktree(folder.as_ref()))
}

/// `notice_ages` are those of the item's earlier notices, oldest first.
fn is_due(age: SignedDuration, notice_ages: &[SignedDuration], idle: SignedDuration) -> bool {
    match notice_ages.split_last() {
        None => age >= idle,
        Some((latest, earlier)) => BACK_OFF.get(earlier.len()).is_some_and(|gap| latest >= gap),
    }
}
