//! Brings the search index up to the store.

use std::collections::HashSet;

use owed_engine::{Engine, Purpose, Result};
use owed_ledger::{AsOf, Attendance, Conversation, ConversationId, Event, SaidAt, Turn};
use owed_store::{IndexKey, Indexed, Passage, Revised, SearchIndex};
use owed_text::normalise;

/// A conversation that the index holds.
pub(super) struct Entry {
    pub(super) conversation: ConversationId,
    pub(super) key: IndexKey,
    pub(super) last_at: SaidAt,
}

/// Whether it can be found. A subagent's words are not the person's dialogue.
pub(super) fn is_dialogue(conversation: &Conversation) -> bool {
    conversation.attendance != Attendance::Subagent && Purpose::of(conversation) == Purpose::Dialogue
}

pub(super) fn fresh_index(engine: &Engine) -> Result<(SearchIndex, Vec<Entry>)> {
    let revisions = engine.store().revisions()?;
    let mut index = engine.store().search_index()?;
    let mut indexed = index.indexed()?;
    // It holds what the store does not, as when a search ran beside a `forget`.
    if indexed.iter().any(|(id, ..)| !revisions.contains_key(id)) {
        drop(index);
        engine.store().drop_search_index()?;
        (index, indexed) = (engine.store().search_index()?, Vec::new());
    }
    let outdated = indexed.iter().filter(|(id, _, so_far)| so_far.revision != revisions[id].0);
    let mut changed: Vec<_> = outdated.map(|(id, _, so_far)| (id, so_far.settled)).collect();
    if indexed.len() < revisions.len() {
        let known: HashSet<_> = indexed.iter().map(|(id, ..)| id).collect();
        changed.extend(revisions.keys().filter(|id| !known.contains(id)).map(|id| (id, 1)));
    }
    if !changed.is_empty() {
        changed.sort_unstable();
        index.revise(changed.into_iter().filter_map(|(id, from)| revised(engine, id, from).transpose()))?;
        indexed = index.indexed()?;
    }
    let entry = |(conversation, key, _)| Some(Entry { last_at: revisions.get(&conversation)?.1, conversation, key });
    Ok((index, indexed.into_iter().filter_map(entry).collect()))
}

/// A turn's place is its number, so that the heading can have place 0.
fn revised(engine: &Engine, id: &ConversationId, from: u32) -> Result<Option<Revised>> {
    let Some(head) = engine.store().head(id)? else { return Ok(None) };
    let conversation = &head.conversation;
    if !is_dialogue(conversation) {
        let indexed = Indexed { revision: head.revision, settled: 1 };
        return Ok(Some(Revised { conversation: id.clone(), from: 1, passages: Vec::new(), indexed }));
    }
    let turns = engine.history(&conversation.id, AsOf::LATEST).plain_turns()?;
    let names = [
        conversation.title.as_deref(),
        conversation.project(),
        conversation.branch.as_deref(),
        Some(conversation.format.name()),
    ];
    let heading = Passage {
        place: 0,
        at: head.last_at,
        words: normalise(&names.into_iter().flatten().collect::<Vec<_>>().join(" ")),
    };
    let passage = |(place, turn): (u32, &Turn)| Passage {
        place,
        at: turn.at.unwrap_or(head.last_at),
        words: normalise(&spoken(turn)),
    };
    let said = (1..).zip(&turns).skip_while(|(place, _)| *place < from).map(passage).filter(|it| !it.words.is_empty());
    let settled = 1 + turns.iter().take_while(|turn| !turn.provisional).count() as u32;
    let indexed = Indexed { revision: head.revision, settled };
    Ok(Some(Revised {
        conversation: conversation.id.clone(),
        from,
        passages: std::iter::once(heading).chain(said).collect(),
        indexed,
    }))
}

/// What a party said in the turn, with any question or plan that it put up.
pub(super) fn spoken(turn: &Turn) -> String {
    let put_up = turn.events.iter().flat_map(|event| match event {
        Event::Dialog { questions, .. } => questions.iter().map(|question| question.text.as_str()).collect(),
        Event::Plan { text, .. } => vec![text.as_str()],
        _ => Vec::new(),
    });
    turn.is_speech().then_some(turn.text.as_str()).into_iter().chain(put_up).collect::<Vec<_>>().join("\n")
}
