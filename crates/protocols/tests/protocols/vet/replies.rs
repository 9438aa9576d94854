//! How the person's free words are read when no judge reads them.

use owed_protocols::vet::Outcome::{Stopped, Vetted};
use serde_json::json;

use super::talk::{Talk, answer};

const HOLDING_BACK: [&str; 23] = [
    "wait, do not deploy",
    "stop the run",
    "cancel",
    "Abort!",
    "Please don't migrate yet.",
    "It holds but let's not proceed",
    "3, but hold off until Monday",
    "A: we shouldn’t ship this",
    "A3 wait for the backup",
    "cancel the migration",
    "not yet",
    "hold on",
    "don't",
    "I checked. Do not go ahead.",
    "stop, is that even safe?",
    "no, stop",
    "2, no",
    "A1 and B3, but no thanks",
    "1, do not yet deploy",
    "1, I don't want you to deploy",
    "3, I don't think we should migrate",
    "2, but hold the deploy",
    "A: tests are red, nobody should ship this",
];

#[test]
fn e4_words_that_hold_the_action_back_are_a_stop_and_are_kept() {
    for words in HOLDING_BACK {
        for open in 0..3 {
            assert_eq!(Talk::with_open(open).reply(words).outcome(), Some(Stopped), "{words}");
            let mut talk = Talk::with_open(open);
            talk.types(words).shows(&format!("Stopped. Your closing words: \"{words}\""));
        }
    }
    assert_eq!(Talk::with_open(1).types("No.").outcome(), Some(Stopped));
}

#[test]
fn words_that_only_resemble_a_stop_are_an_answer() {
    for words in [
        "stop relying on the runbook",
        "don't worry, I checked",
        "no longer true",
        "no, I replayed both",
        "stop.sh was fixed in May",
        "the job does not deploy anything",
        "2 migrations were replayed",
        "3, no doubt",
        "3, I don't want you to worry",
        "the figures hold the same",
        "I don't know why, but the diff is empty",
    ] {
        let mut talk = Talk::with_open(1);
        assert_eq!(talk.types(words).outcome(), Some(Vetted), "{words}");
        assert_eq!(talk.free_words(), [words]);
    }
    for question in ["wait, what does that mean?", "should I stop?", "stop?"] {
        assert_eq!(Talk::with_open(1).types(question).outcome(), None, "{question}");
    }
}

#[test]
fn only_bare_options_or_a_plain_done_need_no_confirming() {
    let asks = |open, words| !Talk::with_open(open).types(words).free_words().is_empty();
    assert_eq!([asks(1, "3"), asks(2, "A1, b 3"), asks(0, "done"), asks(0, "ok")], [false; 4]);
    assert_eq!([asks(2, "A3, B: risky"), asks(1, "hand it to legal"), asks(0, "done, I suppose")], [true; 3]);
    assert_eq!([asks(1, "3, I looked"), asks(1, "1, bitte noch nicht"), asks(1, "3 👎")], [true; 3]);
}

#[test]
fn free_words_need_confirming_for_as_long_as_their_answer_stands() {
    for words in ["A: tests are red", "A1 tests are red"] {
        let mut talk = Talk::with_open(2);
        assert!(talk.types(words).free_words().is_empty(), "the run goes on");
        assert_eq!(talk.clone().types("B3").free_words(), [words]);
        assert_eq!(talk.types("A3").types("B3").outcome(), Some(Vetted));
        assert!(talk.free_words().is_empty(), "that answer was replaced");
    }
}

#[test]
fn g6_not_knowing_answers_nothing() {
    for words in ["I don't know", "A: no idea", "I'm not sure about that"] {
        let mut talk = Talk::with_open(1);
        assert_eq!(talk.types(words).standings(), "o", "{words}");
        talk.shows("was not taken: A waits until you know");
    }
    Talk::with_open(1).person("I don't know.").refuses(answer("A", "I don't know"), "stays open");
    assert_eq!(Talk::with_open(2).types("B: no").standings(), "oo");
}

#[test]
fn no_judge_reads_a_refusal_as_leave_to_go_ahead() {
    let done = json!({"closing": {"kind": "done", "quote": "deploy"}});
    for (open, words, judgment) in
        [(1, "wait, do not deploy", answer("A", "wait")), (1, "no", answer("A", "no")), (0, "do not deploy", done)]
    {
        let mut talk = Talk::with_open(open);
        talk.person("Which port is it?").agent("443.").person(words);
        assert_eq!(talk.judge(judgment).outcome(), Some(Stopped), "{words}");
    }
}

#[test]
fn e21_every_claim_that_a_line_turns_to_is_answered() {
    for (words, standings) in [
        ("A1 B3 I checked", "aao"),
        ("A1 and C3, I checked", "aoa"),
        ("A: it was fixed in May; B3 I checked. C: no longer true", "aaa"),
        ("B3 it is in the S3 bucket", "oao"),
        ("A1 B3 right?", "ooo"),
    ] {
        assert_eq!(Talk::with_open(3).types(words).standings(), standings, "{words}");
        assert_eq!(Talk::with_open(3).reply(words).standings(), standings, "{words}");
    }
}

#[test]
fn r5_a_round_says_what_was_not_taken() {
    for (words, standings, said) in [
        ("the backups were restored today", "ooo", "does not say which claim"),
        ("A1 but not B3", "aoo", "Part of \"A1 but not B3\" (at the terminal) was not taken: it is not clear"),
        ("A1 A3 either", "ooo", "not clear what it picks for A"),
        ("A1, B: why?", "aoo", "it gives B no answer"),
        ("that is fine, B3", "oao", "does not say which claim"),
    ] {
        let mut talk = Talk::with_open(3);
        assert_eq!(talk.types(words).standings(), standings, "{words}");
        talk.shows(said);
    }
}
