//! What owed does when a host calls it: read that one conversation, record what the payload adds, and perhaps speak.

mod answers;
mod brief;
mod trace;

use std::time::Duration;

use owed_engine::{Engine, HookTurn, Result};
use owed_hosts::hook::{Moment, Payload, Reply};
use owed_hosts::{prompt_anchor, prompt_origin, prompt_words};
use owed_ledger::{ActId, Anchor, Conversation, ConversationId, Format, Origin, SaidAt, Turn, TurnId};
pub use owed_models::INTERNAL_VARIABLE;
use owed_transcripts::redact;

pub(crate) use self::answers::PassedOn;
use self::answers::claim_answers;
use self::brief::brief;
pub use self::trace::{Fault, Fired, Trace};
use crate::remind::{self, Reminder, Stop, at_stop, skipped};

/// How long a hook waits for another process's write. The transcript still has whatever it then misses.
pub const PATIENCE: Duration = Duration::from_secs(2);

/// Set for the agents of `owed run`, which are never nudged, since the run checks their work.
pub const RUN_VARIABLE: &str = owed_runner::RUN_VARIABLE;

/// `is_run` says that the agent belongs to an `owed run`.
pub fn respond(engine: &Engine, host: Format, payload: &Payload, is_run: bool) -> Result<Reply> {
    let moment = payload.moment()?;
    // A subagent's payload carries its parent's id, but none of its words are the parent's.
    if payload.agent_id.is_some() {
        return Ok(Reply::default());
    }
    let named = Conversation { folder: payload.cwd.clone(), ..Conversation::new(payload.session_id.clone(), host) };
    if engine.is_barred(&named)? || payload.transcript_path.as_ref().is_some_and(|path| engine.scope.excludes(path)) {
        return Ok(Reply::default());
    }
    let heard = hook_turn(engine.said_now(), host, payload, moment);
    // A new conversation has no file yet. No other is read, so a hook never waits for the whole history.
    let transcript = payload.transcript_path.as_deref().filter(|path| path.is_file());
    let ending = transcript.map_or(Ok(None), |file| engine.sync_one(file, heard.as_ref()))?;
    let conversation = engine.store().head(&named.id)?.map_or(named, |head| head.conversation);
    // The agent may have left the excluded folder that it started in.
    if engine.scope.excludes_conversation(&conversation)
        || engine.was_passed_over(payload.transcript_path.as_deref())?
    {
        return Ok(Reply::default());
    }
    let has_prompt = moment == Moment::Prompt && heard.is_some();
    let reply = match heard {
        Some(heard) => {
            let ending = ending.map_or_else(|| engine.hear(&conversation, heard.turn), Ok)?;
            match moment {
                Moment::Start => Reply::context(brief(engine, &conversation)?),
                // Whatever we sent the agent back to may have been rewound. It keeps until the next hook.
                Moment::Stop if ending.lacks_prompt && transcript.is_some() => return Ok(Reply::default()),
                _ => react(engine, payload, &conversation.id, ending.waits_on_person, is_run)?,
            }
        }
        None => Reply::default(),
    };
    let can_tell = !matches!(moment, Moment::Other) && !is_run;
    // Last, since an answer that is claimed must also be printed.
    let answers = if can_tell { claim_answers(engine, &conversation.id, has_prompt)? } else { None };
    Ok(reply.telling(answers, matches!(moment, Moment::Stop)))
}

/// The reply to a prompt or a stop, once its turn is recorded.
fn react(
    engine: &Engine,
    payload: &Payload,
    conversation: &ConversationId,
    waits_on_person: bool,
    is_run: bool,
) -> Result<Reply> {
    let reminder = if payload.moment()? == Moment::Prompt {
        remind::remind(engine, conversation, occasion(payload, payload.prompt.as_deref()), skipped)?
    } else {
        let (has_background_work, was_sent_back) = (payload.has_background_work(), payload.stop_hook_active);
        let stop = Stop { waits_on_person, has_background_work, was_sent_back };
        let decide = |listed| at_stop(listed, stop).filter(|_| !is_run);
        remind::remind(engine, conversation, occasion(payload, payload.reply()), decide)?
    };
    Ok(reminder.map(reminding).unwrap_or_default())
}

/// For a start, a stop, or a prompt that may be the person's: the turn that the transcript may not have yet, if any.
fn hook_turn<'a>(now: SaidAt, host: Format, payload: &'a Payload, moment: Moment) -> Option<HookTurn<'a>> {
    let turn = match moment {
        Moment::Other => return None,
        Moment::Start => None,
        Moment::Prompt => {
            let text = payload.prompt.as_deref().unwrap_or_default();
            // The payload does not say who sent a prompt, so at best it is unknown until the transcript does.
            if prompt_origin(text).is_some() || payload.is_from_machine() {
                return None;
            }
            provisional_turn(now, payload, Origin::Unknown, Turn::PERSON, &prompt_words(text))
        }
        Moment::Stop => {
            let reply = payload.reply().filter(|_| !payload.is_reply_written).unwrap_or_default();
            provisional_turn(now, payload, Origin::Assistant, owed_hosts::agent(host), reply)
        }
    };
    Some(HookTurn { conversation: &payload.session_id, turn })
}

/// The turn that a payload's words stand for, if there are any.
fn provisional_turn(now: SaidAt, payload: &Payload, origin: Origin, author: &str, text: &str) -> Option<Turn> {
    let prompt = payload.prompt_id().map_or_else(|| format!("{}/{}", payload.session_id, now.0), str::to_owned);
    let id = TurnId(format!("{prompt}/{}", if origin == Origin::Assistant { "reply" } else { "prompt" }));
    let turn = Turn::new(id, prompt_anchor(&prompt), origin, author, redact(text.trim()));
    Some(Turn { at: Some(now), provisional: true, ..turn }).filter(|turn| !turn.text.is_empty())
}

fn reminding(reminder: Reminder) -> Reply {
    let sends_back = matches!(reminder, Reminder::Nudge(_));
    Reply { for_agent: reminder.for_agent(), sends_back, for_person: reminder.for_person() }
}

/// The same for two hooks fired by one event, as when both the plugin and the settings install ours.
fn occasion(payload: &Payload, text: Option<&str>) -> ActId {
    let anchor = Anchor::of(&[payload.session_id.as_str(), payload.prompt_id().unwrap_or_default()]);
    ActId::of(anchor, &[&payload.hook_event_name, &payload.stop_hook_active.to_string(), text.unwrap_or_default()])
}
