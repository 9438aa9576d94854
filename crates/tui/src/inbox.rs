//! All that is on the screen.

use std::collections::HashMap;
use std::time::Instant;

use owed_app::inbox;
use owed_app::items::{self, Query, Section, TurnView};
use owed_engine::Result;
use owed_ledger::{ActId, ItemId, Side};
use tui_input::Input;

use crate::Setting;
use crate::cards::Cards;
use crate::shelf::Shelf;

const PREVIEWED_CONVERSATIONS: usize = 50;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Tab {
    #[default]
    Inbox,
    Agents,
    Digest,
    Search,
}

/// Where the keys go.
#[derive(Default)]
pub(crate) enum Mode {
    #[default]
    List,
    /// `version` is that of the item when the reply was begun.
    Reply {
        version: String,
    },
    Search,
    Help,
}

#[derive(Default)]
pub(crate) struct Inbox {
    pub(crate) tab: Tab,
    pub(crate) mode: Mode,
    pub(crate) cards: Cards,
    /// How many more items wait on the person than have been read so far.
    pub(crate) unread: usize,
    /// The open tab's, unless that is the inbox.
    pub(crate) shelf: Shelf,
    /// The turns around the item under the cursor.
    pub(crate) context: Option<(ItemId, Vec<TurnView>)>,
    /// How many lines the person has scrolled the right side from where it opens.
    pub(crate) scrolled: isize,
    pub(crate) search: Input,
    pub(crate) drafts: HashMap<ItemId, Input>,
    /// The changes made here, the latest last, each with its item.
    pub(crate) changes: Vec<(ActId, ItemId)>,
    pub(crate) notice: Option<Notice>,
    pub(crate) warnings: Vec<String>,
    /// The person has pressed a key, so new items must not move the others.
    pub(crate) is_in_use: bool,
    /// When the person last typed a letter that was meant as no key.
    pub(crate) strayed_at: Option<Instant>,
}

pub(crate) struct Notice {
    pub(crate) text: String,
    pub(crate) is_refusal: bool,
}

impl Tab {
    pub(crate) const ALL: [(Self, &str); 4] =
        [(Self::Inbox, "Inbox"), (Self::Agents, "Agents"), (Self::Digest, "Digest"), (Self::Search, "Search")];

    pub(crate) fn turned(self, steps: usize) -> Self {
        Self::ALL[(self as usize + steps) % Self::ALL.len()].0
    }
}

impl Inbox {
    /// Reads the start of the list, which is enough for the first screen.
    pub(crate) fn preview(&mut self, setting: &Setting, now: Instant) -> Result<()> {
        let list = items::foremost(setting.engine, &Query::default(), PREVIEWED_CONVERSATIONS)?;
        let read = list.items.iter().filter(|item| item.awaits_you()).count();
        self.unread = list.count(Section::Listed(Side::Person)).saturating_sub(read);
        self.cards.update(items::in_order(list.items), true, now);
        Ok(())
    }

    /// Reads the store again.
    pub(crate) fn reload(&mut self, setting: &Setting, now: Instant) -> Result<()> {
        self.cards.update(items::in_order(items::list(setting.engine, &Query::default())?), !self.is_in_use, now);
        (self.context, self.unread) = (None, 0);
        self.shelf.replace(match self.tab {
            Tab::Inbox => Shelf::default(),
            Tab::Agents => Shelf::agents(setting)?,
            Tab::Digest => Shelf::digest(setting)?,
            Tab::Search => Shelf::found(setting, self.search.value())?,
        });
        Ok(())
    }

    pub(crate) fn load_context(&mut self, setting: &Setting) {
        let id = self.cards.selected().map(|card| card.item.id).filter(|_| self.tab == Tab::Inbox);
        if let Some(id) = id.filter(|&id| self.context.as_ref().is_none_or(|(loaded, _)| *loaded != id)) {
            // The item may just have been forgotten, and is then shown without its turns.
            let turns = inbox::show(setting.engine, &id.to_string()).map(|detail| detail.turns).unwrap_or_default();
            self.context = Some((id, turns));
        }
    }

    pub(crate) fn tell(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice { text: text.into(), is_refusal: false });
    }

    pub(crate) fn refuse(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice { text: text.into(), is_refusal: true });
    }

    pub(crate) fn report(&mut self, result: Result<()>) {
        if let Err(error) = result {
            self.refuse(error.with_hint());
        }
    }
}
