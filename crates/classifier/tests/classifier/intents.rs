use owed_classifier::classify;
use owed_ledger::Intent::{self, *};

fn intents(turn: &str) -> Vec<Intent> {
    classify(turn).iter().map(|fragment| fragment.distribution.best().0).collect()
}

#[test]
fn sentences_outside_the_training_data_are_read() {
    for (turn, intent) in [
        ("yep go right ahead", Approve),
        ("no, don't rename anything", Disagree),
        ("let's leave the icons for later", Defer),
        ("use a spinner instead", Redirect),
        ("also delete the stale tags", Extend),
        ("can you resize the thumbnails?", Delegate),
        ("why is the thumbnail square?", Clarify),
        ("maybe we could compress them", Propose),
        ("I restarted the router", Report),
        ("the thumbnails still don't load", ReportProblem),
        ("because the printer is shared", Explain),
        ("never log the password", Constrain),
        ("feel free to rename things", Grant),
        ("focus on the thumbnails first", Prioritize),
        ("oh forget that", Withdraw),
        ("continue with the other pages", Continue),
        ("let's brainstorm some slogans", Explore),
        ("thanks so much", Collect),
    ] {
        assert_eq!(intents(turn), [intent], "{turn}");
    }
}

#[test]
fn a_negative_word_is_not_always_a_no() {
    assert_eq!(intents("no problem, go ahead"), [Approve]);
    assert_eq!(intents("don't forget to bump the version"), [Delegate]);
    assert_eq!(intents("no idea"), [Explain]);
}

#[test]
fn a_list_number_does_not_sway_the_intent() {
    assert_eq!(intents("1. no 2. YESSS 3. why?"), [Disagree, Approve, Clarify]);
}

#[test]
fn other_languages_are_near_flat() {
    for turn in
        ["テストを追加してください", "bitte lösche diese Datei", "no funciona todavía el servidor", "Почему так?"]
    {
        let (_, probability) = classify(turn)[0].distribution.best();
        assert!(probability < 0.15, "{turn}: {probability}");
    }
}

#[test]
fn a_distribution_answers_consistently() {
    let distribution = classify("sure")[0].distribution;
    let top = distribution.top(2);
    assert_eq!((top.len(), top[0]), (2, distribution.best()));
    assert_eq!(distribution.of(top[1].0), top[1].1);
    assert_eq!(distribution.of(Commit), 0.0);
}
