//! Keeps one item open for each stuck agent, and closes it when the agent is stuck no more.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use owed_engine::{Command, Engine, Purpose, Result, stuck};
use owed_ledger::{ActId, Anchor, Attendance, Conversation, ConversationId, ItemId, Phase, Via};
use owed_runner::Folder;
use owed_store::{Head, Select};

use super::condition::{Condition, Life};
use super::observe::{Observed, Observer, observe};
use crate::items::ItemView;
use crate::settings::AgentContext;

/// How long before the latest conversation the others are still looked at.
pub(super) const RECENT_MICROS: i64 = 30 * 24 * 3600 * 1_000_000;
/// Work that stopped two weeks ago was given up on, and a first sync must not fill the list with it.
pub(crate) const RAISED_WITHIN_MICROS: i64 = 14 * 24 * 3600 * 1_000_000;

/// Only the `unfiled` conversations and the open ones can have become stuck. Returns those that still may.
pub(crate) fn note_stuck(
    engine: &Engine,
    context: &AgentContext,
    unfiled: &[&Head],
) -> Result<HashSet<ConversationId>> {
    let (mut observer, since) = (Observer::new(engine, context), engine.before_latest(RECENT_MICROS)?);
    let (open, mut seen, mut restless) = (observer.open_heads()?, HashSet::new(), HashSet::new());
    for head @ Head { conversation, .. } in unfiled.iter().copied().chain(&open) {
        if !seen.insert(&conversation.id) {
            continue;
        }
        if head.last_at < since {
            give_up(engine, head)?;
        } else if has_an_agent(head) && !engine.is_spare_copy(conversation)? {
            let mut observed = observer.observe(conversation)?;
            let is_at_rest = matches!(observed.condition, Condition::Idle | Condition::Interrupted | Condition::Ended);
            restless.extend((!is_at_rest || observed.life == Life::Running).then(|| conversation.id.clone()));
            // Its work went on in the fork.
            if observed.condition == Condition::Stalled && observed.is_forked {
                observed.condition = Condition::Idle;
            }
            reconcile(engine, &observed)?;
        }
    }
    Ok(restless)
}

/// The transcripts of the conversations that the hosts show to be open.
pub(crate) fn open_transcripts(engine: &Engine, context: &AgentContext) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for head in Observer::new(engine, context).open_heads()? {
        files.extend(engine.store().files_of(&head.conversation.id)?.into_iter().map(PathBuf::from));
    }
    Ok(files)
}

/// A failure is read from its transcript however old that is, but nobody goes back to a conversation left long ago.
fn give_up(engine: &Engine, head: &Head) -> Result<()> {
    let id = &head.conversation.id;
    if head.leads_here() {
        for item in engine.activity(id)?.stuck_items {
            engine.amend_one(id, |book| book.command(unstuck(item)))?;
        }
    }
    Ok(())
}

fn unstuck(item: ItemId) -> Command {
    Command::by_owed(item.derive("unstuck"), "unstuck", vec![stuck::ending(item)])
}

/// As [`note_stuck`], for the one conversation that a hook has just told of.
pub(crate) fn note_stuck_in(engine: &Engine, conversation: &Conversation) -> Result<()> {
    reconcile(engine, &observe(engine, &AgentContext::default(), conversation)?)
}

/// A subagent answers to its parent, and a run's agent to the run.
pub(crate) fn has_an_agent(head: &Head) -> bool {
    let Conversation { attendance, folder, .. } = &head.conversation;
    head.leads_here()
        && Purpose::of(&head.conversation) == Purpose::Dialogue
        && *attendance != Attendance::Subagent
        && !folder.as_ref().is_some_and(|folder| Folder::is_worktree(folder.as_ref()))
}

/// What holds the agent up, in a sentence.
pub(super) fn cause(observed: &Observed) -> Option<String> {
    let activity = &observed.saved.activity;
    Some(match &observed.condition {
        Condition::AtPrompt(call) => match call.as_ref().or(activity.pending.first().map(|call| &call.words)) {
            Some(call) => format!("Blocked at a permission prompt for {}", stuck::quoted(call)),
            None => stuck::with_unfinished("Blocked at a permission prompt.", activity),
        },
        Condition::AtDialog(question) => format!("Blocked at a dialog: {}", stuck::quoted(question)),
        Condition::Failed(failure) => stuck::with_unfinished(&stuck::cause(failure), activity),
        Condition::Died => stuck::with_unfinished("Failed: its process ended in the middle of the work.", activity),
        Condition::Stalled => {
            stuck::with_unfinished("Stalled in the middle of its work, with no sign of life.", activity)
        }
        Condition::Working | Condition::Idle | Condition::Interrupted | Condition::Ended => return None,
    })
}

/// The same for as long as the agent is stuck in the same way, so that a dismissal holds.
fn item_for(observed: &Observed) -> Option<ItemId> {
    let Observed { conversation, saved, condition, .. } = observed;
    let kind = match condition {
        Condition::Failed(_) if matches!(saved.activity.phase, Phase::Failed(_)) => return saved.failure_item,
        Condition::AtPrompt(call) => &format!("blocked {}", call.as_deref().unwrap_or_default()),
        Condition::Failed(_) => "failed",
        Condition::Died => "died",
        Condition::Stalled => "stalled",
        _ => return None,
    };
    // A prompt may be signalled before its call is in the transcript.
    let at = if matches!(condition, Condition::AtPrompt(_)) { observed.since } else { saved.activity.moved };
    Some(ActId::of(Anchor::of(&[conversation.id.as_str()]), &[kind, &at.0.to_string()]))
}

/// Whether the item says that its agent is stuck, or is a question of the dialog that the agent is at.
pub(crate) fn holds_agent_up(engine: &Engine, item: &ItemView) -> Result<bool> {
    Ok(item.stuck || is_in_open_dialog(engine, item)?)
}

pub(crate) fn is_in_open_dialog(engine: &Engine, item: &ItemView) -> Result<bool> {
    if item.via != Via::Tool || !item.kind.is_ask() || item.turn.is_none() {
        return Ok(false);
    }
    let Some(head) = engine.store().head(&item.conversation)? else { return Ok(false) };
    let observed = observe(engine, &AgentContext::default(), &head.conversation)?;
    Ok(matches!(observed.condition, Condition::AtDialog(_)))
}

fn reconcile(engine: &Engine, observed: &Observed) -> Result<()> {
    let (id, wanted) = (&observed.conversation.id, item_for(observed));
    let over: Vec<ItemId> = observed.saved.stuck_items.iter().copied().filter(|&item| Some(item) != wanted).collect();
    let new = match wanted {
        Some(item) if !observed.saved.stuck_items.contains(&item) && is_news(engine, observed, item)? => Some(item),
        _ => None,
    };
    if over.is_empty() && new.is_none() {
        return Ok(());
    }
    engine.amend_one(id, |book| {
        // Another process may have got in first.
        let saved = engine.activity(id)?;
        for &item in over.iter().filter(|item| saved.stuck_items.contains(item)) {
            book.command(unstuck(item))?;
        }
        if let Some((item, text)) = new.zip(cause(observed))
            && saved.activity == observed.saved.activity
            && is_news(engine, observed, item)?
        {
            book.command_at(Command::by_owed(item, "stuck", vec![stuck::opening(item, &text)]), observed.since)?;
        }
        Ok(())
    })
}

/// A conversation whose transcript is gone cannot be resumed, so nobody needs to hear that it stalled.
fn is_news(engine: &Engine, observed: &Observed, item: ItemId) -> Result<bool> {
    if engine.said_now().0 - observed.since.0 >= RAISED_WITHIN_MICROS {
        return Ok(false);
    }
    let store = engine.store();
    let has_file = store.files_of(&observed.conversation.id)?.iter().any(|file| Path::new(file).exists());
    Ok((has_file || observed.presence.is_some()) && store.items(Select::IdPrefix(&item.to_string()))?.is_empty())
}
