//! OpenCode: a database of sessions, and the export of one. Version 1 has messages with parts, version 2 flat ones.

use owed_ledger::{Attendance, Conversation, ConversationId, Format};
use serde::Deserialize;

use self::session::Session;
use crate::batch::Sink;
use crate::json::{self, List, Object, Raw, Str};
use crate::{SkipReason, text};

pub(crate) mod database;
mod session;
mod tools;

/// What OpenCode calls a session until the model has named it.
const PLACEHOLDER_TITLES: [&str; 2] = ["New session - ", "Child session - "];

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Export<'a> {
    #[serde(borrow)]
    info: Raw<'a>,
    messages: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Info<'a> {
    #[serde(borrow)]
    id: Str<'a>,
    #[serde(rename = "parentID")]
    parent: Str<'a>,
    title: Str<'a>,
    directory: Str<'a>,
    location: Raw<'a>,
    permission: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Rule<'a> {
    #[serde(borrow)]
    permission: Str<'a>,
    action: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Exported<'a> {
    #[serde(borrow)]
    info: Raw<'a>,
    parts: List<Raw<'a>>,
}

pub(crate) fn read_export(export: &Export, sink: &mut Sink) -> Result<(), SkipReason> {
    let info: Info = export.info.object();
    info.id.filled().ok_or(SkipReason::MissingId)?;
    let mut session = Session::new(info.conversation());
    let outcome = json::each_element(export.messages, |message| {
        let Exported { info, parts } = message.object();
        session.read(&if info.is_present() { info } else { message }.object(), &parts.0, sink)
    });
    session.finish(sink);
    outcome
}

impl Info<'_> {
    fn conversation(&self) -> Conversation {
        let parent = self.parent.filled().map(|parent| ConversationId(text::name(parent)));
        // `opencode run` forbids the model to ask, since nobody would answer.
        let rules: List<Object<Rule>> = self.permission.get();
        let is_scripted = rules.objects().any(|rule| rule.permission == "question" && rule.action == "deny");
        let is_given = |title: &&str| !PLACEHOLDER_TITLES.iter().any(|placeholder| title.starts_with(placeholder));
        Conversation {
            id: ConversationId(text::name(&self.id)),
            format: Format::OpenCode,
            folder: self.directory.filled().or(self.location.object::<Info>().directory.filled()).map(text::name),
            title: self.title.filled().filter(is_given).map(text::name),
            attendance: match parent {
                Some(_) => Attendance::Subagent,
                None if is_scripted => Attendance::Headless,
                None => Attendance::Attended,
            },
            parent,
        }
    }
}
