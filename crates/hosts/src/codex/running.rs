//! Commands that outlast their call. Codex then asks after them by a session's number, with `write_stdin`.

use owed_ledger::{Event, ToolResult};
use owed_transcripts::calls;
use owed_transcripts::thread::{TurnDraft, remember, take_first};
use serde::{Deserialize, Serialize};

const REMEMBERED_MAX: usize = 16;
const RUNNING_LABEL: &str = "Process running with session ID ";

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Running {
    /// Each session, and the call that started it.
    sessions: Vec<(i64, String)>,
    /// The calls that ask after a session and have no result yet.
    polls: Vec<(String, i64)>,
}

impl Running {
    pub(super) fn note_poll(&mut self, call: &str, session: Option<i64>) {
        session.into_iter().for_each(|session| remember(&mut self.polls, (call.to_owned(), session), REMEMBERED_MAX));
    }

    /// Takes a command's result, whose text is `whole`. A poll's result becomes that of the command it asked after too.
    pub(super) fn follow(&mut self, whole: &str, draft: TurnDraft) -> TurnDraft {
        let Some(Event::Result(result)) = draft.events.first().cloned() else { return draft };
        let heading = whole.split_once("\nOutput:\n").map_or("", |(heading, _)| heading);
        let running = calls::number_after(heading, RUNNING_LABEL);
        match (take_first(&mut self.polls, |(poll, _)| *poll == result.call), running) {
            (Some((_, polled)), None) => match take_first(&mut self.sessions, |(session, _)| *session == polled) {
                Some((_, call)) => draft.with(Event::Result(ToolResult { call, ..result })),
                None => draft,
            },
            (None, Some(session)) => {
                remember(&mut self.sessions, (session.into(), result.call), REMEMBERED_MAX);
                calls::still_running(draft)
            }
            _ => draft,
        }
    }
}
