//! A checkout of the run's, and the commits made of it.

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
    /// Only one worktree can have the branch checked out. The others have a bare commit.
    has_branch: bool,
}

impl Worktree {
    /// The worktree that an interrupted run left behind.
    pub(crate) fn left_at(repository: &Repository, path: &Path, branch: &str, has_branch: bool) -> Option<Self> {
        // A worktree's `.git` is a file. If it is a folder, an agent made a repository of its own there.
        let link = Some(path.join(".git")).filter(|link| link.is_file())?;
        let git_folder = repository.run(&["rev-parse", "--resolve-git-dir", &link.to_string_lossy()]).ok()?;
        let (repository, path, branch) = (repository.clone(), path.to_owned(), branch.to_owned());
        Some(Self { repository, path, git_folder, branch, has_branch })
    }

    pub(crate) fn create(
        repository: &Repository,
        path: &Path,
        branch: &str,
        has_branch: bool,
        commit: &str,
    ) -> Result<Self> {
        if has_branch && repository.commit(&format!("refs/heads/{branch}")).is_some_and(|tip| tip != commit) {
            return Err(Error::BranchMoved { branch: branch.to_owned(), commit: commit.to_owned() });
        }
        repository.remove_worktree(path)?;
        // The folder is made first, so that after a crash the next runner knows to tidy.
        fs::create_dir(path)?;
        // Git refuses if the person has the branch checked out.
        let head: &[&str] = if has_branch { &["-B", branch] } else { &["--detach"] };
        repository.run(&[&["worktree", "add", "--quiet"], head, &[&path.to_string_lossy(), commit]].concat())?;
        let made = Self::left_at(repository, path, branch, has_branch);
        made.ok_or_else(|| Error::NoRepository(path.display().to_string()))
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
        self.commit_index(parent, message)
    }

    /// Makes the changes of `commit` to the files and the index, which must be clean. Returns the paths at which they
    /// conflict; those stay as they were.
    pub(crate) fn apply(&self, commit: &str) -> Result<Vec<String>> {
        let mut git = self.git();
        git.args(["-c", "rerere.enabled=false"]);
        let Err(error) = output(git, &["cherry-pick", "--no-commit", commit]) else { return Ok(Vec::new()) };
        let conflicts = self.paths(&["diff", "--name-only", "--diff-filter=U", "-z"])?;
        if conflicts.is_empty() {
            return Err(error);
        }
        let mut git = self.git();
        git.args(["--literal-pathspecs", "reset", "--quiet", "HEAD", "--"]).args(&conflicts);
        finish(git, "reset")?;
        self.run(&["checkout-index", "--all", "--force"])?;
        self.clean()?;
        Ok(conflicts.iter().take(FILES_NAMED_MAX).map(|path| path.display().to_string()).collect())
    }

    /// `None` if the index has nothing that `parent` lacks.
    pub(crate) fn commit_index(&self, parent: &str, message: &str) -> Result<Option<String>> {
        let tree = self.run(&["write-tree"])?;
        if tree == self.run(&["rev-parse", &format!("{parent}^{{tree}}")])? {
            return Ok(None);
        }
        output(self.repository.as_committer(self.git()), &["commit-tree", &tree, "-p", parent, "-m", message]).map(Some)
    }

    /// Puts the tracked files at `commit`, and the branch if it is here.
    pub(crate) fn reset(&self, commit: &str) -> Result<()> {
        match self.has_branch {
            true => self.run(&["symbolic-ref", "HEAD", &format!("refs/heads/{}", self.branch)])?,
            false => self.run(&["update-ref", "--no-deref", "HEAD", commit])?,
        };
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

    /// As [`Self::set_aside`], for the latest work of the unit with this ref.
    pub(crate) fn hold(&self, unit: usize, commit: &str) -> Result<()> {
        self.run(&["update-ref", &format!("refs/{}/returned/{unit}", self.branch), commit]).map(drop)
    }

    pub(crate) fn changed_within(&self, commit: &str, paths: &[&str]) -> Result<Vec<String>> {
        if paths.is_empty() { Ok(Vec::new()) } else { self.changed(commit, pathspecs("glob", paths)) }
    }

    pub(crate) fn changed_outside(&self, commit: &str, paths: &[&str]) -> Result<Vec<String>> {
        self.changed(commit, pathspecs("glob,exclude", paths))
    }

    pub(crate) fn change(&self, commit: &str) -> Result<Change> {
        let summary = self.run(&["diff-tree", "--no-commit-id", "--shortstat", commit])?.trim().to_owned();
        Ok(Change { commit: commit.to_owned(), summary, diff: self.diff(commit, &[])? })
    }

    /// The start of a commit's diff, redacted: of these files, or with none of all.
    pub(crate) fn diff(&self, commit: &str, files: &[String]) -> Result<String> {
        let mut git = self.git();
        git.args(["--literal-pathspecs", "diff-tree", "--no-commit-id", "--patch", commit, "--"]).args(files);
        git.stdout(Stdio::piped()).stderr(Stdio::null());
        let (mut child, mut bytes) = (git.spawn().map_err(Error::NoGit)?, Vec::new());
        child.stdout.take().map(|patch| patch.take(DIFF_BYTES_MAX).read_to_end(&mut bytes)).transpose()?;
        child.wait()?;
        if bytes.len() as u64 == DIFF_BYTES_MAX {
            bytes.truncate(bytes.iter().rposition(|&byte| byte == b'\n').unwrap_or_default());
            bytes.extend("\n… (cut short)".bytes());
        }
        Ok(redact(&String::from_utf8_lossy(&bytes)).into_owned())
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
