//! Lists the calls that broke a rule from outside their conversation. The reader lists those that broke one of its own.

use std::collections::BTreeSet;

use owed_engine::{Command, Engine, Purpose, Result};
use owed_evidence::rule::{Breach, Watch};
use owed_ledger::{
    Act, Attendance, ConversationId, Finding, Intent, Item, ItemId, Link, Reach, Reason, SaidAt, StandingState, Via,
};
use owed_store::{Head, Record};
use serde::{Deserialize, Serialize};

use super::in_force::{self, Rule};
use super::project::Projects;

/// Nobody wants a first sync to list what was done weeks before the latest conversation.
const RECENT_MICROS: i64 = 14 * 24 * 3600 * 1_000_000;
/// The checkpoint of the revision, and the rules, that a conversation was last looked at with. The note of this name
/// has the rules that all were.
const CHECKED_PART: &str = "rules-checked";

/// The hook put a call to the person. If the call then ran, they allowed it, which no transcript shows.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct PutToPerson {
    pub(crate) deeds: Vec<String>,
}

impl Record for PutToPerson {
    const KIND: &'static str = "put-to-person";
}

/// The filed conversations were looked at before they were filed, and need another look only when the rules change.
pub(crate) fn note_breaches(engine: &Engine, unfiled: &[&Head]) -> Result<()> {
    let mut copies = engine.store().rules()?;
    if copies.is_empty() {
        return Ok(());
    }
    copies.retain(|held| held.value.terms.reach > Reach::Conversation);
    let wide: Vec<(ItemId, StandingState)> = copies.iter().map(|held| (held.value.id, held.value.state)).collect();
    let are_new = engine.store().note::<Vec<_>>(CHECKED_PART)?.as_ref() != Some(&wide);
    let (recent, since) =
        (are_new.then(|| engine.recent_heads(RECENT_MICROS)).transpose()?, engine.before_latest(RECENT_MICROS)?);
    let mut heads = recent.as_ref().map_or_else(|| unfiled.to_vec(), |recent| recent.iter().collect());
    heads.retain(|head| head.last_at >= since && is_watched(head));
    let (heads, mut projects) = (engine.without_spare_copies(heads, |head| &head.conversation)?, Projects::default());
    let rules = in_force::near(engine, copies, heads.iter().map(|head| &head.conversation), &mut projects)?;
    let asked = engine.store().all_records::<PutToPerson>()?;
    let asked_in: BTreeSet<ConversationId> = asked.into_iter().map(|stored| stored.conversation).collect();
    for head @ Head { conversation, .. } in heads {
        if asked_in.contains(&conversation.id) {
            excuse_approved(engine, &conversation.id)?;
        }
        let mut binding = in_force::for_conversation(&rules, &conversation.id, projects.of(conversation).as_slice());
        let is_own = |rule: &Rule| rule.holders.contains(&conversation.id);
        binding.retain(|rule| {
            !is_own(rule) && rule.reach() > Reach::Conversation && rule.standing.since.said < head.last_at
        });
        let state = (head.revision, binding.iter().map(|rule| rule.standing.id).collect::<Vec<ItemId>>());
        if !binding.is_empty() && engine.store().checkpoint(&conversation.id, CHECKED_PART)?.as_ref() != Some(&state) {
            list_breaches(engine, head, &binding)?;
            engine.store().set_checkpoint(&conversation.id, CHECKED_PART, &state)?;
        }
    }
    if are_new {
        engine.store().set_note(CHECKED_PART, &wide)?;
    }
    Ok(())
}

/// What the person allowed a subagent to do is in another conversation.
fn is_watched(head: &Head) -> bool {
    head.leads_here()
        && Purpose::of(&head.conversation) == Purpose::Dialogue
        && head.conversation.attendance != Attendance::Subagent
}

/// Lists each rule's latest breach, unless an earlier one was on the list at the time, and so stood for it.
fn list_breaches(engine: &Engine, head: &Head, rules: &[Rule]) -> Result<()> {
    let (id, allowed) = (&head.conversation.id, put_to_person(engine, &head.conversation.id)?);
    let mut watches: Vec<Watch> =
        rules.iter().flat_map(|rule| rule.watches(head.conversation.folder.as_deref())).collect();
    let (mut clock, mut found) = (SaidAt::default(), Vec::new());
    for turn in engine.own_history(id).each_turn()? {
        let (turn, _) = turn?;
        clock = clock.max(turn.at.unwrap_or_default());
        let breaches = Watch::follow(&mut watches, &turn).into_iter().filter(|(_, it)| !allowed.contains(&it.words));
        found.extend(breaches.map(|(index, breach)| (watches[index].rule, clock, breach)));
    }
    for Rule { standing, .. } in rules {
        let own: Vec<(SaidAt, &Breach)> = found
            .iter()
            .filter(|(rule, said, _)| *rule == standing.id && *said > standing.since.said)
            .map(|(_, said, breach)| (*said, breach))
            .collect();
        let Some(&(said, latest)) = own.last() else { continue };
        let is_news = || -> Result<bool> {
            let items = engine.items_in(id)?;
            let mut known = items.iter().filter(|item| own.iter().any(|(_, breach)| breach.id == item.id));
            Ok(!known.any(|item| item.id == latest.id || item.closing().is_none_or(|closing| closing.at.said >= said)))
        };
        if is_news()? {
            let command = Command::by_owed(latest.id, "breach", vec![latest.act(&standing.text)]);
            // Another process may have got in first.
            engine.amend_one(id, |book| if is_news()? { book.command_at(command.clone(), clock) } else { Ok(()) })?;
        }
    }
    Ok(())
}

/// Takes off the list what the reader took for a breach, where the person had allowed that call at the host's prompt.
pub(crate) fn excuse_approved(engine: &Engine, conversation: &ConversationId) -> Result<()> {
    let allowed = put_to_person(engine, conversation)?;
    if allowed.is_empty() {
        return Ok(());
    }
    let was_allowed = |item: &Item| {
        item.finding == Some(Finding::Breach)
            && !item.pinned
            && allowed.iter().any(|words| item.text.starts_with(&Breach::opening(words)))
    };
    for item in engine.listed_in(conversation)?.into_iter().filter(was_allowed) {
        let id = item.id.derive("allowed");
        let act = Act::new(id, Intent::Supersede, Via::Tool, "").linked(Link::explicit(item.id, Reason::PutToPerson));
        engine.amend_one(conversation, |book| book.command(Command::by_owed(id, "allowed", vec![act.clone()])))?;
    }
    Ok(())
}

fn put_to_person(engine: &Engine, conversation: &ConversationId) -> Result<BTreeSet<String>> {
    Ok(engine
        .store()
        .records::<PutToPerson>(conversation)?
        .into_iter()
        .flat_map(|stored| stored.record.deeds)
        .collect())
}
