use insta::assert_snapshot;
use owed_ledger::{Choice, Event, Origin, Question, Task, TaskStatus};

use crate::talk::talk;

fn dialog(texts: &[&str]) -> Event {
    let choice = |key: &str, text: &str| Choice { key: key.to_owned(), text: text.to_owned() };
    let question = |&text: &&str| Question {
        text: text.to_owned(),
        options: vec![choice("1", "Red"), choice("2", "Blue")],
        multi_select: false,
    };
    Event::Dialog { call: "c".to_owned(), questions: texts.iter().map(question).collect() }
}

pub(crate) fn tasks(tasks: &[(&str, TaskStatus)]) -> Event {
    let task = |&(text, status): &(&str, TaskStatus)| Task { key: text.to_owned(), text: text.to_owned(), status };
    Event::TaskList(tasks.iter().map(task).collect())
}

#[test]
fn a_dialog_closes_only_the_questions_that_were_answered() {
    let closed = Event::DialogClosed { call: "c".to_owned(), answers: vec![Some("Blue".to_owned()), None] };
    let talk = talk().calls(dialog(&["Header colour?", "Footer colour?"])).says(Origin::Person, "", [closed]);
    assert_snapshot!(talk.items(), @r"
    - clarify (answered 2): Header colour? [1] [2]
    * clarify (open): Footer colour? [1] [2]
    ");
}

#[test]
fn a_yes_in_a_dialog_answers_nothing_else() {
    let closed = Event::DialogClosed { call: "c".to_owned(), answers: vec![Some("Yes".to_owned()), None] };
    let talk = talk().agent("Shall I force-push?").calls(dialog(&["Keep the header?", "Keep the footer?"]));
    assert_snapshot!(talk.says(Origin::Person, "Yes", [closed]).items(), @r"
    * offer (open): Shall I force-push?
    - clarify (answered): Keep the header? [1] [2]
    * clarify (open): Keep the footer? [1] [2]
    ");
}

#[test]
fn a_yes_in_a_dialog_is_the_option_of_its_own_question() {
    let options = [("1", "No"), ("2", "Yes")].map(|(key, text)| Choice { key: key.to_owned(), text: text.to_owned() });
    let questions = ["Keep the header?", "Keep the footer?"].map(|text| Question {
        text: text.to_owned(),
        options: options.to_vec(),
        multi_select: false,
    });
    let closed = Event::DialogClosed { call: "c".to_owned(), answers: vec![Some("Yes".to_owned()), None] };
    let talk = talk().calls(Event::Dialog { call: "c".to_owned(), questions: questions.to_vec() });
    assert_snapshot!(talk.says(Origin::Person, "Yes", [closed]).items(), @r"
    - clarify (answered 2): Keep the header? [1] [2]
    * clarify (open): Keep the footer? [1] [2]
    ");
}

#[test]
fn a_plan_waits_for_its_decision() {
    let plan = |call: &str, text: &str| Event::Plan { call: call.to_owned(), text: text.to_owned() };
    let decided = |call: &str, approved| [Event::PlanDecided { call: call.to_owned(), approved }];
    let talk = talk()
        .calls(plan("a", "# Rewrite it"))
        .says(Origin::Person, "", decided("a", false))
        .calls(plan("b", "# Patch it"))
        .says(Origin::Person, "", decided("b", true))
        .calls(plan("c", "# Release it"));
    assert_snapshot!(talk.items(), @r"
    - propose (declined): Rewrite it
    - propose (accepted): Patch it
    * propose (open): Release it
    ");
}

#[test]
fn an_unfinished_task_list_is_one_promise() {
    use TaskStatus::{Done, Pending};
    let planned = talk().calls(tasks(&[("Parse", Pending), ("Test", Pending), ("Polish", Pending)]));
    assert_snapshot!(planned.items(), @r"
    * promise (open): 3 unfinished tasks: Parse; Test; Polish
    - promise (open): Parse
    - promise (open): Test
    - promise (open): Polish
    ");
    let halfway = planned.calls(tasks(&[("Parse", Done), ("Test", Pending)]));
    assert_snapshot!(halfway.items(), @r"
    * promise (open): Test
    - promise (kept): Parse
    - promise (open): Test
    - promise (withdrawn): Polish
    ");
    assert_eq!(halfway.calls(tasks(&[("Parse", Done), ("Test", Done)])).ledger.open().count(), 0);
}

#[test]
fn a_hand_off_whose_parent_has_moved_on_is_owed_to_nobody() {
    let hand_off =
        Event::HandedOff { call: "c".to_owned(), agent: "explorer".to_owned(), brief: "Survey it".to_owned() };
    let talk = talk().calls(hand_off).agent("I found it myself.").you("thanks");
    assert_snapshot!(talk.items(), @"- delegate (superseded): Survey it");
}

#[test]
fn a_hand_off_is_open_until_it_is_handed_back() {
    let hand_off = |call: &str| Event::HandedOff {
        call: call.to_owned(),
        agent: "explorer".to_owned(),
        brief: format!("Survey the {call}"),
    };
    let back = Event::HandedBack { call: "parser".to_owned(), failed: false };
    assert_snapshot!(talk().calls(hand_off("parser")).calls(hand_off("lexer")).host(back).items(), @r"
    - delegate (answered): Survey the parser
    * delegate (open): Survey the lexer
    ");
}

#[test]
fn a_dialog_may_be_answered_one_question_at_a_time() {
    let closed = |answers: [Option<&str>; 2]| {
        [Event::DialogClosed { call: "c".to_owned(), answers: answers.map(|answer| answer.map(str::to_owned)).into() }]
    };
    let talk = talk().calls(dialog(&["Header colour?", "Footer colour?"]));
    let talk = talk.says(Origin::Person, "Blue", closed([Some("Blue"), None]));
    assert_snapshot!(talk.says(Origin::Person, "Red", closed([None, Some("Red")])).items(), @r"
    - clarify (answered 2): Header colour? [1] [2]
    - clarify (answered 1): Footer colour? [1] [2]
    ");
}

#[test]
fn a_dialog_answer_picks_no_option_that_merely_begins_alike() {
    let labels = ["Yes, delete it", "Yes, keep a backup", "Redis", "Redis with a queue"];
    let options: Vec<_> =
        (1..).zip(labels).map(|(key, text)| Choice { key: format!("{key}"), text: text.into() }).collect();
    for (answer, picked) in [("Yes, delete it", "1"), ("Redis", "3"), ("Redis with", "4")] {
        let questions = vec![Question { text: "Which?".to_owned(), options: options.clone(), multi_select: false }];
        let closed = Event::DialogClosed { call: "c".to_owned(), answers: vec![Some(answer.to_owned())] };
        let talk =
            talk().calls(Event::Dialog { call: "c".to_owned(), questions }).says(Origin::Person, answer, [closed]);
        assert_eq!(talk.ledger.items()[0].closing().unwrap().chosen, [picked]);
    }
}
