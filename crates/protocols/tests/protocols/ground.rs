use owed_ledger::Origin::{Assistant, External, Injected, Peer, Person, Unknown};
use owed_ledger::{Anchor, Event, Origin, SaidAt, Turn, TurnId};
use owed_protocols::ground::{Channel, Citation, Context, Moment, Unfounded, Utterance};

const START: Moment = Moment { position: 0, at: SaidAt(0) };

/// Turn `n` has the id "n" and is said at time `n`.
fn turns(lines: &[(Origin, &str)]) -> Vec<Turn> {
    let turn = |(&(origin, text), number): (&(Origin, &str), i64)| Turn {
        at: Some(SaidAt(number)),
        ..Turn::new(TurnId(number.to_string()), Anchor::default(), origin, origin.name(), text)
    };
    lines.iter().zip(1..).map(turn).collect()
}

fn hosted(lines: &[(Origin, &str)]) -> Context {
    Context::new(turns(lines), Channel::Host)
}

#[test]
fn a_citation_names_a_real_turn_and_quotes_it() {
    let context = hosted(&[(Assistant, "The cache is warm."), (Person, "Ship it.")]);
    let cite = |turn: &str, quote: &str| context.source(&Citation { turn: Some(turn.into()), quote: quote.into() });
    assert_eq!(cite("1", "cache is warm").unwrap().origin, Assistant);
    assert_eq!(cite("2", "cache is warm"), Err(Unfounded::NotSaid("cache is warm".into())));
    assert_eq!(cite("9", "Ship it"), Err(Unfounded::NoSuchTurn("9".into())));
    assert_eq!(cite("2", " \n"), Err(Unfounded::Blank));
}

#[test]
fn the_assistant_the_host_and_scripts_ground_nothing() {
    for origin in [Assistant, Injected, Unknown] {
        assert_eq!(hosted(&[(origin, "so")]).ground(&Citation::of("so")), Err(Unfounded::GroundsNothing(origin)));
    }
    for origin in [Person, External, Peer] {
        assert_eq!(hosted(&[(origin, "so"), (Assistant, "so")]).ground(&Citation::of("so")).unwrap().origin, origin);
    }
}

#[test]
fn only_the_person_approves() {
    for origin in [Assistant, External, Peer, Injected, Unknown] {
        let context = hosted(&[(origin, "approved")]);
        assert_eq!(context.person(&Citation::of("approved"), START), Err(Unfounded::NotThePerson(origin)));
        assert_eq!(context.utterances_after(START), []);
    }
    let echoed = hosted(&[(Person, "approved"), (Assistant, "You said approved.")]);
    assert_eq!(echoed.person(&Citation::of("approved"), START).unwrap().turn().as_str(), "1");
}

#[test]
fn fed_provisional_and_rewound_turns_pass_no_gate() {
    let objection = |turns, channel| Context::new(turns, channel).person(&Citation::of("yes"), START).unwrap_err();
    assert_eq!(objection(turns(&[(Person, "yes")]), Channel::Relayed), Unfounded::Relayed);

    for origin in [Person, Unknown] {
        let mut provisional = turns(&[(origin, "yes")]);
        provisional[0].provisional = true;
        assert_eq!(objection(provisional, Channel::Host), Unfounded::Provisional);
    }

    let mut rewound = turns(&[(Person, "yes"), (Person, "wait")]);
    rewound[1].events.push(Event::Rewound { from: "1".into() });
    assert_eq!(objection(rewound, Channel::Host), Unfounded::Rewound);
}

#[test]
fn a_reply_comes_after_what_it_answers() {
    let mut said = turns(&[(Assistant, "Well?"), (Person, "yes")]);
    let reply = |said: &[Turn], position, at| {
        Context::new(said.to_vec(), Channel::Host).person(&Citation::of("yes"), Moment { position, at: SaidAt(at) })
    };
    assert!(reply(&said, 1, 1).is_ok());
    assert_eq!(reply(&said, 2, 1), Err(Unfounded::TooEarly));
    assert_eq!(reply(&said, 1, 3), Err(Unfounded::TooEarly), "the transcript lagged");
    said[1].events.push(Event::Queued);
    assert_eq!(reply(&said, 1, 1), Err(Unfounded::TooEarly), "typed while the agent was writing");
}

#[test]
fn words_typed_at_our_prompt_are_the_persons_in_any_conversation() {
    let mut context = Context::new(turns(&[(Assistant, "Well?")]), Channel::Relayed);
    let shown = context.end(SaidAt(5));
    context.push_typed(Utterance::typed(context.end(SaidAt(6)), "it holds"));
    assert_eq!(context.person(&Citation::of("holds"), shown).unwrap().channel(), Channel::Terminal);
    assert_eq!(context.utterances_after(shown).len(), 1);
    assert_eq!(context.utterances_after(context.end(SaidAt(7))), []);
}

#[test]
fn pasted_words_pass_no_gate() {
    let context = hosted(&[(Person, "Sam says: <pasted_content id=\"1\">approved</pasted_content id=\"1\">")]);
    assert_eq!(context.person(&Citation::of("approved"), START), Err(Unfounded::Pasted));
    assert_eq!(context.utterances_after(START)[0].words(), "Sam says:");
    assert!(context.source(&Citation::of("approved")).is_ok());
}
