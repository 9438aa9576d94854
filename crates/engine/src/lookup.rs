//! Finds items, standings and conversations. Where conversations hold copies of an item, they are merged.

use std::collections::BTreeSet;

use owed_ledger::{AsOf, Conversation, ConversationId, Item, ItemId, Ledger, StandingState};
use owed_store::{Head, Held, Select};

use crate::{Engine, Error, Result, merge, refusals};

/// Shorter prefixes are more likely a slip than an id.
const ID_CHARS_MIN: usize = 3;

refusals! {
    enum LookupRefusal {
        TooShort { id: String } => "`{id}` is too short to be an id",
            "use the six characters that `owed` shows before the item";
    }
}

/// The copy of an item that speaks for it, and every conversation that holds one.
pub struct FoundItem {
    pub held: Held<Item>,
    pub conversations: BTreeSet<ConversationId>,
}

impl Engine {
    /// Finds an item by the start of its id. Where several match, the one on the list is meant.
    pub fn find_item(&self, id: &str) -> Result<FoundItem> {
        let copies = self.store().items(Select::IdPrefix(&id_prefix(id)?))?;
        let mut matches = merge::items(copies.iter().cloned());
        if matches.iter().any(|held| held.value.is_worth_raising()) {
            matches.retain(|held| held.value.is_worth_raising());
        }
        let held = only(id, matches, |held| held.value.id.to_string())?;
        let copies = copies.into_iter().filter(|copy| copy.value.id == held.value.id);
        Ok(FoundItem { conversations: copies.map(|copy| copy.conversation.id).collect(), held })
    }

    /// Finds a standing in force by the start of its id, with every conversation that holds a copy.
    pub fn find_standing(&self, id: &str) -> Result<(ItemId, BTreeSet<ConversationId>)> {
        let copies = self.store().standings(Select::IdPrefix(&id_prefix(id)?))?;
        let mut matches = merge::standings(copies.iter().cloned());
        matches.retain(|held| held.value.state == StandingState::InForce);
        let id = only(id, matches, |held| held.value.id.to_string())?.value.id;
        Ok((id, copies.into_iter().filter(|copy| copy.value.id == id).map(|copy| copy.conversation.id).collect()))
    }

    /// One conversation's items, in any state.
    pub fn items_in(&self, conversation: &ConversationId) -> Result<Vec<Item>> {
        let copies = self.store().items(Select::In(conversation))?;
        Ok(merge::items(copies).into_iter().map(|held| held.value).collect())
    }

    /// One conversation's open items.
    pub fn open_in(&self, conversation: &ConversationId) -> Result<Vec<Item>> {
        let copies = self.store().open_items(Select::In(conversation))?;
        Ok(merge::items(copies).into_iter().map(|held| held.value).filter(Item::is_open).collect())
    }

    /// One conversation's listed items, oldest first.
    pub fn listed_in(&self, conversation: &ConversationId) -> Result<Vec<Item>> {
        let copies = self.store().items_worth_raising(Select::In(conversation))?;
        let mut items: Vec<Item> = merge::items(copies).into_iter().map(|held| held.value).collect();
        let now = self.said_now();
        items.retain(|item| item.is_listed(now));
        items.sort_by_key(|item| (item.opened.said, item.rank));
        Ok(items)
    }

    /// The conversations that this one started, at any depth, the latest last.
    pub fn subagents_of(&self, conversation: &ConversationId) -> Result<Vec<Head>> {
        let (mut found, mut parents) = (Vec::<Head>::new(), vec![conversation.clone()]);
        let mut seen = BTreeSet::from([conversation.clone()]);
        while let Some(parent) = parents.pop() {
            let mut children = self.store().children_of(&parent)?;
            children.retain(|it| it.conversation.spawned_by().is_some() && seen.insert(it.conversation.id.clone()));
            parents.extend(children.iter().map(|head| head.conversation.id.clone()));
            found.extend(children);
        }
        found.sort_by(|a, b| (a.last_at, &a.conversation.id).cmp(&(b.last_at, &b.conversation.id)));
        Ok(found)
    }

    /// What `pick` takes from each conversation's ledger, replayed from the records.
    pub fn replayed<T>(&self, as_of: AsOf, pick: impl Fn(&Ledger) -> Vec<T>) -> Result<Vec<Held<T>>> {
        let heads = self.store().heads()?;
        let mut picked = Vec::new();
        for conversation in heads.into_iter().map(|head| head.conversation) {
            let (ledger, last_at) = self.history(&conversation.id, as_of).replay()?;
            let hold = |value| Held { value, conversation: conversation.clone(), last_at };
            picked.extend(pick(&ledger).into_iter().map(hold));
        }
        Ok(picked)
    }

    /// `name` is the conversation's id or one of its items', or the start of either.
    pub fn find_conversation(&self, name: &str) -> Result<Conversation> {
        if let Some(head) = self.store().head(&name.into())? {
            return Ok(head.conversation);
        }
        let heads = self.store().heads()?;
        if let Some(head) = head_with_id(&heads, name, 1)? {
            return Ok(head.conversation.clone());
        }
        match self.find_item(name) {
            Ok(found) => Ok(found.held.conversation),
            Err(Error::NoSuchItem(_) | Error::Refused(_)) => Err(Error::NoSuchConversation(name.to_owned())),
            Err(error) => Err(error),
        }
    }
}

/// The one whose id is `id`, or starts with it if it has `chars_min` characters.
pub fn head_with_id<'a>(heads: &'a [Head], id: &str, chars_min: usize) -> Result<Option<&'a Head>> {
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

pub fn id_prefix(id: &str) -> Result<String> {
    let prefix = id.trim().to_lowercase();
    if prefix.len() < ID_CHARS_MIN {
        return Err(LookupRefusal::TooShort { id: id.to_owned() }.into());
    }
    Ok(prefix)
}

fn only<T>(prefix: &str, mut matches: Vec<T>, id: impl Fn(&T) -> String) -> Result<T> {
    if matches.len() > 1 {
        return Err(Error::AmbiguousId { prefix: prefix.to_owned(), ids: matches.iter().map(id).collect() });
    }
    matches.pop().ok_or_else(|| Error::NoSuchItem(prefix.to_owned()))
}
