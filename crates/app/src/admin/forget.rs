//! Removing conversations for good.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use jiff::Timestamp;
use owed_engine::{Engine, Result, add_subagents, head_with_id, refusals};
use owed_ledger::ConversationId;
use owed_store::Head;
use serde::Serialize;

use crate::items::timestamp;

refusals! {
    enum ForgetRefusal {
        NotScrubbed { cause: owed_store::Error } =>
            "it is forgotten, but its bytes may still lie in the store's free pages: {cause}",
            "the next `owed sync` tries again to clear them";
        NamesAnItem { id: String, conversation: ConversationId } => "`{id}` is an item of conversation {conversation}",
            "`owed forget {conversation}` removes all of that; `owed dismiss {id}` drops only the item";
        NoMatch { description: String } => "no conversation of yours {description}",
            "`owed list --all` shows the projects; given an item's id, `owed forget` names its conversation";
        NotYours { description: String } => "no conversation of yours {description}",
            "another person's conversation is theirs to forget";
    }
}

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
    pub conversations: Vec<ToForget>,
    /// Conversations that stay, though they repeat some of those turns after a resume or a fork.
    pub repeated_in: BTreeSet<ConversationId>,
}

#[derive(Debug, Serialize)]
pub struct ToForget {
    pub id: ConversationId,
    pub title: Option<String>,
    pub folder: Option<String>,
    pub last_at: Option<Timestamp>,
    pub items: usize,
}

/// Your conversations that `target` names, with their subagents'. It changes nothing. Sync first.
pub fn to_forget(engine: &Engine, target: Target<'_>) -> Result<Forgetting> {
    let heads = engine.store().heads()?;
    let named = heads_named(engine, target, &heads)?;
    let mut ids: HashSet<_> = named.iter().map(|head| head.conversation.id.clone()).collect();
    add_subagents(&mut ids, &heads);
    let mut forgetting = Forgetting { conversations: Vec::new(), repeated_in: BTreeSet::new() };
    for Head { conversation, last_at, .. } in heads.into_iter().filter(|head| ids.contains(&head.conversation.id)) {
        let items = engine.store().item_count(&conversation.id)?;
        let holders = engine.store().sharing_items_with(&conversation.id)?.into_iter();
        forgetting.repeated_in.extend(holders.filter(|holder| !ids.contains(holder)));
        let (id, title, folder) = (conversation.id, conversation.title, conversation.folder);
        forgetting.conversations.push(ToForget { id, title, folder, last_at: timestamp(last_at), items });
    }
    Ok(forgetting)
}

pub fn forget(engine: &Engine, forgetting: &Forgetting) -> Result<()> {
    engine.forget(&forgetting.conversations.iter().map(|conversation| conversation.id.clone()).collect::<Vec<_>>())?;
    engine.store().scrub().map_err(|cause| ForgetRefusal::NotScrubbed { cause }.into())
}

fn heads_named<'a>(engine: &Engine, target: Target<'_>, heads: &'a [Head]) -> Result<Vec<&'a Head>> {
    let matching = |matches: &dyn Fn(&Head) -> bool| heads.iter().filter(|head| matches(head)).collect::<Vec<_>>();
    let (named, description) = match target {
        Target::Conversation(id) => {
            let named = head_with_id(heads, id, ID_CHARS_MIN)?;
            // Whoever names an item may mean only that item, and forgetting cannot be undone.
            if named.is_none()
                && let Ok(found) = engine.find_item(id)
            {
                let conversation = found.held.conversation.id;
                return Err(ForgetRefusal::NamesAnItem { id: id.to_owned(), conversation }.into());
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
    if named.is_empty() {
        return Err(ForgetRefusal::NoMatch { description }.into());
    }
    let mine = engine.owners().mine(named, |head| &head.conversation.id)?;
    if mine.is_empty() {
        return Err(ForgetRefusal::NotYours { description }.into());
    }
    Ok(mine)
}
