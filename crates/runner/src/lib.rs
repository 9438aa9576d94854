//! Runs a taken plan on a branch of its own. The checks decide what is done, never the agent.
//!
//! A run's state is a replay of its [`Event`]s, which the caller keeps. docs/run.md describes the behaviour.

mod brief;
mod event;
mod folder;
mod git;
mod ignored;
mod job;
mod journal;
mod kept;
mod limit;
mod progress;
mod report;
mod runner;
mod shell;

use std::io;

pub use event::{Change, CommandResult, Ending, Event, KeptFiles, Landing, SetAside, Stray, Stretch, UsageLimit};
pub use folder::{Folder, Lock};
pub use git::{Arrival, Repository};
pub use journal::Log;
pub use limit::usage_limit;
pub use progress::{Progress, State};
pub use report::{Ask, AskKind, CheckReport, Report, Stage, UnitReport, Verdict};
pub use runner::{run, tidy};

/// Holds the plan's id for every program that a run starts.
pub const RUN_VARIABLE: &str = "OWED_RUN";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot run git: {0}")]
    NoGit(io::Error),
    #[error("{0} is not in a git repository with a commit")]
    NoRepository(String),
    #[error("`git {command}` failed: {message}")]
    Git { command: String, message: String },
    #[error("the branch {branch} has moved since the run left it at {commit}")]
    BranchMoved { branch: String, commit: String },
    #[error("your checkout has uncommitted changes to {0}")]
    Dirty(String),
    #[error("your checkout is not on a branch of your own, or is in the middle of a merge")]
    NotOnABranch,
    #[error("the work conflicts with your branch in {0}")]
    Conflict(String),
    #[error("this plan is already running")]
    AlreadyRunning,
    #[error("a program that an interrupted run started is still at work")]
    StillEnding,
    #[error("cannot use the run's folder: {0}")]
    Io(#[from] io::Error),
}

impl Error {
    /// The next step.
    pub fn hint(&self) -> &'static str {
        match self {
            Self::NoGit(_) => "install git, and put it on PATH",
            Self::NoRepository(_) => "a run works on a branch: go to your repository, or `git init` and commit",
            Self::Git { .. } => "mend that and try again; finished work is kept",
            Self::BranchMoved { .. } => "rename it with `git branch -m`, and the run will make its own again",
            Self::Dirty(_) => "commit or stash them first; nothing was changed",
            Self::NotOnABranch => "switch to the branch that is to get the work; nothing was changed",
            Self::Conflict(_) => "nothing was changed; `git merge` the run's branch yourself, then land it to clean up",
            Self::AlreadyRunning => "`owed run status` shows how far it is; `owed run cancel` stops it",
            Self::StillEnding => "it is probably git with a large checkout; try again when it has ended",
            Self::Io(_) => "check the space and permissions of your data folder; finished work is kept",
        }
    }
}

fn branch(plan: &str) -> String {
    format!("owed/{plan}")
}
