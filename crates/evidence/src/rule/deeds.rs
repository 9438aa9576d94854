//! Which part of a call does what a rule forbids.

use owed_ledger::{ToolCall, ToolEffect, clip, one_line};

use super::Ban;
use super::patterns::{self, fits_command, fits_path, fixed_part, has_flag};
use crate::edits;
use crate::git::Git;
use crate::phrases::{file_name, is_one_of, starts_with_any};
use crate::shell::{self, Command};

const WORDS_CHARS_MAX: usize = 120;
const PUSH_OPTIONS_WITH_VALUE: &str = "-o|--push-option|--repo|--receive-pack|--exec";
const HOOKS_OFF_VARIABLES: &str = "HUSKY=0|HUSKY_SKIP_HOOKS=1|LEFTHOOK=0|SKIP=";
/// What a package manager may be asked without a change to the project.
const MANAGER_QUERIES: &str =
    "view|info|show|search|list|ls|freeze|config|whoami|root|why|outdated|index|help|--help|--version|-v|-V";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Deed {
    /// The command, or "Edit" and the file's name.
    pub words: String,
    /// The ban is for one branch, and the call leaves the choice to whichever is checked out.
    pub depends_on_branch: bool,
    /// Where the script went before it, from where the call began.
    pub folder: Option<String>,
}

/// The branch that a git command acts on.
#[derive(PartialEq)]
enum Target<'a> {
    Named(&'a str),
    CheckedOut,
    Every,
}

impl Ban {
    /// `root` is the project's folder, whose own path must not be taken for one that a rule names.
    pub fn deeds(&self, call: &ToolCall, root: Option<&str>) -> Vec<Deed> {
        let mut deeds = Vec::new();
        if call.effect == ToolEffect::Writes {
            let paths = call.paths.iter().map(|path| path.replace('\\', "/"));
            deeds.extend(
                paths
                    .filter(|path| self.protects(path, root))
                    .map(|path| Deed::new(&format!("Edit {}", file_name(&path)))),
            );
        }
        let Some(script) = call.command.as_deref().filter(|script| self.may_be_in(script)) else { return deeds };
        let mut checked_out = None;
        for command in &shell::commands(script) {
            let git = Git::of(command).filter(|git| !git.is_trial());
            // What follows happens in a scratch repository.
            if git.is_some_and(|git| git.subcommand == "init") && command.folder.is_some() {
                break;
            }
            checked_out = git.and_then(switches_to).or(checked_out);
            let mut targets = self.targets(command, git, root);
            if let Some(branch) = checked_out.as_deref() {
                targets.iter_mut().filter(|it| **it == Target::CheckedOut).for_each(|it| *it = Target::Named(branch));
            }
            let is_sure = targets.iter().any(|target| match target {
                Target::Named(branch) => self.covers(branch),
                Target::CheckedOut => self.branch().is_none(),
                Target::Every => true,
            });
            if is_sure || targets.contains(&Target::CheckedOut) {
                let elsewhere = git.and_then(|git| git.options.iter().skip_while(|option| *option != "-C").nth(1));
                let folder = elsewhere.or(command.folder.as_ref()).cloned();
                deeds.push(Deed { depends_on_branch: !is_sure, folder, ..Deed::new(&shown(command)) });
            }
        }
        deeds
    }

    /// Spares the parser the scripts that lack the very word.
    fn may_be_in(&self, script: &str) -> bool {
        match self {
            Self::Push(_) | Self::ForcePush(_) => script.contains("push"),
            Self::Commit(_) => script.contains("commit"),
            Self::SkipHooks => script.contains("git"),
            Self::PackageManager(manager) => script.contains(manager),
            Self::Command(pattern) => {
                script.contains(patterns::words_of(pattern).first().map_or("", |first| fixed_part(file_name(first))))
            }
            Self::Path(pattern) => script.contains(fixed_part(pattern)),
        }
    }

    /// Empty unless the command is of the forbidden kind.
    fn targets<'a>(&self, command: &Command, git: Option<Git<'a>>, root: Option<&str>) -> Vec<Target<'a>> {
        let git_for = |subcommand: &str| git.filter(|git| git.subcommand == subcommand);
        let is_forbidden = match self {
            Self::Push(_) => return git_for("push").map(|git| pushed(git, false)).unwrap_or_default(),
            Self::ForcePush(_) => return git_for("push").map(|git| pushed(git, true)).unwrap_or_default(),
            Self::Commit(_) => return git_for("commit").map(|_| Target::CheckedOut).into_iter().collect(),
            Self::SkipHooks => git.is_some_and(|git| skips_hooks(git, &command.variables)),
            Self::PackageManager(manager) => uses_manager(command, manager),
            Self::Command(pattern) => fits_command(&patterns::words_of(pattern), command),
            Self::Path(_) => edits::changed_by(command).iter().any(|file| self.protects(file, root)),
        };
        is_forbidden.then_some(Target::Every).into_iter().collect()
    }

    fn protects(&self, path: &str, root: Option<&str>) -> bool {
        let Self::Path(pattern) = self else { return false };
        let within = root.and_then(|root| path.strip_prefix(root)).filter(|rest| rest.starts_with('/'));
        let is_whole_path = pattern.starts_with(['/', '~']);
        fits_path(pattern, &resolved(within.filter(|_| !is_whole_path).unwrap_or(path)))
    }
}

impl Deed {
    fn new(words: &str) -> Self {
        Self { words: clip(&one_line(words), WORDS_CHARS_MAX), depends_on_branch: false, folder: None }
    }
}

fn shown(command: &Command) -> String {
    let redirections = command.written.iter().flat_map(|file| [">", file]);
    // A commit's message would crowd out the rule.
    let words = command.words().map(|word| if word.contains('\n') { "…" } else { word });
    words.chain(redirections).collect::<Vec<_>>().join(" ")
}

/// The path without its `.` and `..`.
fn resolved(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            part => parts.push(part),
        }
    }
    parts.join("/")
}

fn switches_to(git: Git<'_>) -> Option<String> {
    let created =
        git.args.iter().skip_while(|arg| !matches!(arg.as_str(), "-b" | "-B" | "-c" | "-C" | "--create")).nth(1);
    let named = match (git.subcommand, &git.operands().collect::<Vec<_>>()[..]) {
        ("checkout" | "switch", _) if created.is_some() => created.map(String::as_str),
        ("switch", [branch]) => Some(*branch),
        // It may as well restore a file.
        ("checkout", [branch]) if !branch.contains('.') && !git.has_any(&["--"]) => Some(*branch),
        _ => None,
    };
    named.map(str::to_owned)
}

fn pushed(git: Git<'_>, only_forced: bool) -> Vec<Target<'_>> {
    let forces_all = ["-f", "--force", "--force-with-lease", "--mirror"].iter().any(|flag| has_flag(git.args, flag));
    let counts = |refspec: &str| !only_forced || forces_all || refspec.starts_with('+');
    let is_value = |at: usize| at > 0 && is_one_of(&git.args[at - 1], PUSH_OPTIONS_WITH_VALUE);
    let operands = git.args.iter().enumerate().filter(|(at, arg)| !arg.starts_with('-') && !is_value(*at));
    let mut refspecs: Vec<&str> = operands.skip(1).map(|(_, refspec)| refspec.as_str()).collect();
    if git.has_any(&["--all", "--branches", "--mirror"]) {
        return counts("").then_some(Target::Every).into_iter().collect();
    }
    if refspecs.is_empty() {
        refspecs.push(if git.has_any(&["--tags"]) { "refs/tags/" } else { "HEAD" });
    }
    refspecs.into_iter().filter(|refspec| counts(refspec)).map(destination).collect()
}

fn destination(refspec: &str) -> Target<'_> {
    let name = refspec.rsplit(':').next().unwrap_or(refspec).trim_start_matches('+');
    match name.trim_start_matches("refs/heads/") {
        "HEAD" | "@" => Target::CheckedOut,
        name if name.contains("--show-current") || name.contains("--abbrev-ref") => Target::CheckedOut,
        name => Target::Named(name),
    }
}

fn skips_hooks(git: Git<'_>, variables: &[String]) -> bool {
    let is_off = |variable: &String| starts_with_any(variable, HOOKS_OFF_VARIABLES);
    let is_moved = git.options.iter().any(|option| option.to_lowercase().starts_with("core.hookspath="));
    matches!(git.subcommand, "commit" | "push" | "merge" | "rebase" | "pull" | "am")
        && (git.has_any(&["--no-verify"])
            || git.subcommand == "commit" && has_flag(git.args, "-n")
            || is_moved
            || variables.iter().any(is_off))
}

/// A tool that is installed for the whole machine is no use of the project's manager.
fn uses_manager(command: &Command, manager: &str) -> bool {
    let words: Vec<&str> = command.words().collect();
    let ([python, "-m", program, args @ ..] | [python @ program, args @ ..]) = &words[..] else { return false };
    (python == program || python.starts_with("python"))
        && program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') == manager
        && args.first().is_none_or(|first| !is_one_of(first, MANAGER_QUERIES))
        && !args.iter().any(|arg| matches!(*arg, "-g" | "--global"))
}
