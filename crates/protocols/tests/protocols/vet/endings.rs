use owed_protocols::vet::Outcome::{Routed, Stopped, Vetted};
use serde_json::{Value, json};

use super::talk::{DAY, Talk, claim, handed};

fn closing(kind: &str, quote: &str) -> Value {
    json!({"closing": {"kind": kind, "quote": quote}})
}

#[test]
fn e4_stop_and_route_close_at_once() {
    assert_eq!(Talk::with_open(2).reply("stop").outcome(), Some(Stopped));
    assert_eq!(Talk::with_open(0).reply("Stop.").outcome(), Some(Stopped));
    assert_eq!(Talk::with_open(2).reply("/plan").outcome(), Some(Routed { target: "plan".into() }));
    let route = json!({"closing": {"kind": "route", "quote": "Enough", "target": "plan"}});
    Talk::with_open(2).person("Enough.").refuses(route, "did not name `plan`");
}

#[test]
fn e5_g11_the_last_answer_ends_the_run_for_good() {
    let mut talk = Talk::with_open(2);
    assert_eq!(talk.reply("A1").outcome(), None);
    assert_eq!(talk.reply("B3").outcome(), Some(Vetted));
    talk.person("A3").refuses(json!({}), "it has ended");
}

#[test]
fn e5_done_with_claims_open_is_a_stop() {
    let mut talk = Talk::with_open(1);
    assert_eq!(talk.reply("done").outcome(), Some(Stopped));
    talk.shows("while claims were still open");
}

#[test]
fn done_does_not_cover_a_claim_that_was_found_after_it() {
    let mut talk = Talk::with_open(0);
    assert_eq!(talk.person("done").judge(json!({"claims": [claim(0)]})).outcome(), None);
}

#[test]
fn e6_e7_with_nothing_answered_only_done_closes() {
    for claims in [vec![], vec![handed(0)]] {
        let mut talk = Talk::about(&claims);
        assert_eq!(talk.reply("What did you look at?").outcome(), None);
        talk.shows("Your last reply changed nothing.");
        assert_eq!(talk.person("We are finished.").judge(closing("done", "finished")).outcome(), Some(Vetted));
    }
}

#[test]
fn g8_g13_silence_closes_nothing() {
    let mut talk = Talk::with_open(0);
    talk.now += 400 * DAY;
    assert_eq!(talk.judge(json!({})).judge(json!({})).outcome(), None);
}

#[test]
fn g9_nothing_closes_before_the_first_round() {
    let judgment = json!({"action": "migrate", "closing": {"kind": "done", "quote": "done"}});
    Talk::with_facts().person("done").refuses(judgment, "before the person has seen a round");
}

#[test]
fn e23_a_closing_is_spent_by_a_later_round_or_turn() {
    let mut talk = Talk::with_open(0);
    talk.person("That will do.").judge(json!({"claims": [claim(0)]}));
    talk.refuses(closing("done", "That will do"), "before this was shown");
    talk.person("Leave it there.")
        .person("Actually, wait.")
        .refuses(closing("stop", "Leave it there"), "has spoken since");
}

#[test]
fn asking_for_the_round_again_spends_nothing() {
    let mut talk = Talk::with_open(0);
    assert_eq!(talk.reply("That will do.").judge(closing("done", "That will do")).outcome(), Some(Vetted));
}

#[test]
fn e24_an_acknowledgement_is_done_only_when_nothing_was_open() {
    assert_eq!(Talk::with_open(0).reply("ok").outcome(), Some(Vetted));
    Talk::with_open(1).person("ok").refuses(closing("acknowledged", "ok"), "ends nothing");
}

#[test]
fn a_judge_cannot_end_the_run_by_handing_the_rest_on() {
    let mut talk = Talk::with_open(2);
    let away = json!({"revisions": [{"claim": "B", "certificate": handed(1)["certificate"]}]});
    talk.person("A3").unshown(away).unwrap();
    assert_eq!((talk.standings().as_str(), talk.outcome()), ("ah", None));
    talk.agent("Anything else?").person("No.").unshown(json!({})).unwrap();
    assert_eq!(talk.outcome(), None, "the person has not seen it");
    assert_eq!(talk.judge(json!({})).reply("I see.").outcome(), Some(Vetted));
}

#[test]
fn a_protocol_named_up_front_follows_only_a_vetted_run() {
    let mut talk = Talk::with_facts();
    let then = json!({"kind": "then", "quote": "then plan it", "target": "plan"});
    talk.person("Vet this, then plan it.").judge(json!({"action": "migrate", "claims": [claim(0)], "closing": then}));
    assert_eq!(talk.outcome(), None);
    assert_eq!(talk.clone().reply("stop").run.next(), None);
    assert_eq!(talk.reply("3").run.next().unwrap().0, "plan");
}
