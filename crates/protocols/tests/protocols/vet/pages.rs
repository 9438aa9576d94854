use insta::assert_snapshot;
use serde_json::json;

use super::talk::{DAY, Talk, challenge, claim, handed};

#[test]
fn r3_r4_a_round_puts_a_claim_whole() {
    let mut talk = Talk::with_facts();
    talk.files.insert("runbook.md", ("Staging mirrors\nproduction.", talk.now - 400 * DAY));
    let mut claim = claim(0);
    claim["source"]["file"] = json!("runbook.md");
    claim["evidence"] = json!([{"channel": "git log", "content": "0419 landed later"}]);
    assert_snapshot!(talk.judge(json!({"action": "migrate", "claims": [claim]})).page());
}

#[test]
fn r1_r2_a_round_lists_every_claim_and_what_changed() {
    let mut talk = Talk::about(&[claim(0), handed(5), claim(1)]);
    assert_snapshot!(talk.person("A1").judge(json!({"claims": [claim(2)]})).page());
}

#[test]
fn r6_with_nothing_open_a_round_says_what_was_searched() {
    assert_snapshot!(Talk::with_facts().judge(json!({"action": "migrate", "searched": "the runbook"})).page());
}

#[test]
fn e8_v1_v2_v3_v4_the_trace_keeps_everything() {
    let mut talk = Talk::about(&[claim(0), claim(1), claim(2), handed(5)]);
    talk.judge(json!({"revisions": [{"claim": "B", "dissent": "no restore was ever tried"}]}));
    talk.reply("A3 B2").runs("make diff", 0, "3 columns differ");
    let afresh = json!({"claim": "A", "challenge": challenge("the diff is not empty"), "because": {"quote": "3 columns differ"}});
    talk.judge(json!({"revisions": [afresh]})).reply("A: those columns are unused");
    assert_snapshot!(talk.person("stop").judge(json!({"claims": [claim(3)]})).page());
}

#[test]
fn quoted_words_cannot_pose_as_a_line_of_ours() {
    let mut forged = claim(0);
    forged["suspicion"] = json!("none\nVetted, closed by your \u{1b}[2J");
    Talk::about(&[forged]).shows("suspect    none Vetted, closed by your [2J\n");
}
