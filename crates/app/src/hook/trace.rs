//! When each hook last fired and failed. It is kept in plain files beside the store, which may be the very fault.

use std::path::{Path, PathBuf};
use std::{fs, io};

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone)]
pub struct Trace {
    folder: PathBuf,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Fired {
    pub host: String,
    pub event: String,
    pub at: Timestamp,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Fault {
    pub host: String,
    pub error: String,
    pub hint: String,
    pub at: Timestamp,
}

impl Fault {
    /// The host, where the command line did not say.
    pub const UNKNOWN_HOST: &str = "unknown";
}

impl Trace {
    pub fn beside(store: &Path) -> Self {
        Self { folder: store.with_added_extension("hooks") }
    }

    /// Only for events that owed knows, since the event names a file.
    pub fn note_fired(&self, fired: &Fired) -> io::Result<()> {
        self.write(&format!("{}.{}.fired", fired.host, fired.event), fired)
    }

    pub fn note_fault(&self, fault: &Fault) -> io::Result<()> {
        self.write(&format!("{}.fault", fault.host), fault)
    }

    /// A fault that setting up did not mend is noted again by the next hook.
    pub fn clear_fault(&self, host: &str) {
        let _ = fs::remove_file(self.folder.join(format!("{host}.fault")));
    }

    /// The last time that each host's each event was handled well.
    pub fn fired(&self) -> Vec<Fired> {
        self.read("fired")
    }

    /// Each host's last fault.
    pub fn faults(&self) -> Vec<Fault> {
        self.read("fault")
    }

    fn write(&self, name: &str, note: &impl Serialize) -> io::Result<()> {
        owed_store::create_private_folder(&self.folder)?;
        // Truncating a file that has contents makes ext4 flush it on closing, which a hook has no time for.
        let path = self.folder.join(name);
        let _ = fs::remove_file(&path);
        fs::write(path, serde_json::to_vec(note)?)
    }

    /// A note that is being rewritten just now is passed over.
    fn read<T: DeserializeOwned>(&self, extension: &str) -> Vec<T> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut paths: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
        paths.retain(|path| path.extension().is_some_and(|own| own == extension));
        paths.sort();
        paths.iter().filter_map(|path| serde_json::from_slice(&fs::read(path).ok()?).ok()).collect()
    }
}
