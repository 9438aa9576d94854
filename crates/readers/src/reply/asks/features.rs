//! What the scores know of sentences that may ask something.

use super::group::{Group, Shape};
use crate::context::Context;
use crate::cues::Cue;
use crate::reply::{NO_ODDS, Reply};
use crate::score::{Feature, down, free, magnitude, up};
use crate::shipping;
use crate::text::LineKind;

/// Stands for the share of a list's entries that ask, where the group is in no list.
const NO_LIST: f32 = -1.0;

/// `groups` are all those of the reply, and `options` is the count of this one's.
pub(super) fn of(context: &Context, reply: &Reply, group: &Group, groups: &[Group], options: usize) -> Vec<Feature> {
    let document = reply.document;
    let says = |cue: Cue| group.says(document, cue);
    let odds = reply.odds[core(reply, group)];
    let asks = |group: &Group| group.is_question(document);
    let others = || groups.iter().filter(|other| other.first() != group.first() && other.is_credible);
    let needed = group.sentences.iter().map(|&index| reply.odds[index].needed).fold(NO_ODDS, f32::max);
    let last = &document.sentences[group.last()];
    let next = document.sentences.get(group.last() + 1).filter(|next| next.line <= last.line + 1);
    let lead_in = reply.lead_in(group.first()).map(|index| &document.sentences[index]);
    let (asking, lead_odds) = match group.shape {
        Shape::Entry { asking, lead_in } => (asking, lead_in.map_or(NO_ODDS, |index| reply.odds[index].ask)),
        Shape::Running | Shape::SeparateOffer => (NO_LIST, NO_ODDS),
    };
    let is_entry = |other: &&Group| matches!(other.shape, Shape::Entry { .. }) && asking != NO_LIST;
    let entries = groups.iter().filter(is_entry).map(|entry| reply.odds[core(reply, entry)].ask);
    let entry_odds = entries.clone().sum::<f32>() / entries.count().max(1) as f32;
    let after = document.lines.get(last.line + 1);
    let own = [
        up("share of entries that ask", asking),
        up("odds of the entries' lead-in", lead_odds),
        up("mean odds of the entries", if asking == NO_LIST { odds.ask } else { entry_odds }),
        free("code follows", after.is_some_and(|line| line.kind == LineKind::Code)),
        up("names the reader", says(Cue::Reader)),
        up("waits", says(Cue::Waiting)),
        free("order", says(Cue::Order)),
        up("odds that it is needed", needed),
        free("odds that it is an offer", odds.offer),
        free("odds that it is an errand", odds.errand),
        free("odds that it is a promise", odds.promise),
        up("sentences", magnitude(group.sentences.len())),
        up("asks", asks(group)),
        up("options", magnitude(options)),
        free("lines in its list", magnitude(group.list.len())),
        down("lines after its list", magnitude(document.lines.len() - group.list.end.max(last.line + 1))),
        free("earlier asks", magnitude(others().filter(|other| other.first() < group.first()).count())),
        free("later asks", magnitude(others().filter(|other| other.first() > group.first()).count())),
        free("other questions", magnitude(others().filter(|other| asks(other)).count())),
        down("answered at once", next.is_some_and(|next| next.has(Cue::SelfAnswer))),
        up("among questions", lead_in.is_some_and(|lead| lead.has_any(&[Cue::Questions, Cue::Request]))),
        up("offers a choice", says(Cue::Choice) && options > 1),
        up("offer", says(Cue::Offer) || says(Cue::Choice)),
        up("addressed", says(Cue::Addressed)),
        up("request", says(Cue::Request) || says(Cue::Instruction)),
        free("imperative", says(Cue::Imperative)),
        free("soft offer", says(Cue::SoftOffer) || says(Cue::Could)),
        free("closer", says(Cue::Closer)),
        free("what next", says(Cue::WhatNext)),
        free("echo", says(Cue::Echo)),
        free("either", says(Cue::Either)),
        down("musing", says(Cue::Musing) || (says(Cue::Framing) && !says(Cue::Addressed))),
        up("shipping", shipping::cues().any(says)),
    ];
    let mut features = reply.placement(context, group.first(), group.last(), |odds| odds.ask);
    features.extend(own);
    features
}

/// The sentence that asks most clearly.
pub(super) fn core(reply: &Reply, group: &Group) -> usize {
    let likeliest = group.sentences.iter().max_by(|&&a, &&b| reply.odds[a].ask.total_cmp(&reply.odds[b].ask));
    likeliest.copied().unwrap_or(group.first())
}
