//! The person's repository, which is only read, and the run's worktree, which is the only place written to.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use owed_transcripts::redact;

use crate::{Change, Error, Lock};

/// These would point git at the person's own checkout.
pub(crate) const GIT_VARIABLES: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"];
const DIFF_BYTES_MAX: u64 = 20_000;
const FILES_NAMED_MAX: usize = 20;

type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone)]
pub struct Repository {
    pub root: PathBuf,
    /// A lock for git to hold while it runs.
    lock: Option<Arc<File>>,
}

pub(crate) struct Worktree {
    repository: Repository,
    pub(crate) path: PathBuf,
    /// Named in every call, so that git never looks for a repository in the folders above.
    git_folder: String,
    branch: String,
}

/// Hooks are off, because a run executes only the commands that its sheet showed.
fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.arg("-C").arg(folder).args(["--no-optional-locks", "-c", "core.hooksPath=/dev/null"]);
    command.args(["-c", "core.fsmonitor=false", "-c", "core.quotePath=false"]).stdin(Stdio::null());
    for name in GIT_VARIABLES {
        command.env_remove(name);
    }
    command
}

fn output(mut git: Command, args: &[&str]) -> Result<String> {
    let output = git.args(args).output().map_err(Error::NoGit)?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim_end().to_owned();
    match output.status.success() {
        true => Ok(text(&output.stdout)),
        false => Err(Error::Git { command: args[0].to_owned(), message: text(&output.stderr) }),
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// A glob also stands for everything in the folders that it matches.
fn pathspecs<'a>(magic: &'a str, paths: &'a [&str]) -> impl Iterator<Item = String> + 'a {
    let paths = paths.iter().map(|path| path.trim_start_matches("./").trim_end_matches('/'));
    let paths = paths.map(|path| if matches!(path, "" | ".") { "**" } else { path });
    paths.flat_map(move |path| [format!(":({magic}){path}"), format!(":({magic}){path}/**")])
}

impl Repository {
    pub fn at(root: PathBuf) -> Self {
        Self { root, lock: None }
    }

    pub fn around(folder: &Path) -> Result<Self> {
        match output(git(folder), &["rev-parse", "--show-toplevel"]) {
            Err(Error::Git { .. }) => Err(Error::NoRepository(folder.display().to_string())),
            root => Ok(Self::at(root?.into())),
        }
    }

    pub fn head(&self) -> Result<String> {
        self.commit("HEAD").ok_or_else(|| Error::NoRepository(self.root.display().to_string()))
    }

    /// The files that differ from the last commit, or are not in it.
    pub fn uncommitted(&self) -> Result<Vec<String>> {
        let status = self.run(&["status", "--porcelain", "--no-renames", "-z"])?;
        Ok(status.split('\0').filter_map(|entry| entry.get(3..)).map(str::to_owned).collect())
    }

    /// The tracked files that a path or glob matches.
    pub fn files(&self, path: &str) -> Result<Vec<String>> {
        let mut git = git(&self.root);
        git.args(["ls-files", "-z"]).args(pathspecs("glob", &[path]));
        Ok(output(git, &["--"])?.split_terminator('\0').map(str::to_owned).collect())
    }

    /// When the file was last edited, in seconds since the epoch. `None` unless it is as a commit has it.
    pub fn last_edited(&self, file: &Path) -> Option<i64> {
        let file = format!(":(literal){}", file.display());
        self.run(&["status", "--porcelain", "--", &file]).ok().filter(String::is_empty)?;
        self.run(&["log", "-1", "--no-show-signature", "--format=%at", "--", &file]).ok()?.parse().ok()
    }

    pub(crate) fn under(self, lock: &Lock) -> Self {
        Self { lock: Some(Arc::clone(&lock.programs)), ..self }
    }

    /// Removes the lock files that a killed git has left on the run's worktree and branch.
    pub(crate) fn unlock(&self, worktree: &Path, branch: &str) -> Result<()> {
        let shared = self.shared_folder()?;
        let folders = self.folders_about(worktree)?.into_iter().chain([shared.join(format!("refs/{branch}/aside"))]);
        let files =
            folders.flat_map(|folder| entries(&folder)).chain([shared.join(format!("refs/heads/{branch}.lock"))]);
        for file in files.filter(|file| file.extension().is_some_and(|extension| extension == "lock")) {
            fs::remove_file(file).ok();
        }
        Ok(())
    }

    /// By hand, since git gives up on a worktree that it made only half of. In this order, whatever an interruption
    /// leaves is found again, and is not taken for a whole worktree.
    pub(crate) fn remove_worktree(&self, path: &Path) -> Result<()> {
        fs::create_dir_all(path)?;
        fs::remove_file(path.join(".git")).ok();
        for folder in self.folders_about(path)? {
            fs::remove_file(folder.join("gitdir"))?;
            fs::remove_dir_all(folder)?;
        }
        Ok(fs::remove_dir_all(path)?)
    }

    /// The folders in which git keeps what it knows of the worktree at `path`, which must exist.
    fn folders_about(&self, path: &Path) -> Result<Vec<PathBuf>> {
        let path = path.canonicalize()?;
        let named_in = |folder: &Path| {
            folder.join(fs::read_to_string(folder.join("gitdir")).ok()?.trim_end()).parent()?.canonicalize().ok()
        };
        let folders = entries(&self.shared_folder()?.join("worktrees"));
        Ok(folders.filter(|folder| named_in(folder).as_ref() == Some(&path)).collect())
    }

    fn shared_folder(&self) -> Result<PathBuf> {
        Ok(self.root.join(self.run(&["rev-parse", "--git-common-dir"])?))
    }

    fn git_in(&self, folder: &Path) -> Command {
        let mut git = git(folder);
        if let Some(lock) = self.lock.as_ref().and_then(|lock| lock.try_clone().ok()) {
            git.stdin(lock);
        }
        git
    }

    fn commit(&self, name: &str) -> Option<String> {
        self.run(&["rev-parse", "--verify", "--quiet", &format!("{name}^{{commit}}")]).ok()
    }

    fn run(&self, args: &[&str]) -> Result<String> {
        output(self.git_in(&self.root), args)
    }
}

impl Worktree {
    /// The worktree that an interrupted run left behind.
    pub(crate) fn left_at(repository: &Repository, path: &Path, branch: &str) -> Option<Self> {
        let link = path.join(".git");
        let git_folder = repository.run(&["rev-parse", "--resolve-git-dir", &link.to_string_lossy()]).ok()?;
        Some(Self { repository: repository.clone(), path: path.to_owned(), git_folder, branch: branch.to_owned() })
    }

    pub(crate) fn create(repository: &Repository, path: &Path, branch: &str, commit: &str) -> Result<Self> {
        if repository.commit(&format!("refs/heads/{branch}")).is_some_and(|tip| tip != commit) {
            return Err(Error::BranchMoved { branch: branch.to_owned(), commit: commit.to_owned() });
        }
        repository.remove_worktree(path)?;
        // The folder shows the next runner that there may be something to tidy.
        fs::create_dir(path)?;
        // Git refuses if the person has the branch checked out.
        repository.run(&["worktree", "add", "--quiet", "-B", branch, &path.to_string_lossy(), commit])?;
        Self::left_at(repository, path, branch).ok_or_else(|| Error::NoRepository(path.display().to_string()))
    }

    /// Frees the branch, so that the person can check it out.
    pub(crate) fn remove(self) -> Result<()> {
        self.repository.remove_worktree(&self.path)
    }

    /// Commits the files as they are on top of `parent`, whatever was done to HEAD and the index. `None` if unchanged.
    pub(crate) fn snapshot(&self, parent: &str, message: &str) -> Result<Option<String>> {
        fs::create_dir_all(&self.path)?;
        for stale in ["index", "index.lock"] {
            fs::remove_file(Path::new(&self.git_folder).join(stale)).ok();
        }
        self.run(&["read-tree", parent])?;
        // Status 1 says that something, such as an empty nested repository, could not be added.
        let added = self.git().args(["add", "--all", "--ignore-errors"]).output().map_err(Error::NoGit)?;
        if !matches!(added.status.code(), Some(0 | 1)) {
            return Err(Error::Git { command: "add".into(), message: String::from_utf8_lossy(&added.stderr).into() });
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

    /// Puts the branch and the files at `commit`. Ignored files, such as a build's, stay.
    pub(crate) fn reset(&self, commit: &str) -> Result<()> {
        self.run(&["symbolic-ref", "HEAD", &format!("refs/heads/{}", self.branch)])?;
        self.run(&["reset", "--hard", "--quiet", commit])?;
        self.run(&["clean", "-ffdq"]).map(drop)
    }

    pub(crate) fn remove_ignored(&self) -> Result<()> {
        self.run(&["clean", "-ffdxq"]).map(drop)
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

    fn changed(&self, commit: &str, pathspecs: impl Iterator<Item = String>) -> Result<Vec<String>> {
        let pathspecs: Vec<_> = pathspecs.collect();
        let mut args = vec!["diff-tree", "--no-commit-id", "-r", "--name-only", "-z", commit, "--"];
        args.extend(pathspecs.iter().map(String::as_str));
        Ok(self.run(&args)?.split_terminator('\0').take(FILES_NAMED_MAX).map(str::to_owned).collect())
    }

    fn git(&self) -> Command {
        let mut git = self.repository.git_in(&self.path);
        git.args(["--git-dir", &self.git_folder, "--work-tree", "."]);
        git
    }

    fn run(&self, args: &[&str]) -> Result<String> {
        output(self.git(), args)
    }
}
