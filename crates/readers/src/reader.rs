//! One conversation's reader, and the order in which its parts see a turn.

use std::cell::OnceCell;

use owed_ledger::{Attendance, Ledger, Origin, SaidAt, Turn};
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::cues::Language;
use crate::history::History;
use crate::host::HostEvents;
use crate::ids::Ids;
use crate::marks::Marks;
use crate::reading::{Mode, TurnReading};
use crate::rules::{self, Rules};
use crate::score::Scorer;
use crate::text::Document;
use crate::tracks::Tracks;
use crate::{prompt, reply, stored, upkeep, work};

/// What is remembered of one conversation between its turns. It is bounded, and can be saved and restored.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reader {
    mode: Mode,
    attendance: Attendance,
    /// The language of the latest words. It is kept because an answer may be too short to show its own.
    language: Language,
    ids: Ids,
    history: History,
    marks: Marks,
    host: HostEvents,
    #[serde(default)]
    rules: Rules,
    tracks: Tracks,
}

impl Reader {
    pub fn new(mode: Mode, attendance: Attendance) -> Self {
        let (language, ids, history, marks, host, tracks) = Default::default();
        Self { mode, attendance, language, ids, history, marks, host, rules: Rules::default(), tracks }
    }

    /// Reads the conversation's next turn; call it for every turn, tool results too.
    ///
    /// `ledger` is the state before this turn, and `clock` the latest timestamp so far.
    pub fn read(&mut self, ledger: &Ledger, turn: &Turn, position: u32, clock: SaidAt) -> TurnReading {
        self.read_with(&Scorer::shipped(), ledger, turn, position, clock)
    }

    #[doc(hidden)]
    pub fn read_with(
        &mut self,
        scorer: &Scorer,
        ledger: &Ledger,
        turn: &Turn,
        position: u32,
        clock: SaidAt,
    ) -> TurnReading {
        let document = Document::parse_likely(if turn.is_speech() { &turn.text } else { "" }, self.language);
        self.history.note_events(turn, position);
        self.tracks.follow(ledger, turn, self.history.shipped.was_made_at(position));
        let mut context = Context {
            scorer,
            said: OnceCell::new(),
            tracks: &mut self.tracks,
            ledger,
            turn,
            position,
            clock,
            history: &self.history,
            mode: self.mode,
            attendance: self.attendance,
            ids: &mut self.ids,
            reading: TurnReading::default(),
        };
        if turn.is_speech() {
            if let Some(reading) = &turn.reading {
                stored::read(&mut context, &self.marks, &document, reading);
            } else if !self.marks.read(&mut context, &document) {
                if turn.origin.is_prompt() {
                    prompt::read(&mut context, &document)
                } else {
                    reply::read(&mut context, &document)
                }
            }
            if turn.origin.is_prompt() {
                rules::complete(&mut context);
            }
            self.language = document.language;
            self.marks.note_speaker(turn, position);
        }
        self.host.read(&mut context);
        if self.mode == Mode::Full {
            self.rules.read(&mut context);
            work::read(&mut context, &document);
            upkeep::read(&mut context);
        }
        if turn.origin == Origin::Assistant && context.is_last_word() {
            context.tracks.note_stop();
        }
        let reading = context.reading;
        self.history.note(turn, position, &reading.acts);
        reading
    }
}
