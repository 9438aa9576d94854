use owed_text::{LITERAL, Start, is_question, sentences};
use proptest::prelude::*;

fn cut(text: &str) -> Vec<&str> {
    sentences(text, 0..text.len(), &mut Vec::new()).map(|sentence| &text[sentence.range]).collect()
}

#[test]
fn a_stop_ends_a_sentence_whatever_case_follows() {
    assert_eq!(cut("fix it. then push!! **Done?** 👍"), ["fix it.", "then push!!", "**Done?**", "👍"]);
    assert_eq!(cut("It says \"Done.\" Shall I go on?"), ["It says \"Done.\"", "Shall I go on?"]);
    assert_eq!(cut("It took 40 ms. Logs, tests, etc. Next"), ["It took 40 ms.", "Logs, tests, etc.", "Next"]);
}

#[test]
fn every_script_has_its_stops() {
    for stop in "؟！？。｡।॥۔։።".chars() {
        assert_eq!(cut(&format!("هل{stop} نعم")), [format!("هل{stop}").as_str(), "نعم"]);
    }
    assert_eq!(cut("はい。なぜ？！次"), ["はい。", "なぜ？！", "次"]);
}

#[test]
fn every_question_mark_makes_a_question() {
    for (text, asks) in [
        ("هل أحذف الجدول؟", true),
        ("続けますか？", true),
        ("**Push?!**", true),
        ("ठीक है।", false),
        ("Run `a?`", false),
    ] {
        let found: Vec<_> = sentences(text, 0..text.len(), &mut Vec::new()).map(|found| found.is_question).collect();
        assert_eq!((found, is_question(text)), (vec![asks], asks), "{text}");
    }
}

#[test]
fn code_paths_asides_and_abbreviations_stay_whole() {
    for text in [
        "Bump Foo.Bar.cs to v1.2.3 as in https://example.com/a?b=1.",
        "Run `make. clean` and say \"Done. Thanks!\" again",
        "e.g. seconds (vs. minutes), incl. logs, tests, etc. as Dr. Who said",
        "It passes (really!) on my side",
    ] {
        assert_eq!(cut(text), [text]);
    }
}

#[test]
fn words_know_what_they_start_and_whether_they_are_literal() {
    let (text, mut words) = ("run `a b` now, then — stop", Vec::new());
    assert_eq!(sentences(text, 0..text.len(), &mut words).count(), 1);
    let starts: Vec<_> = words.iter().map(|word| word.start).collect();
    assert_eq!(starts, [Start::Sentence, Start::Anywhere, Start::Anywhere, Start::Clause, Start::Sentence]);
    assert_eq!((words[1].hash, &text[words[1].range.clone()]), (LITERAL, "`a b`"));
}

proptest! {
    #[test]
    fn sentences_cover_the_text_and_hold_their_words(text in "(a|e\\.g|://|[ \n`\"“”「」.?)。؟]|\\PC){0,60}") {
        let (mut words, mut end) = (Vec::new(), 0);
        for sentence in sentences(&text, 0..text.len(), &mut words).collect::<Vec<_>>() {
            prop_assert!(text[end..sentence.range.start].trim().is_empty());
            end = sentence.range.start;
            for word in &words[sentence.words] {
                prop_assert!(end <= word.range.start && word.range.end <= sentence.range.end);
                end = word.range.end;
            }
            end = sentence.range.end;
        }
        prop_assert!(text[end..].trim().is_empty());
    }
}
