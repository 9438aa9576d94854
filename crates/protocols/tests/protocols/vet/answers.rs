use owed_protocols::vet::Outcome;
use serde_json::json;

use super::talk::{DAY, Talk, answer, claim};

#[test]
fn g12_an_invented_quote_is_refused() {
    let mut talk = Talk::with_open(1);
    talk.person("Hmm, let me think.").agent("So it holds.");
    talk.refuses(answer("A", "I checked and it holds"), "was not said");
    talk.refuses(answer("A", "it holds"), "only the person");
}

#[test]
fn e17_an_answer_from_before_the_challenge_is_refused() {
    let mut talk = Talk::with_facts();
    talk.person("All of that holds.");
    talk.refuses(
        json!({"action": "migrate", "claims": [claim(0)], "answers": [{"claim": "A", "quote": "holds"}]}),
        "there is no claim `A`",
    );
    talk.judge(json!({"action": "migrate", "claims": [claim(0)]}))
        .refuses(answer("A", "All of that holds"), "before this was shown");
}

#[test]
fn e17_a_challenge_that_the_agent_kept_to_itself_was_not_shown() {
    let mut talk = Talk::with_facts();
    talk.unshown(json!({"action": "migrate", "claims": [claim(0)]})).unwrap();
    talk.agent("Staging mirrors production. All right? 1. Yes").person("1");
    talk.refuses(answer("A", "1"), "was not put to the person");
    assert_eq!(talk.judge(json!({})).standings(), "o");
    assert_eq!(talk.reply("1").outcome(), Some(Outcome::Vetted));
}

#[test]
fn e17_r3_a_claim_beyond_the_first_four_has_not_been_challenged_yet() {
    let mut talk = Talk::with_open(5);
    talk.shows("1 more will follow");
    assert!(!talk.page().contains("Asia trades then"));
    talk.person("They all hold.").refuses(answer("E", "They all hold"), "before this was shown");
    let all = ["A", "B", "C", "D"].map(|claim| json!({"claim": claim, "quote": "They all hold"}));
    assert_eq!(talk.judge(json!({"answers": all})).standings(), "aaaao");
    talk.refuses(answer("E", "They all hold"), "before this was shown");
}

#[test]
fn e20_an_answer_from_an_earlier_run_is_refused() {
    let mut talk = Talk::with_open(1);
    talk.reply("A: fine by me").run = Default::default();
    talk.judge(json!({"action": "migrate", "claims": [claim(0)]}))
        .refuses(answer("A", "fine by me"), "before this was shown");
}

#[test]
fn g6_e21_plain_replies_need_no_judge() {
    let after = |reply: &str| Talk::with_open(3).reply(reply).standings();
    assert_eq!(after("A1 and c: 3"), "aoa");
    assert_eq!(after("B3 I looked this morning\nC: no longer true"), "oaa");
    for vague in ["1", "A1 A3", "A9", "Z1", "B: why is that?", "A migration is a risk", "ok", "é"] {
        assert_eq!(after(vague), "ooo", "{vague}");
    }
    assert_eq!(Talk::with_open(1).reply("3").standings(), "a");
    Talk::with_open(1).reply("9").shows("was not taken: A has no option 9");
}

#[test]
fn a_pick_for_one_claim_cannot_be_read_as_an_answer_to_another() {
    Talk::with_open(2).reply("A1").refuses(answer("B", "1"), "none for B");
}

#[test]
fn a_number_that_answers_something_else_picks_nothing() {
    let mut talk = Talk::with_open(1);
    talk.person("First, which port?").agent("1. 80 or 2. 443?");
    assert_eq!(talk.reply("2").standings(), "o");
}

#[test]
fn at_our_prompt_a_bare_number_answers_the_first_waiting_claim() {
    let mut talk = Talk::with_open(3);
    for idle in ["what does that mean?", "2?", "ok", "skip", "12", "A10", "x"] {
        assert_eq!(talk.types(idle).standings(), "ooo", "{idle}");
    }
    assert_eq!(talk.clone().types("B 3").types("C no longer true").standings(), "oaa");
    assert_eq!(talk.types("A: 2 migrations were replayed by hand").types("3, I looked").standings(), "aao");
    talk.shows("you said \"A: 2 migrations were replayed by hand\" (at the terminal)\n");
    talk.shows("\"3, I looked\" (at the terminal): Keep it");
}

#[test]
fn e22_r5_an_answer_is_the_persons_whole_words_and_a_replaced_one_is_kept() {
    let mut talk = Talk::with_open(2);
    talk.person("I doubt it holds.").judge(answer("A", "it holds")).shows("you said \"I doubt it holds.\" (turn 4)");
    talk.reply("A3").refuses(answer("A", "I doubt"), "a later turn answered A");
    talk.reply("stop").shows("you said   \"I doubt it holds.\" (turn 4)\n   and later  \"A3\" (turn 6): Keep it");
}

#[test]
fn e1_e26_only_the_person_names_another_place_for_a_claim() {
    let mut talk = Talk::with_open(2);
    let hand = |to: &str| json!({"answers": [{"claim": "A", "quote": "That is for Legal", "hand_to": to}]});
    talk.person("That is for Legal.");
    talk.refuses(hand("suspect"), "use the kind vet-here");
    talk.refuses(hand("finance"), "in the person's own words");
    talk.judge(hand("legal")).shows("handed on as legal\n");
    talk.reply("B: hand it to missing-fact").shows("handed on as a fact to find out");
    assert_eq!((talk.run.counts().handed_on, talk.run.next()), (2, None));
}

#[test]
fn e19_a_condition_that_we_can_see_reopens_its_claim() {
    let reopens = |reply: &str, happen: &dyn Fn(&mut Talk)| {
        let mut talk = Talk::with_open(2);
        talk.files.insert("schema.sql", ("", 0));
        assert_eq!(talk.reply(reply).runs("make drift", 1, "").judge(json!({})).standings(), "ao", "{reply}");
        happen(&mut talk);
        assert_eq!(talk.judge(json!({})).standings(), "oo", "{reply}");
        talk.shows("A is challenged afresh, because your condition was met");
        assert_eq!(talk.reply("A2").standings(), "ao");
    };
    reopens("A2", &|talk| _ = talk.runs("make drift", 0, ""));
    reopens("A2", &|talk| talk.passing.push("make drift"));
    reopens("A: look again on 2030-01-31", &|talk| talk.now += 10 * DAY);
    reopens("A: look again when schema.sql changes", &|talk| _ = talk.files.remove("schema.sql"));
}

#[test]
fn a_command_that_the_person_never_named_is_not_watched() {
    let look_again = json!({"when": "later", "command": "make wipe"});
    let reading = json!({"answers": [{"claim": "A", "quote": "Ask me later", "look_again": look_again}]});
    Talk::with_open(2).person("Ask me later.").refuses(reading, "did not name that command");
}

#[test]
fn e27_dissent_counts_only_if_it_was_shown_before_the_answer() {
    let dissent = |claim: &str| json!({"revisions": [{"claim": claim, "dissent": format!("restoring {claim} was never rehearsed")}]});
    let mut talk = Talk::with_open(2);
    talk.judge(dissent("A"))
        .reply("A3")
        .refuses(json!({"revisions": [{"claim": "A", "dissent": "and more"}]}), "before the answer");
    talk.person("Keep the second.").unshown(dissent("B")).unwrap();
    talk.judge(answer("B", "Keep the second")).shows("answered over:\n   A restoring A was never rehearsed\n\n");
}
