//! An ask is shown as it was written, with its own options or none.

use insta::assert_snapshot;
use owed_readers::is_either_or;

use crate::talk::{each_answer, talk};

fn options(reply: &str) -> Vec<String> {
    let talk = talk().agent(reply);
    let ask = talk.ledger.items().into_iter().rfind(|item| item.kind.is_ask()).expect("an ask");
    ask.options.iter().map(|option| format!("{} {}", option.key, option.text)).collect()
}

#[test]
fn code_in_a_question_is_left_as_it_is() {
    for question in [
        "Should I delete `src/**/*.snap` and set the limit to `2**16`?",
        "Should I delete src/**/*.snap and set the limit to 2**16?",
        "Want me to pass **kwargs on to `__init__.py`?",
    ] {
        assert_eq!(talk().agent(question).ledger.items()[0].text, question);
    }
    assert_eq!(talk().agent("**Shall I drop `a/**` now?**").ledger.items()[0].text, "Shall I drop `a/**` now?");
    assert_eq!(options("Should I:\n1. Delete `out/**`\n2. **Keep** it"), ["1 Delete `out/**`", "2 Keep it"]);
}

#[test]
fn named_options_outrank_any_other_list() {
    let named = "## Option 1: Poll\nSimple.\n\n## Option 2: Push\nQuick.\n\n## Option 3: Both\nSafe.\n\n";
    let reasons = "1. Polling drains the battery\n2. We have a socket already\n\n";
    for rest in [
        format!("I would not take the first, because:\n{reasons}Which option do you want?"),
        format!("My view:\n{reasons}Which do you prefer?"),
        format!("**Option 2: Push** is my pick.\n\nWhich do you prefer? My reasons:\n{reasons}"),
    ] {
        assert_eq!(options(&format!("{named}{rest}")), ["1 Poll", "2 Push", "3 Both"], "{rest}");
    }
}

#[test]
fn a_list_that_may_be_something_else_gives_no_options() {
    let (ways, more) = ("1. Poll\n2. Push\n\n", "1. It drains the battery\n2. It is slow\n\n");
    for reply in [
        format!("I advise against polling for two reasons:\n{more}Which approach do you prefer?"),
        format!("## Poll\nSimple.\n\n## Push\nQuick.\n\nI recommend push:\n{more}Which do you want?"),
        format!("Some things to keep in mind:\n{more}Which do you prefer?"),
        "## Option 1: Poll\n\n## Option 2: Push\n\nWe took push. Which region do you want?".to_owned(),
        format!("We can:\n{ways}Against the first:\n{more}Which do you prefer?"),
        format!("Shall I switch to push? Here is why:\n{more}"),
        "Option A: Red\nOption B: Blue\n\nAnd the size:\n\nOption A: Big\nOption B: Small\n\nWhich do you want?"
            .to_owned(),
    ] {
        assert_eq!(options(&reply), [""; 0], "{reply}");
    }
    assert_eq!(options(&format!("I found:\n{more}Two options:\n{ways}Which do you prefer?")), ["1 Poll", "2 Push"]);
}

#[test]
fn a_bare_yes_to_alternatives_agrees_to_neither() {
    let ask = "Should I delete the branch, or keep it?";
    assert!(is_either_or(ask) && is_either_or("Shall I squash? Or leave them apart?"));
    assert!(!is_either_or("It takes a minute or two. Shall I run it?"));
    assert_snapshot!(each_answer(ask, &["yes"]), @"yes -> answered");
    assert_eq!(talk().agent(ask).you("yes").ledger.open().count(), 0);
}
