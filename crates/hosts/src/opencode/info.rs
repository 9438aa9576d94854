//! What the database and an export both say of a session.

use owed_ledger::{Attendance, Conversation, ConversationId, Format};
use owed_transcripts::json::{List, Object, Raw, Str};
use owed_transcripts::text;
use serde::Deserialize;

pub(super) const NAME: Format = Format::named("opencode");

/// What OpenCode calls a session until the model has named it.
const PLACEHOLDER_TITLES: [&str; 2] = ["New session - ", "Child session - "];

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Info<'a> {
    #[serde(borrow)]
    pub(super) id: Str<'a>,
    #[serde(rename = "parentID")]
    pub(super) parent: Str<'a>,
    pub(super) title: Str<'a>,
    pub(super) directory: Str<'a>,
    pub(super) location: Raw<'a>,
    pub(super) permission: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Rule<'a> {
    #[serde(borrow)]
    permission: Str<'a>,
    action: Str<'a>,
}

impl Info<'_> {
    pub(super) fn conversation(&self) -> Conversation {
        let parent = self.parent.filled().map(|parent| ConversationId(text::name(parent)));
        // `opencode run` forbids the model to ask, since nobody would answer.
        let rules: List<Object<Rule>> = self.permission.get();
        let is_scripted = rules.objects().any(|rule| rule.permission == "question" && rule.action == "deny");
        let is_given = |title: &&str| !PLACEHOLDER_TITLES.iter().any(|placeholder| title.starts_with(placeholder));
        Conversation {
            id: ConversationId(text::name(&self.id)),
            format: NAME,
            folder: self.directory.filled().or(self.location.object::<Info>().directory.filled()).map(text::name),
            title: self.title.filled().filter(is_given).map(text::name),
            attendance: match parent {
                Some(_) => Attendance::Subagent,
                None if is_scripted => Attendance::Headless,
                None => Attendance::Attended,
            },
            parent,
            branch: None,
            repository: None,
        }
    }
}
