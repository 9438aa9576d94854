//! What an agent's last word does to the items that it holds: questions, requests, agreements, promises and problems.

use owed_ledger::{Intent, Item, ItemKind, Reason, Side, Via, Weight};

use super::Verdict;
use super::report::{ANY_WAY, Report};
use crate::answer;
use crate::context::{BY_RULE, Context};
use crate::cues::Cue;
use crate::score::{Question, Subject, rounded};
use crate::text::Document;
use crate::tracks::{Topic, Track};

/// A reply this long can itself be the work: a draft, a list, an explanation.
const DELIVERY_BYTES_MIN: usize = 300;

pub(super) fn judge(context: &mut Context, report: &Report, item: &Item) -> Option<Verdict> {
    let is_own_problem = item.kind == ItemKind::ReportProblem && item.author.side == Side::Agent;
    if item.via == Via::Tool || !(context.holds(item) || is_own_problem) {
        return None;
    }
    let (reply, is_minor) = (report.document, item.weight == Weight::Minor);
    let stance = answer::opening_stance(reply);
    let has_worked = context.history.worked_since(item);
    let puts_off = puts_off(context);
    let delivers = has_worked || reply.has(Cue::Done) || (reply.text.len() >= DELIVERY_BYTES_MIN && !puts_off);
    match item.kind {
        ItemKind::Clarify | ItemKind::AskAction if !puts_off || stance.is_some() || delivers => {
            Some((stance.unwrap_or(Intent::Explain), BY_RULE, Reason::AgentReplied))
        }
        ItemKind::Offer | ItemKind::Propose if !is_minor => Some((stance?, BY_RULE, Reason::AgentReplied)),
        ItemKind::Delegate if stance == Some(Intent::Disagree) && !has_worked => {
            Some((Intent::Disagree, BY_RULE, Reason::AgentDeclined))
        }
        ItemKind::Delegate if is_minor => request(context, report, item, delivers),
        ItemKind::ReportProblem if !is_own_problem && is_minor => {
            let is_mended = reply.has(Cue::Mended) && !reply.has(Cue::Unresolved) && !reply.has(Cue::NotDone);
            is_mended.then_some((Intent::Fulfil, BY_RULE, Reason::SaidFixed))
        }
        ItemKind::Delegate if !delivers => None,
        ItemKind::Delegate => kept(context, report, item, Intent::Report, Reason::ReportedBack),
        ItemKind::Agreement | ItemKind::Promise => kept(context, report, item, Intent::Fulfil, Reason::ReportedBack),
        ItemKind::ReportProblem => kept(context, report, item, Intent::Fulfil, Reason::SaidFixed),
        _ => None,
    }
}

/// A request of the person's is taken to be met, unless the reply likely passes it over.
fn request(context: &Context, report: &Report, item: &Item, delivers: bool) -> Option<Verdict> {
    let features = report.features(context, item, Question::Dropped)?;
    let dropped = context.scorer.score(Question::Dropped, Subject::Item(item.id), &features);
    if dropped.holds {
        return Some((Intent::Raise, dropped.probability, Reason::PassedOver));
    }
    if is_lost_in_compaction(context, item) {
        return Some((Intent::Raise, BY_RULE, Reason::PassedOver));
    }
    delivers.then(|| (Intent::Report, rounded(1.0 - dropped.probability), Reason::ReportedBack))
}

/// Whether the agent's memory was replaced before it had changed anything, and its reply is about something else.
fn is_lost_in_compaction(context: &Context, request: &Item) -> bool {
    let is_unnamed =
        |(_, topic): (&Track, &Topic)| topic.keywords.len() > 1 && topic.keywords.shared(context.said()) == 0;
    context.history.compacted_since(request)
        && !context.history.wrote_since(request)
        && context.tracks.of(request).is_some_and(is_unnamed)
}

fn kept(context: &mut Context, report: &Report, item: &Item, intent: Intent, reason: Reason) -> Option<Verdict> {
    let features = report.features(context, item, Question::Kept)?;
    let kept = context.scorer.score(Question::Kept, Subject::Item(item.id), &features);
    if report.denies(item) || is_untouched(context, report.document, item) {
        return None;
    }
    context.tracks.note_doubt(item.id, kept.probability);
    kept.holds.then_some((intent, kept.probability, reason))
}

/// Whether nothing shows that the agent has come to it, whatever the reply sounds like.
fn is_untouched(context: &Context, reply: &Document, item: &Item) -> bool {
    let is_unnamed = |(track, topic): (&Track, &Topic)| !topic.keywords.is_empty() && track.seen(ANY_WAY) == 0.0;
    let (is_unnamed, history) = (context.tracks.of(item).is_some_and(is_unnamed), context.history);
    let only_acknowledges = is_unnamed && !reply.has(Cue::Done) && reply.text.len() < DELIVERY_BYTES_MIN;
    let is_forgotten = history.compacted_since(item) && history.age(item) > 0;
    let mends_another =
        item.kind == ItemKind::ReportProblem && !reply.has(Cue::AllPass) && !said_only_done(context, reply);
    (!history.worked_since(item) && (puts_off(context) || only_acknowledges))
        || (is_unnamed && (is_forgotten || mends_another))
}

/// Whether the reply is only a "Fixed." or the like, which is taken to mean the present work.
fn said_only_done(context: &Context, reply: &Document) -> bool {
    reply.has(Cue::Done) && context.said().len() <= 1
}

fn puts_off(context: &Context) -> bool {
    context.reading.acts.iter().any(|act| act.intent == Intent::Promise)
}
