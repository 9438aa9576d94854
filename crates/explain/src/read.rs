//! The ledger of some transcripts, turn by turn, without a store.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use owed_app::items::{ItemView, TurnView};
use owed_engine::{Fold, Gathered, GatheredConversation, Input, NamedIds, Overlay, Result, merge};
use owed_ledger::{
    Act, ActId, Attendance, Basis, Choice, Conversation, ConversationId, Format, Intent, Item, ItemId, Ledger,
    RecordedAt, SaidAt, Turn, TurnId, Via, undone_positions,
};
use owed_readers::Mode;
use owed_review::{Case, Report, Reviewer};
use owed_store::{Held, SkippedLine};
use serde::Serialize;

use crate::turns::{TurnJudge, TurnPattern, Unmet};

#[derive(Debug, Serialize)]
pub struct ConversationView {
    pub id: ConversationId,
    pub format: Format,
    pub project: Option<String>,
    pub turns: Vec<ReadTurn>,
    pub acts: Vec<ActView>,
    pub items: Vec<ItemView>,
    /// The patterns that its open items leave unmet at the end.
    pub unmet: Vec<Unmet>,
}

/// A turn, with what it did to the ledger.
#[derive(Debug, Serialize)]
pub struct ReadTurn {
    #[serde(flatten)]
    pub turn: TurnView,
    /// Its marked paragraphs, including those that are no act.
    pub marks: Vec<Intent>,
    pub waits_on_person: bool,
    pub opened: Vec<ItemId>,
    pub closed: Vec<ItemId>,
    pub superseded: Vec<ItemId>,
    /// For a prompt, the pattern that fits it and those that are unmet after it.
    pub pattern: Option<TurnPattern>,
    pub unmet: Vec<Unmet>,
}

#[derive(Debug, Serialize)]
pub struct ActView {
    pub id: ActId,
    pub turn: TurnId,
    pub intent: Intent,
    pub via: Via,
    pub text: String,
    /// In code points of the turn's text.
    pub start: Option<usize>,
    pub end: Option<usize>,
    pub options: Vec<Choice>,
    pub distribution: std::collections::BTreeMap<Intent, f32>,
    pub links: Vec<LinkView>,
}

#[derive(Debug, Serialize)]
pub struct LinkView {
    pub item: ItemId,
    pub link: Basis,
    pub probability: f32,
    pub reason: String,
    pub chosen: Vec<String>,
}

/// Judges each conversation as of its last turn. Also returns the lines that could not be read.
pub fn read(
    inputs: Vec<Input>,
    explicit_only: bool,
    judge: TurnJudge<'_>,
) -> Result<(Vec<ConversationView>, Vec<SkippedLine>)> {
    let mode = if explicit_only { Mode::ExplicitOnly } else { Mode::Full };
    read_with(inputs, mode, judge, |_, _| Ok(Overlay::default()))
}

/// As [`read`], after one call to the model for each conversation. Any failure of the model is an error.
pub fn read_reviewed(
    inputs: Vec<Input>,
    reviewer: &Reviewer,
    judge: TurnJudge<'_>,
) -> Result<(Vec<ConversationView>, Vec<SkippedLine>, Report)> {
    let mut report = reviewer.report();
    let review = |conversation: &Conversation, turns: &[Turn]| {
        let (mut fold, recorded) = (Fold::new(Mode::Full, conversation.attendance), RecordedAt::default());
        fold.undone = undone_positions(turns);
        let entries = turns.iter().filter_map(|turn| fold.turn(turn, recorded).ok()?.entry).collect();
        let case = Case::first(turns.to_vec(), entries, fold.ledger);
        let Some(case) = case.filter(|_| conversation.attendance != Attendance::Subagent) else {
            return Ok(Overlay::default());
        };
        Ok(Overlay::new(NamedIds::default(), &[(reviewer.ask(conversation, &case, &mut report)?, recorded)], &[]))
    };
    let (views, skipped) = read_with(inputs, Mode::Full, judge, review)?;
    Ok((views, skipped, report))
}

fn read_with(
    inputs: Vec<Input>,
    mode: Mode,
    mut judge: TurnJudge<'_>,
    mut overlay: impl FnMut(&Conversation, &[Turn]) -> Result<Overlay>,
) -> Result<(Vec<ConversationView>, Vec<SkippedLine>)> {
    let gathered = Gathered::read(inputs)?;
    let mut copies: Vec<Held<Item>> = Vec::new();
    let (mut views, mut places) = (Vec::new(), HashMap::new());
    for GatheredConversation { about: conversation, turns, .. } in gathered.conversations {
        places.insert(conversation.id.clone(), views.len());
        let mut start = Fold::new(mode, conversation.attendance);
        start.undone = undone_positions(&turns);
        start.overlay = overlay(&conversation, &turns)?;
        let (view, ledger, last_at) = fold_into_view(&conversation, turns, start, &mut judge)?;
        let hold = |item: &Item| Held { value: item.clone(), conversation: conversation.clone(), last_at };
        copies.extend(ledger.items().into_iter().map(hold));
        views.push(view);
    }
    for Held { value, conversation, last_at } in merge::items(copies).into_iter().sorted_by_key(|it| it.value.rank) {
        views[places[&conversation.id]].items.push(ItemView::new(value, &conversation, last_at));
    }
    for view in &mut views {
        let open: HashSet<ItemId> =
            view.items.iter().filter(|item| item.outcome.is_none()).map(|item| item.id).collect();
        view.unmet.retain(|unmet| open.contains(&unmet.item));
    }
    Ok((views, gathered.skipped))
}

/// The view still lacks its items, since another conversation may hold a later copy of one.
fn fold_into_view(
    conversation: &Conversation,
    turns: Vec<Turn>,
    mut fold: Fold,
    judge: &mut TurnJudge<'_>,
) -> Result<(ConversationView, Ledger, SaidAt)> {
    let mut view = ConversationView {
        id: conversation.id.clone(),
        format: conversation.format,
        project: conversation.project().map(str::to_owned),
        turns: Vec::new(),
        acts: Vec::new(),
        items: Vec::new(),
        unmet: Vec::new(),
    };
    for turn in turns {
        let position = fold.position;
        // This ledger is never compacted, so it cannot lack history.
        let Ok(folded) = fold.turn(&turn, RecordedAt::default()) else { continue };
        judge.index.add(&turn, position, folded.entry.as_ref());
        let (pattern, unmet) = match turn.origin.is_prompt() {
            true => judge.prompt(&turn.text, &fold.ledger, fold.clock)?,
            false => Default::default(),
        };
        view.acts.extend(folded.entry.into_iter().flat_map(|entry| entry.acts).map(|act| ActView::new(act, &turn.id)));
        view.turns.push(ReadTurn {
            turn: TurnView::new(turn, position),
            marks: folded.reading.marks,
            waits_on_person: folded.reading.waits_on_person,
            opened: folded.changes.opened,
            closed: folded.changes.closed,
            superseded: folded.changes.superseded,
            pattern,
            unmet,
        });
    }
    view.unmet = judge.end(&fold.ledger, fold.clock)?;
    Ok((view, fold.ledger, fold.clock))
}

impl ActView {
    fn new(act: Act, turn: &TurnId) -> Self {
        let links = act.links.into_iter().map(|link| LinkView {
            item: link.target,
            link: link.basis,
            probability: link.probability,
            reason: link.reason.to_string(),
            chosen: link.chosen,
        });
        let (start, end) = act.span.unzip();
        Self {
            id: act.id,
            turn: turn.clone(),
            intent: act.intent,
            via: act.via,
            text: act.text,
            start,
            end,
            options: act.options,
            distribution: act.distribution.into_iter().collect(),
            links: links.collect(),
        }
    }
}
