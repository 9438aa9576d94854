//! The process that has a thread loaded holds a lock on `thread-writer-locks/THREAD.lock`.

use crate::home::Home;
use crate::live::{Live, Open, Wake};

pub(super) const LIVE: Live = Live {
    daemon_argument: Some("--managed-daemon"),
    open_conversations,
    ..Live::new(Wake::Command(|thread, message| {
        ["codex", "queue", "--thread", thread.as_str(), "--message", message].map(str::to_owned).into()
    }))
};

/// Trying a lock could turn Codex away, so the kernel's list is read.
#[cfg(target_os = "linux")]
fn open_conversations(home: &Home) -> Option<Vec<Open>> {
    use std::fs;
    use std::os::unix::fs::MetadataExt;

    let files = fs::read_dir(super::folder(home).join("thread-writer-locks")).ok()?;
    let locks = fs::read_to_string("/proc/locks").ok()?;
    let holders: std::collections::HashMap<u64, u32> = locks.lines().filter_map(inode_and_holder).collect();
    let open = |file: fs::DirEntry| {
        let conversation = file.file_name().to_str()?.strip_suffix(".lock")?.into();
        let process = *holders.get(&file.metadata().ok()?.ino())?;
        Some(Open { conversation, process, opened: None, status: None })
    };
    Some(files.flatten().filter_map(open).collect())
}

#[cfg(not(target_os = "linux"))]
fn open_conversations(_: &Home) -> Option<Vec<Open>> {
    None
}

/// The device is left out, since on btrfs and overlays it differs from the one that the file reports.
#[cfg(target_os = "linux")]
fn inode_and_holder(lock: &str) -> Option<(u64, u32)> {
    let [_, "FLOCK", _, "WRITE", process, file, ..] = lock.split_whitespace().collect::<Vec<_>>()[..] else {
        return None;
    };
    Some((file.rsplit(':').next()?.parse().ok()?, process.parse().ok()?))
}
