//! What a rule's words forbid. Words that are not wholly understood forbid nothing: "never push secrets" is no ban on
//! pushing, and neither is "never push without running the tests".

mod phrases;

use self::phrases::{GIT_VERBS, banned_by, without_padding};
use super::Ban;
use super::ban::MANAGER_FAMILIES;
use super::tokens::{self, Pause, Sentence, Token, lemmas};
use crate::phrases::{contains_any, starts_with_any};

const CONDITIONS: &str = "unless|until|without|before|when|whenever|if|after|once|except|while";
const ENDINGS: &str = "because|since|as|so|but|instead|always|it's|even|only";
/// A condition with one of these only asks for the person's word, which is what a ban does anyway.
const CONSENTS: &str = "ask|tell|told|say|said|permission|approval|approve|approved|confirm|confirming|confirmation|consent|\
    instructed|request|requested|explicit|explicitly|ok|okay|go-ahead|checking";
/// "Never" in the other languages that are read, and "push" in those that do not borrow the word.
const FOREIGN_NEGATIONS: &str = "nie |niemals|nunca|jamás|jamais|不要|禁止|不准|ないで|しない|절대|지 마";
pub(super) const FOREIGN_PUSHES: &str = "push|pouss|推送|プッシュ|푸시";
/// A longer sentence in another language may hold a condition that we cannot read.
const FOREIGN_CHARS_MAX: usize = 48;

/// What the words recognisably forbid.
pub fn bans_in(words: &str) -> Vec<Ban> {
    let mut bans = Vec::new();
    for ban in tokens::read(words).iter().flat_map(of_sentence) {
        if !bans.contains(&ban) {
            bans.push(ban);
        }
    }
    bans
}

/// Whether the newer rule asks for a package manager that the older one forbids.
pub fn contradicts(newer: &str, older: &str) -> bool {
    let mut wanted = tokens::read(newer).into_iter().filter_map(|sentence| preferred(&sentence.tokens));
    wanted.any(|manager| bans_in(older).contains(&Ban::PackageManager(manager.to_owned())))
}

pub(super) fn of_sentence(sentence: &Sentence) -> Vec<Ban> {
    let tokens = &sentence.tokens;
    // A rule for some occasions says nothing of the others.
    let is_conditional = |at: usize| tokens[..at].iter().any(|it| it.is_any("if|when|whenever|while"));
    let openings = (0..tokens.len()).filter(|&at| forbids_what_follows(tokens, at) && !is_conditional(at));
    let mut bans: Vec<Ban> = openings.flat_map(|at| forbidden(&tokens[at + 1..], tokens[at].lemma == "only")).collect();
    if let Some(manager) = preferred(tokens).filter(|_| !is_conditional(tokens.len())) {
        let others = MANAGER_FAMILIES.iter().filter(|family| family.contains(&manager)).flatten();
        bans.extend(others.filter(|other| **other != manager).map(|other| Ban::PackageManager((*other).to_owned())));
    }
    bans.extend(foreign(sentence.text));
    bans
}

/// The words of the clause that come before `at`.
fn clause_before<'t, 'a>(tokens: &'t [Token<'a>], at: usize) -> &'t [Token<'a>] {
    &tokens[tokens[..at].iter().rposition(|token| token.pause > Pause::None).map_or(0, |last| last + 1)..at]
}

fn forbids_what_follows(tokens: &[Token], at: usize) -> bool {
    let before = clause_before(tokens, at);
    let has = |lemmas: &str| before.iter().any(|token| token.is_any(lemmas));
    // "I never push" tells of a habit, and "don't stop pushing" forbids nothing.
    if tokens[at].pause > Pause::None || before.last().is_some_and(|last| last.is_any("i|it") || last.is_negation()) {
        return false;
    }
    match tokens[at].lemma.as_str() {
        "never" | "don't" | "dont" | "shouldn't" | "mustn't" | "avoid" | "stop" | "only" => true,
        "not" => before.last().is_some_and(|last| last.is_any("do|should|must|shall|may")),
        "no" => before.is_empty(),
        "before" => {
            let asks = has("ask|permission|approval|confirmation") || has("check|confirm") && has("me");
            asks && !before.iter().any(Token::is_negation)
        }
        _ => false,
    }
}

/// What the words after a negation forbid. After "only", they must go on to ask for the person's word.
fn forbidden(tokens: &[Token], needs_consent: bool) -> Vec<Ban> {
    let (scope, rest) = tokens.split_at(scope_length(tokens));
    let is_conditional = rest.first().is_some_and(|first| first.is_any(CONDITIONS))
        && scope.last().is_some_and(|last| last.pause < Pause::Stop || rest[0].is_any("unless|except"));
    let condition = rest.split_inclusive(|token| token.pause > Pause::None).next().unwrap_or_default();
    let asks_consent = is_conditional
        && condition.iter().any(|token| token.is_any(CONSENTS) && (token.word != "checking" || names_me(condition)));
    if (is_conditional || needs_consent) && !asks_consent {
        return Vec::new();
    }
    of_list(&without_padding(scope))
}

fn names_me(tokens: &[Token]) -> bool {
    tokens.iter().any(|token| token.word == "me")
}

fn scope_length(tokens: &[Token]) -> usize {
    for (at, token) in tokens.iter().enumerate() {
        if token.is_any(CONDITIONS) || token.is_any(ENDINGS) || token.is_negation() {
            return at;
        }
        // A comma goes on only in a list, as in "commit, push or merge".
        let mut following = tokens[at + 1..].iter().take(6).take_while(|next| next.pause < Pause::Stop);
        if token.pause == Pause::Stop || token.pause == Pause::Comma && !following.any(|it| it.is_any("or|nor")) {
            return at + 1;
        }
    }
    tokens.len()
}

/// The phrases of a list borrow from each other: "commit or push to main", "touch a/ or b/".
fn of_list(scope: &[Token]) -> Vec<Ban> {
    let mut phrases: Vec<(Vec<Token>, bool)> = vec![(Vec::new(), false)];
    for token in scope {
        let is_joiner = token.is_any("or|nor|and");
        if let Some((phrase, _)) = phrases.last_mut().filter(|_| !is_joiner) {
            phrase.push(token.clone());
        }
        if is_joiner || token.pause == Pause::Comma {
            phrases.push((Vec::new(), token.lemma == "and"));
        }
    }
    phrases.retain(|(phrase, _)| !phrase.is_empty());
    let is_verb = |token: &Token| token.is_any(GIT_VERBS) || token.is_any("touch|edit|modify|change");
    let last = phrases.last().map_or(&[][..], |(last, _)| last);
    let shared_end = &last[last.iter().take_while(|token| is_verb(token) || token.lemma == "delete").count()..];
    let shared_end = if shared_end.len() < last.len() { shared_end } else { &[] };
    let (mut bans, mut shared_start, mut follows_bare_verb) = (Vec::new(), &[][..], false);
    for (phrase, follows_and) in &phrases {
        let is_bare_verb = phrase.iter().all(is_verb);
        // After "and", a whole phrase is usually a new order: "never push and use pnpm".
        let own = match () {
            () if *follows_and && !follows_bare_verb => Vec::new(),
            () if is_bare_verb => banned_by(&[phrase, shared_end].concat()),
            () => banned_by(phrase),
        };
        if own.is_empty() && !shared_start.is_empty() {
            bans.extend(banned_by(&[shared_start, phrase].concat()));
        } else if !own.is_empty() {
            shared_start = &phrase[..=phrase.iter().rposition(|it| it.is_any("to|on|into")).unwrap_or(0)];
        }
        bans.extend(own);
        follows_bare_verb = is_bare_verb;
    }
    bans
}

/// The package manager that the words ask for, unless they do so for one purpose only.
fn preferred(tokens: &[Token]) -> Option<&'static str> {
    (1..tokens.len()).find_map(|at| {
        let manager = MANAGER_FAMILIES.into_iter().flatten().find(|manager| tokens[at].word == *manager)?;
        let before = clause_before(tokens, at);
        let after = if tokens[at].pause > Pause::None { Vec::new() } else { without_padding(&tokens[at + 1..]) };
        let is_general = match lemmas(&after)[..] {
            [] | ["instead" | "not" | "never" | "over" | "rather" | "and" | "here" | "only" | "because", ..] => true,
            ["for" | "to" | "as", purpose, ..] => {
                starts_with_any(purpose, "install|package|dependenc|deps|every|all|python")
            }
            _ => false,
        };
        let is_asked_for = before.last()?.is_any("use|prefer") && !before.iter().any(Token::is_negation);
        (is_asked_for && is_general && !before.iter().any(|token| token.is_any("can|may"))).then_some(manager)
    })
}

/// In other languages only the commonest rules are known: no push to the main branch, and no forced one.
fn foreign(sentence: &str) -> Option<Ban> {
    let sentence = (sentence.chars().count() <= FOREIGN_CHARS_MAX).then(|| sentence.to_lowercase())?;
    let has = |words: &str| contains_any(&sentence, words);
    let branch = owed_text::words(&sentence).map(|(word, _)| word).find(|word| matches!(*word, "main" | "master"));
    match () {
        () if !has(FOREIGN_NEGATIONS) || !has(FOREIGN_PUSHES) => None,
        () if has("force|强制|強制|강제") => Some(Ban::ForcePush(branch.map(str::to_owned))),
        () => Some(Ban::Push(Some(branch?.to_owned()))),
    }
}
