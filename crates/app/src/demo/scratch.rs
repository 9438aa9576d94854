//! A home for the demo's plan and its run.

use std::io;

use tempfile::TempDir;

use crate::environment::Environment;

/// A temporary folder that goes when the process does. A server is only ever ended by a signal, which drops nothing.
#[derive(Debug)]
pub struct Scratch {
    #[cfg(unix)]
    _tether: owed_process::Tether,
    folder: TempDir,
}

impl Scratch {
    pub fn new() -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("owed-demo-").tempdir()?;
        Ok(Self {
            #[cfg(unix)]
            _tether: owed_process::Tether::removing(folder.path())?,
            folder,
        })
    }

    pub fn environment(&self) -> Environment {
        let home = self.folder.path();
        Environment { home: home.to_owned(), data: home.join("data"), settings: home.join("none") }
    }
}
