//! Brings a run's branch into the person's own. It happens whole or not at all.

use serde::Serialize;

use super::{Repository, Result, output};
use crate::{Error, Landing, Report};

/// What a landing would bring.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Arrival {
    /// The person's branch.
    pub onto: String,
    /// Git's lines on each file, and its count.
    pub summary: Vec<String>,
    /// The person's branch is no longer where the run began, so no check has run on the two together.
    pub has_moved: bool,
}

impl Repository {
    /// Refuses a checkout that is not ready for it, and a branch that is not as it was checked.
    pub fn arrival(&self, report: &Report) -> Result<Arrival> {
        let onto = self.run(&["branch", "--show-current"])?;
        if onto.is_empty() || onto == report.branch || self.commit("MERGE_HEAD").is_some() {
            return Err(Error::NotOnABranch);
        }
        let status = self.run(&["status", "--porcelain", "--no-renames", "--untracked-files=no"])?;
        if !status.is_empty() {
            return Err(Error::Dirty(status.lines().filter_map(|line| line.get(3..)).collect::<Vec<_>>().join(", ")));
        }
        if self.commit(&format!("refs/heads/{}", report.branch)).is_some_and(|tip| tip != report.head) {
            return Err(Error::BranchMoved { branch: report.branch.clone(), commit: report.head.clone() });
        }
        let stat = self.run(&["diff", "--no-color", "--stat=100,60,50", &format!("HEAD...{}", report.head), "--"])?;
        let summary = stat.lines().map(|line| line.trim().to_owned()).collect();
        Ok(Arrival { onto, summary, has_moved: self.head()? != report.start })
    }

    /// Merges the run's work into the branch that is checked out, or with `squash` makes one commit of it.
    pub fn land(&self, report: &Report, squash: bool, message: &str) -> Result<Landing> {
        let branch = self.arrival(report)?.onto;
        let run = |args: &[&str]| output(self.as_committer(self.git_in(&self.root)), args);
        let how: &[&str] = if squash { &["--squash", "--ff"] } else { &["--no-squash", "--commit", "-m", message] };
        let merged = run(&[&["merge", "--no-overwrite-ignore"], how, &[&report.head]].concat()).and_then(|_| {
            let is_staged = self.run(&["diff", "--cached", "--quiet"]).is_err();
            if is_staged { run(&["commit", "-m", message]).map(drop) } else { Ok(()) }
        });
        if let Err(error) = merged {
            let conflicts = self.run(&["diff", "--name-only", "--diff-filter=U"])?;
            self.run(&["reset", "--merge"])?;
            return Err(if conflicts.is_empty() { error } else { Error::Conflict(conflicts.replace('\n', ", ")) });
        }
        Ok(Landing { branch, commit: self.head()? })
    }

    /// Deletes the run's branch and the work that it set aside. Git refuses if the branch is checked out somewhere.
    pub fn clear_away(&self, report: &Report) -> Result<()> {
        for name in self.run(&["for-each-ref", "--format=%(refname)", &format!("refs/{}/", report.branch)])?.lines() {
            self.run(&["update-ref", "-d", name])?;
        }
        if self.commit(&format!("refs/heads/{}", report.branch)).is_some() {
            self.run(&["branch", "-D", &report.branch])?;
        }
        Ok(())
    }
}
