//! Which conversation a command or a tool call belongs to.

use std::env;
use std::path::{Path, PathBuf};

use owed_engine::{Engine, Purpose, Result};
use owed_ledger::{Attendance, Conversation, ConversationId, Format};
use owed_store::Head;

/// What a process can tell of the conversation that it serves.
#[derive(Debug, Clone, Default)]
pub struct Whereabouts {
    pub conversation: Option<ConversationId>,
    pub folder: Option<PathBuf>,
}

impl Whereabouts {
    pub fn of_process() -> Self {
        let conversation =
            owed_hosts::conversation_variables().find_map(|name| env::var(name).ok().filter(|id| !id.is_empty()));
        Self { conversation: conversation.map(ConversationId), folder: env::current_dir().ok() }
    }
}

/// The conversation that the host named, or else the nearest. Sync first.
pub fn current_conversation(engine: &Engine, whereabouts: &Whereabouts) -> Result<Option<Conversation>> {
    if let Some(head) = whereabouts.conversation.as_ref().map(|id| engine.store().head(id)).transpose()?.flatten() {
        return Ok(Some(head.conversation));
    }
    latest_conversation(engine, whereabouts, None)
}

/// The latest conversation in this folder, or else in the nearest above it that has one, up to the repository's
/// root. It is of any host unless one is given.
pub(crate) fn latest_conversation(
    engine: &Engine,
    whereabouts: &Whereabouts,
    host: Option<Format>,
) -> Result<Option<Conversation>> {
    let Some(here) = whereabouts.folder.as_deref() else { return Ok(None) };
    let root = repository_of(here);
    let depth = |conversation: &Conversation| {
        let there = Path::new(conversation.folder.as_ref()?);
        let is_meant = conversation.attendance != Attendance::Subagent
            && Purpose::of(conversation) == Purpose::Dialogue
            && host.is_none_or(|host| host == conversation.format)
            && here.starts_with(there)
            && root.is_none_or(|root| there.starts_with(root));
        is_meant.then(|| there.components().count())
    };
    let conversations = engine.store().heads()?.into_iter().filter(Head::is_here).map(|head| head.conversation);
    // Of equals this takes the last, which is the latest.
    Ok(conversations.filter(|conversation| depth(conversation).is_some()).max_by_key(depth))
}

/// The root of the repository that holds the folder.
pub(crate) fn repository_of(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| folder.join(".git").exists())
}
