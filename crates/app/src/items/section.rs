//! The list's sections, and the part of each that fits on a screen.

use std::collections::HashMap;

use jiff::SignedDuration;
use owed_ledger::{ConversationId, SaidAt, Side};

use super::order::{grouped, rank};
use super::view::ItemView;

/// An excerpt shows no more than this of each side, and of each conversation within it.
pub const EXCERPT_ITEMS_MAX: usize = 7;
const EXCERPT_ITEMS_PER_CONVERSATION_MAX: usize = 3;
/// Counted back from the newest item rather than from today, so that a holiday does not empty the list.
const EXCERPT_SPAN: SignedDuration = SignedDuration::from_hours(30 * 24);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Section {
    Listed(Side),
    /// Settled, snoozed, or never worth raising. Such an item waits on nobody.
    Unlisted,
}

/// The part of a section that fits on a screen.
#[derive(Debug)]
pub struct Excerpt<'a> {
    /// By conversation, the gravest first; within one, in the order they were said.
    pub conversations: Vec<Vec<&'a ItemView>>,
    pub left_out: usize,
}

impl Section {
    pub const ALL: [Self; 3] = [Self::Listed(Side::Person), Self::Listed(Side::Agent), Self::Unlisted];

    pub fn of(item: &ItemView) -> Self {
        if item.listed_for_owner { Self::Listed(item.waits_on) } else { Self::Unlisted }
    }
}

impl<'a> Excerpt<'a> {
    /// The gravest of the recent `items`.
    pub fn short(items: &'a [ItemView], section: Section) -> Self {
        let oldest = items
            .iter()
            .filter(|item| !item.is_misdated())
            .map(|item| item.order.0)
            .max()
            .map(|newest| SaidAt(newest.0 - EXCERPT_SPAN.as_micros() as i64));
        Self::select(items, section, |item, shown, shown_of_its_conversation| {
            shown < EXCERPT_ITEMS_MAX
                && shown_of_its_conversation < EXCERPT_ITEMS_PER_CONVERSATION_MAX
                && Some(item.order.0) >= oldest
        })
    }

    /// The gravest `count` of `items`.
    pub fn first(items: &'a [ItemView], section: Section, count: usize) -> Self {
        Self::select(items, section, |_, shown, _| shown < count)
    }

    pub fn full(items: &'a [ItemView], section: Section) -> Self {
        Self::select(items, section, |_, _, _| true)
    }

    fn select(items: &'a [ItemView], section: Section, fits: impl Fn(&ItemView, usize, usize) -> bool) -> Self {
        let mut candidates: Vec<&ItemView> = items.iter().filter(|item| Section::of(item) == section).collect();
        let count = candidates.len();
        candidates.sort_by_cached_key(|item| rank(item));
        let (mut counts, mut shown) = (HashMap::<&ConversationId, usize>::new(), Vec::new());
        for item in candidates {
            let of_its_conversation = counts.entry(&item.conversation).or_default();
            if fits(item, shown.len(), *of_its_conversation) {
                *of_its_conversation += 1;
                shown.push(item);
            }
        }
        Self { left_out: count - shown.len(), conversations: grouped(shown) }
    }
}
