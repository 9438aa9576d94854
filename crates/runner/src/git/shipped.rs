//! Whether work has left the person's checkout.

use super::{Repository, Result};

impl Repository {
    /// Those of `files` that differ from the last commit. Each is relative to the root; ignored ones are left out.
    pub fn uncommitted_among(&self, files: &[String]) -> Result<Vec<String>> {
        if files.is_empty() {
            return Ok(Vec::new());
        }
        let paths: Vec<String> = files.iter().map(|file| format!(":(literal){file}")).collect();
        let options =
            ["status", "--porcelain", "--no-renames", "--untracked-files=all", "--ignore-submodules", "-z", "--"];
        let status = self.run(&options.into_iter().chain(paths.iter().map(String::as_str)).collect::<Vec<_>>())?;
        Ok(status.split('\0').filter_map(|entry| entry.get(3..)).map(str::to_owned).collect())
    }

    /// The commits of local branches that no remote is known to have. With no remote there is nowhere to push.
    pub fn unpushed(&self) -> Result<Vec<String>> {
        if self.run(&["remote"])?.is_empty() {
            return Ok(Vec::new());
        }
        let commits = self.run(&["rev-list", "--max-count=1000", "--branches", "--not", "--remotes"])?;
        Ok(commits.lines().map(str::to_owned).collect())
    }
}
