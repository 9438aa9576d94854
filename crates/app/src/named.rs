//! The conversation that a typed id stands for.

use owed_ledger::Conversation;
use owed_store::Head;

use crate::{App, Error, Result};

impl App {
    /// `name` is the conversation's id or one of its items', or the start of either.
    pub fn find_conversation(&self, name: &str) -> Result<Conversation> {
        if let Some(head) = self.store().head(&name.into())? {
            return Ok(head.conversation);
        }
        let heads = self.store().heads()?;
        if let Some(head) = with_id(&heads, name, 1)? {
            return Ok(head.conversation.clone());
        }
        match self.find(name) {
            Ok(found) => Ok(found.held.conversation),
            Err(Error::NoSuchItem(_) | Error::Refused { .. }) => Err(Error::NoSuchConversation(name.to_owned())),
            Err(error) => Err(error),
        }
    }
}

/// The one whose id is `id`, or starts with it if it has `chars_min` characters.
pub(crate) fn with_id<'a>(heads: &'a [Head], id: &str, chars_min: usize) -> Result<Option<&'a Head>> {
    let whole = heads.iter().find(|head| head.conversation.id.as_str() == id);
    if whole.is_some() || id.len() < chars_min {
        return Ok(whole);
    }
    // A subagent's id may start with its parent's, and the parent is then meant.
    let is_meant = |Head { conversation, .. }: &&Head| {
        conversation.id.as_str().starts_with(id)
            && !conversation.spawned_by().is_some_and(|parent| parent.as_str().starts_with(id))
    };
    let mut named: Vec<_> = heads.iter().filter(is_meant).collect();
    if named.len() > 1 {
        let ids = named.iter().map(|head| head.conversation.id.to_string()).collect();
        return Err(Error::AmbiguousId { prefix: id.to_owned(), ids });
    }
    Ok(named.pop())
}
