//! Follows what an agent does, to see what it has carried out, mended, passed over or gone ahead with.

mod held;
mod report;
mod unanswered;

use owed_ledger::{Event, Intent, Item, ItemKind, Link, Origin, Reason, Side, Via, clip};

use self::report::Report;
use crate::scene::{BY_RULE, Scene};
use crate::text::{Document, Keywords};
use crate::tracks::deeds;

const EVIDENCE_CHARS_MAX: usize = 200;

/// What a turn does to an item, how likely that is, and why.
type Verdict = (Intent, f32, Reason);

pub(crate) fn read(scene: &mut Scene, document: &Document) {
    let is_agent = matches!(scene.turn.origin, Origin::Assistant | Origin::Peer);
    let commit = scene.turn.events.iter().find_map(|event| match event {
        Event::Commit(commit) => Some(commit.subject.as_str()),
        _ => None,
    });
    if !is_agent && commit.is_none() && !scene.history.shipped.is_news(scene.position) {
        return;
    }
    let report = (is_agent && scene.is_last_word()).then(|| Report::new(document));
    for item in scene.open() {
        let verdict = match &report {
            _ if scene.has_linked(item) => None,
            _ if item.kind.is_ask() && item.holder.side == Side::Person => unanswered::judge(scene, document, item),
            Some(report) => held::judge(scene, report, item),
            None => commit.and_then(|subject| mended_by(subject, item)),
        };
        let Some((intent, probability, reason)) = verdict else { continue };
        let (via, words) = match commit {
            Some(subject) if !is_agent => (Via::Tool, subject),
            _ if !is_agent => (Via::Tool, ""),
            _ if document.text.is_empty() => (Via::Prose, deeds(scene.turn).next().unwrap_or_default()),
            _ => (Via::Prose, document.text),
        };
        let act = scene.keyed_act(intent, via, &format!("bears on {}", item.id), &clip(words, EVIDENCE_CHARS_MAX));
        scene.push(act.linked(Link::inferred(item.id, probability, reason)));
    }
}

fn mended_by(commit_subject: &str, item: &Item) -> Option<Verdict> {
    let names_it =
        item.kind == ItemKind::ReportProblem && Keywords::of(&item.text).resemble(&Keywords::of(commit_subject));
    names_it.then_some((Intent::Commit, BY_RULE, Reason::CommitNamesIt))
}
