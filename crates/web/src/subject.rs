//! The item that a notice is about. The page shows no ids, so it is named by its words.

use owed_app::{items, words};
use owed_engine::Engine;
use owed_ledger::{ItemId, clip, one_line};

use crate::page::Notice;
use crate::problem::Problem;

const WORDS_CHARS_MAX: usize = 90;

pub(crate) struct Subject {
    id: ItemId,
    words: String,
}

impl Subject {
    /// `None` if the id is not an item's.
    pub(crate) fn find(engine: &Engine, id: &str) -> Option<Self> {
        let held = engine.find_item(id).ok()?.held;
        let item = items::ItemView::new(held.value, &held.conversation, engine.said_now());
        let words = words::words(&item);
        Some(Self { id: item.id, words: clip(&one_line(&words), WORDS_CHARS_MAX) })
    }

    pub(crate) fn name_in(&self, outcome: Result<Notice, Problem>) -> Result<Notice, Problem> {
        let subject = self.words.clone();
        match outcome {
            Ok(notice) => Ok(Notice { hint: self.without_id(&notice.hint), subject, ..notice }),
            Err(problem) => Err(Problem { message: self.without_id(&problem.message), subject, ..problem }),
        }
    }

    /// A command between backticks still needs the id.
    fn without_id(&self, text: &str) -> String {
        let part = |(index, part): (usize, &str)| match index % 2 {
            0 => part.replace(&self.id.short(), "this"),
            _ => part.to_owned(),
        };
        text.split('`').enumerate().map(part).collect::<Vec<_>>().join("`")
    }
}

/// `command` is what was undone: a verb, and then the ids of its items if it has any.
pub(crate) fn undone(engine: &Engine, command: &str) -> Notice {
    let (verb, ids) = command.split_once(' ').unwrap_or((command, ""));
    let subjects: Option<Vec<_>> = ids.split(' ').map(|id| Some(Subject::find(engine, id)?.words)).collect();
    let message = match (verb, &subjects) {
        ("close", Some(_)) => "undone: it is no longer answered or done",
        ("dismiss", _) => "undone: it is no longer dismissed",
        ("snooze", _) => "undone: it is no longer snoozed",
        ("reopen", _) => "undone: it is out of the inbox again",
        ("correct", _) => "undone: your correction no longer holds",
        _ => &format!("undone: {command}"),
    };
    Notice { message: message.to_owned(), subject: subjects.unwrap_or_default().join(" · "), ..Notice::default() }
}
