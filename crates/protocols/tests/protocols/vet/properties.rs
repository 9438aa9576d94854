use owed_ledger::Origin;
use owed_protocols::vet::{Pass, Run};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::talk::{Talk, challenge, claim, handed};

const WORDS: [&str; 9] = ["1", "A1", "A3 B3", "B: it holds", "A: vet it here", "done", "stop", "ok", "plan"];
const OTHERS: [Origin; 5] = [Origin::Assistant, Origin::External, Origin::Peer, Origin::Injected, Origin::Unknown];

#[derive(Debug, Clone)]
enum Move {
    Turn(Origin, &'static str),
    Judge(Value),
}

fn judgments() -> impl Strategy<Value = Value> {
    let kinds = ["done", "acknowledged", "stop", "route", "then"];
    (0..8, select(&WORDS[..]), select(&["A", "B"][..]), select(kinds.to_vec()), 0..6usize).prop_map(
        |(shape, quote, id, kind, fact)| match shape {
            0 => json!({"answers": [{"claim": id, "quote": quote}]}),
            1 => json!({"answers": [{"claim": id, "quote": quote, "kind": "set-aside", "hand_to": "convention"}]}),
            2 => json!({"answers": [{"claim": id, "quote": quote, "option": 3}]}),
            3 => json!({"closing": {"kind": kind, "quote": quote, "target": "plan"}}),
            4 => json!({"revisions": [{"claim": id, "certificate": handed(0)["certificate"]}]}),
            5 => json!({"revisions": [{"claim": id, "challenge": challenge("anew"), "because": {"quote": quote}}]}),
            6 => json!({"claims": [claim(fact)]}),
            _ => json!({}),
        },
    )
}

fn steps(origins: Vec<Origin>) -> impl Strategy<Value = Vec<Move>> {
    let turn = (select(origins), select(&WORDS[..])).prop_map(|(origin, words)| Move::Turn(origin, words));
    prop::collection::vec(prop_oneof![turn, judgments().prop_map(Move::Judge)], 0..24)
}

fn take(talk: &mut Talk, step: Move) {
    match step {
        Move::Turn(origin, words) => _ = talk.turn(origin, words, Vec::new()),
        Move::Judge(judgment) => {
            // The page is shown either way, which gives an impostor every chance.
            let _ = talk.unshown(judgment);
            let page = talk.page();
            talk.agent(&page);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn g5_nobody_else_answers_a_claim_or_closes_a_run(open in 0..3usize, answered: bool, steps in steps(OTHERS.to_vec())) {
        let mut talk = Talk::with_open(open);
        let answered = answered && open == 2;
        if answered {
            talk.reply("A1");
        }
        for step in steps {
            take(&mut talk, step);
            let mut answers = talk.run.claims().iter().filter_map(|held| held.answered_by());
            prop_assert!(answers.all(|words| answered && words.turn.as_str() == "t4"));
            prop_assert!(talk.standings().rfind('a').is_none_or(|index| index == 0));
            prop_assert_eq!(talk.outcome(), None);
        }
    }

    #[test]
    fn g1_g10_a_run_only_grows_and_equals_a_replay_of_its_stored_log(steps in steps(vec![Origin::Person, Origin::Peer])) {
        let mut talk = Talk::with_open(2);
        for step in steps {
            let before = talk.run.claims().len();
            take(&mut talk, step);
            prop_assert!(talk.run.claims().len() >= before);
        }
        let stored: Vec<Pass> = serde_json::from_str(&serde_json::to_string(&talk.log).unwrap()).unwrap();
        prop_assert_eq!(Run::replay(&stored), talk.run);
    }

    #[test]
    fn no_text_makes_a_pass_panic(words in "(A|1|look again | |`|\"|tests pass|you approved|é|\\PC){0,12}") {
        let mut talk = Talk::with_open(2);
        talk.runs(&words, 1, &words).agent(&words).person(&words);
        prop_assert!(talk.unshown(json!({})).is_ok(), "a pass with no judgment is never refused");
    }
}
