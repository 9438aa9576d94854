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
        self.named_by(variable).unwrap_or_else(|| self.folder.join(usual))
    }

    pub(crate) fn named_by(&self, variable: &str) -> Option<PathBuf> {
        (self.variable)(variable).filter(|path| !path.is_empty()).map(PathBuf::from)
    }

    /// The user's folder of VS Code, and those of its other editions that are installed.
    pub(crate) fn editor_folders(&self) -> impl Iterator<Item = PathBuf> + use<> {
        let settings = match std::env::consts::OS {
            "macos" => self.folder.join("Library/Application Support"),
            "windows" => self.moved_or("APPDATA", "AppData/Roaming"),
            _ => self.moved_or("XDG_CONFIG_HOME", ".config"),
        };
        let editions = ["Code - Insiders", "Code - OSS", "VSCodium"].map(|edition| settings.join(edition));
        let rarer = editions.into_iter().chain([self.folder.join(".vscode-server/data")]).filter(|it| it.is_dir());
        [settings.join("Code")].into_iter().chain(rarer).map(|edition| edition.join("User"))
    }
}
