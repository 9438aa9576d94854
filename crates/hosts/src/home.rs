//! Where a host looks for its own files.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// The person's home folder, and the environment variables that move a host's files out of it.
pub struct Home<'a> {
    pub folder: &'a Path,
    pub variable: &'a dyn Fn(&str) -> Option<OsString>,
}

impl Home<'_> {
    /// The folder that a variable names, or else `usual` under the home folder.
    pub(crate) fn moved_or(&self, variable: &str, usual: &str) -> PathBuf {
        (self.variable)(variable).filter(|path| !path.is_empty()).map_or_else(|| self.folder.join(usual), PathBuf::from)
    }
}
