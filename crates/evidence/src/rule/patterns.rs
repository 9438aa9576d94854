//! The patterns of commands and of paths.

use glob::{MatchOptions, Pattern};

use crate::git::Git;
use crate::phrases::{file_name, is_one_of};
use crate::shell::{self, Command};

/// Programs that run their first operand, and subcommands that do.
const RUNNERS: &str = "npx|bunx|pnpx|uvx|pnpm|yarn|bash|sh|python|python3";
const RUNNING_SUBCOMMANDS: &str = "exec|run|dlx";
const TRIAL_FLAGS: &str = "--help|--version|--dry-run";

/// Whether the pattern is one plain command. A pipeline or a wrapper such as `sudo` would never fit a call.
pub fn is_command_pattern(pattern: &str) -> bool {
    let words = words_of(pattern);
    matches!(&shell::commands(pattern)[..], [one] if !one.program.is_empty() && words.len() == one.words().count() && one.written.is_empty())
}

pub fn is_path_pattern(pattern: &str) -> bool {
    !bare(pattern).is_empty() && path_globs(pattern).count() == 2
}

pub(super) fn words_of(pattern: &str) -> Vec<String> {
    shlex::split(pattern).unwrap_or_default()
}

/// The pattern's longest stretch without a wildcard, which any script that fits it must hold.
pub(super) fn fixed_part(pattern: &str) -> &str {
    pattern.split(['*', '?', '/']).max_by_key(|part| part.len()).unwrap_or_default()
}

/// The command must have the pattern's program, its operands in their order, and its flags in any order.
pub(super) fn fits_command(pattern: &[String], command: &Command) -> bool {
    let Some((program, wanted)) = pattern.split_first() else { return false };
    let words: Vec<&str> = match Git::of(command) {
        Some(git) => ["git", git.subcommand].into_iter().chain(git.args.iter().map(String::as_str)).collect(),
        None => command.words().collect(),
    };
    let is_run = |at: usize| {
        let operands: Vec<&str> = words[..at].iter().copied().filter(|word| !word.starts_with('-')).collect();
        match operands[..] {
            [] => true,
            [runner] => is_one_of(runner, RUNNERS),
            [_, subcommand] => is_one_of(subcommand, RUNNING_SUBCOMMANDS),
            _ => false,
        }
    };
    let start = (0..words.len()).find(|&at| fits_word(file_name(program), file_name(words[at])) && is_run(at));
    let Some(args) = start.map(|at| &words[at + 1..]) else { return false };
    let (flags, operands): (Vec<&str>, Vec<&str>) =
        wanted.iter().map(String::as_str).partition(|it| it.starts_with('-'));
    // Otherwise `git stash` would fit `git commit -m stash`.
    let is_same_subcommand =
        program != "git" || operands.first().is_none_or(|own| args.first().is_some_and(|arg| fits_word(own, arg)));
    let mut rest = args.iter();
    is_same_subcommand
        && !TRIAL_FLAGS.split('|').any(|flag| args.contains(&flag) && !flags.contains(&flag))
        && flags.iter().all(|flag| has_flag(args, flag))
        && operands.iter().all(|operand| rest.any(|arg| fits_word(operand, arg)))
}

/// Short flags count one by one, so that `-rf` is found in `-f -r`.
pub(super) fn has_flag(args: &[impl AsRef<str>], flag: &str) -> bool {
    let args = || args.iter().map(AsRef::as_ref);
    let has_letter = |letter: char| args().filter_map(short_flags).any(|letters| letters.contains(letter));
    args().any(|arg| fits_word(flag, arg) || arg.split_once('=').is_some_and(|(name, _)| name == flag))
        || short_flags(flag).is_some_and(|letters| letters.chars().all(has_letter))
}

/// Longer runs of letters are a flag with its value, or a word such as `-delete`.
fn short_flags(arg: &str) -> Option<&str> {
    let letters = arg.strip_prefix('-')?;
    ((1..=4).contains(&letters.len()) && letters.bytes().all(|byte| byte.is_ascii_alphabetic())).then_some(letters)
}

fn fits_word(pattern: &str, word: &str) -> bool {
    pattern == word || pattern.contains(['*', '?']) && glob(pattern).is_some_and(|glob| glob.matches(word))
}

/// The pattern may start at any folder, and takes in all that is under what it names.
pub(super) fn fits_path(pattern: &str, path: &str) -> bool {
    let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
    path_globs(pattern).any(|glob| glob.matches_with(path.trim_matches('/'), options))
}

fn path_globs(pattern: &str) -> impl Iterator<Item = Pattern> {
    ["", "/**"].into_iter().filter_map(move |under| glob(&format!("**/{}{under}", bare(pattern))))
}

fn bare(pattern: &str) -> &str {
    let pattern = pattern.strip_prefix("~/").unwrap_or(pattern);
    pattern.trim_start_matches("./").trim_end_matches("/**").trim_matches('/')
}

/// Brackets stand for themselves, since web frameworks put them in the names of folders.
fn glob(pattern: &str) -> Option<Pattern> {
    Pattern::new(&pattern.replace('[', "[[]")).ok()
}
