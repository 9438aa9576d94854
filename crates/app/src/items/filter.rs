//! Narrowing a list of items or standings.

use jiff::Timestamp;
use owed_ledger::{Conversation, ConversationId, Item, Place, Standing};
use owed_store::Select;

use super::view::said_or_seen;

/// Words match anywhere, in any letter case.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Filter {
    pub conversation: Option<ConversationId>,
    /// Words of the folder's path.
    pub project: Option<String>,
    /// The project's name, exactly.
    pub project_name: Option<String>,
    pub agent: Option<String>,
    /// Every one of these words, in any order.
    pub text: Option<String>,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
}

impl Filter {
    pub(crate) fn select(&self) -> Select<'_> {
        self.conversation.as_ref().map_or(Select::All, Select::In)
    }

    pub(crate) fn narrows_projects(&self) -> bool {
        self.project.is_some() || self.project_name.is_some()
    }

    pub(crate) fn admits_project(&self, conversation: &Conversation) -> bool {
        mentions(
            [&conversation.folder, &conversation.repository].into_iter().flatten().map(String::as_str),
            self.project.as_deref(),
        ) && self.project_name.as_deref().is_none_or(|name| conversation.project() == Some(name))
    }

    pub(crate) fn admits_item(&self, item: &Item, conversation: &Conversation) -> bool {
        let own = [Some(&item.text), item.subject.as_ref()].into_iter().flatten();
        let texts = item.options.iter().map(|option| &option.text).chain(own).map(String::as_str);
        self.admits(conversation, &[&item.author.name, &item.holder.name], texts, &item.opened)
    }

    pub(crate) fn admits_standing(&self, standing: &Standing, conversation: &Conversation) -> bool {
        self.admits(conversation, &[&standing.author.name], [standing.text.as_str()], &standing.since)
    }

    fn admits<'a>(
        &self,
        conversation: &Conversation,
        parties: &[&str],
        texts: impl IntoIterator<Item = &'a str> + Clone,
        place: &Place,
    ) -> bool {
        let at = said_or_seen(place).0;
        self.admits_project(conversation)
            && mentions(parties.iter().copied().chain([conversation.format.name()]), self.agent.as_deref())
            && self
                .text
                .iter()
                .flat_map(|words| words.split_whitespace())
                .all(|word| mentions(texts.clone(), Some(word)))
            && self.since.is_none_or(|since| at >= since.as_microsecond())
            && self.until.is_none_or(|until| at <= until.as_microsecond())
    }
}

fn mentions<'a>(texts: impl IntoIterator<Item = &'a str>, words: Option<&str>) -> bool {
    words.map(str::to_lowercase).is_none_or(|words| texts.into_iter().any(|text| text.to_lowercase().contains(&words)))
}
