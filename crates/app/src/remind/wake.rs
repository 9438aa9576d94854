//! Sends an idle agent back to what it owes.

use jiff::SignedDuration;
use owed_engine::sharing::Connection;
use owed_engine::{ConversationEnd, Engine, Result, Undo};
use owed_ledger::{ActId, Anchor, AsOf, ConversationId, SaidAt};
use owed_store::Head;

use super::{Stop, at_stop, channels, remind};
use crate::agents::{self, Condition, Life, Observed};
use crate::deliver::{Progress, Route};
use crate::settings::{AgentContext, WatchSettings};

/// Waking an agent spends money and edits files, which nobody expects of last month's conversation.
const WAKE_WITHIN: SignedDuration = SignedDuration::from_hours(24);

enum Way {
    BuiltIn(Route),
    /// The `wake` setting.
    OwnCommand,
}

/// An idle agent is treated as one that has just stopped: nudged once, and then its items go to the person.
///
/// `None` if there was nothing to send, and otherwise whether it was sent or a warning.
pub(super) fn wake_if_idle(
    engine: &Engine,
    context: &AgentContext,
    id: &ConversationId,
    settings: &WatchSettings,
    connection: &mut Connection<'_>,
) -> Result<Option<Result<(), String>>> {
    let Some(head) = engine.store().head(id)?.filter(agents::has_an_agent) else { return Ok(None) };
    let still_since = last_spoken(engine, &head)?.max(last_attempt(engine, id)?);
    let still_for = SignedDuration::from_micros(engine.said_now().0.saturating_sub(still_since.0));
    if !(settings.idle_time()..WAKE_WITHIN).contains(&still_for) {
        return Ok(None);
    }
    let observed = agents::observe(engine, context, &head.conversation)?;
    let Some(way) = way_to(engine, context, &observed, settings) else { return Ok(None) };
    if !connection.claim(id, &["wake", &still_since.0.to_string()])? {
        return Ok(None);
    }
    let ConversationEnd { waits_on_person, lacks_prompt, .. } = engine.hear(&head.conversation, None)?;
    let stop = Stop { waits_on_person, ..Stop::default() };
    let occasion = ActId::of(Anchor::of(&[id.as_str()]), &[&head.revision.to_string()]);
    let reminder = remind(engine, id, occasion, |listed| at_stop(listed, stop).filter(|_| !lacks_prompt))?;
    let Some(nudge) = reminder.and_then(|reminder| reminder.for_agent()) else { return Ok(None) };
    let sent = match way {
        Way::OwnCommand => channels::wake(&head.conversation, &nudge, &settings.wake),
        Way::BuiltIn(route) => match route.send(engine, &observed, &nudge)? {
            Progress::Held(hold) => Err(hold.reason(id.as_str())),
            _ => Ok(()),
        },
    };
    // It was logged first, so that two watchers never both send it. Where no later try can succeed, it stays logged,
    // and the item then goes to the person.
    if sent.is_err() && channels::is_plain_argument(id.as_str()) {
        engine.amend_one(id, |book| book.undo(occasion))?;
    }
    Ok(Some(sent))
}

/// Whether its conversation is recent enough for [`wake_if_idle`], now or later.
pub(super) fn may_yet_be_woken(engine: &Engine, id: &ConversationId) -> Result<bool> {
    let Some(head) = engine.store().head(id)? else { return Ok(false) };
    let still_since = last_spoken(engine, &head)?.max(last_attempt(engine, id)?);
    Ok(SignedDuration::from_micros(engine.said_now().0.saturating_sub(still_since.0)) < WAKE_WITHIN)
}

/// Where a wrong clock has dated the conversation in the future, this is when its last turn was seen.
fn last_spoken(engine: &Engine, head: &Head) -> Result<SaidAt> {
    if head.last_at <= engine.said_now() {
        return Ok(head.last_at);
    }
    let entries = engine.history(&head.conversation.id, AsOf::LATEST).entries()?;
    Ok(entries.last().map_or(head.last_at, |entry| entry.said.at_latest(entry.recorded)))
}

fn way_to(engine: &Engine, context: &AgentContext, observed: &Observed, settings: &WatchSettings) -> Option<Way> {
    let is_running = observed.life == Life::Running;
    let is_idle = observed.condition == Condition::Idle;
    // A command that resumes a conversation which is open would be its second writer.
    let resumes = settings.wake.iter().any(|word| word.contains("resume"));
    let may_be_at_work = !observed.is_closed()
        && match observed.condition {
            Condition::AtPrompt(_) | Condition::AtDialog(_) => true,
            // Without hooks, a pending call may be at a permission prompt.
            Condition::Working | Condition::Stalled => resumes || !observed.saved.activity.pending.is_empty(),
            _ => false,
        };
    if !settings.wake.is_empty() && !may_be_at_work && (!is_running || (is_idle && !resumes)) {
        return Some(Way::OwnCommand);
    }
    let route = is_idle.then(|| Route::to(engine, context, observed).ok()).flatten();
    // A queue that nobody is known to read would use up the nudge.
    route.filter(|route| is_running || !matches!(route, Route::Command(_))).map(Way::BuiltIn)
}

/// When the agent was last reminded, or a reminder was taken back. A wake that fails is tried again after the idle time.
fn last_attempt(engine: &Engine, conversation: &ConversationId) -> Result<SaidAt> {
    let listed = engine.listed_in(conversation)?;
    let reminded = listed.iter().filter_map(|item| Some(item.evidence.last()?.at.said));
    let undone = engine.store().records::<Undo>(conversation)?.pop().map(|undo| undo.record.said);
    Ok(reminded.chain(undone).max().unwrap_or_default())
}
