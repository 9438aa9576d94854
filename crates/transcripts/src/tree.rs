//! A web chat, in which each edit and retry starts a branch. Only the branch that the person sees is read.

use std::collections::BTreeMap;

use owed_ledger::{Conversation, Event, Origin, SaidAt, TurnId};

use crate::batch::{Edition, Sink};
use crate::text;
use crate::thread::{Stamp, TurnDraft};

pub struct Node<'a> {
    pub id: &'a str,
    pub parent: Option<&'a str>,
    pub at: Option<SaidAt>,
    pub draft: Option<TurnDraft>,
}

/// Gives the turns that lead to the node `leaf`, or else to the newest node.
pub fn read(conversation: &Conversation, agent: &str, mut nodes: Vec<Node>, leaf: &str, sink: &mut Sink) {
    let places: BTreeMap<&str, usize> = nodes.iter().enumerate().map(|(place, node)| (node.id, place)).collect();
    let parents: Vec<Option<usize>> = nodes.iter().map(|node| places.get(node.parent?).copied()).collect();
    let mut children: BTreeMap<Option<usize>, Vec<usize>> = BTreeMap::new();
    for (place, &parent) in parents.iter().enumerate() {
        children.entry(parent).or_default().push(place);
    }
    let leaves = (0..nodes.len()).filter(|&place| !children.contains_key(&Some(place)));
    let leaf = places.get(leaf).copied().or_else(|| leaves.max_by_key(|&place| nodes[place].at));

    // A damaged file may have a loop.
    let mut is_live = vec![false; nodes.len()];
    let ancestors = std::iter::successors(leaf, |&place| parents[place]);
    let branch: Vec<usize> = ancestors.take_while(|&place| !std::mem::replace(&mut is_live[place], true)).collect();

    let mut has_turns = false;
    for place in branch.into_iter().rev() {
        let at = nodes[place].at;
        let mut push = |id: String, draft: TurnDraft| {
            sink.push(conversation, draft.into_turn(Stamp::within(conversation, id, at), agent));
        };
        // An earlier export may have ended on a branch that has been left since.
        for &sibling in children[&parents[place]].iter().filter(|&&sibling| !is_live[sibling]) {
            let mut left = std::iter::successors(Some(sibling), |&place| children.get(&Some(place))?.last().copied());
            if let Some(first) = left.find(|&place| nodes[place].draft.is_some()) {
                let from = TurnId(text::name(nodes[first].id));
                push(format!("{from}.rewound"), TurnDraft::event(Origin::Injected, Event::Rewound { from }));
            }
        }
        if let Some(draft) = nodes[place].draft.take() {
            push(text::name(nodes[place].id), draft);
            has_turns = true;
        }
    }
    if has_turns {
        let at = nodes.iter().filter_map(|node| node.at).max();
        sink.note_edition(conversation, Edition { at, has_base: false });
        sink.note_complete(&conversation.id);
    }
}
