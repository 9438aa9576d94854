use proptest::prelude::*;

use crate::cut;

#[test]
fn sentences_are_cut_whatever_their_case() {
    assert_eq!(cut("fix the test. then push it\nis CI green?"), ["fix the test.", "then push it", "is CI green?"]);
}

#[test]
fn list_items_keep_their_numbers() {
    assert_eq!(cut("1. no 2. yes"), ["1. no", "2. yes"]);
    assert_eq!(cut("1) no, 2) yes, 4) later"), ["1) no", "2) yes", "4) later"]);
    assert_eq!(cut("1 yes 2 no"), ["1 yes", "2 no"]);
    assert_eq!(cut("yes 1 no 2"), ["yes 1", "no 2"]);
    assert_eq!(cut("a) keep it b) why?"), ["a) keep it", "b) why?"]);
    assert_eq!(cut("answers: 1. yes 2. no"), ["answers:", "1. yes", "2. no"]);
    assert_eq!(cut("- add a test\n### 2. Ship it"), ["- add a test", "### 2. Ship it"]);
}

#[test]
fn a_number_in_a_sentence_is_no_list_item() {
    assert_eq!(cut("go with 2. Then push"), ["go with 2.", "Then push"]);
    assert_eq!(cut("my worry about 2. is the cost"), ["my worry about 2. is the cost"]);
    assert_eq!(cut("1 and 3"), ["1 and 3"]);
}

#[test]
fn a_sentence_is_cut_where_its_intent_turns() {
    assert_eq!(cut("looks good, now add tests"), ["looks good", "now add tests"]);
    assert_eq!(cut("looks good now add tests"), ["looks good", "now add tests"]);
    assert_eq!(cut("great push the branch"), ["great", "push the branch"]);
    assert_eq!(cut("ok but keep the flag"), ["ok", "but keep the flag"]);
    assert_eq!(cut("thanks can you push it"), ["thanks", "can you push it"]);
    assert_eq!(cut("yes to 1, no to 2"), ["yes to 1", "no to 2"]);
}

#[test]
fn a_sentence_that_does_one_thing_stays_whole() {
    for turn in [
        "ok, why did it fail?",
        "no problem, go ahead",
        "no, thanks",
        "if it passes, can you merge it?",
        "delete everything but the readme",
        "lint, test, then commit",
    ] {
        assert_eq!(cut(turn), [turn]);
    }
}

#[test]
fn code_paths_versions_and_addresses_stay_whole() {
    for turn in [
        "bump Foo.Bar.cs to v1.2.3 as in https://example.com/a?b=1. ",
        "run `make. clean; no, but why?` again",
        "rename it to \"Done. Thanks!\" in the footer",
        "add a unit, e.g. seconds",
    ] {
        assert_eq!(cut(turn), [turn.trim()]);
    }
}

#[test]
fn a_wrapped_line_is_one_sentence() {
    let turn =
        "Write a script that walks the uploads folder and removes every file that\n  has no row in the database.";
    assert_eq!(cut(turn), [turn]);
}

#[test]
fn the_punctuation_of_other_scripts_ends_a_sentence() {
    assert_eq!(cut("はい。テストも追加して！なぜ？"), ["はい。", "テストも追加して！", "なぜ？"]);
    assert_eq!(cut("لماذا؟ ठीक है। ok"), ["لماذا؟", "ठीक है।", "ok"]);
    assert_eq!(cut("1、好 2、不要"), ["1、好", "2、不要"]);
}

#[test]
fn of_a_huge_turn_the_start_and_the_end_are_read() {
    let turn = format!("Read this.\n{}What do you make of it?", "Some long story goes on.\n".repeat(50_000));
    let fragments = cut(&turn);
    assert_eq!((fragments[0], fragments[fragments.len() - 1]), ("Read this.", "What do you make of it?"));
    assert!(fragments.len() < 400);
}

proptest! {
    #[test]
    fn fragments_are_ordered_and_their_probabilities_sum_to_one(
        turn in "(yes|no|but|can you|1\\.|2\\)|a|```|[ \n\t`\",.:?>$#“”「。、，-]| |\\PC){0,60}",
        repeats in prop_oneof![9 => Just(1), 1 => Just(200)],
    ) {
        let turn = turn.repeat(repeats);
        let mut end = 0;
        for fragment in owed_classifier::classify(&turn) {
            prop_assert!(end <= fragment.range.start);
            end = fragment.range.end;
            prop_assert!(!turn[fragment.range].trim().is_empty());
            let total: f32 = fragment.distribution.top(usize::MAX).iter().map(|pair| pair.1).sum();
            prop_assert!((total - 1.0).abs() < 1e-4);
        }
    }
}
