//! Brings the search index up to the store.

use std::collections::HashSet;

use owed_engine::{Engine, Purpose, Result};
use owed_ledger::{AsOf, Attendance, Event, Turn};
use owed_store::{Head, Indexed, Passage, Revised, SearchIndex};
use owed_text::normalise;

/// The conversations that can be found. A subagent's words are not the person's dialogue.
pub(super) fn dialogues(engine: &Engine) -> Result<Vec<Head>> {
    let mut heads = engine.store().heads()?;
    heads.retain(|Head { conversation, .. }| {
        conversation.attendance != Attendance::Subagent && Purpose::of(conversation) == Purpose::Dialogue
    });
    Ok(heads)
}

/// The index, and the conversations that it holds.
pub(super) fn fresh_index(engine: &Engine) -> Result<(SearchIndex, Vec<Head>)> {
    let heads = dialogues(engine)?;
    let mut index = engine.store().search_index()?;
    let mut indexed = index.indexed()?;
    // It holds what the store does not, as when a search ran beside a `forget`.
    let known: HashSet<_> = heads.iter().map(|head| &head.conversation.id).collect();
    if indexed.keys().any(|id| !known.contains(id)) {
        drop(index);
        engine.store().drop_search_index()?;
        (index, indexed) = (engine.store().search_index()?, Default::default());
    }
    let so_far = |head: &Head| indexed.get(&head.conversation.id).copied();
    let mut changed = heads.iter().filter(|head| so_far(head).is_none_or(|it| it.revision != head.revision)).peekable();
    if changed.peek().is_some() {
        index.revise(changed.map(|head| revised(engine, head, so_far(head).map_or(1, |it| it.settled))))?;
    }
    Ok((index, heads))
}

/// A turn's place is its number, so that the heading can have place 0.
fn revised(engine: &Engine, head: &Head, from: u32) -> Result<Revised> {
    let conversation = &head.conversation;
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
    Ok(Revised {
        conversation: conversation.id.clone(),
        from,
        passages: std::iter::once(heading).chain(said).collect(),
        indexed,
    })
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
