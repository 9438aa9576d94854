//! What owed does when a host calls it: read that one conversation, record what the payload adds, and perhaps speak.

mod before_tool;
mod brief;
mod trace;

use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use owed_engine::{ConversationEnd, Engine, HookTurn, Result};
use owed_hosts::hook::{Moment, Payload, Reply};
use owed_hosts::{Signal, prompt_anchor, prompt_origin, prompt_words};
use owed_ledger::{ActId, Anchor, Conversation, Format, Item, Origin, SaidAt, Turn, TurnId};
pub use owed_models::INTERNAL_VARIABLE;
use owed_transcripts::redact;

pub use self::before_tool::guard;
use self::brief::brief;
pub use self::trace::{Fault, Fired, Trace};
use crate::agents::{self, HookCaller};
use crate::answers::{claim_answers, has_answers};
use crate::deliver::{Mailbox, WaiterStart, begin_waiting};
use crate::expect::check_at_stop;
use crate::letter::Letter;
use crate::remind::{self, Reminder, Stop, at_stop, contradicted, skipped};
use crate::rules;

/// How long a hook waits for another process's write. The transcript still has whatever it then misses.
pub const PATIENCE: Duration = Duration::from_secs(2);
const FAILURE_PATIENCE: Duration = Duration::from_secs(1);
const LOOK_INTERVAL: Duration = Duration::from_millis(50);

/// The reply, and the letters whose words are in it. Print it through [`send`](crate::letter::send).
pub fn respond(engine: &Engine, host: Format, payload: &Payload, caller: &HookCaller) -> Result<(Reply, Vec<Letter>)> {
    let (moment, mut signal) = (payload.moment()?, payload.signal());
    // A subagent's payload carries its parent's id. None of its words are the parent's, but its prompts block both.
    let is_subagents = payload.agent_id.is_some();
    if is_subagents && !matches!(signal, Some(Signal::Blocked { .. })) {
        return Ok(Default::default());
    }
    let mailbox = Mailbox::of(engine, &payload.session_id);
    if signal == Some(Signal::Ended) {
        // The process may go on with another conversation, which this one's waiter must not wake.
        mailbox.iter().for_each(Mailbox::dismiss_waiter);
    }
    let heard = hook_turn(engine.said_now(), host, payload, moment);
    let Some((conversation, ending)) = read_transcript(engine, host, payload, heard.as_ref())? else {
        return Ok(Default::default());
    };
    let has_prompt = moment == Moment::Prompt && heard.is_some();
    let is_heard = owed_hosts::hears_at(host, moment);
    let (mut reply, mut may_tell) = (Reply::default(), is_heard && !caller.is_run);
    if let Some(heard) = heard {
        let ending = ending.map_or_else(|| engine.hear(&conversation, heard.turn), Ok)?;
        match moment {
            // The store may have been put back from a backup since the cache was written.
            Moment::Start => rules::refresh_cache(engine),
            Moment::Stop => rules::excuse_approved(engine, &conversation.id)?,
            _ => {}
        }
        match moment {
            Moment::Start => reply = Reply::context(brief(engine, &conversation)?),
            // A reminder is given only once, so it must not be spent on a hook that nobody hears.
            Moment::Prompt if !is_heard => {}
            // Whatever we sent the agent back to may have been rewound. It keeps until the next hook.
            Moment::Stop if ending.lacks_prompt && transcript(payload).is_some() => may_tell = false,
            // The answer sends it back to work, and may be the first that it hears of what it owes.
            Moment::Stop if may_tell && has_answers(engine, &conversation.id)? => {}
            _ => reply = react(engine, payload, &conversation, &ending, caller.is_run)?,
        }
    }
    signal = if reply.sends_back { Some(Signal::Working) } else { signal };
    if let Some(signal) = signal {
        if matches!(signal, Signal::Failed(_)) {
            await_failure(engine, payload)?;
        }
        agents::note_hook(engine, &conversation.id, caller, signal)?;
        agents::note_stuck_in(engine, &conversation)?;
    }
    if !may_tell {
        return Ok((reply, Vec::new()));
    }
    let claimed = claim_answers(engine, &conversation.id, has_prompt)?;
    let mail = mailbox.filter(|_| moment == Moment::Prompt).and_then(|mailbox| mailbox.take());
    let words = |letter: &Option<Letter>| letter.as_ref().map(|letter| letter.message().to_owned());
    let reply = reply.telling(words(&claimed), moment == Moment::Stop).telling(words(&mail), false);
    Ok((reply, claimed.into_iter().chain(mail).collect()))
}

/// For the hook that runs beside the usual one, and waits to wake its agent.
pub fn start_waiter(engine: &Engine, host: Format, payload: &Payload, caller: &HookCaller) -> Result<WaiterStart> {
    if payload.agent_id.is_some() || caller.is_headless || caller.is_run || caller.has_gone {
        return Ok(WaiterStart::Leave);
    }
    let Some((conversation, _)) = read_transcript(engine, host, payload, None)? else { return Ok(WaiterStart::Leave) };
    // An answer that was held must not start the agent just because the person has opened the conversation.
    let may_tell = payload.moment()? == Moment::Stop && !engine.hear(&conversation, None)?.lacks_prompt;
    begin_waiting(engine, &conversation.id, may_tell)
}

/// Reads the payload's transcript and no other, so a hook never waits for the whole history. `None` for a conversation
/// that is excluded or forgotten.
fn read_transcript(
    engine: &Engine,
    host: Format,
    payload: &Payload,
    heard: Option<&HookTurn<'_>>,
) -> Result<Option<(Conversation, Option<ConversationEnd>)>> {
    let named = Conversation { folder: payload.cwd.clone(), ..Conversation::new(payload.session_id.clone(), host) };
    let path = payload.transcript_path.as_deref();
    if engine.is_barred(&named)? || path.is_some_and(|path| engine.scope.excludes(path)) {
        return Ok(None);
    }
    let ending = transcript(payload).map_or(Ok(None), |file| engine.sync_one(file, heard))?;
    let conversation = engine.store().head(&named.id)?.map_or(named, |head| head.conversation);
    // The agent may have left the excluded folder that it started in.
    let is_excluded = engine.scope.excludes_conversation(&conversation) || engine.was_passed_over(path)?;
    Ok((!is_excluded).then_some((conversation, ending)))
}

/// A host may signal a failure just before it writes it down. Noted first, the signal would raise a second item for it.
fn await_failure(engine: &Engine, payload: &Payload) -> Result<()> {
    let Some(file) = transcript(payload) else { return Ok(()) };
    let deadline = Instant::now() + FAILURE_PATIENCE;
    while engine.activity(&payload.session_id)?.failure_item.is_none() && Instant::now() < deadline {
        thread::sleep(LOOK_INTERVAL);
        engine.sync_one(file, None)?;
    }
    Ok(())
}

/// A new conversation has no file yet.
fn transcript(payload: &Payload) -> Option<&Path> {
    payload.transcript_path.as_deref().filter(|path| path.is_file())
}

/// The reply to a prompt or a stop, once its turn is recorded.
fn react(
    engine: &Engine,
    payload: &Payload,
    conversation: &Conversation,
    ending: &ConversationEnd,
    is_run: bool,
) -> Result<Reply> {
    let reminder = if payload.moment()? == Moment::Prompt {
        remind::remind(engine, &conversation.id, occasion(payload, payload.prompt.as_deref()), skipped)?
    } else {
        let (has_background_work, was_sent_back) = (payload.has_background_work(), payload.stop_hook_active);
        let stop = Stop { waits_on_person: ending.waits_on_person, has_background_work, was_sent_back };
        if !is_run {
            check_at_stop(engine, conversation)?;
        }
        let decide = |listed: Vec<Item>| {
            contradicted(listed.clone(), stop, ending.last_prompt).or_else(|| at_stop(listed, stop)).filter(|_| !is_run)
        };
        remind::remind(engine, &conversation.id, occasion(payload, payload.reply()), decide)?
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
    let sends_back = matches!(reminder, Reminder::Nudge(_) | Reminder::Confront(_));
    Reply { for_agent: reminder.for_agent(), sends_back, for_person: reminder.for_person() }
}

/// The same for two hooks fired by one event, as when both the plugin and the settings install ours.
fn occasion(payload: &Payload, text: Option<&str>) -> ActId {
    let anchor = Anchor::of(&[payload.session_id.as_str(), payload.prompt_id().unwrap_or_default()]);
    ActId::of(anchor, &[&payload.hook_event_name, &payload.stop_hook_active.to_string(), text.unwrap_or_default()])
}
