//! Settling the item under the cursor, and taking that back.

use std::time::Instant;

use jiff::SignedDuration;
use owed_app::environment::Caller;
use owed_app::items::ItemView;
use owed_app::run::{self, Answerer, Reply};
use owed_app::settle::{self, Response, Undone, Verb};
use owed_app::words;
use owed_engine::Result;
use owed_ledger::{ItemKind, clip, one_line};

use crate::Setting;
use crate::inbox::Inbox;

const SNOOZE: SignedDuration = SignedDuration::from_hours(24);
const NAME_CHARS_MAX: usize = 40;

pub(crate) enum Action {
    Yes,
    No,
    /// Counted from 0.
    Choose(usize),
    /// The words, and the item's version when they were begun.
    Reply(String, String),
    Done,
    Snooze,
    Dismiss,
}

/// The keys that the item takes, each with what it does.
pub(crate) fn offered(item: &ItemView) -> Vec<(String, &'static str)> {
    let options = match item.options.len().min(9) {
        0 | 1 => "1".to_owned(),
        count => format!("1-{count}"),
    };
    let keys = [
        ("y", "yes", Action::Yes),
        ("n", "no", Action::No),
        (&options, "choose", Action::Choose(0)),
        ("r", "reply", Action::Reply(String::new(), String::new())),
        ("e", "done", Action::Done),
        ("s", "snooze", Action::Snooze),
        ("d", "dismiss", Action::Dismiss),
    ];
    keys.into_iter().filter(|(.., action)| action.fits(item)).map(|(key, name, _)| (key.to_owned(), name)).collect()
}

impl Action {
    pub(crate) fn fits(&self, item: &ItemView) -> bool {
        match self {
            Self::Yes | Self::No if is_runs(item) => run::takes_yes_or_no(&item.text),
            Self::Reply(..) if is_runs(item) => true,
            Self::Yes | Self::No => item.takes_yes_or_no(),
            Self::Choose(index) => item.takes_words() && *index < item.options.len(),
            Self::Reply(..) => item.takes_words(),
            Self::Done => item.can_be_done(),
            Self::Snooze => true,
            Self::Dismiss => !item.kind.is_gate(),
        }
    }

    /// Whether an agent hears of it, which undo cannot take back.
    fn is_sent(&self) -> bool {
        matches!(self, Self::Yes | Self::No | Self::Choose(_))
    }

    /// Says what was done, and what became of an answer.
    fn carry_out(
        &self,
        item: &ItemView,
        Setting { engine, agents, environment, .. }: &Setting,
    ) -> Result<(String, String)> {
        let id = item.id.to_string();
        let seen = if let Self::Reply(_, version) = self { version.clone() } else { item.version() };
        settle::check_item_is_as_seen(engine, &id, &seen)?;
        let answer = |response, words: &str, done: String| {
            if is_runs(item) {
                let agrees = matches!(self, Self::Yes | Self::No).then_some(matches!(self, Self::Yes));
                run::answer_run(engine, &id, Reply { agrees, words }, Answerer::Caller(Caller::Person), environment)?;
                return Ok((done, "`owed run status` shows where the run stands.".to_owned()));
            }
            let sent = settle::answer(engine, agents, &id, response, words)?;
            Ok((done, sent.delivery.map(|delivery| delivery.text).unwrap_or_default()))
        };
        let settle = |verb, done: &str| {
            settle::settle(engine, std::slice::from_ref(&id), &verb, Caller::Person)
                .map(|_| (done.to_owned(), String::new()))
        };
        match self {
            Self::Yes => answer(Response::Yes, "", "Yes to".to_owned()),
            Self::No => answer(Response::No, "", "No to".to_owned()),
            Self::Choose(index) => {
                let key = &item.options[*index].key;
                answer(Response::Option(key.clone()), "", format!("Option {key} for"))
            }
            // The words may name several options.
            Self::Reply(words, _) if item.multi_select => {
                let sent = settle::answer_typed(engine, agents, &id, words, Caller::Person)?;
                Ok(("Answered".to_owned(), sent.delivery.map(|delivery| delivery.text).unwrap_or_default()))
            }
            Self::Reply(words, _) => answer(Response::Words, words, "Answered".to_owned()),
            Self::Done => settle(Verb::Close { answer: None, chosen: Vec::new(), note: None }, "Done:"),
            Self::Snooze => settle(Verb::Snooze(engine.now() + SNOOZE), "Snoozed for a day:"),
            Self::Dismiss => settle(Verb::Dismiss, "Dismissed"),
        }
    }
}

impl Inbox {
    /// `now` is when the key was read. Says whether the item was settled.
    pub(crate) fn act(&mut self, action: &Action, setting: &Setting, now: Instant) -> bool {
        let Some(card) = self.cards.selected() else { return false };
        let item = card.item.clone();
        let outcome = match () {
            () if card.is_gone => Err("That was settled elsewhere, so nothing was done. Move on with j.".to_owned()),
            () if !action.fits(&item) => Err(why_not(&item)),
            () if action.is_sent() && self.cards.was_just_changed(now) => {
                Err("This item has only just come up, so nothing was sent. Press again if you mean it.".to_owned())
            }
            () => action.carry_out(&item, setting).map_err(|error| error.with_hint()),
        };
        match &outcome {
            Ok((done, delivery)) => {
                // An answer to a run cannot be undone, and undo must not reach past it.
                match settle::latest_change(setting.engine).ok().flatten().filter(|_| !is_runs(&item)) {
                    Some(change) => self.changes.push((change, item.id)),
                    None => self.changes.clear(),
                }
                // Sending may have taken a while, and keys pressed meanwhile were not meant for the next item.
                self.cards.remove_selected(Instant::now());
                self.scrolled = 0;
                self.tell(format!("{done} “{}”. {delivery}", name(&item)));
            }
            Err(refusal) => self.refuse(refusal),
        }
        outcome.is_ok()
    }

    /// Takes back only what was done here, so that it never reaches an older change that the person does not see.
    pub(crate) fn undo(&mut self, setting: &Setting, now: Instant) -> Result<()> {
        let Some((change, item)) = self.changes.pop() else {
            self.refuse("Nothing done here can be undone. `owed undo` takes back earlier changes.");
            return Ok(());
        };
        let Undone { already_sent, .. } = settle::undo_change(setting.engine, change)?;
        self.reload(setting, now)?;
        self.cards.show_all(Some(item));
        let back = self.cards.selected().map(|card| name(&card.item)).unwrap_or_default();
        self.tell(format!("Undone: “{back}” is back. {}", if already_sent { Undone::ALREADY_SENT } else { "" }));
        Ok(())
    }
}

fn is_runs(item: &ItemView) -> bool {
    item.kind == ItemKind::Reservation && item.awaits_you()
}

fn name(item: &ItemView) -> String {
    clip(&one_line(&words::words(item)), NAME_CHARS_MAX)
}

pub(crate) fn why_not(item: &ItemView) -> String {
    let keys: Vec<String> = offered(item).into_iter().map(|(key, name)| format!("{key} {name}")).collect();
    match item.kind {
        ItemKind::Claim => "This is answered with its whole round, in `owed vet`.".to_owned(),
        _ => format!("That key does not fit this item. It takes: {}.", keys.join(", ")),
    }
}
