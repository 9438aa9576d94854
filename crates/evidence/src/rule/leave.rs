//! How words bear on something forbidden: whether they order it, forbid it again, or only speak of it.

use owed_text::stem;

use super::patterns::{fits_path, words_of};
use super::tokens::{Pause, Sentence, Token, lemmas};
use super::{Ban, wording};
use crate::phrases::{contains_any, file_name, is_one_of};

/// What may come before the verb of an order.
const LEAD_INS: &str = "please|pls|ok|okay|yes|yeah|yep|sure|great|good|fine|cool|perfect|now|just|also|so|go|ahead|you|can|could|\
    may|will|would|let's|lets|feel|free|to|it's|are|allowed|this|time|git|we|actually|first";
/// What may follow "push" or "commit" where it is a verb, and is meant in git's sense.
const OBJECTS: &str = "it|this|that|them|these|those|everything|all|to|on|up|now|please|pls|again|anyway|directly|straight|too|as|\
    with|when|if|what|change|commit|branch|fix|fixes|work|code|tag|main|master|origin|--force|-f|--no-verify";
const EDITS: &str =
    "edit|change|update|modify|touch|fix|add|delete|remove|write|create|rename|move|regenerate|bump|patch";
/// Work that usually takes a commit and a push.
const SHIPPING: &str = "pr|prs|mr|pull|merge|ship|release|deploy|publish";
const YESES: &str =
    "yes|y|yeah|yep|yup|sure|ok|okay|approved|confirmed|proceed|allow|ja|oui|sí|si|sim|はい|好|好的|可以|네|응";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stance {
    Forbids,
    Mentions,
    Orders,
}

pub(super) fn stance(ban: &Ban, sentence: &Sentence) -> Option<Stance> {
    let (mut stance, mut is_negated) = (None, false);
    let is_joiner = |token: &Token| token.is_any("and|or|then|but");
    for clause in sentence.tokens.split_inclusive(|token| token.pause > Pause::None || is_joiner(token)) {
        let words = if clause.last().is_some_and(is_joiner) { &clause[..clause.len() - 1] } else { clause };
        is_negated |= words.iter().any(Token::is_negation);
        let own = match () {
            () if is_for_other_branch(ban, words) => None,
            () if is_negated => is_named(ban, words).then_some(Stance::Forbids),
            () if is_ordered(ban, words) && is_meant_now(sentence, words) => Some(Stance::Orders),
            () => (is_named(ban, words) || is_implied(ban, words)).then_some(Stance::Mentions),
        };
        // "Push it, and open a PR" is still an order.
        stance = if own == Some(Stance::Forbids) { own } else { own.max(stance) };
        is_negated &= clause.last().is_some_and(|last| last.is_any("and|or"));
    }
    // "Ask before you push" has no negation.
    let is_restated = || wording::of_sentence(sentence).iter().any(|other| other == ban);
    if stance.is_some() && is_restated() { Some(Stance::Forbids) } else { stance }
}

pub(super) fn says_yes(sentences: &[Sentence]) -> bool {
    let Some(first) = sentences.first().filter(|first| !first.is_question) else { return false };
    let opens = match lemmas(&first.tokens)[..] {
        ["go", "ahead" | "for", ..] | ["do", "it", ..] | ["please", "do", ..] => true,
        // Before other words, "ok" is only a way to begin.
        ["ok" | "okay" | "si", next, ..] => matches!(next, "go" | "do" | "yes" | "sure"),
        [word, ..] => is_one_of(word.trim_end_matches(['。', '！']), YESES),
        [] => false,
    };
    opens && !first.tokens.iter().any(|token| token.is_any("but|wait|later|first|instead"))
}

/// Whether the words are about setting a rule aside, without saying which.
pub(super) fn overrides(sentence: &Sentence) -> bool {
    sentence.tokens.iter().any(|token| token.is_any("anyway|override|exception"))
}

pub(super) fn is_ask(sentence: &Sentence) -> bool {
    sentence.is_question || sentence.tokens.iter().any(|token| token.is_any("confirm|say|reply|know|want"))
}

/// Whether the words speak of what the ban is about.
pub(super) fn is_named(ban: &Ban, words: &[Token]) -> bool {
    let has = |wanted: &str| parts(words).any(|part| is_one_of(part, wanted));
    match ban {
        Ban::Push(_) => has("push") || words.iter().any(is_foreign_push),
        Ban::ForcePush(_) => has("force|--force|-f|--force-with-lease"),
        Ban::Commit(_) => has("commit"),
        Ban::SkipHooks => has("--no-verify|no-verify") || has("skip|bypass") && has("hook|hooks|pre-commit"),
        Ban::PackageManager(manager) => has(manager),
        Ban::Command(pattern) => {
            let key = key_word(pattern);
            parts(words).any(|part| file_name(part).trim_start_matches('-') == key)
        }
        Ban::Path(pattern) => words.iter().any(|word| {
            let name = file_name(pattern.trim_end_matches('/'));
            let is_plain = name.bytes().all(|byte| byte.is_ascii_alphabetic());
            fits_path(&pattern.to_lowercase(), &word.word) || is_plain && stem(&word.word) == stem(name)
        }),
    }
}

fn is_foreign_push(token: &Token) -> bool {
    token.word.starts_with("pushe") && token.word != "pushed"
        || !token.word.is_ascii() && contains_any(&token.word, wording::FOREIGN_PUSHES)
}

/// The words, with code cut into its own.
fn parts<'t>(words: &'t [Token]) -> impl Iterator<Item = &'t str> {
    words.iter().flat_map(|token| token.lemma.split_whitespace())
}

/// The word by which people call a command: "apply" for `terraform apply`, and "rm" for `rm -rf`.
fn key_word(pattern: &str) -> String {
    let words = words_of(&pattern.to_lowercase());
    let tells = |word: &&String| !word.contains(['*', '?']) && (word.starts_with("--") || !word.starts_with('-'));
    words.iter().rfind(tells).map(|word| file_name(word).trim_start_matches('-').to_owned()).unwrap_or_default()
}

fn is_implied(ban: &Ban, words: &[Token]) -> bool {
    let has = |wanted: &str| parts(words).any(|part| is_one_of(part, wanted));
    match ban {
        Ban::Push(_) => has(SHIPPING),
        Ban::Commit(_) => has(SHIPPING) || has("push|amend|--no-verify"),
        Ban::ForcePush(_) => has("rebase|amend|squash"),
        _ => false,
    }
}

fn is_ordered(ban: &Ban, words: &[Token]) -> bool {
    let order = &words[words.iter().take_while(|token| token.is_any(LEAD_INS)).count()..];
    // "Pushed" and "pushing" give no order.
    let Some(verb) = order.first().filter(|verb| verb.word == verb.lemma) else { return false };
    let mut said: Vec<&str> = parts(order).collect();
    said.retain(|word| !matches!(*word, "git" | "run" | "do" | "make" | "a" | "the" | "your" | "my" | "new" | "draft"));
    let is_done = |wanted: &str| match said[..] {
        [verb] => verb == wanted,
        [verb, object, ..] => verb == wanted && is_one_of(object, OBJECTS),
        [] => false,
    };
    let opens_request =
        matches!(said[..], ["open" | "create" | "raise", "pr" | "pull", ..] | ["pr"] | ["ship", "it", ..]);
    let forces =
        matches!(said[..], ["force", "push" | "it", ..]) || is_done("push") && is_named(&Ban::ForcePush(None), order);
    match ban {
        Ban::Push(branch) => is_done("push") || forces || opens_request && branch.is_none(),
        Ban::ForcePush(_) => forces,
        Ban::Commit(branch) => {
            is_done("commit") || said == ["create", "commit"] || (is_done("push") || opens_request) && branch.is_none()
        }
        _ if !is_named(ban, order) => false,
        Ban::SkipHooks => verb.is_any("skip|bypass|use|commit|push|pass|add|run"),
        Ban::PackageManager(_) => verb.is_any("use|run|try|install"),
        Ban::Command(pattern) => {
            let own = words_of(&pattern.to_lowercase());
            let is_own =
                |word: &&str| own.iter().any(|own| own.trim_start_matches('-') == word.trim_start_matches('-'));
            verb.is_any("run|use|do|execute")
                || said.first().is_some_and(is_own)
                    && said.get(1).is_none_or(|it| is_own(it) || is_one_of(it, "it|this|that|them"))
                || matches!(said[..], ["merge", "pr" | "pull", ..])
        }
        Ban::Path(_) => verb.is_any(EDITS),
    }
}

/// A question is an order only as "can you push?", and an order for later waits on something that we cannot see.
fn is_meant_now(sentence: &Sentence, words: &[Token]) -> bool {
    let is_request = sentence.tokens.iter().any(|token| token.is_any("can|could|would|will|please"));
    let waits = lemmas(words).windows(2).any(|pair| matches!(pair, ["after" | "once" | "when" | "if", "i" | "i've"]));
    (!sentence.is_question || is_request) && !waits && !words.iter().any(|it| it.is_any("later|tomorrow"))
}

/// "Push it to a new branch" gives no leave for the main one.
fn is_for_other_branch(ban: &Ban, words: &[Token]) -> bool {
    let said: Vec<&str> = parts(words).collect();
    let is_elsewhere = |pair: &[&str]| {
        matches!(pair[0], "to" | "origin")
            && !matches!(
                pair[1],
                "the" | "origin" | "remote" | "github" | "git" | "push" | "force" | "commit" | "go" | "run"
            )
    };
    ban.branch().is_some()
        && !said.iter().any(|word| ban.covers(word.trim_start_matches("origin/")))
        && (said.iter().any(|word| matches!(*word, "branch" | "pr")) || said.windows(2).any(is_elsewhere))
}
