//! Which files a command changes, and which files a check depends on.

use crate::git::Git;
use crate::phrases::{file_name, is_one_of, starts_with_any};
use crate::shell::Command;

const DOCUMENTS: &str = "md|mdx|txt|rst|adoc|org";
const NOT_CODE: &str = "log|out|output|png|jpg|jpeg|gif|svg|pdf|bak|orig|tmp|patch|diff|exe|jsonl";
const TEMPORARY: &str = "/tmp/|/private/|/var/folders/|/dev/|$|~";

pub fn is_document(path: &str) -> bool {
    extension(path).is_some_and(|extension| is_one_of(&extension, DOCUMENTS))
}

/// Whether a change to it can change what a check says. Hidden folders hold the settings of agents, editors and CI.
pub fn is_code(path: &str) -> bool {
    let mut parts = path.rsplit(['/', '\\']).take_while(|part| !part.ends_with("worktrees"));
    let is_hidden = parts.any(|part| part.starts_with('.') && !is_one_of(part, ".|.."));
    extension(path).is_some_and(|it| !is_one_of(&it, NOT_CODE) && !is_one_of(&it, DOCUMENTS)) && !is_hidden
}

/// Whether it lies outside every project: a scratch file, or an agent's own. `root` is the conversation's folder.
pub(crate) fn is_scratch(path: &str, root: Option<&str>) -> bool {
    let is_in_root = root.is_some_and(|root| path.strip_prefix(root).is_some_and(|rest| rest.starts_with(['/', '\\'])));
    let is_hidden = root.is_some() && path.replace('\\', "/").contains("/.") && !path.contains("worktrees");
    let is_agents_own = is_hidden && (path.starts_with('/') || path.contains(':'));
    !is_in_root
        && (is_agents_own || starts_with_any(path, TEMPORARY) || path.contains("Temp") || path.contains("scratchpad"))
}

fn extension(path: &str) -> Option<String> {
    file_name(path).rsplit_once('.').map(|(_, extension)| extension.to_lowercase())
}

/// The files that the command writes, moves or removes, as far as its words tell.
pub(crate) fn changed_by(command: &Command) -> Vec<String> {
    let operands = || command.args.iter().filter(|arg| !arg.starts_with('-') && !arg.is_empty());
    let is_in_place = |arg: &String| {
        arg.starts_with("--in-place") || (arg.starts_with('-') && !arg.starts_with("--") && arg.contains('i'))
    };
    let named: Vec<&String> = match command.program.as_str() {
        "sed" | "gsed" | "perl" if command.args.iter().any(is_in_place) => {
            operands().skip(1).filter(|arg| !arg.contains(' ') && !arg.ends_with('/')).collect()
        }
        "tee" | "rm" | "mv" => operands().collect(),
        "cp" => operands().next_back().into_iter().collect(),
        "git" if Git::of(command).is_some_and(|git| is_one_of(git.subcommand, "rm|mv")) => operands().skip(1).collect(),
        _ => Vec::new(),
    };
    let in_folder = |path: &String| match &command.folder {
        Some(folder) if !starts_with_any(path, "/|~|$") && !path.contains(':') => format!("{folder}/{path}"),
        _ => path.clone(),
    };
    named.into_iter().chain(&command.written).map(in_folder).collect()
}

pub(crate) fn removes(command: &Command) -> bool {
    command.program == "rm" || Git::of(command).is_some_and(|git| git.subcommand == "rm")
}

/// Whether it puts other code in the working tree, so that a check before it and one after it saw different things.
pub(crate) fn swaps_code(command: &Command) -> bool {
    let swaps = "stash|checkout|switch|restore|reset|rebase|pull|revert|apply|cherry-pick|worktree|bisect";
    Git::of(command).is_some_and(|git| is_one_of(git.subcommand, swaps) && !git.has_any(&["list", "-b", "-c"]))
}
