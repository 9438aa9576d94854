//! Files that hold what the store does, and so are as private.

use std::fs::{File, OpenOptions};

/// Options for writing. A file that they create is its owner's alone.
pub(crate) fn writing() -> OpenOptions {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true);
    options
}
