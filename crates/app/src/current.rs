//! Which conversation a command or a tool call belongs to.

use std::env;
use std::path::{Path, PathBuf};

use owed_ledger::{Attendance, Conversation, ConversationId, Format};
use owed_store::Head;

use crate::{App, Result, gate};

/// Hosts name the conversation in these, for the programs that they start.
const CONVERSATION_VARIABLES: [&str; 3] = ["CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID", "GEMINI_SESSION_ID"];

/// What a process can tell of the conversation that it serves.
#[derive(Debug, Clone, Default)]
pub struct Whereabouts {
    pub conversation: Option<ConversationId>,
    pub folder: Option<PathBuf>,
}

impl Whereabouts {
    pub fn of_process() -> Self {
        let conversation =
            CONVERSATION_VARIABLES.iter().find_map(|name| env::var(name).ok().filter(|id| !id.is_empty()));
        Self { conversation: conversation.map(ConversationId), folder: env::current_dir().ok() }
    }
}

impl App {
    /// The conversation that the host named, or else the latest one in this folder or one above it. Sync first.
    pub fn current_conversation(&self, whereabouts: &Whereabouts) -> Result<Option<Conversation>> {
        if let Some(head) = whereabouts.conversation.as_ref().map(|id| self.store().head(id)).transpose()?.flatten() {
            return Ok(Some(head.conversation));
        }
        self.latest_conversation(whereabouts, None)
    }

    /// The latest conversation in this folder or one above it, of any host unless one is given.
    pub(crate) fn latest_conversation(
        &self,
        whereabouts: &Whereabouts,
        host: Option<Format>,
    ) -> Result<Option<Conversation>> {
        let is_here = |conversation: &Conversation| {
            let folders = whereabouts.folder.as_ref().zip(conversation.folder.as_ref());
            conversation.attendance != Attendance::Subagent
                && !gate::is_own(conversation)
                && host.is_none_or(|host| host == conversation.format)
                && folders.is_some_and(|(here, there)| here.starts_with(Path::new(there)))
        };
        Ok(self.store().heads()?.into_iter().filter(Head::is_here).map(|head| head.conversation).rfind(is_here))
    }
}
