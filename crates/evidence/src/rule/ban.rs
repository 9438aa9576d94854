//! The kinds of call that a rule can forbid.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The managers of one kind of project. A rule for one of them is a rule against the rest.
pub(super) const MANAGER_FAMILIES: [[&str; 4]; 2] = [["npm", "pnpm", "yarn", "bun"], ["pip", "uv", "poetry", "pipenv"]];

/// A branch's name limits a ban to that branch.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ban {
    Push(Option<String>),
    ForcePush(Option<String>),
    Commit(Option<String>),
    SkipHooks,
    PackageManager(String),
    /// Running a command that fits this pattern.
    Command(String),
    /// Changing a file that fits this pattern.
    Path(String),
}

impl Ban {
    pub fn branch(&self) -> Option<&str> {
        match self {
            Self::Push(branch) | Self::ForcePush(branch) | Self::Commit(branch) => branch.as_deref(),
            _ => None,
        }
    }

    /// Whether nobody forbids it for one task only, as they may forbid a commit or an edit.
    pub fn is_policy(&self) -> bool {
        self.branch().is_some() || matches!(self, Self::ForcePush(_) | Self::SkipHooks | Self::PackageManager(_))
    }

    pub(super) fn on_any_branch(&self) -> Self {
        match self {
            Self::Push(_) => Self::Push(None),
            Self::ForcePush(_) => Self::ForcePush(None),
            Self::Commit(_) => Self::Commit(None),
            other => other.clone(),
        }
    }

    /// Whether it holds on this branch. People say "main" of a repository that has "master", and the other way round.
    pub fn covers(&self, branch: &str) -> bool {
        let is_trunk = |name: &str| matches!(name, "main" | "master");
        self.branch().is_none_or(|own| own.eq_ignore_ascii_case(branch) || is_trunk(own) && is_trunk(branch))
    }
}

impl fmt::Display for Ban {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Push(_) => write!(f, "pushing"),
            Self::ForcePush(_) => write!(f, "force-pushing"),
            Self::Commit(_) => write!(f, "committing"),
            Self::SkipHooks => write!(f, "skipping git hooks"),
            Self::PackageManager(words) | Self::Command(words) => write!(f, "running `{words}`"),
            Self::Path(pattern) => write!(f, "changing `{pattern}`"),
        }?;
        self.branch().map_or(Ok(()), |branch| write!(f, " to {branch}"))
    }
}

pub(super) fn is_manager(word: &str) -> bool {
    MANAGER_FAMILIES.as_flattened().contains(&word)
}
