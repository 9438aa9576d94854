use owed_ledger::Intent::{self, *};
use owed_ledger::{
    Act, Basis, Choice, ItemKind, Link, Outcome, Reason, SaidAt, Side, StandingState, State, Via, Weight,
};

use crate::talk::*;

#[test]
fn each_kind_of_item_is_closed_by_its_own_acts() {
    use Outcome::{Accepted, Answered, Declined, Deferred, Dismissed, Kept};
    let table: &[(Who, Intent, Who, Intent, Option<Outcome>)] = &[
        (BUILDER, AskAction, PERSON, Approve, Some(Accepted)),
        (BUILDER, AskAction, PERSON, Qualify, None),
        (BUILDER, Clarify, PERSON, Explain, Some(Answered)),
        (BUILDER, Clarify, PERSON, Clarify, None),
        (BUILDER, Offer, PERSON, Redirect, Some(Declined)),
        (BUILDER, Offer, PERSON, Report, None),
        (BUILDER, Propose, PERSON, Defer, Some(Deferred)),
        (BUILDER, Propose, PERSON, Extend, Some(Answered)),
        (PERSON, Delegate, BUILDER, Report, Some(Answered)),
        (PERSON, Delegate, BUILDER, Disagree, Some(Declined)),
        (PERSON, Delegate, BUILDER, Promise, None),
        (PERSON, Delegate, BUILDER, Release, None),
        (PERSON, Delegate, PERSON, Release, Some(Dismissed)),
        (BUILDER, Promise, BUILDER, Commit, Some(Kept)),
        (BUILDER, Promise, BUILDER, ReportProblem, None),
        (BUILDER, Promise, BUILDER, Release, None),
        (BUILDER, Promise, REVIEWER, Fulfil, None),
        (BUILDER, Promise, PERSON, Release, Some(Dismissed)),
        (PERSON, ReportProblem, BUILDER, Commit, Some(Answered)),
        (PERSON, ReportProblem, BUILDER, Collect, None),
        (BUILDER, ReportProblem, BUILDER, Verify, Some(Answered)),
        (BUILDER, Verify, PERSON, ReportProblem, Some(Answered)),
        (BUILDER, AskAction, BUILDER, Withdraw, Some(Outcome::Withdrawn)),
        (BUILDER, AskAction, REVIEWER, Retract, None),
        (BUILDER, Claim, PERSON, Approve, None),
        (BUILDER, Claim, BUILDER, Withdraw, None),
    ];
    for &(opener, opening, replier, reply, expected) in table {
        let mut talk = Talk::default();
        talk.say(opener, opens(opening, "it"));
        talk.say(replier, on(reply, id("it")));
        assert_eq!(talk.outcome(id("it")), expected, "{opening} by {opener:?}, then {reply} by {replier:?}");
    }
}

#[test]
fn nobody_but_the_person_answers_for_them() {
    for who in [BUILDER, REVIEWER, TOOL, SUMMARY] {
        for via in [Via::Prose, Via::Tool] {
            for &intent in Intent::ALL.iter().filter(|&&intent| !matches!(intent, Withdraw | Retract)) {
                let mut talk = Talk::default();
                talk.say(BUILDER, opens(AskAction, "deploy?"));
                talk.say(who, Act { via, ..on(intent, id("deploy?")) });
                assert_eq!(talk.outcome(id("deploy?")), None, "{intent} by {who:?}");
            }
        }
    }
}

#[test]
fn a_script_answers_only_by_inference_and_its_commands_not_at_all() {
    let mut talk = Talk::default();
    let (first, second) = (id("first"), id("second"));
    talk.say(BUILDER, opens(AskAction, "first"));
    talk.say(BUILDER, opens(AskAction, "second"));

    talk.say(SCRIPT, on(Approve, first));
    assert_eq!(talk.item(first).closing().unwrap().basis, Basis::Inferred);
    talk.command(SCRIPT, Approve, second);
    assert_eq!(talk.outcome(second), None);
    talk.command(SCRIPT, Release, second);
    assert_eq!(talk.outcome(second), Some(Outcome::Dismissed));
}

#[test]
fn going_ahead_keeps_an_item_listed_until_the_person_has_spoken() {
    let (mut talk, ask) = (Talk::default(), id("deploy?"));
    talk.say(BUILDER, Act { weight: Weight::Minor, ..opens(AskAction, "deploy?") });
    talk.say(BUILDER, on(Approve, ask));
    talk.say(BUILDER, on(Supersede, ask));
    assert!(talk.item(ask).went_ahead && talk.item(ask).is_listed(SaidAt(9)));

    talk.say(PERSON, opens(Report, "something else"));
    assert!(talk.item(ask).is_open() && !talk.item(ask).is_listed(SaidAt(9)));
}

#[test]
fn an_answer_500_turns_later_closes_even_a_superseded_item() {
    let (mut talk, ask) = (Talk::default(), id("rename?"));
    talk.say(BUILDER, opens(AskAction, "rename?"));
    assert_eq!(talk.say(BUILDER, on(Supersede, ask)).superseded, [ask]);
    for turn in 0..500 {
        talk.say([PERSON, BUILDER][turn % 2], opens(Report, &turn.to_string()));
    }
    assert_eq!(talk.item(ask).state, State::Superseded);
    assert_eq!(talk.say(PERSON, on(Disagree, ask)).closed, [ask]);
}

#[test]
fn accepting_an_offer_opens_an_agreement_and_a_reversal_takes_it_back() {
    let (mut talk, offer) = (Talk::default(), id("Which store?"));
    let options = [("1", "Files"), ("2", "SQLite")].map(|(key, text)| Choice { key: key.into(), text: text.into() });
    talk.say(BUILDER, Act { options: options.into(), ..opens(Offer, "Which store?") });
    let mut accept = on(Accept, offer);
    accept.links[0].chosen = vec!["2".into()];

    assert_eq!(talk.say(PERSON, accept).opened, [offer.agreement()]);
    let agreement = talk.item(offer.agreement());
    assert_eq!((agreement.kind, &*agreement.text, &*agreement.holder.name), (ItemKind::Agreement, "SQLite", "builder"));
    assert_eq!(talk.ledger.standing(offer.agreement()).unwrap().text, "Which store? → SQLite");

    talk.say(BUILDER, on(Reversal, offer));
    assert_eq!(talk.outcome(offer), Some(Outcome::Accepted));
    talk.say(PERSON, on(Reversal, offer));
    assert_eq!((talk.outcome(offer), talk.outcome(offer.agreement())), (None, Some(Outcome::Withdrawn)));
    assert_eq!(talk.ledger.standing(offer.agreement()).unwrap().state, StandingState::Withdrawn);
}

#[test]
fn a_promise_is_overdue_from_its_deadline_until_it_is_kept() {
    let mut talk = Talk::default();
    talk.say(BUILDER, Act { due: Some(SaidAt(2)), ..opens(Promise, "by two") });
    talk.say(PERSON, opens(Report, "at two"));
    talk.say(PERSON, opens(Report, "at three"));
    let promise = talk.item(id("by two"));
    assert!(!promise.is_overdue(SaidAt(2)) && promise.is_overdue(SaidAt(3)) && promise.is_listed(SaidAt(3)));
    talk.say(BUILDER, on(Fulfil, id("by two")));
    assert_eq!(talk.outcome(id("by two")), Some(Outcome::Kept));
    assert!(!talk.item(id("by two")).is_overdue(SaidAt(9)));
}

#[test]
fn rules_hold_until_withdrawn_and_proposals_once_carried_out() {
    let mut talk = Talk::default();
    let state = |talk: &Talk, name| talk.ledger.standing(id(name)).map(|standing| standing.state);
    talk.say(PERSON, opens(Constrain, "rule"));
    talk.say(BUILDER, on(Withdraw, id("rule")));
    assert_eq!(state(&talk, "rule"), Some(StandingState::InForce));
    talk.say(PERSON, on(Withdraw, id("rule")));
    assert_eq!(state(&talk, "rule"), Some(StandingState::Withdrawn));

    talk.say(BUILDER, opens(Grant, "to itself"));
    assert_eq!(state(&talk, "to itself"), None);

    talk.say(BUILDER, opens(Propose, "proposal"));
    talk.say(PERSON, on(Approve, id("proposal")));
    assert_eq!(state(&talk, "proposal"), Some(StandingState::Pending));
    talk.say(TOOL, Act { via: Via::Tool, ..on(Commit, id("proposal")) });
    assert_eq!(state(&talk, "proposal"), Some(StandingState::InForce));
}

#[test]
fn only_the_addressee_answers_and_their_first_turn_shows_their_side() {
    let mut talk = Talk::default();
    let to = |name: &str| Act { to: Some(name.to_owned()), ..opens(Clarify, name) };
    talk.say(BUILDER, to("owner"));
    talk.say(BUILDER, to("reviewer"));

    talk.say(COLLEAGUE, on(Explain, id("owner")));
    assert_eq!(talk.outcome(id("owner")), None);
    talk.say(REVIEWER, on(Explain, id("reviewer")));
    assert_eq!(
        (talk.item(id("reviewer")).holder.side, talk.outcome(id("reviewer"))),
        (Side::Agent, Some(Outcome::Answered))
    );
}

#[test]
fn a_parent_cannot_be_done_over_an_open_child_but_can_be_called_off() {
    let (mut talk, parent, child) = (Talk::default(), id("parent"), id("child"));
    talk.say(PERSON, opens(Delegate, "parent"));
    talk.say(BUILDER, Act { parent: Some(parent), to: Some("reviewer".into()), ..opens(Delegate, "child") });

    assert!(talk.say(BUILDER, on(Report, parent)).closed.is_empty());
    assert_eq!(talk.say(PERSON, on(Withdraw, parent)).closed, [parent, child]);
}

#[test]
fn raising_or_prioritizing_a_minor_item_puts_it_on_the_list() {
    // A reader raises, a person prioritizes, and the first release stored a reader's `raise` as `prioritize`.
    for (speaker, intent) in [(BUILDER, Raise), (PERSON, Prioritize), (BUILDER, Prioritize)] {
        let mut talk = Talk::default();
        talk.say(PERSON, Act { weight: Weight::Minor, ..opens(Delegate, "it") });
        assert!(!talk.item(id("it")).is_worth_raising());
        talk.say(speaker, on(intent, id("it")));
        assert!(talk.item(id("it")).is_worth_raising(), "{intent}");
    }
}

#[test]
fn old_courtesies_fade_from_a_saved_ledger_and_needed_questions_do_not() {
    let mut talk = Talk::default();
    for number in 0..100 {
        let weight = if number == 0 { Weight::Needed } else { Weight::Minor };
        talk.say(BUILDER, Act { via: Via::Prose, weight, ..opens(Offer, &number.to_string()) });
        talk.say(BUILDER, on(Supersede, id(&number.to_string())));
    }
    let mut saved = talk.ledger.clone();
    saved.compact(&Default::default());
    assert!(saved.items().len() < 30 && saved.unsettled(id("0")).is_some() && saved.unsettled(id("99")).is_some());

    assert!(talk.say(PERSON, on(Disagree, id("1"))).closed.is_empty(), "as in the saved ledger, which lacks it");
    talk.command(PERSON, Disagree, id("1"));
    assert_eq!(talk.outcome(id("1")), Some(Outcome::Declined));
}

fn guessed(intent: Intent, target: owed_ledger::ItemId, probability: f32) -> Act {
    Act { links: vec![Link::inferred(target, probability, Reason::ReadsAsAnswer)], ..on(intent, target) }
}

#[test]
fn a_doubtful_yes_makes_no_agreement_and_an_unlikely_one_no_answer() {
    for (probability, outcome) in [(0.4, None), (0.65, Some(Outcome::Answered)), (0.9, Some(Outcome::Accepted))] {
        let (mut talk, offer) = (Talk::default(), id("offer"));
        talk.say(BUILDER, opens(Offer, "offer"));
        talk.say(PERSON, guessed(Accept, offer, probability));
        assert_eq!(talk.outcome(offer), outcome);
        assert_eq!(talk.ledger.item(offer.agreement()).is_some(), outcome == Some(Outcome::Accepted));
    }
}

#[test]
fn the_persons_command_overrules_a_guess_and_conflicts_with_their_own_plain_answer() {
    let (mut talk, guess, plain) = (Talk::default(), id("guess"), id("plain"));
    talk.say(BUILDER, opens(Offer, "guess"));
    talk.say(BUILDER, opens(Offer, "plain"));
    talk.say(PERSON, guessed(Accept, guess, 0.9));
    talk.say(PERSON, on(Accept, plain));

    talk.command(SCRIPT, Disagree, guess);
    assert_eq!(talk.outcome(guess), Some(Outcome::Accepted));
    talk.command(PERSON, Disagree, guess);
    talk.command(PERSON, Disagree, plain);
    assert_eq!((talk.outcome(guess), talk.outcome(plain)), (Some(Outcome::Declined), None));
    assert!(talk.item(plain).is_in_conflict());
    assert_eq!([guess, plain].map(|offer| talk.outcome(offer.agreement())), [Some(Outcome::Withdrawn); 2]);
}

#[test]
fn a_task_list_ends_with_its_last_task_and_its_tasks_with_it() {
    let listed = || {
        let mut talk = Talk::default();
        talk.say(BUILDER, opens(Promise, "list"));
        for task in ["one", "two"] {
            talk.say(BUILDER, Act { parent: Some(id("list")), ..opens(Promise, task) });
        }
        talk
    };
    let mut talk = listed();
    assert_eq!(talk.say(BUILDER, on(Fulfil, id("one"))).closed, [id("one")]);
    talk.say(BUILDER, Act { text: "only two".to_owned(), ..on(Restate, id("list")) });
    talk.say(PERSON, Act { text: "not theirs to say".to_owned(), ..on(Restate, id("list")) });
    assert_eq!(talk.item(id("list")).text, "only two");
    assert_eq!(talk.say(BUILDER, on(Fulfil, id("two"))).closed, [id("two"), id("list")]);

    let mut talk = listed();
    talk.command(PERSON, Fulfil, id("list"));
    assert_eq!(talk.ledger.open().count(), 0);
}

#[test]
fn a_reason_is_stored_by_name_and_an_earlier_releases_words_still_read() {
    assert_eq!(serde_json::to_string(&Reason::AskedBack).unwrap(), r#""asked-back""#);
    let read = |stored| serde_json::from_str::<Reason>(stored).unwrap().to_string();
    assert_eq!([read(r#""asked-back""#), read(r#""you talked it over""#)], ["you asked back", "you talked it over"]);
}
