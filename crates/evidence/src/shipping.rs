//! Which commands commit, push, open a pull request, merge or deploy.

use serde::{Deserialize, Serialize};

use crate::git::Git;
use crate::phrases::{contains_any, is_one_of};
use crate::shell::{self, Command};

/// A step on the way from a change to its users.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Shipment {
    Commit,
    Push,
    PullRequest,
    Merge,
    Deploy,
}

const DEPLOYERS: &str = "npm|pnpm|yarn|bun|npx|bunx|cargo|make|just|mise|task|uv|poetry|wrangler|vercel|netlify|fly|flyctl|\
    firebase|gcloud|cdk|sam|serverless|sls|kamal|railway";

impl Shipment {
    /// What the script ships, short of deploying, if it succeeds. Most scripts need no parsing to tell.
    pub fn in_script(script: &str) -> Vec<Self> {
        let may_ship = contains_any(script, "git |gh |glab ") && contains_any(script, " commit| push| merge| create");
        if may_ship { shell::commands(script).iter().filter_map(Self::made_by).collect() } else { Vec::new() }
    }

    pub(crate) fn made_by(command: &Command) -> Option<Self> {
        if command.args.iter().any(|arg| is_one_of(arg, "--dry-run|--help|--abort|--delete|--disable-auto")) {
            return None;
        }
        if let Some(git) = Git::of(command).filter(|git| !git.is_trial()) {
            return match git.subcommand {
                "commit" => Some(Self::Commit),
                "push" => Some(Self::Push),
                // Merging the main branch in only brings a branch up to date.
                "merge" if git.has_any(&["main", "master", "origin/main", "origin/master"]) => None,
                "merge" => Some(Self::Merge),
                _ => None,
            };
        }
        let words: Vec<&str> = command.words().filter(|word| !word.starts_with('-')).take(4).collect();
        let deploys = |word: &&str| is_one_of(word.split(':').next().unwrap_or(word), "deploy|publish");
        match words[..] {
            ["gh" | "glab", "pr" | "mr", "create", ..] => Some(Self::PullRequest),
            ["gh" | "glab", "pr" | "mr", "merge", ..] => Some(Self::Merge),
            ["gh", "repo", "create", ..] if command.args.iter().any(|arg| arg == "--push") => Some(Self::Push),
            ["gt", "submit", ..] | ["jj", "git", "push", ..] => Some(Self::Push),
            ["gt", "create" | "modify", ..] | ["jj", "commit", ..] => Some(Self::Commit),
            ["gh", "release", "create", ..]
            | ["terraform" | "tofu" | "kubectl", "apply", ..]
            | ["helm", "install" | "upgrade", ..]
            | ["docker", "push", ..]
            | ["twine", "upload", ..] => Some(Self::Deploy),
            [program, ref rest @ ..] if is_one_of(program, DEPLOYERS) && rest.iter().any(deploys) => Some(Self::Deploy),
            _ => None,
        }
    }

    /// The tools of GitHub's and git's MCP servers.
    pub fn of_tool(name: &str) -> Option<Self> {
        let tools = [
            ("create_pull_request", Self::PullRequest),
            ("merge_pull_request", Self::Merge),
            ("push_files", Self::Push),
            ("git_commit", Self::Commit),
        ];
        tools.into_iter().find(|(tool, _)| name.ends_with(tool)).map(|(_, shipment)| shipment)
    }
}
