//! What an agent's last word does to its questions, requests, agreements, promises and problems.

use owed_ledger::{Intent, Item, ItemKind, Reason, Side, Via, Weight};

use super::Verdict;
use super::report::{ANY_WAY, Report};
use crate::answer;
use crate::cues::Cue;
use crate::scene::{BY_RULE, Scene};
use crate::score::{Question, Subject, rounded};
use crate::text::Document;
use crate::tracks::{Matter, Track};

/// A reply this long can itself be the work: a draft, a list, an explanation.
const DELIVERY_BYTES_MIN: usize = 300;

pub(super) fn judge(scene: &mut Scene, report: &Report, item: &Item) -> Option<Verdict> {
    let is_own_problem = item.kind == ItemKind::ReportProblem && item.author.side == Side::Agent;
    if item.via == Via::Tool || !(scene.holds(item) || is_own_problem) {
        return None;
    }
    let (reply, is_minor) = (report.document, item.weight == Weight::Minor);
    let stance = answer::opening_stance(reply);
    let has_worked = scene.history.worked_since(item);
    let puts_off = puts_off(scene);
    let delivers = has_worked || reply.has(Cue::Done) || (reply.text.len() >= DELIVERY_BYTES_MIN && !puts_off);
    match item.kind {
        ItemKind::Clarify | ItemKind::AskAction if !puts_off || stance.is_some() || delivers => {
            Some((stance.unwrap_or(Intent::Explain), BY_RULE, Reason::AgentReplied))
        }
        ItemKind::Offer | ItemKind::Propose if !is_minor => Some((stance?, BY_RULE, Reason::AgentReplied)),
        ItemKind::Delegate if stance == Some(Intent::Disagree) && !has_worked => {
            Some((Intent::Disagree, BY_RULE, Reason::AgentDeclined))
        }
        ItemKind::Delegate if is_minor => request(scene, report, item, delivers),
        ItemKind::ReportProblem if !is_own_problem && is_minor => {
            let is_mended = reply.has(Cue::Mended) && !reply.has(Cue::Unresolved) && !reply.has(Cue::NotDone);
            is_mended.then_some((Intent::Fulfil, BY_RULE, Reason::SaidFixed))
        }
        ItemKind::Delegate if !delivers => None,
        ItemKind::Delegate => kept(scene, report, item, Intent::Report, Reason::ReportedBack),
        ItemKind::Agreement | ItemKind::Promise => kept(scene, report, item, Intent::Fulfil, Reason::ReportedBack),
        ItemKind::ReportProblem => kept(scene, report, item, Intent::Fulfil, Reason::SaidFixed),
        _ => None,
    }
}

/// A request of the person's is taken to be met, unless the reply likely passes it over.
fn request(scene: &Scene, report: &Report, item: &Item, delivers: bool) -> Option<Verdict> {
    let features = report.features(scene, item, Question::Dropped)?;
    let dropped = scene.scorer.score(Question::Dropped, Subject::Item(item.id), &features);
    if dropped.holds {
        return Some((Intent::Raise, dropped.probability, Reason::PassedOver));
    }
    if is_lost_in_compaction(scene, item) {
        return Some((Intent::Raise, BY_RULE, Reason::PassedOver));
    }
    delivers.then(|| (Intent::Report, rounded(1.0 - dropped.probability), Reason::ReportedBack))
}

/// Whether the agent's memory was replaced before it had changed anything, and its reply is about something else.
fn is_lost_in_compaction(scene: &Scene, request: &Item) -> bool {
    let is_unnamed =
        |(_, matter): (&Track, &Matter)| matter.keywords.len() > 1 && matter.keywords.shared(scene.said()) == 0;
    scene.history.compacted_since(request)
        && !scene.history.wrote_since(request)
        && scene.tracks.of(request).is_some_and(is_unnamed)
}

fn kept(scene: &mut Scene, report: &Report, item: &Item, intent: Intent, reason: Reason) -> Option<Verdict> {
    let features = report.features(scene, item, Question::Kept)?;
    let kept = scene.scorer.score(Question::Kept, Subject::Item(item.id), &features);
    if report.denies(item) || is_untouched(scene, report.document, item) {
        return None;
    }
    scene.tracks.note_doubt(item.id, kept.probability);
    kept.holds.then_some((intent, kept.probability, reason))
}

/// Whether nothing shows that the agent has come to it, whatever the reply sounds like.
fn is_untouched(scene: &Scene, reply: &Document, item: &Item) -> bool {
    let is_unnamed = |(track, matter): (&Track, &Matter)| !matter.keywords.is_empty() && track.seen(ANY_WAY) == 0.0;
    let (is_unnamed, history) = (scene.tracks.of(item).is_some_and(is_unnamed), scene.history);
    let only_acknowledges = is_unnamed && !reply.has(Cue::Done) && reply.text.len() < DELIVERY_BYTES_MIN;
    let is_forgotten = history.compacted_since(item) && history.age(item) > 0;
    let mends_another =
        item.kind == ItemKind::ReportProblem && !reply.has(Cue::AllPass) && !said_only_done(scene, reply);
    (!history.worked_since(item) && (puts_off(scene) || only_acknowledges))
        || (is_unnamed && (is_forgotten || mends_another))
}

/// "Fixed." names nothing, and so means what was in hand.
fn said_only_done(scene: &Scene, reply: &Document) -> bool {
    reply.has(Cue::Done) && scene.said().len() <= 1
}

fn puts_off(scene: &Scene) -> bool {
    scene.reading.acts.iter().any(|act| act.intent == Intent::Promise)
}
