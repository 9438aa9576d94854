//! Who takes part in a conversation, and so whom an unaddressed item waits on.

use serde::{Deserialize, Serialize};

use crate::{Entry, Origin, Party, Side, Turn};

/// Stands for the agent until its first turn.
pub(super) const UNNAMED_AGENT: &str = "agent";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Parties {
    /// Everyone who has spoken, the latest speaker last.
    known: Vec<(Party, Origin)>,
}

impl Parties {
    /// Notes who spoke, and returns them if it is their first turn.
    pub(super) fn meet(&mut self, entry: &Entry) -> Option<Party> {
        let side = match entry.origin {
            Origin::Person | Origin::Unknown => Side::Person,
            Origin::Assistant | Origin::Peer => Side::Agent,
            Origin::External | Origin::Injected => return None,
        };
        let party = Party { name: entry.author.clone(), side };
        let earlier = self.known.iter().position(|(known, _)| *known == party).map(|index| self.known.remove(index));
        self.known.push((party.clone(), entry.origin));
        earlier.is_none().then_some(party)
    }

    /// The party called `name`, presumed to be on `side` until they speak.
    pub(super) fn named(&self, name: &str, side: Side) -> Party {
        let known = self.known.iter().rev().find(|(party, _)| party.name == name);
        known.map_or_else(|| Party { name: name.to_owned(), side }, |(party, _)| party.clone())
    }

    /// The latest person to speak, or the conversation's own agent rather than a peer.
    pub(super) fn latest(&self, side: Side) -> Party {
        let known = self.known.iter().rev().find(|(party, origin)| party.side == side && *origin != Origin::Peer);
        let unnamed = if side == Side::Person { Turn::PERSON } else { UNNAMED_AGENT };
        known.map_or_else(|| Party { name: unnamed.to_owned(), side }, |(party, _)| party.clone())
    }
}
