//! The run's checkout, and the commits made of it.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use owed_transcripts::redact;

use super::{Repository, Result, finish, output, pathspecs};
use crate::{Change, Error};

const DIFF_BYTES_MAX: u64 = 20_000;
const FILES_NAMED_MAX: usize = 20;

pub(crate) struct Worktree {
    repository: Repository,
    pub(crate) path: PathBuf,
    /// Every call names this folder, so that git never looks for a repository in the folders above.
    pub(super) git_folder: String,
    branch: String,
}

impl Worktree {
    /// The worktree that an interrupted run left behind.
    pub(crate) fn left_at(repository: &Repository, path: &Path, branch: &str) -> Option<Self> {
        // A worktree's `.git` is a file. If it is a folder, an agent made a repository of its own there.
        let link = Some(path.join(".git")).filter(|link| link.is_file())?;
        let git_folder = repository.run(&["rev-parse", "--resolve-git-dir", &link.to_string_lossy()]).ok()?;
        Some(Self { repository: repository.clone(), path: path.to_owned(), git_folder, branch: branch.to_owned() })
    }

    pub(crate) fn create(repository: &Repository, path: &Path, branch: &str, commit: &str) -> Result<Self> {
        if repository.commit(&format!("refs/heads/{branch}")).is_some_and(|tip| tip != commit) {
            return Err(Error::BranchMoved { branch: branch.to_owned(), commit: commit.to_owned() });
        }
        repository.remove_worktree(path)?;
        // The folder is made first, so that after a crash the next runner knows to tidy.
        fs::create_dir(path)?;
        // Git refuses if the person has the branch checked out.
        repository.run(&["worktree", "add", "--quiet", "-B", branch, &path.to_string_lossy(), commit])?;
        Self::left_at(repository, path, branch).ok_or_else(|| Error::NoRepository(path.display().to_string()))
    }

    pub(crate) fn create_again(&mut self, commit: &str) -> Result<()> {
        *self = Self::create(&self.repository, &self.path, &self.branch, commit)?;
        Ok(())
    }

    /// Frees the branch, so that the person can check it out.
    pub(crate) fn remove(&self) -> Result<()> {
        self.repository.remove_worktree(&self.path)
    }

    /// Commits the files as they are on top of `parent`, whatever was done to HEAD and the index. `None` if unchanged.
    pub(crate) fn snapshot(&self, parent: &str, message: &str) -> Result<Option<String>> {
        fs::create_dir_all(&self.path)?;
        self.relink()?;
        self.read_into_index(parent)?;
        // Status 1 says that something, such as an unreadable file, could not be added.
        let added = self.git().args(["add", "--all", "--ignore-errors"]).output().map_err(Error::NoGit)?;
        if !matches!(added.status.code(), Some(0 | 1)) {
            return Err(Error::Git { command: "add".into(), message: String::from_utf8_lossy(&added.stderr).into() });
        }
        // Nobody could check out a submodule's commit that only this worktree has.
        for (submodule, commit) in self.submodules(parent)? {
            if self.is_unpublished(&submodule) {
                let mut git = self.git();
                git.args(["update-index", "--add", "--cacheinfo", "160000", &commit]).arg(submodule);
                finish(git, "update-index")?;
            }
        }
        let tree = self.run(&["write-tree"])?;
        if tree == self.run(&["rev-parse", &format!("{parent}^{{tree}}")])? {
            return Ok(None);
        }
        let mut git = self.git();
        if self.run(&["var", "GIT_COMMITTER_IDENT"]).is_err() {
            git.args(["-c", "user.name=owed", "-c", "user.email=owed@localhost"]);
        }
        output(git, &["commit-tree", &tree, "-p", parent, "-m", message]).map(Some)
    }

    /// Puts the branch and the tracked files at `commit`.
    pub(crate) fn reset(&self, commit: &str) -> Result<()> {
        self.run(&["symbolic-ref", "HEAD", &format!("refs/heads/{}", self.branch)])?;
        self.run(&["reset", "--hard", "--quiet", "--no-recurse-submodules", commit]).map(drop)
    }

    /// Removes the untracked files. Ignored ones, such as a build's, stay.
    pub(crate) fn clean(&self) -> Result<()> {
        self.run(&["clean", "-ffdq"]).map(drop)
    }

    /// Keeps a commit that is on no branch from being collected.
    pub(crate) fn set_aside(&self, commit: &str) -> Result<()> {
        self.run(&["update-ref", &format!("refs/{}/aside/{commit}", self.branch), commit]).map(drop)
    }

    pub(crate) fn changed_within(&self, commit: &str, paths: &[&str]) -> Result<Vec<String>> {
        if paths.is_empty() { Ok(Vec::new()) } else { self.changed(commit, pathspecs("glob", paths)) }
    }

    pub(crate) fn changed_outside(&self, commit: &str, paths: &[&str]) -> Result<Vec<String>> {
        self.changed(commit, pathspecs("glob,exclude", paths))
    }

    pub(crate) fn change(&self, commit: &str) -> Result<Change> {
        let summary = self.run(&["diff-tree", "--no-commit-id", "--shortstat", commit])?.trim().to_owned();
        let mut git = self.git();
        git.args(["diff-tree", "--no-commit-id", "--patch", commit]).stdout(Stdio::piped()).stderr(Stdio::null());
        let (mut child, mut bytes) = (git.spawn().map_err(Error::NoGit)?, Vec::new());
        child.stdout.take().map(|patch| patch.take(DIFF_BYTES_MAX).read_to_end(&mut bytes)).transpose()?;
        child.wait()?;
        if bytes.len() as u64 == DIFF_BYTES_MAX {
            bytes.truncate(bytes.iter().rposition(|&byte| byte == b'\n').unwrap_or_default());
            bytes.extend("\n… (cut short)".bytes());
        }
        Ok(Change { commit: commit.to_owned(), summary, diff: redact(&String::from_utf8_lossy(&bytes)).into_owned() })
    }

    /// Starts from a new index, since an agent may have told the old one to overlook files.
    pub(super) fn read_into_index(&self, commit: &str) -> Result<()> {
        for stale in ["index", "index.lock"] {
            fs::remove_file(Path::new(&self.git_folder).join(stale)).ok();
        }
        self.run(&["read-tree", commit]).map(drop)
    }

    /// Puts back the file that ties the folder to the repository, if an agent removed it.
    fn relink(&self) -> Result<()> {
        let link = self.path.join(".git");
        if link.exists() { Ok(()) } else { Ok(fs::write(link, format!("gitdir: {}\n", self.git_folder))?) }
    }

    fn changed(&self, commit: &str, pathspecs: impl Iterator<Item = String>) -> Result<Vec<String>> {
        let pathspecs: Vec<_> = pathspecs.collect();
        let mut args = vec!["diff-tree", "--no-commit-id", "-r", "--name-only", "-z", commit, "--"];
        args.extend(pathspecs.iter().map(String::as_str));
        Ok(self.run(&args)?.split_terminator('\0').take(FILES_NAMED_MAX).map(str::to_owned).collect())
    }

    pub(super) fn git(&self) -> Command {
        let mut git = self.repository.git_in(&self.path);
        git.args(["--git-dir", &self.git_folder, "--work-tree", "."]);
        git
    }

    pub(super) fn run(&self, args: &[&str]) -> Result<String> {
        output(self.git(), args)
    }
}
