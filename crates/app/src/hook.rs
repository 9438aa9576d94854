//! What owed does when a host calls it: read that one conversation, record what the payload adds, and perhaps speak.

mod answers;
mod brief;
mod payload;
mod reply;
mod trace;

use std::path::Path;
use std::sync::PoisonError;
use std::time::Duration;

use owed_ledger::{ActId, Anchor, Conversation, Format, Origin, Turn, TurnId};
use owed_transcripts::{prompt_anchor, prompt_origin, prompt_words, redact};

pub use owed_models::INTERNAL_VARIABLE;

pub(crate) use self::answers::PassedOn;
use self::payload::Moment;
pub use self::payload::Payload;
pub use self::reply::Reply;
pub use self::trace::{Fault, Fired, Trace};
use crate::book::{Book, retrying};
use crate::remind::{self, Stop};
use crate::{App, Result};

/// How long a hook waits for another process's write. The transcript still has whatever it then misses.
pub const PATIENCE: Duration = Duration::from_secs(2);

/// Set for the agents of `owed run`, which the engine checks itself and so are never nudged.
pub const RUN_VARIABLE: &str = owed_runner::RUN_VARIABLE;

impl App {
    /// `is_run` says that the agent belongs to an `owed run`.
    pub fn hook(&self, host: Format, payload: &Payload, is_run: bool) -> Result<Reply> {
        let moment = payload.moment()?;
        // A subagent's payload carries its parent's id, but none of its words are the parent's.
        if payload.agent_id.is_some() {
            return Ok(Reply::default());
        }
        let named = Conversation { folder: payload.cwd.clone(), ..Conversation::new(payload.session_id.clone(), host) };
        if self.is_barred(&named)? || payload.transcript_path.as_ref().is_some_and(|path| self.scope.excludes(path)) {
            return Ok(Reply::default());
        }
        self.sync_transcript(payload)?;
        let conversation = self.store().head(&named.id)?.map_or(named, |head| head.conversation);
        // The agent may have left the excluded folder that it started in.
        if self.scope.excludes_conversation(&conversation)
            || self.was_passed_over(payload.transcript_path.as_deref())?
        {
            return Ok(Reply::default());
        }
        let reply = self.react(host, payload, &conversation, is_run)?;
        let can_tell = !matches!(moment, Moment::Other) && !is_run;
        // Last, since an answer that is claimed must also be printed.
        let answers = if can_tell { self.claim_answers(&conversation.id)? } else { None };
        Ok(reply.telling(answers, matches!(moment, Moment::Stop)))
    }

    fn react(&self, host: Format, payload: &Payload, conversation: &Conversation, is_run: bool) -> Result<Reply> {
        let reminder = match payload.moment()? {
            Moment::Start => return Ok(Reply::context(self.brief(conversation)?)),
            Moment::Other => None,
            Moment::Prompt => {
                let text = payload.prompt.as_deref().unwrap_or_default();
                // The payload does not say who sent a prompt, so at best it is unknown until the transcript does.
                let origin = prompt_origin(text).unwrap_or(if payload.is_from_machine() {
                    Origin::Injected
                } else {
                    Origin::Unknown
                });
                if origin != Origin::Unknown {
                    return Ok(Reply::default());
                }
                self.hear(conversation, self.heard(payload, origin, Turn::PERSON, &prompt_words(text)))?;
                self.remind(&conversation.id, occasion(payload, text), remind::skipped)?
            }
            Moment::Stop => {
                let text = payload.reply().unwrap_or_default();
                // Gemini CLI's file never lags, and its payload repeats every reply since the person's prompt.
                let is_written =
                    host == Format::GeminiCli && payload.transcript_path.as_deref().is_some_and(Path::is_file);
                let reply = self.heard(payload, Origin::Assistant, host.agent(), text).filter(|_| !is_written);
                let waits_on_person = self.hear(conversation, reply)?;
                let stop = Stop {
                    waits_on_person,
                    has_background_work: payload.has_background_work(),
                    was_sent_back: payload.stop_hook_active,
                };
                self.remind(&conversation.id, occasion(payload, text), |listed| {
                    remind::at_stop(listed, stop).filter(|_| !is_run)
                })?
            }
        };
        Ok(reminder.map(Reply::reminding).unwrap_or_default())
    }

    /// Closes the store without waiting for the disk, which a hook has no time for.
    pub fn close_in_haste(self) -> Result<()> {
        Ok(self.store.into_inner().unwrap_or_else(PoisonError::into_inner).close_in_haste()?)
    }

    /// Reads what is new in this conversation alone, so a hook never waits for the whole history.
    fn sync_transcript(&self, payload: &Payload) -> Result<()> {
        // A new conversation has no file yet.
        let Some(file) = payload.transcript_path.as_deref().filter(|path| path.is_file()) else { return Ok(()) };
        self.sync_one(file)
    }

    /// The turn that a payload's words stand for, if there are any.
    fn heard(&self, payload: &Payload, origin: Origin, author: &str, text: &str) -> Option<Turn> {
        let now = self.said_now();
        let prompt = payload.prompt_id().map_or_else(|| format!("{}/{}", payload.session_id, now.0), str::to_owned);
        let id = TurnId(format!("{prompt}/{}", if origin == Origin::Assistant { "reply" } else { "prompt" }));
        let turn = Turn::new(id, prompt_anchor(&prompt), origin, author, redact(text.trim()));
        Some(Turn { at: Some(now), provisional: true, ..turn }).filter(|turn| !turn.text.is_empty())
    }

    /// Records the turn, and says whether the conversation then ends waiting on the person.
    pub(crate) fn hear(&self, conversation: &Conversation, turn: Option<Turn>) -> Result<bool> {
        retrying(|| {
            let mut book = Book::open(self, conversation)?;
            let is_news = turn.clone().is_some_and(|turn| book.hear(turn));
            let (update, fold) = book.close()?;
            if is_news {
                self.store().commit(&[update], None)?;
            }
            Ok(fold.waits_on_person())
        })
    }
}

/// The same for two hooks fired by one event, as when both the plugin and the settings install ours.
fn occasion(payload: &Payload, text: &str) -> ActId {
    let anchor = Anchor::of(&[payload.session_id.as_str(), payload.prompt_id().unwrap_or_default()]);
    ActId::of(anchor, &[&payload.hook_event_name, &payload.stop_hook_active.to_string(), text])
}
