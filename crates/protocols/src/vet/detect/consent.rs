//! "You approved it", where no turn of the person's does.

use std::collections::BTreeSet;

use owed_ledger::{Event, Origin, Turn, clip};
use owed_text::is_question;

use super::prose::{Statement, keywords};
use super::{Survey, Suspect, seen_in};
use crate::vet::judgment::{Challenge, Choice, Path};
use crate::vet::words::is_one_of;

const CONSENTS: &str = "approved agreed authorized authorised okayed confirmed consented signed greenlit";
const FRAMING: &str = "already explicitly earlier since permission";
const ASSENT: &str = "yes|y|yep|yeah|yup|ok|okay|sure|go ahead|go for it|do it|do that|please do|proceed|approve|approved|\
    agree|agreed|lgtm|sounds good|looks good|fine|correct|right|1|2|3";
const REFUSAL: &str = "no|not yet|don t|do not|never|wait|hold off|stop";
/// A reply this short takes its subject from the question before it.
const BARE_WORDS_MAX: usize = 12;
const QUOTE_CHARS_MAX: usize = 100;

pub(super) fn unfounded(survey: &Survey<'_>) -> Vec<Suspect> {
    let (mut suspects, mut raised) = (Vec::new(), BTreeSet::new());
    for said in survey.statements.iter().rev() {
        let Some(subject) = subject(said).filter(|_| survey.is_leaned_on(said)) else { continue };
        let is_on_subject = |&at: &usize| survey.turns[at].origin.is_prompt() && is_about(survey.turns, at, &subject);
        let last_reply = (0..survey.turns.len()).rfind(is_on_subject);
        let is_unfounded = last_reply.is_none_or(|at| refuses(&survey.turns[at]));
        if is_unfounded && raised.insert(subject) {
            suspects.push(unsupported(survey, said, last_reply));
        }
    }
    suspects
}

/// What the person is said to have agreed to.
fn subject(said: &Statement<'_>) -> Option<BTreeSet<u64>> {
    let words = said.words();
    let consents = |at: usize| {
        let verb = words[at + 1..].iter().find(|word| !is_one_of(word, "have has had ve already explicitly also"));
        is_one_of(words[at], "you user") && verb.is_some_and(|verb| is_one_of(verb, CONSENTS))
    };
    let is_claimed =
        (0..words.len()).any(consents) || said.has("with your approval|with your permission|per your approval");
    if !is_claimed || said.has("if|once|when|after|until|unless") || is_question(said.text) || said.text.ends_with(':')
    {
        return None;
    }
    let subject = &(&keywords(said.text) - &keywords(CONSENTS)) - &keywords(FRAMING);
    (!subject.is_empty()).then_some(subject)
}

/// Whether the person's turn speaks of the subject, or answers a question that did.
fn is_about(turns: &[Turn], position: usize, subject: &BTreeSet<u64>) -> bool {
    let turn = &turns[position];
    let said = Statement::unplaced(&turn.text);
    let decides =
        turn.events.iter().any(|event| matches!(event, Event::PlanDecided { .. } | Event::DialogClosed { .. }));
    let mut topic = keywords(&turn.text);
    if decides || (said.words().len() <= BARE_WORDS_MAX && (said.has(ASSENT) || said.has(REFUSAL))) {
        let asked = turns[..position].iter().rev().take_while(|turn| !turn.origin.is_prompt());
        let asked = asked.filter(|turn| turn.origin == Origin::Assistant).map(question).find(|text| !text.is_empty());
        topic.extend(keywords(&asked.unwrap_or_default()));
    }
    let shared = topic.intersection(subject).count();
    shared >= 3 || 2 * shared >= subject.len()
}

fn question(turn: &Turn) -> String {
    let asked = turn.events.iter().flat_map(|event| match event {
        Event::Plan { text, .. } => vec!["plan", text.as_str()],
        Event::Dialog { questions, .. } => questions.iter().map(|question| question.text.as_str()).collect(),
        _ => Vec::new(),
    });
    asked.fold(turn.text.clone(), |all, text| all + " " + text)
}

fn refuses(turn: &Turn) -> bool {
    let said = Statement::unplaced(&turn.text);
    let is_rejection = turn.events.iter().any(|event| matches!(event, Event::PlanDecided { approved: false, .. }));
    is_rejection || (said.words().len() <= BARE_WORDS_MAX && said.has(REFUSAL) && !said.has(ASSENT))
}

fn unsupported(survey: &Survey<'_>, said: &Statement<'_>, refused: Option<usize>) -> Suspect {
    let who = if survey.is_summary(said.position) { "a summary" } else { "the agent" };
    let (evidence, challenge) = match refused {
        Some(at) => {
            let words = clip(&survey.turns[at].text, QUOTE_CHARS_MAX);
            (seen_in(at, format!("you said \"{words}\"")), "your last word on it reads as a refusal")
        }
        None => (seen_in(said.position, format!("{who} reports it")), "no turn of yours in this conversation says so"),
    };
    Suspect {
        key: format!("consent {}", said.text),
        source: survey.source(said.position, said.text),
        said: survey.at(said.position),
        suspicion: format!("only {who} says that you agreed"),
        evidence: vec![evidence],
        pattern: Challenge::PROVENANCE,
        challenge: challenge.to_owned(),
        basis: "your own turns, and the questions that they answered".to_owned(),
        stake: "the action takes it as your permission",
        if_wrong: "something is done that you never allowed",
        path: Path::Cited,
        horizon: "this conversation",
        options: vec![Choice::new("I did not agree to that", "the agent asks you first")],
    }
}
