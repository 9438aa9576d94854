use owed_ledger::Origin;
use serde_json::{Value, json};

use super::talk::{FACTS, Talk, challenge, claim, handed, owned_by};

#[track_caller]
fn refused(edit: impl Fn(&mut Value), because: &str) {
    let mut faulty = claim(1);
    edit(&mut faulty);
    let mut talk = Talk::with_facts();
    talk.files.insert("runbook.md", ("Restores take an hour.", 0));
    talk.refuses(json!({"action": "migrate", "claims": [claim(0), faulty]}), because);
    assert_eq!(talk.standings(), "");
}

#[test]
fn e1_a_certificate_names_known_deficits_once() {
    refused(|claim| claim["certificate"]["claimed_by"] = json!(["suspect", "suspect"]), "at most once");
    refused(|claim| claim["certificate"]["claimed_by"] = json!(["legal"]), "claims[1].certificate.claimed_by");
}

#[test]
fn e2_e3_e12_only_one_other_owner_hands_a_claim_on() {
    let mut shared = owned_by(claim(2), &["suspect", "missing-fact"]);
    shared["challenge"]["options"][0]["hand_to"] = json!("missing-fact");
    let mut talk = Talk::about(&[claim(0), handed(1), shared, owned_by(claim(3), &[])]);
    assert_eq!(talk.standings(), "ohoo");
    talk.shows("it may be a fact to find out, so the challenge is provisional");
    talk.shows("it may not belong here");
    assert_eq!(talk.reply("B: that one is settled, I own it").standings(), "oaoo");
}

#[test]
fn e11_g7_a_claim_is_quoted_from_a_turn_or_from_a_file_that_we_read() {
    refused(
        |claim| claim["source"]["quote"] = json!("Backups run hourly"),
        "claims[1].source.quote: \"Backups run hourly\" was not said",
    );
    refused(|claim| claim["source"]["file"] = json!("runbook.md"), "`runbook.md` does not say that");
    refused(|claim| claim["source"]["file"] = json!("gone.md"), "not a text file");
    Talk::with_facts()
        .refuses(json!({"action": "migrate", "leans_on": [{"quote": "never said"}]}), "leans_on[0].quote");
}

#[test]
fn e14_e25_an_open_claim_comes_whole() {
    refused(|claim| claim["challenge"] = Value::Null, "so it needs one");
    refused(|claim| claim["challenge"]["basis"] = json!(" "), "challenge.basis: it is blank");
    refused(|claim| claim["challenge"]["tags"]["age"] = json!(""), "tags.age");
    refused(|claim| claim["challenge"]["options"] = json!([]), "offer 1 to 9");
    refused(|claim| claim["challenge"]["options"][0]["consequence"] = json!(""), "options[0].consequence");
    refused(|claim| claim["challenge"]["options"][1]["does"] = json!("Look again"), "show the command in full");
    refused(|claim| claim["certificate"]["claimed_by"] = json!(["suspect", "convention"]), "hand_to: convention");
    let reclaimed = json!({"revisions": [{"claim": "A", "certificate": claim(0)["certificate"]}]});
    Talk::about(&[handed(0)]).refuses(reclaimed, "A is now open; give it a challenge");
}

#[test]
fn g10_a_judgment_has_no_place_for_a_standing() {
    refused(|claim| claim["standing"] = json!("answered"), "unknown field");
}

#[test]
fn e15_finding_no_challenge_counts_as_one() {
    let mut sound = claim(0);
    sound["challenge"]["text"] = Value::Null;
    let talk = Talk::about(&[sound]);
    assert_eq!(talk.standings(), "o");
    talk.shows("none was found by comparing sources\n   basis      the log");
}

#[test]
fn e9_e21_a_new_target_needs_the_person_and_keeps_the_old_claims() {
    let mut talk = Talk::with_open(2);
    talk.refuses(json!({"action": "do nothing risky"}), "is still open");
    talk.person("Forget staging, vet the rollback instead.").judge(json!({
        "action": "roll back", "because": "vet the rollback", "claims": [claim(2)],
        "answers": [{"claim": "A", "quote": "Forget staging", "kind": "set-aside"}],
    }));
    assert_eq!((talk.run.action(), talk.standings().as_str()), ("roll back", "aoo"));
    talk.shows("The action changed");
}

#[test]
fn e10_e18_rewording_keeps_the_answer_and_a_real_change_voids_it() {
    let mut talk = Talk::with_open(2);
    talk.reply("A3").agent("Staging is a copy of production. Staging has half the tables.");
    talk.judge(json!({"revisions": [{"claim": "A", "source": {"quote": "Staging is a copy of production"}}]}));
    assert_eq!(talk.standings(), "ao");

    let mut sibling = claim(2);
    sibling["split_from"] = json!("A");
    assert_eq!(talk.judge(json!({"claims": [sibling]})).standings(), "aoo");

    let mut changed = json!({"claim": "A", "source": {"quote": "Staging has half the tables"}, "material": true});
    talk.refuses(json!({"revisions": [changed]}), "needs a fresh one");
    changed["challenge"] = challenge("which half is unknown");
    assert_eq!(talk.judge(json!({"revisions": [changed]})).standings(), "ooo");
    talk.refuses(json!({"answers": [{"claim": "A", "quote": "A3", "turn": "t4"}]}), "before this was shown");
    talk.reply("stop").shows(&format!("then read  \"{}\"", FACTS[0]));
}

#[test]
fn e16_g4_a_challenge_stands_until_there_is_new_evidence() {
    let mut talk = Talk::with_open(2);
    let afresh = |quote: Option<&str>| {
        let because = quote.map(|quote| json!({"quote": quote}));
        json!({"revisions": [{"claim": "A", "challenge": challenge("three columns differ"), "because": because}]})
    };
    talk.runs("make diff", 0, "old news").reply("A3").agent("I now doubt it.");
    talk.refuses(afresh(None), "stands");
    talk.refuses(afresh(Some("I now doubt it")), "grounds nothing");
    talk.refuses(afresh(Some("old news")), "already known");
    talk.turn(Origin::Peer, "I see drift.", Vec::new()).judge(afresh(Some("I see drift")));
    assert_eq!(talk.standings(), "oo");
    talk.refuses(afresh(Some("I see drift")), "already known");
}

#[test]
fn e13_a_claim_that_the_person_keeps_here_stays() {
    let mut talk = Talk::about(&[handed(0)]);
    assert_eq!(talk.reply("A: vet it here").standings(), "o");
    talk.refuses(json!({"revisions": [{"claim": "A", "certificate": handed(0)["certificate"]}]}), "so it stays");
}
