//! What a worktree holds that no commit of it can. Every path is relative to the worktree.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::{Result, Worktree, entries, finish, git, output, text};

impl Worktree {
    /// The `.git` of repositories that are neither the run's nor a submodule. For the files beside one, git would commit
    /// only a link that leads nowhere. One inside another is found only once the outer one is gone.
    pub(crate) fn nested_repositories(&self, parent: &str) -> Result<Vec<PathBuf>> {
        if !self.path.exists() {
            return Ok(Vec::new());
        }
        self.read_into_index(parent)?;
        let untracked = self.paths(&["ls-files", "-z", "--others", "--exclude-standard"])?;
        let tracked = self.folders(parent, "tree")?.into_iter().map(|(path, _)| path);
        let nested = untracked.into_iter().chain(tracked).map(|folder| folder.join(".git"));
        let replaced = Some(PathBuf::from(".git")).filter(|link| self.path.join(link).is_dir());
        // Through a link, the path would lead to a repository that is not the run's to move.
        let is_inside = |path: &PathBuf| path.ancestors().all(|it| it == "" || !self.path.join(it).is_symlink());
        Ok(nested.chain(replaced).filter(|path| self.path.join(path).exists()).filter(is_inside).collect())
    }

    pub(crate) fn untracked(&self) -> Result<Vec<PathBuf>> {
        self.paths(&["ls-files", "-z", "--others", "--exclude-standard", "--directory", "--no-empty-directory"])
    }

    /// A folder stands for all that it holds.
    pub(crate) fn ignored(&self) -> Result<Vec<PathBuf>> {
        let mut paths =
            self.paths(&["ls-files", "-z", "--others", "--exclude-standard", "--directory", "--ignored"])?;
        paths.sort();
        paths.dedup_by(|inner, outer| inner.starts_with(outer));
        Ok(paths)
    }

    /// The submodules with edits or commits that exist only here. Their histories are moved into their folders, so that
    /// each folder can be moved away whole.
    pub(crate) fn detach_edited_submodules(&self, commit: &str) -> Result<Vec<PathBuf>> {
        let mut edited = Vec::new();
        for (submodule, _) in self.submodules(commit)? {
            let (folder, link) = (self.path.join(&submodule), self.path.join(&submodule).join(".git"));
            let is_edited = match link.exists() {
                true => self.is_unpublished(&submodule) || self.says(&submodule, &["status", "--porcelain"]),
                false => entries(&folder).next().is_some(),
            };
            if !is_edited || folder.is_symlink() {
                continue;
            }
            let history = output(git(&folder), &["rev-parse", "--absolute-git-dir"]).map(PathBuf::from);
            let modules = Path::new(&self.git_folder).join("modules").canonicalize();
            if let (Ok(history), Ok(modules)) = (history, modules)
                && history.starts_with(modules)
            {
                // This fails only if the setting is not there.
                output(git(&folder), &["config", "--unset", "core.worktree"]).ok();
                fs::remove_file(&link)?;
                crate::kept::move_to(&history, &link)?;
            }
            edited.push(submodule);
        }
        Ok(edited)
    }

    /// Each with the commit that `commit` links it to.
    pub(super) fn submodules(&self, commit: &str) -> Result<Vec<(PathBuf, String)>> {
        self.folders(commit, "commit")
    }

    /// Whether the submodule is at a commit that none of its remotes has.
    pub(super) fn is_unpublished(&self, submodule: &Path) -> bool {
        self.path.join(submodule).join(".git").exists()
            && self.says(submodule, &["rev-list", "-1", "HEAD", "--not", "--remotes", "--tags"])
    }

    /// Whether git prints anything in this folder, or fails.
    fn says(&self, folder: &Path, args: &[&str]) -> bool {
        !output(git(&self.path.join(folder)), args).is_ok_and(|said| said.is_empty())
    }

    /// The path and id of each of a commit's folders of one kind: "tree", or "commit" for a submodule.
    fn folders(&self, commit: &str, wanted: &str) -> Result<Vec<(PathBuf, String)>> {
        let parse = |row: &Vec<u8>| {
            let (about, path) = row.split_at(row.iter().position(|&byte| byte == b'\t')?);
            let about = text(about);
            let (_mode, kind, id) = about.split(' ').collect_tuple()?;
            (kind == wanted).then(|| (path_of(&path[1..]), id.to_owned()))
        };
        Ok(self.rows(&["ls-tree", "-z", "-r", "-d", commit])?.iter().filter_map(parse).collect())
    }

    pub(super) fn paths(&self, args: &[&str]) -> Result<Vec<PathBuf>> {
        Ok(self.rows(args)?.iter().map(|row| path_of(row)).collect())
    }

    fn rows(&self, args: &[&str]) -> Result<Vec<Vec<u8>>> {
        let mut git = self.git();
        git.args(args);
        Ok(finish(git, args[0])?.split(|&byte| byte == 0).filter(|row| !row.is_empty()).map(<[u8]>::to_vec).collect())
    }
}

/// Without the slash that git puts after a folder.
fn path_of(bytes: &[u8]) -> PathBuf {
    let bytes = bytes.strip_suffix(b"/").unwrap_or(bytes);
    #[cfg(unix)]
    let name = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes);
    #[cfg(not(unix))]
    let name = String::from_utf8_lossy(bytes).into_owned();
    name.into()
}
