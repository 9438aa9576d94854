//! Has the configured model read the person's turns again, after a sync. docs/models.md gives the rules.

mod pending;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use itertools::Itertools;
use owed_engine::{Engine, Error, Result, TurnVerdict};
use owed_ledger::{ActId, ConversationId, ReadBy, Reading, SaidAt};
use owed_models::{Backend, Error as ModelError, Model};
use owed_store::{Head, Record};
use serde::{Deserialize, Serialize};

use self::pending::{Pending, pending_turns};
use crate::reviewer::open_model;

/// How often one model may fail on one turn before that turn is left to the classifier.
const MISREADS_MAX: usize = 2;

/// The `[model_reader]` table of the settings.
#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReaderSettings {
    turns_per_sync: usize,
}

impl Default for ReaderSettings {
    fn default() -> Self {
        Self { turns_per_sync: 20 }
    }
}

/// What the model reader did in one sync.
#[derive(Debug, Default, Serialize)]
pub struct ModelReport {
    /// The turns that got a verdict.
    pub turns: usize,
    /// The turns that it failed on, which keep the classifier's reading.
    pub failed: usize,
    /// It ran out of calls for this sync.
    pub more: bool,
    /// The last thing that went wrong, with the next step.
    pub warning: Option<String>,
}

/// A failure that may lie with the turn.
#[derive(Debug, Serialize, Deserialize)]
pub struct Misread {
    /// The id that the verdict would have had.
    verdict: ActId,
    model: String,
}

/// The model had nothing left to read when the conversation stood at `last_at`. Spares later syncs the search.
#[derive(Debug, Serialize, Deserialize)]
pub struct CaughtUp {
    last_at: SaidAt,
    model: String,
}

impl Record for Misread {
    const KIND: &'static str = "misread";
}

impl Record for CaughtUp {
    const KIND: &'static str = "caught-up";
}

struct TurnReader<'a> {
    engine: &'a Engine,
    model: Model,
    model_name: String,
    calls_left: usize,
    /// A resumed or forked conversation repeats turns, which need not be asked about twice.
    known: BTreeMap<ActId, Reading>,
    misreads: HashMap<ActId, usize>,
    tried: BTreeSet<ActId>,
    is_over: bool,
    report: ModelReport,
    on_call: &'a dyn Fn(),
}

/// `None` unless the settings turn the model reader on. A model's failure is reported and is no error.
///
/// `on_call` runs before each call to the model.
pub fn read_with_model(
    engine: &Engine,
    backend: Option<&Backend>,
    settings: &ReaderSettings,
    data: &Path,
    on_call: &dyn Fn(),
) -> Result<Option<ModelReport>> {
    let calls = settings.turns_per_sync;
    let Some(backend) = backend.filter(|_| calls > 0) else { return Ok(None) };
    let model = match open_model(backend.clone(), data) {
        Ok(model) => model,
        Err(error) => return Ok(Some(ModelReport { warning: Some(error.with_hint()), ..ModelReport::default() })),
    };
    let mut reader = TurnReader::new(engine, model, backend.to_string(), calls, on_call)?;
    for head in reader.conversations()? {
        reader.read_conversation(&head)?;
        if reader.is_over {
            break;
        }
    }
    Ok(Some(reader.report))
}

impl<'a> TurnReader<'a> {
    fn new(
        engine: &'a Engine,
        model: Model,
        model_name: String,
        calls_left: usize,
        on_call: &'a dyn Fn(),
    ) -> Result<Self> {
        let verdicts = engine.store().all_records::<TurnVerdict>()?.into_iter().map(|stored| stored.record);
        let known = verdicts.filter(|verdict| verdict.reading.by == ReadBy::Model);
        let known = known.map(|verdict| (verdict.id, verdict.reading)).collect();
        let misreads = engine.store().all_records::<Misread>()?.into_iter().map(|stored| stored.record);
        let misreads = misreads.filter(|misread| misread.model == model_name).counts_by(|misread| misread.verdict);
        let (tried, is_over, report) = Default::default();
        Ok(Self { engine, model, model_name, calls_left, known, misreads, tried, is_over, report, on_call })
    }

    /// Those that may hold unread turns, the newest first.
    fn conversations(&self) -> Result<Vec<Head>> {
        let marks = self.engine.store().all_records::<CaughtUp>()?.into_iter();
        let marks = marks.filter(|stored| stored.record.model == self.model_name);
        let caught_up: BTreeSet<_> = marks.map(|stored| (stored.conversation, stored.record.last_at)).collect();
        let heads = self.engine.store().heads()?.into_iter().rev().filter(Head::leads_here);
        Ok(heads.filter(|head| !caught_up.contains(&(head.conversation.id.clone(), head.last_at))).collect())
    }

    /// Takes the newest turns that the calls allow, and the oldest of those first, since each verdict changes what
    /// was open at the turns after it.
    fn read_conversation(&mut self, head: &Head) -> Result<()> {
        let conversation = &head.conversation.id;
        while !self.is_over {
            let (mut turns, may_change) = pending_turns(self.engine, conversation)?;
            turns.retain(|turn| self.misreads.get(&turn.verdict).is_none_or(|&count| count < MISREADS_MAX));
            if turns.is_empty() && !may_change && head.last_at.known().is_some() {
                let caught_up = CaughtUp { last_at: head.last_at, model: self.model_name.clone() };
                return self.engine.amend_one(conversation, |book| book.append(&caught_up));
            }
            if let Some((turn, reading)) = turns.iter().find_map(|turn| Some((turn, self.known.get(&turn.verdict)?))) {
                self.judge(conversation, turn, reading)?;
                continue;
            }
            turns.retain(|turn| !self.tried.contains(&turn.verdict));
            match turns.get(turns.len().saturating_sub(self.calls_left)) {
                Some(turn) => self.ask(conversation, turn)?,
                None if turns.is_empty() => break,
                None => (self.report.more, self.is_over) = (true, true),
            }
        }
        Ok(())
    }

    fn ask(&mut self, conversation: &ConversationId, turn: &Pending) -> Result<()> {
        self.calls_left -= 1;
        self.tried.insert(turn.verdict);
        (self.on_call)();
        let error = match owed_models::read_turn(&self.model, &turn.text, &turn.guesses, &turn.items) {
            Ok(reading) => {
                self.judge(conversation, turn, &reading)?;
                self.known.insert(turn.verdict, reading);
                self.report.turns += 1;
                return Ok(());
            }
            Err(error) => error,
        };
        self.report.failed += 1;
        self.report.warning = Some(Error::from(error.clone()).with_hint());
        let is_bad_answer = matches!(error, ModelError::Refused | ModelError::Nonsense(_));
        self.is_over = !is_bad_answer;
        if is_bad_answer || matches!(error, ModelError::TimedOut(_) | ModelError::Failed(_)) {
            let misread = Misread { verdict: turn.verdict, model: self.model_name.clone() };
            self.engine.amend_one(conversation, |book| book.append(&misread))?;
        }
        Ok(())
    }

    fn judge(&self, conversation: &ConversationId, turn: &Pending, reading: &Reading) -> Result<()> {
        let summary = format!("read by {}", self.model_name);
        let verdict = TurnVerdict { id: turn.verdict, summary, turn: turn.id.clone(), reading: reading.clone() };
        self.engine.amend_one(conversation, |book| book.judge(verdict.clone()))
    }
}
