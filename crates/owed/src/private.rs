//! Files that hold what the store does, and so are as private.

use std::fs::{File, OpenOptions};
use std::io;
use std::path::Path;

#[cfg(unix)]
const OWNER_ONLY: u32 = 0o600;

/// Options for writing. A file that they create is its owner's alone.
pub(crate) fn writing() -> OpenOptions {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, OWNER_ONLY);
    options.write(true);
    options
}

/// Opens a file empty, and as its owner's alone even if it was there before. A device or a pipe keeps its mode.
pub(crate) fn overwrite(path: &Path) -> io::Result<File> {
    let file = writing().create(true).truncate(false).open(path)?;
    if file.metadata()?.is_file() {
        #[cfg(unix)]
        file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(OWNER_ONLY))?;
        file.set_len(0)?;
    }
    Ok(file)
}
