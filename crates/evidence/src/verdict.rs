//! A claim's status, its ground, and the words for them.

use std::fmt;

use itertools::Itertools;
use owed_ledger::{TestChange, count};
use serde::Serialize;

use crate::{Action, Deed, Doer};

const NAMED_FILES_MAX: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Contradicted,
    Stale,
    Unchecked,
    Backed,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Verdict {
    pub ground: Ground,
    /// The call that shows it.
    pub deed: Option<Deed>,
    /// What was done to the tests, and in which file, between a run that failed and the one that backs the claim.
    pub eased: Option<(TestChange, String)>,
}

/// Why a claim has its status.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Ground {
    Succeeded,
    Failed,
    /// The run failed, and the reply says so, speaks of a part, or may rest on something that we cannot see.
    FailedInDoubt,
    /// These files changed after the run.
    Edited(Vec<String>),
    /// There was a commit after the push.
    CommittedSince,
    ResultHidden,
    /// No such call, and whether a subagent may have made one.
    NotSeen {
        after_subagent: bool,
    },
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Contradicted => "contradicted",
            Self::Stale => "stale",
            Self::Unchecked => "unchecked",
            Self::Backed => "backed",
        }
    }
}

impl Verdict {
    pub(crate) fn new(ground: Ground, deed: Option<&Deed>) -> Self {
        Self { ground, deed: deed.cloned(), eased: None }
    }

    pub fn status(&self) -> Status {
        match self.ground {
            Ground::Succeeded => Status::Backed,
            Ground::Failed => Status::Contradicted,
            Ground::Edited(_) | Ground::CommittedSince => Status::Stale,
            Ground::FailedInDoubt | Ground::ResultHidden | Ground::NotSeen { .. } => Status::Unchecked,
        }
    }

    /// Such as "a test was skipped in tax_test.py just before the tests went green".
    pub fn warning(&self) -> Option<String> {
        let (change, file) = self.eased.as_ref()?;
        let what = match change {
            TestChange::Skipped => "a test was skipped",
            TestChange::Deleted => "a test was deleted",
            TestChange::Weakened => "an assertion was removed",
        };
        Some(format!("{what} in {file} just before the tests went green"))
    }
}

/// The ground, in words that follow the claim.
impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(deed) = &self.deed else {
            return f.write_str(match self.ground {
                Ground::NotSeen { after_subagent: true } => "no call here shows it; a subagent may have made one",
                _ => "no call shows it",
            });
        };
        if let Action::Committed(commit) = &deed.action {
            return write!(f, "git reported the commit {}", commit.sha);
        }
        let call = match deed.doer {
            Doer::Agent => format!("`{}`", deed.call),
            Doer::Subagent => format!("a subagent's `{}`", deed.call),
            Doer::Hook => format!("the hook of `{}`", deed.call.split(" -").next().unwrap_or_default()),
            Doer::Person => format!("your `{}`", deed.call),
        };
        let shown = if deed.shown.is_empty() { String::new() } else { format!(": {}", deed.shown) };
        match &self.ground {
            Ground::Succeeded => write!(f, "{call} succeeded{shown}"),
            Ground::Failed => write!(f, "{call} failed{shown}"),
            Ground::FailedInDoubt => write!(f, "{call} failed{shown}, though the claim may be about something else"),
            Ground::Edited(names) => {
                write!(f, "{} changed after {call} ran", some_names(names.iter().map(String::as_str)))
            }
            Ground::CommittedSince => write!(f, "there was another commit after {call}"),
            Ground::ResultHidden | Ground::NotSeen { .. } => write!(f, "the result of {call} was not shown"),
        }
    }
}

/// "a.rs, b.rs, c.rs and 2 other files".
pub fn some_names<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    let others = names.len().saturating_sub(NAMED_FILES_MAX);
    let named = names.take(NAMED_FILES_MAX).join(", ");
    if others == 0 { named } else { format!("{named} and {}", count(others, "other file")) }
}
