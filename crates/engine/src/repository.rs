//! Which repository a git worktree belongs to.

use std::path::{Path, PathBuf};

use owed_ledger::Conversation;

const GIT_FILE_BYTES_MAX: u64 = 8 << 10;

pub(crate) fn with_repository(about: Conversation) -> Conversation {
    Conversation { repository: about.repository.clone().or_else(|| of_worktree(about.folder.as_deref()?)), ..about }
}

/// The main checkout, if `folder` is in a linked worktree. Such a worktree's `.git` is a file that says
/// `gitdir: MAIN/.git/worktrees/NAME`, or `gitdir: NAME.git/worktrees/NAME` for a bare repository.
fn of_worktree(folder: &str) -> Option<String> {
    let folder = Some(Path::new(folder)).filter(|folder| folder.is_absolute())?;
    let root = folder.ancestors().find(|folder| folder.join(".git").exists())?;
    let file = Some(root.join(".git")).filter(|file| file.is_file())?;
    let text = owed_files::read(&file, GIT_FILE_BYTES_MAX).ok()?;
    let own = dunce::canonicalize(root.join(text.strip_prefix("gitdir:")?.trim())).ok()?;
    let common = own.parent().filter(|parent| parent.ends_with("worktrees"))?.parent()?;
    let is_hidden = common.file_name()?.to_str()?.starts_with('.');
    let repository = if is_hidden { common.parent()? } else { common }.to_str()?;
    Some(repository.strip_suffix(".git").unwrap_or(repository).to_owned())
}

/// The main checkout of the repository that holds the folder, if one does.
pub fn project_root(folder: &Path) -> Option<PathBuf> {
    let root = folder.ancestors().find(|folder| folder.is_absolute() && folder.join(".git").exists())?;
    let main = root.to_str().and_then(of_worktree).map_or_else(|| root.to_owned(), PathBuf::from);
    Some(dunce::canonicalize(&main).unwrap_or(main))
}
