//! The reply to a call that is about to run: a question, a refusal or nothing.

use owed_engine::{Engine, Result};
use owed_hosts::hook::{BeforeTool, Payload, ProposedCall};
use owed_ledger::{Attendance, Conversation, Format};
use serde_json::Value;

use super::read_transcript;
use crate::rules::{self, PutToPerson};

/// Call it only if [`rules::may_forbid`] says so. A subagent's payload names its parent, whose rules and leave hold.
pub fn guard(
    engine: &Engine,
    (host, hook): (Format, &BeforeTool),
    payload: &Payload,
    proposed: &ProposedCall,
) -> Result<Option<Value>> {
    // The transcript may hold the person's leave. The rules hold even if it cannot be read, or may not be kept.
    let read = read_transcript(engine, host, payload, None).ok().flatten();
    let unread = || Conversation { folder: payload.cwd.clone(), ..Conversation::new(payload.session_id.clone(), host) };
    let conversation = read.map_or_else(unread, |(conversation, _)| conversation);
    let Some(objection) = rules::objection(engine, &conversation, proposed, payload.cwd.as_deref())? else {
        return Ok(None);
    };
    let Some(ask) = hook.asking(proposed, conversation.attendance == Attendance::Attended) else {
        return Ok(Some((hook.refuse)(&objection.for_agent())));
    };
    // The question matters more than our note of it.
    let _ = engine.amend_one(&conversation.id, |book| book.append(&PutToPerson { deeds: objection.deeds.clone() }));
    Ok(Some(ask(&objection.for_person())))
}
