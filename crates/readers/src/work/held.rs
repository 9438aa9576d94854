//! What an agent's last word does to its questions, requests, agreements, promises and problems.

use owed_ledger::{Intent, Item, ItemKind, Reason, Side, Via, Weight};

use super::Verdict;
use super::report::Report;
use crate::answer;
use crate::cues::Cue;
use crate::scene::{BY_RULE, Scene};
use crate::score::{Question, Subject, rounded};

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
    let puts_off = scene.reading.acts.iter().any(|act| act.intent == Intent::Promise);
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
        return Some((Intent::Prioritize, dropped.probability, Reason::PassedOver));
    }
    delivers.then(|| (Intent::Report, rounded(1.0 - dropped.probability), Reason::ReportedBack))
}

fn kept(scene: &mut Scene, report: &Report, item: &Item, intent: Intent, reason: Reason) -> Option<Verdict> {
    let features = report.features(scene, item, Question::Kept)?;
    let kept = scene.scorer.score(Question::Kept, Subject::Item(item.id), &features);
    scene.tracks.note_doubt(item.id, kept.probability);
    (kept.holds && !report.denies(item)).then_some((intent, kept.probability, reason))
}
