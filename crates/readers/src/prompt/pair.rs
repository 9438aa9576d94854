//! One ask and the turn that may answer it: which of its words bear on the ask, and which way they lean.

mod features;

use std::cell::OnceCell;

use itertools::Itertools;
use owed_ledger::{Intent, Item, ItemKind, Via};

use super::part::Part;
use crate::answer;
use crate::context::Context;
use crate::cues::Cue;
use crate::text::{Document, Keywords, option_key};

/// A yes or a choice comes within this many fragments. A later number belongs to a list of the person's own.
const OPENING_PARTS: usize = 3;
/// An older or superseded ask is only judged if the turn has this many of its keywords.
const LATE_KEYWORDS_MIN: usize = 2;

/// The person's turn, with what it takes to compare it with any ask.
pub(super) struct Prompt<'a> {
    document: &'a Document<'a>,
    parts: &'a [Part<'a>],
    /// The asks made since the last prompt, newest first.
    fresh: &'a [&'a Item],
    /// The latest open ask, if none is fresh. A yes still goes to it after the person has asked back and been answered.
    latest_open: Option<&'a Item>,
    said: Keywords,
    has_paste: bool,
    /// What the agent's whole reply was about.
    topic: OnceCell<Keywords>,
}

pub(super) struct Pair<'a> {
    pub(super) item: &'a Item,
    prompt: &'a Prompt<'a>,
    asked: Document<'a>,
    about: Keywords,
}

impl<'a> Prompt<'a> {
    pub(super) fn new(
        document: &'a Document,
        parts: &'a [Part],
        fresh: &'a [&'a Item],
        latest_open: Option<&'a Item>,
    ) -> Self {
        let said = Keywords::of_all(parts.iter().map(|part| part.words.text));
        let has_paste = owed_text::pastes(document.text).next().is_some();
        Self { document, parts, fresh, latest_open, said, has_paste, topic: OnceCell::new() }
    }

    fn numbered_parts(&self) -> usize {
        self.parts.iter().filter(|part| part.key().is_some()).count()
    }
}

impl<'a> Pair<'a> {
    /// `None` where nothing could tie the turn to the ask.
    pub(super) fn new(context: &Context, item: &'a Item, prompt: &'a Prompt) -> Option<Self> {
        let is_recent = item.is_open() && context.history.age(item) <= 2;
        if !is_recent && prompt.said.len() < LATE_KEYWORDS_MIN {
            return None;
        }
        let about = Keywords::of_item(item);
        let shared = prompt.said.shared(&about);
        if !is_recent && shared < LATE_KEYWORDS_MIN {
            return None;
        }
        let pair = Self { item, prompt, asked: Document::parse(&item.text), about };
        let is_all_numbered = prompt.numbered_parts() == prompt.parts.len();
        let is_skipped = is_all_numbered && shared == 0 && pair.own_key().is_some() && pair.numbered_part().is_none();
        let is_only_pasted = prompt.has_paste && prompt.parts.is_empty();
        (!is_skipped && (!is_only_pasted || pair.asks_to_be_given())).then_some(pair)
    }

    /// Whether it asks for a thing, such as a log, and not for a decision. Only then can a paste alone answer it.
    fn asks_to_be_given(&self) -> bool {
        let is_errand = self.item.kind == ItemKind::AskAction && self.item.via == Via::Prose;
        let is_decision =
            self.item.kind.is_offer_or_proposal() || !self.item.options.is_empty() || self.asked.has(Cue::WhatNext);
        !is_decision && (is_errand || self.asked.has(Cue::OpenQuestion) || self.asked.has(Cue::CanYou))
    }

    /// Whether a high score can only come from a paste, because the person's own words say neither yes nor no.
    pub(super) fn rests_on_paste(&self) -> bool {
        self.prompt.has_paste && self.stance().is_none()
    }

    /// The index of the fragment that answers, or `None` for the turn as a whole.
    pub(super) fn answering_part(&self) -> Option<usize> {
        let by_stance = || self.stance_part().filter(|_| self.is_meant());
        let first_statement = || self.position(|part| !part.is_question()).filter(|_| self.is_meant());
        (self.numbered_part().or_else(|| self.picking_part()).or_else(by_stance))
            .or_else(|| self.closest_part())
            .or_else(first_statement)
    }

    /// The yes, no or not now of the words that answer.
    pub(super) fn stance(&self) -> Option<Intent> {
        let index = self.answering_part()?;
        let part = &self.prompt.parts[index];
        let is_offer = self.item.kind.is_offer_or_proposal();
        let leaning = match part.intent {
            Intent::Disagree | Intent::Withdraw | Intent::Constrain => Some(Intent::Disagree),
            Intent::Defer | Intent::Redirect => Some(part.intent),
            _ => None,
        };
        // In "no, keep the old table" said late, the no is a fragment of its own.
        let before = || self.prompt.parts[index.checked_sub(1)?].stance.filter(|_| part.key().is_none());
        let picks = || (!self.picks(part).is_empty() && leaning.is_none()).then_some(Intent::Approve);
        let is_bare = part.keywords.shared(&self.about) == 0 && self.numbered_part().is_none();
        let own = part.stance_on(&self.about).filter(|_| self.is_meant() || !is_bare);
        own.or_else(picks).or(leaning.filter(|_| is_offer)).or_else(|| before().filter(|_| is_offer))
    }

    /// The keys of the options that the turn picks, by key or by their words.
    pub(super) fn chosen(&self) -> Vec<String> {
        let Some(part) = self.answering_part().map(|index| &self.prompt.parts[index]) else { return Vec::new() };
        let picks = self.picks(part);
        if !picks.is_empty() || self.prompt.document.has(Cue::Every) {
            return picks;
        }
        self.option_named(&part.keywords).or_else(|| self.option_named(&self.prompt.said)).into_iter().collect()
    }

    /// Whether the turn is aimed at this ask, by its place, its number or its words. Nothing else can be a yes to it.
    pub(super) fn is_singled_out(&self) -> bool {
        self.is_meant() || self.numbered_part().is_some() || self.closest_part().is_some()
    }

    /// Whether some words could be pointed to as the yes. A score alone, however high, agrees to nothing.
    pub(super) fn has_words_for_yes(&self) -> bool {
        let takes_it_up = |part: &Part| {
            let says_yes = part.stance == Some(Intent::Approve) || part.words.text.starts_with('👍');
            says_yes || part.words.has(Cue::Lets) || part.keywords.shared(&self.about) > 0
        };
        self.answering_part().is_some_and(|index| takes_it_up(&self.prompt.parts[index])) || !self.chosen().is_empty()
    }

    /// Whether the ask was what to do next, and the turn gives an order.
    pub(super) fn says_what_next(&self) -> bool {
        let orders = self.prompt.parts.first().is_some_and(|first| first.intent == Intent::Delegate);
        orders && self.is_meant() && self.asked.has(Cue::WhatNext) && self.item.kind == ItemKind::Clarify
    }

    /// Whether the turn has this ask's number, with a yes and nothing else after it.
    pub(super) fn is_yes_by_number(&self) -> bool {
        let part = self.numbered_part().map(|index| &self.prompt.parts[index]);
        part.is_some_and(|part| part.stance == Some(Intent::Approve) && answer::is_bare(&part.words))
    }

    pub(super) fn is_asked_back(&self) -> bool {
        let opens_with_question = self.prompt.parts.first().is_some_and(Part::is_question);
        opens_with_question && self.place().is_some() && !self.turns_aside()
    }

    /// Whether the turn is nothing but questions, to an ask that no question could answer.
    pub(super) fn is_only_asked_back(&self) -> bool {
        let only_asks = self.prompt.parts.iter().all(|part| part.is_question() && part.stance.is_none());
        only_asks && self.is_asked_back() && self.item.kind == ItemKind::Offer && !self.asked.has(Cue::WhatNext)
    }

    /// Its place among the fresh asks, from the newest.
    fn place(&self) -> Option<usize> {
        self.prompt.fresh.iter().position(|item| item.id == self.item.id)
    }

    /// Whether a bare yes would be meant for this ask.
    fn is_meant(&self) -> bool {
        let Some(foremost) = answer::foremost(self.prompt.fresh).or(self.prompt.latest_open) else { return false };
        let is_beside = foremost.opened.position == self.item.opened.position;
        let is_foremost = foremost.id == self.item.id || answer::are_offered_together(foremost, self.item);
        self.own_key().is_none() && (is_foremost || (is_beside && self.prompt.document.has(Cue::Every)))
    }

    /// What the turn would call this ask, if it goes through the asks by number.
    fn own_key(&self) -> Option<String> {
        let (fresh, parts) = (self.prompt.fresh, self.prompt.parts);
        let number = fresh.len() - self.place().filter(|_| fresh.len() > 1)?;
        let is_letter = |key: &str| key.starts_with(char::is_alphabetic);
        let is_used = |own: &String| parts.iter().filter_map(Part::key).any(|key| is_letter(key) == is_letter(own));
        let own = self.asked.lines.first()?.key.clone().filter(is_used);
        own.or((self.prompt.numbered_parts() == fresh.len()).then(|| number.to_string()))
    }

    fn numbered_part(&self) -> Option<usize> {
        let key = self.own_key()?;
        self.position(|part| part.key() == Some(&key))
    }

    fn picks(&self, part: &Part) -> Vec<String> {
        match part.key() {
            Some(key) if self.own_key().is_none() && self.prompt.numbered_parts() <= 2 => {
                self.item.options.iter().map(|option| option.key.clone()).filter(|own| own == key).collect()
            }
            _ if part.is_question() || (part.key().is_some() && self.own_key().is_none()) => Vec::new(),
            _ => answer::chosen(&part.words, self.item),
        }
    }

    fn picking_part(&self) -> Option<usize> {
        let is_in_view = self.place().is_some() || self.is_meant();
        self.position(|part| !self.picks(part).is_empty()).filter(|&index| index < OPENING_PARTS && is_in_view)
    }

    fn stance_part(&self) -> Option<usize> {
        let parts = self.prompt.parts;
        let is_only_okay = |part: &Part| part.words.has(Cue::Okay) && !part.words.has(Cue::Yes) && parts.len() > 1;
        let is_list_entry = |part: &Part| part.key().is_some() && self.prompt.numbered_parts() > 2;
        let takes_stance =
            |part: &Part| part.stance_on(&self.about).is_some() && !is_only_okay(part) && !is_list_entry(part);
        self.position(takes_stance).filter(|&index| index < 2)
    }

    /// The statement that has the most of the ask's words.
    fn closest_part(&self) -> Option<usize> {
        let shared = |part: &Part| if part.is_question() { 0 } else { part.keywords.shared(&self.about) };
        let most = self.prompt.parts.iter().map(shared).max().filter(|&most| most > 0)?;
        self.position(|part| shared(part) == most)
    }

    /// Whether the turn opens with a number or a letter, whether or not options were laid out as a list.
    fn opens_with_key(&self) -> bool {
        let Prompt { document, parts, .. } = self.prompt;
        let is_alone = option_key(document.text.trim().trim_end_matches(['.', ')'])).is_some();
        let in_passing = |first: &Part| {
            let keys = first.words.sentences.first().map(|sentence| answer::keys(&first.words, sentence));
            !first.is_question() && keys.is_some_and(|keys| !keys.is_empty())
        };
        is_alone || parts.first().is_some_and(|first| first.key().is_some() || in_passing(first))
    }

    fn turns_aside(&self) -> bool {
        self.prompt.parts.first().is_some_and(|first| first.words.has(Cue::Aside))
    }

    fn position(&self, fits: impl Fn(&Part) -> bool) -> Option<usize> {
        self.prompt.parts.iter().position(fits)
    }

    /// The key of the one option that has the most words in common with these.
    fn option_named(&self, keywords: &Keywords) -> Option<String> {
        let shared = self.item.options.iter().map(|option| (option, Keywords::of(&option.text).shared(keywords)));
        let best = shared.filter(|&(_, count)| count > 0).max_set_by_key(|&(_, count)| count);
        best.into_iter().exactly_one().ok().map(|(option, _)| option.key.clone())
    }
}
