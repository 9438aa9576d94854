//! Runs the readers and the kernel over turns, with commands put in their place among them. Pure.

mod answered_aside;
mod contradictions;
mod second_thoughts;

use std::collections::{BTreeSet, VecDeque};

use owed_ledger::{
    Act, ActId, Activity, Attendance, Changes, Entry, Event, Intent, Item, ItemId, ItemKind, Ledger, Link,
    NeedsHistory, Origin, Phase, Reach, RecordedAt, SaidAt, Side, Turn, Via, Weight,
};
use owed_readers::{Mode, Reader, TurnReading};
use serde::{Deserialize, Serialize};

use self::answered_aside::AnsweredAside;
use self::contradictions::Contradictions;
use crate::activity::SavedActivity;
use crate::overlay::Overlay;
use crate::{Result, stuck};

const LIKELIHOOD_FOR_SUBJECT: f32 = 0.25;

#[derive(Clone, Serialize, Deserialize)]
pub struct Fold {
    reader: Reader,
    attendance: Attendance,
    #[serde(default)]
    pub overlay: Overlay,
    pub ledger: Ledger,
    /// How many turns have been folded.
    pub position: u32,
    pub clock: SaidAt,
    /// The latest reply ended by asking the person something.
    reply_waits: bool,
    pub(crate) last_prompt: u32,
    /// The commands that come after every turn so far.
    pub(crate) commands: VecDeque<Entry>,
    #[serde(default)]
    answered_aside: AnsweredAside,
    activity: Activity,
    /// The subject of the latest commit.
    #[serde(default)]
    last_commit: String,
    /// `None` where claims are not held against calls.
    contradictions: Option<Contradictions>,
    /// The item for the failure that the latest turns ended with.
    failure_item: Option<ItemId>,
    /// The positions of the turns to pass over, as if they had never been. Only a fold from the first turn has any.
    #[serde(skip)]
    pub undone: BTreeSet<u32>,
    #[serde(skip)]
    pub(crate) touched: BTreeSet<ItemId>,
}

/// What one turn did.
pub struct FoldedTurn {
    /// `None` for a turn that the kernel has no use for, as most tool calls and results.
    pub entry: Option<Entry>,
    pub reading: TurnReading,
    pub changes: Changes,
}

/// Whether a command comes before the turn at `position`. A transcript can lag behind a command, so times decide,
/// where there are any.
pub(crate) fn precedes(command: &Entry, position: u32, clock: SaidAt) -> bool {
    position >= command.position && clock.known().is_none_or(|clock| clock > command.said)
}

impl Fold {
    pub fn new(mode: Mode, attendance: Attendance) -> Self {
        Self {
            reader: Reader::new(mode, attendance),
            attendance,
            overlay: Overlay::default(),
            ledger: Ledger::default(),
            position: 0,
            clock: SaidAt::default(),
            reply_waits: false,
            last_prompt: 0,
            commands: VecDeque::new(),
            answered_aside: AnsweredAside::default(),
            activity: Activity::default(),
            contradictions: (mode == Mode::Full && attendance != Attendance::Subagent).then(Contradictions::default),
            last_commit: String::new(),
            failure_item: None,
            undone: BTreeSet::new(),
            touched: BTreeSet::new(),
        }
    }

    pub fn turn(&mut self, turn: &Turn, recorded: RecordedAt) -> Result<FoldedTurn, NeedsHistory> {
        // A message that is still in the host's queue may be blocked, or lost with the client.
        if turn.provisional && turn.events.contains(&Event::Queued) {
            return self.unproven_prompt(turn, recorded);
        }
        self.turn_with(turn, recorded, |_| {})
    }

    /// As [`Self::turn`], for a prompt that may never have reached the agent. It gives no consent, and no
    /// rule of it lasts.
    pub(crate) fn unproven_prompt(&mut self, turn: &Turn, recorded: RecordedAt) -> Result<FoldedTurn, NeedsHistory> {
        self.turn_with(turn, recorded, |acts| {
            acts.retain(|act| act.intent != Intent::Grant && !act.terms.lifts);
            let rules = acts.iter_mut().filter(|act| act.intent == Intent::Constrain);
            rules.for_each(|rule| rule.terms.reach = Reach::Conversation);
            let yeses = acts.iter_mut().filter(|act| matches!(act.intent, Intent::Accept | Intent::Approve));
            yeses.flat_map(|act| &mut act.links).for_each(|link| link.probability = link.probability.min(Link::LIKELY));
        })
    }

    fn turn_with(
        &mut self,
        turn: &Turn,
        recorded: RecordedAt,
        amend: fn(&mut Vec<Act>),
    ) -> Result<FoldedTurn, NeedsHistory> {
        let position = self.position;
        self.position += 1;
        self.clock = self.clock.max(turn.at.unwrap_or_default());
        while let Some(command) = self.commands.pop_front_if(|command| precedes(command, position, self.clock)) {
            self.apply(&command)?;
        }
        if self.undone.contains(&position) {
            return Ok(FoldedTurn { entry: None, reading: TurnReading::default(), changes: Changes::default() });
        }
        let again = self.answered_aside.read(&mut self.reader, &self.ledger, turn, position, self.clock);
        let mut reading = again.unwrap_or_else(|| self.reader.read(&self.ledger, turn, position, self.clock));
        if turn.is_speech() {
            self.reply_waits = reading.waits_on_person;
        }
        if turn.origin.is_prompt() {
            self.last_prompt = position;
        }
        let mut acts = std::mem::take(&mut reading.acts);
        self.overlay.apply(turn, position, &self.ledger, &mut acts);
        amend(&mut acts);
        self.add_subjects(turn, &mut acts);
        self.follow_activity(turn, &mut acts);
        acts.extend(self.contradictions.iter_mut().flat_map(|it| it.follow(turn, position)));
        let entry =
            (turn.is_speech() || !acts.is_empty()).then(|| Entry::of_turn(turn, position, self.clock, recorded, acts));
        let changes = entry.as_ref().map(|entry| self.apply(entry)).transpose()?.unwrap_or_default();
        Ok(FoldedTurn { entry, reading, changes })
    }

    /// Gives each of an agent's acts that may come to be listed what it refers to. A reply that is only a question
    /// refers to the reply before.
    fn add_subjects(&mut self, turn: &Turn, acts: &mut [Act]) {
        for event in &turn.events {
            if let Event::Commit(commit) = event {
                self.last_commit.clone_from(&commit.subject);
            }
        }
        let may_be_listed = |act: &Act| act.weight == Weight::Needed || act.likelihood >= Some(LIKELIHOOD_FOR_SUBJECT);
        let needs_one = |act: &Act| act.is_ask() || (act.via != Via::Tool && ItemKind::opened_by(act.intent).is_some());
        for act in
            acts.iter_mut().filter(|act| turn.origin == Origin::Assistant && needs_one(act) && may_be_listed(act))
        {
            let earlier =
                || Some(self.activity.last_words.clone()).filter(|it| !it.is_empty() && !act.text.contains(it));
            act.subject = owed_readers::subject(&turn.text, act, &self.last_commit).or_else(earlier);
        }
    }

    /// Opens an item for a failure, and closes it when the conversation moves on. A subagent's failure is its parent's
    /// to deal with.
    fn follow_activity(&mut self, turn: &Turn, acts: &mut Vec<Act>) {
        if !self.activity.follow(turn, self.clock) {
            return;
        }
        // It goes first, so that no reader's guess closes the item in its place.
        acts.splice(..0, self.failure_item.take().map(stuck::ending));
        if let Phase::Failed(failure) = &self.activity.phase
            && self.attendance != Attendance::Subagent
        {
            let id = ActId::of(turn.anchor, &["failed", turn.id.as_str()]);
            acts.push(stuck::opening(id, &stuck::with_unfinished(&stuck::cause(failure), &self.activity)));
            self.failure_item = Some(id);
        }
    }

    pub(crate) fn saved_activity(&self) -> SavedActivity {
        let stuck_items =
            self.ledger.open().filter(|item| item.is_stuck() && !item.pinned).map(|item| item.id).collect();
        SavedActivity { activity: self.activity.clone(), stuck_items, failure_item: self.failure_item }
    }

    /// Whether the agent has put something to the person since they last spoke.
    pub fn waits_on_person(&self) -> bool {
        let mut asked = self.ledger.open().filter(|item| item.opened.position >= self.last_prompt);
        let is_theirs = |item: &Item| item.holder.side == Side::Person && (item.kind.is_ask() || item.kind.is_gate());
        self.reply_waits || asked.any(|item| is_theirs(item) && item.is_worth_raising() && !item.went_ahead)
    }

    pub(crate) fn apply_remaining_commands(&mut self) -> Result<(), NeedsHistory> {
        std::mem::take(&mut self.commands).iter().try_for_each(|command| self.apply(command).map(drop))
    }

    /// Takes out of the ledger what no later turn can bear on, other than `keep`.
    pub(crate) fn compact(&mut self, mut keep: BTreeSet<ItemId>) {
        keep.extend(self.answered_aside.items());
        self.ledger.compact(&keep);
    }

    fn apply(&mut self, entry: &Entry) -> Result<Changes, NeedsHistory> {
        let changes = self.ledger.apply(entry)?;
        self.touched.extend(&changes.touched);
        self.answered_aside.note(entry, &changes, &self.ledger);
        Ok(changes)
    }
}
