//! The person's corrections of a reading, and the storing of any verdict on a turn.

use std::collections::BTreeSet;

use owed_ledger::{
    AsOf, ConversationId, Effect, Fragment, Intent, Item, ItemId, ItemKind, Ledger, ReadBy, Reading, Side, Turn, TurnId,
};
use serde::Serialize;

use crate::records::Verdict;
use crate::show::Found;
use crate::{App, Caller, Error, EvidenceView, ItemView, Result};

#[derive(Debug, Clone)]
pub enum Correction {
    /// The turn that closed the item did not settle it.
    Unanswered { item: String },
    /// The turn with this number settled the item.
    AnsweredBy { item: String, number: u32, intent: Option<Intent> },
    /// The words that opened the item meant something else.
    Means { item: String, intent: Intent },
    /// These words, where they were last said, have this intent.
    Quote { words: String, intent: Intent },
}

/// How things stand once the conversation has been read again.
#[derive(Debug, Serialize)]
pub struct Corrected {
    /// Those that the corrected turn bears on.
    pub items: Vec<ItemView>,
    /// The item that was named, if its words now open none.
    pub removed: Option<ItemId>,
    /// The item that was said to be unanswered, if something else now closes it.
    #[serde(skip)]
    pub(crate) closed_instead: Option<(ItemId, EvidenceView)>,
}

/// One turn's present reading, to be edited and stored as the person's.
struct Draft {
    turn: Turn,
    fragments: Vec<(ItemId, Fragment)>,
    conversations: BTreeSet<ConversationId>,
}

impl App {
    /// Stores the corrected reading, and reads the conversation again.
    pub fn correct(&self, correction: &Correction, caller: Caller) -> Result<Corrected> {
        let (draft, item, must_close) = match correction {
            Correction::Unanswered { item } => self.unanswered(self.find(item)?)?,
            Correction::AnsweredBy { item, number, intent } => self.answered_by(self.find(item)?, *number, *intent)?,
            Correction::Means { item, intent } => self.means(self.find(item)?, *intent)?,
            Correction::Quote { words, intent } => (self.quoted(words, *intent)?, None, false),
        };
        let unanswered = item.filter(|_| matches!(correction, Correction::Unanswered { .. }));
        let puts_words_in_their_mouth = draft.turn.origin.is_prompt() && unanswered.is_none();
        if puts_words_in_their_mouth && caller != Caller::Person {
            return Err(Error::refused("only the person can say what their own words meant", "run this at a terminal"));
        }
        let closes = |ledger: &Ledger| {
            let closing = item.and_then(|id| ledger.item(id)?.closing());
            closing.is_some_and(|closing| closing.at.turn.as_ref() == Some(&draft.turn.id))
        };
        let check = |ledgers: &[Ledger]| match (ledgers.iter().any(closes), unanswered) {
            (true, Some(id)) => Err(Error::refused(
                format!("the host itself recorded how {} ended, so there is no reading to correct", id.short()),
                format!("`owed reopen {}` puts it back on the list", id.short()),
            )),
            (false, _) if must_close => Err(Error::refused(
                "that turn cannot close the item",
                "it must follow the item and be its holder's; undo an earlier closing with --unanswered first",
            )),
            _ => Ok(()),
        };
        let fragments = draft.fragments.iter().map(|(_, fragment)| fragment.clone()).collect();
        let reading = Reading { fragments, pointers: Vec::new(), by: ReadBy::Person };
        let summary = item.map_or_else(|| "correct --quote".to_owned(), |id| format!("correct {}", id.short()));
        let verdict = Verdict { id: self.new_id(&summary), summary, turn: draft.turn.id.clone(), reading };
        self.amend(&draft.conversations, |book| book.judge(verdict.clone()), check)?;
        let items = self.items_of_turn(&draft.conversations, &draft.turn.id, item)?;
        let removed = item.filter(|id| matches!(self.find(&id.to_string()), Err(Error::NoSuchItem(_))));
        Ok(Corrected { items, removed, closed_instead: unanswered.and_then(|id| Some((id, self.closing_of(id)?))) })
    }

    fn closing_of(&self, id: ItemId) -> Option<EvidenceView> {
        let item = self.find(&id.to_string()).ok()?.held.value;
        item.closing()?;
        item.evidence.into_iter().rfind(|evidence| matches!(evidence.effect, Effect::Closed(_))).map(EvidenceView::new)
    }

    fn unanswered(&self, found: Found) -> Result<(Draft, Option<ItemId>, bool)> {
        let item = &found.held.value;
        let Some(closing) = item.closing().filter(|closing| closing.at.turn.is_some()) else {
            let id = item.id.short();
            let hint = match item.is_listed(self.said_now()) {
                true => "it is open and on the list, so nothing more is needed".to_owned(),
                false => format!("`owed reopen {id}` puts it back on the list"),
            };
            return Err(Error::refused(format!("no turn closed {id}"), hint));
        };
        let mut draft = self.draft(&found, closing.at.position)?;
        draft.fragments.iter_mut().for_each(|(_, fragment)| fragment.answers.retain(|&id| id != item.id));
        Ok((draft, Some(item.id), false))
    }

    fn answered_by(&self, found: Found, number: u32, intent: Option<Intent>) -> Result<(Draft, Option<ItemId>, bool)> {
        let item = &found.held.value;
        let mut draft = self.draft(&found, number.wrapping_sub(1))?;
        let intent = intent.unwrap_or_else(|| settling_intent(item));
        draft.fragments.iter_mut().for_each(|(_, fragment)| fragment.answers.retain(|&id| id != item.id));
        let whole = Fragment { start: 0, end: draft.turn.text.chars().count(), intent, answers: vec![item.id] };
        draft.fragments.push((item.id, whole));
        Ok((draft, Some(item.id), true))
    }

    fn means(&self, found: Found, intent: Intent) -> Result<(Draft, Option<ItemId>, bool)> {
        let item = &found.held.value;
        let mut draft = self.draft(&found, item.opened.position)?;
        let Some((_, fragment)) = draft.fragments.iter_mut().find(|(act, _)| *act == item.id) else {
            let id = item.id.short();
            return Err(Error::refused(
                format!("{id} was not read from anyone's words"),
                format!("`owed dismiss {id}` drops it"),
            ));
        };
        fragment.intent = intent;
        Ok((draft, Some(item.id), false))
    }

    fn quoted(&self, words: &str, intent: Intent) -> Result<Draft> {
        let words = words.trim();
        let heads = self.store().heads()?;
        for conversation in heads.into_iter().rev().filter(owed_store::Head::is_here).map(|head| head.conversation.id) {
            let turns = self.history(&conversation, AsOf::LATEST).turns()?;
            let said = turns.iter().enumerate().rev().find_map(|(position, (turn, _))| {
                Some((position, turn.text.find(words).filter(|_| turn.is_speech() && !words.is_empty())?))
            });
            let Some((position, offset)) = said else { continue };
            let mut draft = self.draft_in(&conversation, position as u32)?;
            let start = draft.turn.text[..offset].chars().count();
            let end = start + words.chars().count();
            draft.fragments.retain(|(_, fragment)| fragment.end <= start || end <= fragment.start);
            draft.fragments.push((self.new_id(words), Fragment { start, end, intent, answers: Vec::new() }));
            draft.fragments.sort_by_key(|(_, fragment)| fragment.start);
            return Ok(draft);
        }
        Err(Error::refused("nobody said those words in a synced conversation", "copy them exactly, from one turn"))
    }

    fn draft(&self, found: &Found, position: u32) -> Result<Draft> {
        Ok(Draft {
            conversations: found.conversations.clone(),
            ..self.draft_in(&found.held.conversation.id, position)?
        })
    }

    fn draft_in(&self, conversation: &ConversationId, position: u32) -> Result<Draft> {
        let history = self.history(conversation, AsOf::LATEST);
        let Some((turn, _)) = history.turns()?.into_iter().nth(position as usize) else {
            return Err(Error::refused(
                "the conversation has no such turn",
                "`owed show ID` numbers the turns, as #12",
            ));
        };
        let acts =
            history.entries()?.into_iter().filter(|entry| entry.position == position).flat_map(|entry| entry.acts);
        let fragments = acts.filter_map(|act| {
            let (start, end) = act.span?;
            let answers = act.links.iter().map(|link| link.target).collect();
            Some((act.id, Fragment { start, end, intent: act.intent, answers }))
        });
        Ok(Draft { turn, fragments: fragments.collect(), conversations: BTreeSet::from([conversation.clone()]) })
    }

    fn items_of_turn(
        &self,
        conversations: &BTreeSet<ConversationId>,
        turn: &TurnId,
        also: Option<ItemId>,
    ) -> Result<Vec<ItemView>> {
        let mut query = crate::Query { all: true, ..Default::default() };
        query.filter.conversation = conversations.first().cloned();
        let mut items = self.list(&query)?;
        items.retain(|item| {
            Some(item.id) == also || [&item.turn, &item.closed_by].iter().any(|id| id.as_ref() == Some(turn))
        });
        Ok(items)
    }
}

/// The act that closes an item without saying yes or no to it.
pub(crate) fn settling_intent(item: &Item) -> Intent {
    match item.kind {
        ItemKind::Offer | ItemKind::Propose => Intent::Extend,
        ItemKind::AskAction | ItemKind::Clarify | ItemKind::Verify => Intent::Report,
        ItemKind::ReportProblem if item.holder.side == Side::Person => Intent::Explain,
        ItemKind::Pause => Intent::Discharge,
        _ => Intent::Fulfil,
    }
}
