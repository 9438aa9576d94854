//! What one negated phrase forbids, such as "push to main" or "touch `vendor/`".

use crate::phrases::is_one_of;
use crate::rule::ban::{Ban, is_manager};
use crate::rule::patterns::{is_command_pattern, is_path_pattern};
use crate::rule::tokens::{Token, lemmas};

pub(super) const GIT_VERBS: &str = "push|commit|force|amend|rebase|merge";
/// Words that change nothing of what is forbidden. Longer runs come first.
const PADDING: &str = "under any circumstances|from now on|in the future|on your own|in this repo|in this repository|\
    in this project|in this session|in this conversation|in any repo|in any project|in all projects|\
    in every project|going forward|by yourself|by hand|for me|at all|try to|any of|ever|again|anymore|directly|\
    direct|straight|yourself|automatically|auto|manually|please|just|the|a|an|any|anything|my|your|our|you|more|\
    code|stuff|either";
const REMOTES: &str = "remote|origin|github|gitlab";
const BRANCHES: &str = "main|master|trunk|develop|dev|staging|production|prod|release";
/// These describe a branch, and do not name one.
const BRANCH_KINDS: &str = "other|another|protected|shared|feature|remote|wrong|same|this|that|new|current";
/// Without backticks, only these are taken for the start of a command.
const PROGRAMS: &str = "git|gh|rm|docker|kubectl|helm|terraform|cargo|prisma|aws|gcloud|vercel|rails|supabase";
/// A word that would not be part of a command, and so limits the rule in a way that we do not follow.
const PROSE: &str = "on|in|to|for|with|against|from|at|that|this|command|commands";
const FOLDER_WORDS: &str = "folder|directory|dir|file";
const LOCK_FILES: [&str; 3] = ["*.lock", "package-lock.json", "pnpm-lock.yaml"];

pub(super) fn without_padding<'a>(mut tokens: &[Token<'a>]) -> Vec<Token<'a>> {
    let mut kept: Vec<Token> = Vec::new();
    while let Some(first) = tokens.first() {
        let opens = |padding: &&str| {
            let mut rest = tokens.iter();
            padding.split(' ').all(|word| rest.next().is_some_and(|token| !token.is_code && token.word == word))
        };
        let padding = PADDING.split('|').find(opens).map(|padding| padding.split(' ').count());
        match (padding, kept.last_mut()) {
            (None, _) => kept.push(first.clone()),
            (Some(length), Some(last)) => last.pause = last.pause.max(tokens[length - 1].pause),
            (Some(_), None) => {}
        }
        tokens = &tokens[padding.unwrap_or(1)..];
    }
    kept
}

pub(super) fn banned_by(phrase: &[Token]) -> Vec<Ban> {
    let Some((verb, object)) = phrase.split_first() else { return Vec::new() };
    let ban = match verb.lemma.as_str() {
        "touch" | "edit" | "modify" | "change" | "alter" | "overwrite" => return protected(object),
        "write" if object.first().is_some_and(|to| to.is_any("to|in|into")) => return protected(&object[1..]),
        "run" | "execute" => by_git(object).or_else(|| command(object, true)),
        "use" | "do" | "make" | "create" | "pass" => by_git(object).or_else(|| command(object, false)),
        _ => by_git(phrase).or_else(|| command(phrase, false)),
    };
    ban.into_iter().collect()
}

fn by_git(phrase: &[Token]) -> Option<Ban> {
    let mut words: Vec<&str> = phrase.iter().flat_map(|token| token.lemma.split_whitespace()).collect();
    let spelling = |word: &str| phrase.iter().find(|token| token.lemma == word).map_or(word, |it| it.raw).to_owned();
    let is_quoted = |word: &str| phrase.iter().any(|token| token.is_code && token.lemma == word);
    words.retain(|word| !matches!(*word, "git" | "change" | "work" | "flag"));
    let on = |end: &[&str]| Some(branch(end, is_quoted)?.map(spelling));
    Some(match words[..] {
        ["force", "push", ref end @ ..] | ["push", "--force" | "-f", ref end @ ..] => Ban::ForcePush(on(end)?),
        ["push", "with", "--force" | "force"] => Ban::ForcePush(None),
        ["--no-verify"] | ["commit" | "push", "--no-verify"] | ["commit" | "push", "with", "--no-verify"] => {
            Ban::SkipHooks
        }
        ["skip" | "bypass" | "disable", ref hooks @ ..] if is_hooks(hooks) => Ban::SkipHooks,
        ["push", "commit", ref end @ ..] | ["push", ref end @ ..] => Ban::Push(on(end)?),
        ["commit", ref end @ ..] => Ban::Commit(on(end)?),
        ["amend"] | ["amend", "commit"] => Ban::Command("git commit --amend".to_owned()),
        ["rebase"] => Ban::Command("git rebase".to_owned()),
        ["merge", "pr" | "prs"] | ["merge", "pull", "request" | "requests"] => Ban::Command("gh pr merge".to_owned()),
        _ => return None,
    })
}

fn is_hooks(words: &[&str]) -> bool {
    let is_kind = |word: &&str| matches!(*word, "pre-commit" | "precommit" | "pre-push" | "commit" | "husky");
    match words {
        [kinds @ .., "hook" | "hooks"] | [kinds @ .., "hook" | "hooks", "with", "--no-verify"] => {
            kinds.iter().all(is_kind)
        }
        [kind] | [kind, "checks"] => is_kind(kind) && *kind != "commit",
        _ => false,
    }
}

/// The branch that the words after "push" or "commit" name, if any. `None` if they say something else.
fn branch<'a>(words: &[&'a str], is_quoted: impl Fn(&str) -> bool) -> Option<Option<&'a str>> {
    let place = match words {
        ["to" | "on" | "onto" | "into", place @ ..] | place => place,
    };
    let place = match place {
        [remote, rest @ ..] if is_one_of(remote, REMOTES) && rest != ["branch"] => rest,
        place => place,
    };
    let follows_preposition = place.len() < words.len();
    let name = match *place {
        [] => return Some(None),
        ["default", "branch"] => "main",
        [name, "branch"] | ["branch", name] if !is_one_of(name, BRANCH_KINDS) => name,
        [name] if is_quoted(name) && follows_preposition => name,
        [name] if name.trim_start_matches("origin/").split('/').all(|part| is_one_of(part, BRANCHES)) => name,
        _ => return None,
    };
    Some(Some(if name == "main/master" { "main" } else { name.trim_start_matches("origin/") }))
}

/// After "use", code is taken for a command only if it looks like one, since it may as well be a type or a function.
fn command(words: &[Token], is_run: bool) -> Option<Ban> {
    let first = words.first()?;
    if words.len() == 1 && is_manager(&first.word) {
        return Some(Ban::PackageManager(first.word.clone()));
    }
    let line = words.iter().map(|token| token.raw).collect::<Vec<_>>().join(" ");
    let program = line.split(' ').next()?;
    let is_known = is_one_of(program, PROGRAMS) || is_manager(program);
    let is_command = match words {
        [code] if code.is_code => is_run || is_known || line.contains(" -"),
        _ => is_known && words.len() <= 4 && !words.iter().any(|word| word.is_code || word.is_any(PROSE)),
    };
    (is_command && is_command_pattern(&line)).then_some(Ban::Command(line))
}

fn protected(words: &[Token]) -> Vec<Ban> {
    let before = words.iter().take_while(|token| token.is_any("file|files|in|inside|under")).count();
    let is_named_as_place = words[..before].iter().any(|token| !token.word.starts_with("file"));
    let patterns: &[&str] = match (&lemmas(&words[before..])[..], &words[before..]) {
        (["lock", "file" | "files"] | ["lockfile" | "lockfiles"], _) => &LOCK_FILES,
        (["readme"] | ["readme", "file"], _) => &["README*"],
        (["changelog"] | ["changelog", "file"], _) => &["CHANGELOG*"],
        (["migrations" | "node_modules"], [name]) => &[name.raw],
        (_, [name]) if name.raw.contains(['/', '.', '*']) || is_named_as_place && name.is_code => &[name.raw],
        ([_, "file" | "files"], [name, _]) if name.raw.starts_with("*.") => &[name.raw],
        ([_, "file"], [name, _]) if !name.is_code && !name.raw.contains(['/', '.']) => &[],
        (_, [name, kind]) if kind.is_any(FOLDER_WORDS) && !name.is_any("this|that|other") => &[name.raw],
        _ => &[],
    };
    let is_path = |pattern: &&&str| !pattern.contains([' ', '(']) && is_path_pattern(pattern);
    patterns.iter().filter(is_path).map(|pattern| Ban::Path((*pattern).to_owned())).collect()
}
