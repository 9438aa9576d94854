//! The old acts here are made by hand, so these tests hold whichever sentences the present reader picks.

use owed_ledger::{ActId, Anchor, Origin, RecordedAt, SaidAt, Turn};

use super::{KeptActs, *};

const REPLY: &str = "The old writer is unused. Want me to delete it? Say the word.\n\n1. Which port?\n2. Which host?";

fn act(intent: Intent, words: &str) -> Act {
    let start = REPLY.find(words).unwrap();
    let act = Act::new(ActId::of(Anchor::default(), &[words]), intent, Via::Prose, words);
    Act { span: Some((start, start + words.len())), ..act }
}

fn entry(origin: Origin, acts: Vec<Act>) -> Entry {
    let turn = Turn::new(origin.name().into(), Anchor::default(), origin, origin.name(), "");
    Entry::of_turn(&turn, 0, SaidAt(0), RecordedAt(0), acts)
}

/// What the kernel gets for the reply, when the person has acted on the first of `old`.
fn read_again(old: &[Act], mut new: Vec<Act>) -> (Vec<String>, KeptActs) {
    let mut kept = KeptActs::default();
    kept.take_from(&[entry(Origin::Assistant, old.to_vec())], &[old[0].id].into());
    kept.apply(&"assistant".into(), REPLY, false, &mut new);
    (new.into_iter().map(|act| act.text).collect(), kept)
}

#[test]
fn the_old_act_replaces_the_same_ask_in_other_words() {
    let old = [act(Intent::Offer, "Want me to delete it?")];
    for words in ["Want me to delete it? Say the word.", "Say the word.", "The old writer is unused."] {
        assert_eq!(read_again(&old, vec![act(Intent::AskAction, words)]).0, ["Want me to delete it?"], "{words}");
    }
    assert_eq!(read_again(&old, Vec::new()).0, ["Want me to delete it?"]);
}

#[test]
fn it_leaves_what_is_another_item() {
    let (delete, word) = (act(Intent::Offer, "Want me to delete it?"), act(Intent::AskAction, "Say the word."));
    let (port, host) = (act(Intent::Clarify, "Which port?"), act(Intent::Clarify, "Which host?"));
    let problem = act(Intent::ReportProblem, "The old writer is unused.");

    assert_eq!(read_again(&[port], vec![host]).0, ["Which port?", "Which host?"]);
    assert_eq!(read_again(&[delete.clone(), word.clone()], vec![word]).0, ["Want me to delete it?", "Say the word."]);
    assert_eq!(read_again(&[delete], vec![problem]).0, ["The old writer is unused.", "Want me to delete it?"]);
}

#[test]
fn later_links_to_the_replaced_act_reach_the_kept_one() {
    let (old, new) = (act(Intent::Offer, "Want me to delete it?"), act(Intent::Offer, "Say the word."));
    let mut later = vec![act(Intent::Commit, "old").linked(Link::explicit(new.id.agreement(), Reason::CommitFollowed))];
    let (_, mut kept) = read_again(std::slice::from_ref(&old), vec![new]);
    kept.apply(&"later".into(), "", false, &mut later);
    assert_eq!(later[0].links[0].target, old.id.agreement());
}

#[test]
fn a_corrected_turn_keeps_its_reading_and_only_takes_the_old_id() {
    let (old, mut kept) = (act(Intent::Offer, "Want me to delete it?"), KeptActs::default());
    kept.take_from(&[entry(Origin::Assistant, vec![old.clone()])], &[old.id].into());
    let (mut promise, mut nothing) = (vec![act(Intent::Promise, "delete it")], Vec::new());
    kept.clone().apply(&"assistant".into(), REPLY, true, &mut promise);
    kept.apply(&"assistant".into(), REPLY, true, &mut nothing);
    assert_eq!((promise[0].id, promise[0].intent, nothing), (old.id, Intent::Promise, Vec::new()));
}

#[test]
fn an_agreement_keeps_its_offer_and_a_yes_that_is_now_doubted() {
    let (offer, mut kept) = (act(Intent::Offer, "Want me to delete it?"), KeptActs::default());
    let yes = |reason| act(Intent::Approve, "word").linked(Link::inferred(offer.id, 0.6, reason));
    let old = [
        entry(Origin::Assistant, vec![offer.clone()]),
        entry(Origin::Person, vec![yes(Reason::Worded("a yes".into()))]),
    ];
    kept.take_from(&old, &[offer.id.agreement()].into());

    let (mut reply, mut prompt) = (Vec::new(), vec![yes(Reason::TakesStance)]);
    kept.apply(&"assistant".into(), REPLY, false, &mut reply);
    kept.apply(&"person".into(), "", false, &mut prompt);
    let links: Vec<_> = prompt.iter().flat_map(|act| &act.links).map(|link| (link.target, link.probability)).collect();
    assert_eq!(links, [(offer.id, Link::SURE)]);
    assert_eq!(reply, [offer]);
}
