//! The rows name neither the conversation nor its folder, so both come from where the file lies.

use std::fs;
use std::path::{Path, PathBuf};

use owed_ledger::{Attendance, Conversation, ConversationId};
use owed_transcripts::json::{self, Str};
use owed_transcripts::text;
use serde::Deserialize;

use super::transcript::FORMAT;
use crate::log;

pub(super) const TRANSCRIPTS: &str = "agent-transcripts";

/// What the command line keeps of a chat, in `chats/HASH/ID/meta.json`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Meta<'a> {
    #[serde(borrow)]
    cwd: Str<'a>,
    title: Str<'a>,
}

pub(super) fn conversation(path: Option<&Path>, first_row: &str) -> Conversation {
    let id =
        path.and_then(log::stem).filter(|&stem| owed_transcripts::naming::is_uuid(stem) || project(path).is_some());
    let mut conversation = log::conversation(FORMAT.name, id, first_row);
    if let Some(nest) = path.and_then(Path::parent).filter(|folder| folder.ends_with("subagents")) {
        conversation.parent = nest.parent().and_then(log::stem).map(|id| ConversationId(text::name(id)));
        conversation.attendance = Attendance::Subagent;
    }
    let Some((project, id)) = project(path).zip(id) else { return conversation };
    if let Some(chat) = command_lines_chat(project, id) {
        let meta = log::side_file(&chat.join("meta.json"));
        let meta: Meta = json::parse(&meta);
        conversation.format = super::cli::HOST.format;
        (conversation.folder, conversation.title) =
            (meta.cwd.filled().map(text::name), meta.title.filled().map(text::name));
    }
    let named = || folder_named(project.file_name()?.to_str()?).map(|folder| text::name(&folder.to_string_lossy()));
    conversation.folder = conversation.folder.or_else(named);
    conversation
}

fn project(path: Option<&Path>) -> Option<&Path> {
    path?.ancestors().find(|folder| folder.ends_with(TRANSCRIPTS))?.parent()
}

fn command_lines_chat(project: &Path, id: &str) -> Option<PathBuf> {
    let workspaces = fs::read_dir(project.parent()?.with_file_name("chats")).ok()?;
    workspaces.flatten().map(|workspace| workspace.path().join(id)).find(|chat| chat.is_dir())
}

/// A project's name is its path with dashes for all but letters and digits, so only the disk can tell which it was.
fn folder_named(dashed: &str) -> Option<PathBuf> {
    if cfg!(windows) {
        let (drive, rest) = dashed.split_once('-')?;
        return search(Path::new(&format!("{drive}:\\")), rest);
    }
    search(Path::new("/"), dashed)
}

fn search(folder: &Path, dashed: &str) -> Option<PathBuf> {
    let mut entries: Vec<_> = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path()).collect();
    // A hidden folder has the same dashed name as a plain one beside it, and is the less likely.
    entries.sort_by(|one, other| other.cmp(one));
    entries.into_iter().find_map(|entry| {
        let words = entry.file_name()?.to_str()?.split(|c: char| !c.is_ascii_alphanumeric());
        let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
        match dashed.strip_prefix(&name).filter(|_| !name.is_empty())? {
            "" => entry.is_dir().then_some(entry),
            rest => search(&entry, rest.strip_prefix('-')?),
        }
    })
}
