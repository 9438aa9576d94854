//! The person's corrections of a reading.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use itertools::Itertools;
use owed_engine::{Engine, Error, FoundItem, Result, TurnVerdict, refusals};
use owed_ledger::{
    AsOf, ConversationId, Effect, Fragment, Intent, Item, ItemId, Ledger, ReadBy, Reading, Turn, TurnId, clip, one_line,
};
use serde::Serialize;

use crate::environment::Caller;
use crate::items::{self, EvidenceView, ItemView};

refusals! {
    enum CorrectionRefusal {
        NotThePerson => "only the person can say what their own words meant", "run this at a terminal";
        RecordedByHost { id: String } => "the host itself recorded how {id} ended, so there is no reading to correct",
            "`owed reopen {id}` puts it back on the list";
        TurnCannotClose => "that turn cannot close the item",
            "it must follow the item and be its holder's; undo an earlier closing with --unanswered first";
        StillListed { id: String } => "no turn closed {id}", "it is open and on the list, so nothing more is needed";
        NotClosedByTurn { id: String } => "no turn closed {id}", "`owed reopen {id}` puts it back on the list";
        NotFromWords { id: String } => "{id} was not read from anyone's words", "`owed dismiss {id}` drops it";
        NeverSaid => "nobody said those words in a synced conversation", "copy them exactly, from one turn";
        NoSuchTurn => "the conversation has no such turn", "`owed show ID` numbers the turns, as #12";
    }
}

const QUOTED_CHARS_MAX: usize = 60;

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
    closed_instead: Option<(ItemId, EvidenceView)>,
}

impl Corrected {
    /// What the correction did that the person may not expect.
    pub fn side_effect(&self) -> Option<String> {
        if let Some(id) = self.removed {
            return Some(format!("{} is no longer an item.", id.short()));
        }
        let (id, closing) = self.closed_instead.as_ref()?;
        let closer = closing.number.map_or_else(|| "a command".to_owned(), |number| format!("turn #{number}"));
        let said = clip(&one_line(&closing.text), QUOTED_CHARS_MAX);
        let said = if said.is_empty() { said } else { format!(" (“{said}”)") };
        Some(format!("But {closer}{said} now closes it. `owed reopen {}` puts it back on the list.", id.short()))
    }
}

/// One turn's present reading, to be edited and stored as the person's.
struct EditedReading {
    turn: Turn,
    /// The item that the correction names.
    item: Option<ItemId>,
    fragments: Vec<(ItemId, Fragment)>,
    conversations: BTreeSet<ConversationId>,
}

/// Stores the corrected reading, and reads the conversation again.
pub fn correct(engine: &Engine, correction: &Correction, caller: Caller) -> Result<Corrected> {
    let edited = match correction {
        Correction::Unanswered { item } => without_answer(engine, &engine.find_item(item)?)?,
        Correction::AnsweredBy { item, number, intent } => {
            answered_by(engine, &engine.find_item(item)?, *number, *intent)?
        }
        Correction::Means { item, intent } => means(engine, &engine.find_item(item)?, *intent)?,
        Correction::Quote { words, intent } => quoted(engine, words, *intent)?,
    };
    let (item, must_close) = (edited.item, matches!(correction, Correction::AnsweredBy { .. }));
    let unanswered = item.filter(|_| matches!(correction, Correction::Unanswered { .. }));
    let puts_words_in_their_mouth = edited.turn.origin.is_prompt() && unanswered.is_none();
    if puts_words_in_their_mouth && caller != Caller::Person {
        return Err(CorrectionRefusal::NotThePerson.into());
    }
    let closes = |ledger: &Ledger| {
        let closing = item.and_then(|id| ledger.item(id)?.closing());
        closing.is_some_and(|closing| closing.at.turn.as_ref() == Some(&edited.turn.id))
    };
    let check = |ledgers: &[Ledger]| match (ledgers.iter().any(closes), unanswered) {
        (true, Some(id)) => Err(CorrectionRefusal::RecordedByHost { id: id.short() }.into()),
        (false, _) if must_close => Err(CorrectionRefusal::TurnCannotClose.into()),
        _ => Ok(()),
    };
    let fragments = edited.fragments.iter().map(|(_, fragment)| fragment.clone()).collect();
    let reading = Reading { fragments, pointers: Vec::new(), by: ReadBy::Person };
    let summary = item.map_or_else(|| "correct --quote".to_owned(), |id| format!("correct {}", id.short()));
    let verdict = TurnVerdict { id: engine.new_id(&summary), summary, turn: edited.turn.id.clone(), reading };
    engine.amend(&edited.conversations, |book| book.judge(verdict.clone()), check)?;
    let items = items_of_turn(engine, &edited.conversations, &edited.turn.id, item)?;
    let removed = item.filter(|id| matches!(engine.find_item(&id.to_string()), Err(Error::NoSuchItem(_))));
    Ok(Corrected { items, removed, closed_instead: unanswered.and_then(|id| Some((id, closing_of(engine, id)?))) })
}

fn closing_of(engine: &Engine, id: ItemId) -> Option<EvidenceView> {
    let item = engine.find_item(&id.to_string()).ok()?.held.value;
    item.closing()?;
    item.evidence.into_iter().rfind(|evidence| matches!(evidence.effect, Effect::Closed(_))).map(EvidenceView::new)
}

fn without_answer(engine: &Engine, found: &FoundItem) -> Result<EditedReading> {
    let item = &found.held.value;
    let Some(closing) = item.closing().filter(|closing| closing.at.turn.is_some()) else {
        let id = item.id.short();
        return Err(match item.is_listed(engine.said_now()) {
            true => CorrectionRefusal::StillListed { id }.into(),
            false => CorrectionRefusal::NotClosedByTurn { id }.into(),
        });
    };
    let mut edited = reading_for(engine, found, closing.at.position)?;
    edited.fragments.iter_mut().for_each(|(_, fragment)| fragment.answers.retain(|&id| id != item.id));
    let denial = Fragment { start: 0, end: 0, intent: Intent::Unresolved, answers: vec![item.id] };
    edited.fragments.push((item.id.derive("unanswered"), denial));
    Ok(edited)
}

fn answered_by(engine: &Engine, found: &FoundItem, number: u32, intent: Option<Intent>) -> Result<EditedReading> {
    let item = &found.held.value;
    let mut edited = reading_for(engine, found, number.wrapping_sub(1))?;
    let intent = intent.unwrap_or_else(|| item.settling_intent());
    edited.fragments.iter_mut().for_each(|(_, fragment)| fragment.answers.retain(|&id| id != item.id));
    let whole = Fragment { start: 0, end: edited.turn.text.chars().count(), intent, answers: vec![item.id] };
    edited.fragments.push((item.id, whole));
    Ok(edited)
}

fn means(engine: &Engine, found: &FoundItem, intent: Intent) -> Result<EditedReading> {
    let item = &found.held.value;
    let mut edited = reading_for(engine, found, item.opened.position)?;
    let Some((_, fragment)) = edited.fragments.iter_mut().find(|(act, _)| *act == item.id) else {
        let id = item.id.short();
        return Err(CorrectionRefusal::NotFromWords { id }.into());
    };
    fragment.intent = intent;
    Ok(edited)
}

fn quoted(engine: &Engine, words: &str, intent: Intent) -> Result<EditedReading> {
    let words = words.trim();
    let heads = engine.store().heads()?;
    for conversation in heads.into_iter().rev().filter(owed_store::Head::is_here).map(|head| head.conversation.id) {
        let said = engine.history(&conversation, AsOf::LATEST).each_turn()?.process_results(|turns| {
            let find = |turn: Turn| turn.text.find(words).filter(|_| turn.is_speech() && !words.is_empty());
            (0..).zip(turns).filter_map(|(position, (turn, _))| Some((position, find(turn)?))).last()
        })?;
        let Some((position, offset)) = said else { continue };
        let mut edited = reading_in(engine, &conversation, position)?;
        let start = edited.turn.text[..offset].chars().count();
        let end = start + words.chars().count();
        edited.fragments.retain(|(_, fragment)| fragment.end <= start || end <= fragment.start);
        edited.fragments.push((engine.new_id(words), Fragment { start, end, intent, answers: Vec::new() }));
        edited.fragments.sort_by_key(|(_, fragment)| fragment.start);
        return Ok(edited);
    }
    Err(CorrectionRefusal::NeverSaid.into())
}

fn reading_for(engine: &Engine, found: &FoundItem, position: u32) -> Result<EditedReading> {
    Ok(EditedReading {
        item: Some(found.held.value.id),
        conversations: found.conversations.clone(),
        ..reading_in(engine, &found.held.conversation.id, position)?
    })
}

fn reading_in(engine: &Engine, conversation: &ConversationId, position: u32) -> Result<EditedReading> {
    let history = engine.history(conversation, AsOf::LATEST);
    let [Some(turn)] = history.turns_at([Some(position)])? else {
        return Err(CorrectionRefusal::NoSuchTurn.into());
    };
    let acts = history.entries_at(&[position])?.into_iter().flat_map(|entry| entry.acts);
    let fragments = acts.filter_map(|act| {
        let (start, end) = act.span?;
        let answers = act.links.iter().map(|link| link.target).collect();
        Some((act.id, Fragment { start, end, intent: act.intent, answers }))
    });
    // What an earlier correction denied left no act to read it from.
    let is_correction = |verdict: &TurnVerdict| verdict.turn == turn.id && verdict.reading.by == ReadBy::Person;
    let earlier = history.verdicts()?.into_iter().map(|(verdict, _)| verdict).rfind(is_correction);
    let earlier = earlier.into_iter().flat_map(|it| it.reading.fragments.into_iter().map(move |part| (it.id, part)));
    let denials = earlier.filter(|(_, fragment)| fragment.intent == Intent::Unresolved && !fragment.answers.is_empty());
    Ok(EditedReading {
        turn,
        item: None,
        fragments: fragments.chain(denials).collect(),
        conversations: BTreeSet::from([conversation.clone()]),
    })
}

fn items_of_turn(
    engine: &Engine,
    conversations: &BTreeSet<ConversationId>,
    turn: &TurnId,
    also: Option<ItemId>,
) -> Result<Vec<ItemView>> {
    let is_borne_on = |item: &Item| {
        let places = [Some(&item.opened), item.closing().map(|closing| &closing.at)];
        Some(item.id) == also || places.into_iter().flatten().any(|place| place.turn.as_ref() == Some(turn))
    };
    let mut ids = BTreeSet::new();
    for conversation in conversations {
        ids.extend(engine.store().pick_from_items(conversation, |item| is_borne_on(&item).then_some(item.id))?);
    }
    // Another conversation's copy may speak for an item.
    let found = ids.iter().map(|id| engine.find_item(&id.to_string()).map(|found| found.held));
    let mut items = items::views_of(engine, found.filter_ok(|held| is_borne_on(&held.value)).try_collect()?)?;
    items.sort_by_key(|item| Reverse((item.order, item.id)));
    Ok(items)
}
