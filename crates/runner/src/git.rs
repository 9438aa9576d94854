//! The person's repository, which only a landing writes to, and the run's worktrees.

mod landing;
mod shipped;
mod unsaved;
mod worktree;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

pub use self::landing::Arrival;
pub(crate) use self::worktree::Worktree;
use crate::{Error, Lock};

/// These variables are removed, because they would point git at the person's own checkout.
pub(crate) const GIT_VARIABLES: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"];

type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone)]
pub struct Repository {
    pub root: PathBuf,
    /// A lock for git to hold while it runs.
    lock: Option<Arc<File>>,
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
    git.args(args);
    Ok(text(&finish(git, args[0])?))
}

/// Runs git, and returns what it printed. `name` is the command's, for an error.
fn finish(mut git: Command, name: &str) -> Result<Vec<u8>> {
    let output = git.output().map_err(Error::NoGit)?;
    match output.status.success() {
        true => Ok(output.stdout),
        false => Err(Error::Git { command: name.to_owned(), message: text(&output.stderr) }),
    }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end().to_owned()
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
        let refs = ["aside", "returned"].map(|kind| shared.join(format!("refs/{branch}/{kind}")));
        let folders = self.folders_about(worktree)?.into_iter().chain(refs);
        let files =
            folders.flat_map(|folder| entries(&folder)).chain([shared.join(format!("refs/heads/{branch}.lock"))]);
        for file in files.filter(|file| file.extension().is_some_and(|extension| extension == "lock")) {
            fs::remove_file(file).ok();
        }
        Ok(())
    }

    /// Removes the worktree without git, which gives up on one that is half made. The order of the steps makes sure
    /// that what an interruption leaves is found again, and is not taken for a whole worktree.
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

    /// Gives git a name to commit under, if the person has set none.
    fn as_committer(&self, mut git: Command) -> Command {
        if self.run(&["var", "GIT_COMMITTER_IDENT"]).is_err() {
            git.args(["-c", "user.name=owed", "-c", "user.email=owed@localhost"]);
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
