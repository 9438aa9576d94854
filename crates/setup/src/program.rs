//! A copy of owed for hooks to call, where the running one lies in a cache that may be emptied or replaced at any time.

use std::path::{Component, Path, PathBuf};
use std::{env, fs, io};

use crate::Action;

/// The folders that npx, pnpm, Yarn, uvx and pipx unpack packages into, in lower case.
const CACHES: &[&str] = &["_npx", ".pnpm", ".yarn", "archive-v0", ".cache", "cache", "caches"];

#[derive(Debug, Clone)]
pub struct KeptProgram {
    path: PathBuf,
}

impl KeptProgram {
    /// `data` is owed's own folder of data.
    pub fn within(data: &Path) -> Self {
        Self { path: data.join("bin").join(format!("owed{}", env::consts::EXE_SUFFIX)) }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// What it takes to make the copy equal `source`, or with no source to remove it.
    pub(crate) fn action(&self, source: Option<&Path>) -> Option<Action> {
        match (source, self.path.exists()) {
            (Some(_), false) => Some(Action::Create),
            (Some(source), true) => (!is_same_program(source, &self.path)).then_some(Action::Change),
            (None, exists) => exists.then_some(Action::Delete),
        }
    }

    /// A hook may be running the old copy, so the new one takes its place in one step.
    pub(crate) fn write(&self, source: Option<&Path>) -> io::Result<()> {
        let Some(source) = source else { return fs::remove_file(&self.path) };
        let folder = self.path.parent().unwrap_or(Path::new("."));
        create_private(folder)?;
        let draft = tempfile::Builder::new().prefix(".owed-").tempfile_in(folder)?.into_temp_path();
        fs::copy(source, &draft)?;
        Ok(draft.persist(&self.path)?)
    }
}

/// This may also make the folder that the store will lie in.
fn create_private(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

pub(crate) fn is_cached(program: &Path) -> bool {
    let is_cache = |name: &str| CACHES.contains(&name) || name.starts_with("bunx-");
    program
        .components()
        .any(|part| matches!(part, Component::Normal(name) if is_cache(&name.to_string_lossy().to_lowercase())))
}

/// Whether two paths lead to one file, or to files with the same bytes.
pub fn is_same_program(one: &Path, other: &Path) -> bool {
    let compare = || -> io::Result<bool> {
        Ok(fs::canonicalize(one)? == fs::canonicalize(other)?
            || fs::metadata(one)?.len() == fs::metadata(other)?.len() && fs::read(one)? == fs::read(other)?)
    };
    compare().unwrap_or(false)
}
