//! What a conversation left uncommitted or unpushed, as far as its calls show.

use std::fmt;

use itertools::Itertools;
use owed_ledger::{Commit, count};
use serde::{Deserialize, Serialize};

use crate::phrases::file_name;
use crate::verdict::some_names;
use crate::{Account, Action, Deed, Shipment};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unshipped {
    /// The paths as the calls gave them.
    pub uncommitted: Vec<String>,
    pub unpushed: Vec<Commit>,
}

impl Account {
    /// The edits since the last commit, and the commits since the last push.
    pub fn unshipped(&self) -> Unshipped {
        let since =
            |is_it: &dyn Fn(&Deed) -> bool| &self.deeds[self.deeds.iter().rposition(is_it).map_or(0, |at| at + 1)..];
        let after_commit =
            since(&|deed| deed.has_shipped(Shipment::Commit) || matches!(deed.action, Action::Committed(_)));
        // Git's report of a commit comes after a push in the same script.
        let pushed_at =
            self.deeds.iter().rfind(|it| it.has_shipped(Shipment::Push) || it.has_shipped(Shipment::PullRequest));
        let after_push = since(&|deed| pushed_at.is_some_and(|push| push.position == deed.position));
        Unshipped { uncommitted: edited(after_commit), unpushed: commits(after_push).cloned().collect() }
    }

    /// Every edit and commit. A commit need not take in all the edits before it, but only the repository can tell.
    pub fn all_work(&self) -> Unshipped {
        Unshipped { uncommitted: edited(&self.deeds), unpushed: commits(&self.deeds).cloned().collect() }
    }
}

fn edited(deeds: &[Deed]) -> Vec<String> {
    deeds.iter().flat_map(Deed::edited).unique().cloned().collect()
}

fn commits(deeds: &[Deed]) -> impl Iterator<Item = &Commit> {
    deeds.iter().filter_map(|deed| match &deed.action {
        Action::Committed(commit) => Some(commit),
        _ => None,
    })
}

impl Unshipped {
    pub fn is_empty(&self) -> bool {
        self.uncommitted.is_empty() && self.unpushed.is_empty()
    }
}

/// Such as "Not committed: a.rs, b.rs. Not pushed: 1a2b3c4 Fix the tax."
impl fmt::Display for Unshipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let files = (!self.uncommitted.is_empty())
            .then(|| format!("Not committed: {}.", some_names(self.uncommitted.iter().map(|path| file_name(path)))));
        let commits = self.unpushed.split_last().map(|(Commit { sha, subject }, earlier)| {
            let rest = if earlier.is_empty() {
                String::new()
            } else {
                format!(", and {}", count(earlier.len(), "earlier commit"))
            };
            format!("Not pushed: {}{rest}.", format!("{sha} {subject}").trim_end_matches([' ', '.']))
        });
        f.write_str(&files.into_iter().chain(commits).join(" "))
    }
}
