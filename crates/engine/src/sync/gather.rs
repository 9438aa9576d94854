//! Reads whole transcripts into memory, for use without a store.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use owed_ledger::{Conversation, ConversationId, Turn, TurnId};
use owed_store::SkippedLine;
use owed_transcripts::{Edition, Fork, Part, Transcript};

use super::candidate::Input;
use super::listing::Listing;
use super::{is_unknown_kind, skipped_lines};
use crate::Result;
use crate::repository::with_repository;

/// Conversations in the order they were found, and the lines that could not be read.
#[derive(Default)]
pub struct Gathered {
    pub conversations: Vec<GatheredConversation>,
    pub skipped: Vec<SkippedLine>,
    /// Each conversation's index.
    places: HashMap<ConversationId, usize>,
}

pub struct GatheredConversation {
    pub about: Conversation,
    pub turns: Vec<Turn>,
    positions: HashMap<TurnId, usize>,
    edition: Option<Edition>,
}

impl Gathered {
    /// Any file that cannot be read is an error.
    pub fn read(inputs: Vec<Input>) -> Result<Self> {
        let Listing { candidates, failures, .. } = Listing::of(inputs, None)?;
        if let Some(failure) = failures.into_iter().next() {
            return Err(failure.into());
        }
        let mut gathered = Self::default();
        for candidate in candidates {
            let name = candidate.name.clone();
            candidate.read_apart(None, |transcript| gathered.take(&name, transcript))?;
        }
        let is_spare =
            |it: &Conversation| owed_hosts::original_of(it).is_some_and(|id| gathered.places.contains_key(&id));
        gathered.conversations.retain(|conversation| !is_spare(&conversation.about));
        for conversation in &mut gathered.conversations {
            conversation.about = with_repository(conversation.about.clone());
        }
        Ok(gathered)
    }

    fn fork(&self, part: &Part) -> Option<Fork> {
        let known = &self.conversations[*self.places.get(&part.conversation.id)?];
        part.fork(known.turns.iter().skip(part.unnamed_after?))
    }

    fn take(&mut self, name: &str, mut transcript: Transcript) -> Result<Option<Fork>> {
        while let Some(batch) = transcript.next_batch()? {
            if let Some(fork) = batch.parts.iter().find_map(|part| self.fork(part)) {
                return Ok(Some(fork));
            }
            self.skipped.extend(skipped_lines(name, &batch).filter(|line| !is_unknown_kind(line)));
            for part in batch.parts {
                let place = *self.places.entry(part.conversation.id.clone()).or_insert(self.conversations.len());
                if place == self.conversations.len() {
                    let (about, turns, positions) = (part.conversation.clone(), Vec::new(), HashMap::new());
                    self.conversations.push(GatheredConversation { about, turns, positions, edition: None });
                }
                self.conversations[place].add(part);
            }
        }
        Ok(None)
    }
}

impl GatheredConversation {
    /// A newer edition replaces the turns so far, and an older one adds nothing.
    fn add(&mut self, part: Part) {
        if self.edition > part.edition {
            return;
        }
        if part.edition > self.edition {
            (self.edition, self.turns, self.positions) = (part.edition, Vec::new(), HashMap::new());
        }
        self.about = part.conversation;
        for turn in part.turns {
            let position = *self.positions.entry(turn.id.clone()).or_insert(self.turns.len());
            match self.turns.get_mut(position) {
                None => self.turns.push(turn),
                Some(earlier) if earlier.provisional => *earlier = turn,
                Some(_) => {}
            }
        }
    }
}

/// Whether a search of this folder finds anything to read.
pub fn holds_transcript(folder: &Path) -> bool {
    let is_other =
        |file: &PathBuf| matches!(owed_hosts::open(file, None), Err(owed_transcripts::Error::NotATranscript { .. }));
    !owed_hosts::find(folder).files.iter().all(is_other)
}
