//! Removing conversations for good.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use jiff::Timestamp;
use owed_ledger::{ConversationId, Item};
use owed_store::{Head, Held, Select};
use serde::Serialize;

use crate::named::with_id;
use crate::view::timestamp;
use crate::{App, Error, Result};

/// Fewer characters of a conversation's id would too easily name another.
const ID_CHARS_MIN: usize = 6;

#[derive(Debug, Clone, Copy)]
pub enum Target<'a> {
    /// Its id, or the start of it.
    Conversation(&'a str),
    /// The project's name, exactly.
    Project(&'a str),
    /// Everything in and under a folder.
    Folder(&'a Path),
}

/// What forgetting would remove.
#[derive(Debug, Serialize)]
pub struct Forgetting {
    pub conversations: Vec<Doomed>,
    /// Conversations that stay, though they repeat some of those turns after a resume or a fork.
    pub repeated_in: BTreeSet<ConversationId>,
}

#[derive(Debug, Serialize)]
pub struct Doomed {
    pub id: ConversationId,
    pub title: Option<String>,
    pub folder: Option<String>,
    pub last_at: Option<Timestamp>,
    pub items: usize,
}

impl App {
    /// Your conversations that `target` names, with their subagents'. It changes nothing. Sync first.
    pub fn to_forget(&self, target: Target<'_>) -> Result<Forgetting> {
        let heads = self.store().heads()?;
        let named = self.named(target, &heads)?;
        let mut ids: HashSet<_> = named.iter().map(|head| head.conversation.id.clone()).collect();
        add_subagents(&mut ids, &heads);
        let mut forgetting = Forgetting { conversations: Vec::new(), repeated_in: BTreeSet::new() };
        for Head { conversation, last_at, .. } in heads.into_iter().filter(|head| ids.contains(&head.conversation.id)) {
            let (own, copies): (Vec<Held<Item>>, _) = (self.store().items(Select::In(&conversation.id))?.into_iter())
                .partition(|held| held.conversation.id == conversation.id);
            let holders = copies.into_iter().map(|held| held.conversation.id);
            forgetting.repeated_in.extend(holders.filter(|holder| !ids.contains(holder)));
            let (id, title, folder) = (conversation.id, conversation.title, conversation.folder);
            forgetting.conversations.push(Doomed { id, title, folder, last_at: timestamp(last_at), items: own.len() });
        }
        Ok(forgetting)
    }

    pub fn forget(&self, forgetting: &Forgetting) -> Result<()> {
        self.remove(&forgetting.conversations.iter().map(|doomed| doomed.id.clone()).collect::<Vec<_>>())?;
        self.store().scrub().map_err(|error| {
            let reason = format!("it is forgotten, but its bytes may still lie in the store's free pages: {error}");
            Error::refused(reason, "the next `owed sync` tries again to clear them")
        })
    }

    /// Removes the conversations and their subagents', and counts those that were here.
    pub(crate) fn remove(&self, conversations: &[ConversationId]) -> Result<usize> {
        let mut store = self.store();
        let mut ids = conversations.iter().cloned().collect();
        add_subagents(&mut ids, &store.heads()?);
        let ids: BTreeSet<_> = ids.into_iter().collect();
        Ok(store.forget(&Vec::from_iter(ids))?)
    }

    fn named<'a>(&self, target: Target<'_>, heads: &'a [Head]) -> Result<Vec<&'a Head>> {
        let matching = |matches: &dyn Fn(&Head) -> bool| heads.iter().filter(|head| matches(head)).collect::<Vec<_>>();
        let (named, description) = match target {
            Target::Conversation(id) => {
                let named = with_id(heads, id, ID_CHARS_MIN)?;
                // Whoever names an item may mean only that item, and forgetting cannot be undone.
                if named.is_none()
                    && let Ok(found) = self.find(id)
                {
                    let conversation = found.held.conversation.id;
                    return Err(Error::refused(
                        format!("`{id}` is an item of conversation {conversation}"),
                        format!(
                            "`owed forget {conversation}` removes all of that; `owed dismiss {id}` drops only the item"
                        ),
                    ));
                }
                (Vec::from_iter(named), format!("has the id `{id}`"))
            }
            Target::Project(name) => {
                (matching(&|head| head.conversation.project() == Some(name)), format!("is in a project named `{name}`"))
            }
            Target::Folder(folder) => {
                let is_under = |own: &String| Path::new(own).starts_with(folder);
                let named = matching(&|head| head.conversation.folder.as_ref().is_some_and(is_under));
                (named, format!("is under {}", folder.display()))
            }
        };
        let hint = match named.is_empty() {
            true => "`owed list --all` shows the projects; given an item's id, `owed forget` names its conversation",
            false => "another person's conversation is theirs to forget",
        };
        let mine = self.owners().mine(named, |head| &head.conversation.id)?;
        if mine.is_empty() {
            return Err(Error::refused(format!("no conversation of yours {description}"), hint));
        }
        Ok(mine)
    }
}

fn add_subagents(ids: &mut HashSet<ConversationId>, heads: &[Head]) {
    loop {
        let count = ids.len();
        for Head { conversation, .. } in heads {
            if conversation.spawned_by().is_some_and(|parent| ids.contains(parent)) {
                ids.insert(conversation.id.clone());
            }
        }
        if ids.len() == count {
            return;
        }
    }
}
