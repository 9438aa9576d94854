//! Opens a book from what the store has of its conversation.

use itertools::Itertools;
use owed_ledger::{AsOf, Conversation, ConversationId, Turn, uncut_turns};
use owed_store::{Caches, Head, Update};

use super::checkpoint::{Checkpoint, Saved};
use super::tail::Tail;
use super::{Book, Start};
use crate::records::About;
use crate::repository::with_repository;
use crate::{Engine, Result, refusals};

refusals! {
    enum OpenRefusal {
        Barred { id: ConversationId } => "owed keeps nothing of the conversation {id}",
            "it was forgotten, or its folder is under `exclude` in the settings";
    }
}

impl<'a> Book<'a> {
    /// Opens the conversation, or starts it. `about` replaces what was known of it.
    pub(crate) fn open(engine: &'a Engine, about: &Conversation) -> Result<Self> {
        let stored = {
            let store = engine.store();
            match store.head(&about.id)? {
                Some(head) => Some((head, Checkpoint::load(&store, &about.id)?)),
                None => None,
            }
        };
        match stored {
            Some((head, saved)) => Self::reopen(engine, about, head, saved),
            None if engine.is_barred(about)? => Err(OpenRefusal::Barred { id: about.id.clone() }.into()),
            None => {
                let mut book = Self::blank(engine, with_repository(about.clone()), 0);
                (book.is_new, book.start) = (true, Start::Checkpoint(Box::new(Checkpoint::new(about))));
                book.append(&About(book.about.clone()))?;
                Ok(book)
            }
        }
    }

    fn reopen(engine: &'a Engine, about: &Conversation, head: Head, saved: Option<Saved>) -> Result<Self> {
        let history = engine.own_history(&about.id);
        let is_read_alike = head.caches == Caches::ReadBy(owed_readers::VERSION);
        let elsewhere = if is_read_alike { head.elsewhere } else { engine.survey(&about.id, AsOf::LATEST.recorded)? };
        // The head may show another store's recording, whose title is no news for ours.
        let is_head_ours = is_read_alike && elsewhere.is_none();
        let is_news = *about != head.conversation;
        let known = if is_head_ours { head.conversation } else { history.about()?.unwrap_or_else(|| about.clone()) };
        let mut book = Self::blank(engine, completed(if is_news { about } else { &known }, &known), head.revision);
        (book.elsewhere, book.verdicts) = (elsewhere, history.verdicts()?);
        if !is_read_alike && elsewhere.is_none() {
            book.about = with_repository(book.about);
        }
        if book.about != known {
            book.append(&About(book.about.clone()))?;
        }
        let Some(Saved { checkpoint, tail }) = saved else {
            let turns: Vec<_> =
                history.each_turn()?.map_ok(|(turn, recorded)| (turn.into_outline(), recorded)).try_collect()?;
            let confirmed = turns.iter().map(|(turn, _)| turn).filter(|turn| !turn.provisional);
            uncut_turns(confirmed).into_iter().for_each(|(_, turn)| book.update.confirm_turn(&turn.id));
            return Ok(Self { tail: Tail::of(turns), ..book });
        };
        let holds = is_read_alike
            && known.attendance == book.about.attendance
            // Where another recording leads, the caches do not follow from our checkpoint.
            && elsewhere.is_none_or(|elsewhere| !elsewhere.leads)
            // A provisional rewind or cut has changed the checkpoint, and may not last.
            && !tail.turns().any(Turn::undoes);
        let start = checkpoint.filter(|_| holds).map(Box::new).map_or(Start::FirstTurn, Start::Checkpoint);
        Ok(Self { start, tail, ..book })
    }

    fn blank(engine: &'a Engine, about: Conversation, revision: i64) -> Self {
        let recorded = engine.recorded_now();
        Self {
            engine,
            update: Update::new(about.id.clone(), revision, recorded),
            about,
            is_new: false,
            elsewhere: None,
            recorded,
            start: Start::FirstTurn,
            tail: Tail::default(),
            confirmed: Vec::new(),
            turns_changed: false,
            commands: Vec::new(),
            verdicts: Vec::new(),
            reviews: Vec::new(),
            undone: Vec::new(),
        }
    }
}

/// A second file of one conversation may say less about it than the first.
fn completed(about: &Conversation, known: &Conversation) -> Conversation {
    Conversation {
        folder: known.folder.clone().or_else(|| about.folder.clone()),
        title: about.title.clone().or_else(|| known.title.clone()),
        branch: about.branch.clone().or_else(|| known.branch.clone()),
        repository: about.repository.clone().or_else(|| known.repository.clone()),
        parent: about.parent.clone().or_else(|| known.parent.clone()),
        ..about.clone()
    }
}
