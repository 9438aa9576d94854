//! Follows what an agent does, to see what it has carried out, mended, passed over or gone ahead with.

mod held;
mod report;
mod unanswered;

use owed_ledger::{Event, Intent, Item, ItemKind, Link, Origin, Reason, Side, Via, clip};

use self::report::Report;
use crate::context::{BY_RULE, Context};
use crate::text::{Document, Keywords};
use crate::tracks::call_texts;

const EVIDENCE_CHARS_MAX: usize = 200;

/// What a turn does to an item, how likely that is, and why.
type Verdict = (Intent, f32, Reason);

pub(crate) fn read(context: &mut Context, document: &Document) {
    let is_agent = matches!(context.turn.origin, Origin::Assistant | Origin::Peer);
    let commit = context.turn.events.iter().find_map(|event| match event {
        Event::Commit(commit) => Some(commit.subject.as_str()),
        _ => None,
    });
    if !is_agent && commit.is_none() && !context.history.shipped.was_made_at(context.position) {
        return;
    }
    let report = (is_agent && context.is_last_word()).then(|| Report::new(document));
    for item in context.open() {
        let verdict = match &report {
            // Only evidence of its own kind ends a finding.
            _ if context.has_linked(item) || item.finding.is_some() => None,
            _ if item.kind.is_ask() && item.holder.side == Side::Person => unanswered::judge(context, document, item),
            Some(report) => held::judge(context, report, item),
            None => commit.and_then(|subject| mended_by(subject, item)),
        };
        let Some((intent, probability, reason)) = verdict else { continue };
        let (via, words) = match commit {
            Some(subject) if !is_agent => (Via::Tool, subject),
            _ if !is_agent => (Via::Tool, ""),
            _ if document.text.is_empty() => (Via::Prose, call_texts(context.turn).next().unwrap_or_default()),
            _ => (Via::Prose, document.text),
        };
        let act = context.keyed_act(intent, via, &format!("bears on {}", item.id), &clip(words, EVIDENCE_CHARS_MAX));
        context.push(act.linked(Link::inferred(item.id, probability, reason)));
    }
}

fn mended_by(commit_subject: &str, item: &Item) -> Option<Verdict> {
    let names_it =
        item.kind == ItemKind::ReportProblem && Keywords::of(&item.text).resemble(&Keywords::of(commit_subject));
    names_it.then_some((Intent::Commit, BY_RULE, Reason::CommitNamesIt))
}
