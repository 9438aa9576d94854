//! A store that cannot be written, or once could not.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;

use crate::harness::{Home, OWED, Ran};
use crate::project::assert_has;

const NOBODY: u32 = 65534;
const FOLDER: &str = "my 100% #1 store?";
const STORE: &str = "my 100% #1 store?/owed.db";

/// Somebody whom permissions bind. They do not bind root, who therefore runs a copy of the program as another user.
struct User {
    home: Home,
    program: PathBuf,
    other: Option<u32>,
}

impl User {
    fn with_a_store() -> Self {
        let home = Home::new();
        let other = (home.path("").metadata().unwrap().uid() == 0).then_some(NOBODY);
        let program = if other.is_some() { home.path("owed") } else { OWED.into() };
        if other.is_some() {
            chown(home.path(""), other, other).unwrap();
            // A file that this process had written could still be open in another test's child, and so not run.
            assert!(home.command("install").arg(OWED).arg(&program).status().unwrap().success());
        }
        let user = Self { home, program, other };
        assert_eq!(user.sync("Shall I split it?").status, 0);
        user
    }

    fn feed(&self, args: &[&str], input: &str) -> Ran {
        let mut command = self.home.command(&self.program);
        if let Some(id) = self.other {
            command.uid(id).gid(id);
        }
        self.home.finish(command.args(args).args(["--store", STORE]), input)
    }

    fn sync(&self, ask: &str) -> Ran {
        self.feed(&["sync", "-"], &format!("User: Ask me: {ask}\nAssistant: {ask}\n"))
    }

    fn set_mode(&self, path: &str, mode: u32) {
        fs::set_permissions(self.home.path(path), Permissions::from_mode(mode)).unwrap();
    }
}

#[test]
fn a_read_only_store_is_listed_and_exported_and_works_again_once_it_is_writable() {
    let user = User::with_a_store();
    user.home.append(".codex/sessions/new.jsonl", "{\"origin\": \"person\", \"text\": \"Hello\"}\n");
    let export = user.feed(&["export", "--no-sync"], "").stdout;
    for (store_mode, folder_mode, named) in [(0o400, 0o500, FOLDER), (0o600, 0o500, FOLDER), (0o400, 0o700, STORE)] {
        user.set_mode(STORE, store_mode);
        user.set_mode(FOLDER, folder_mode);
        let [exported, listed, doctor] = ["export", "list", "doctor"].map(|command| user.feed(&[command], ""));
        let refused = user.sync("Shall I merge it?");
        user.set_mode(FOLDER, 0o700);
        user.set_mode(STORE, 0o600);

        assert_eq!((exported.status, &exported.stdout), (0, &export), "{exported:?}");
        assert_has(&exported.stderr, "read-only, so nothing new was read");
        assert_has(&listed.stdout, "Shall I split it?");
        assert!(refused.status == 1 && refused.stderr.contains("it is read-only"), "{refused:?}");
        let advice = doctor.stdout.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(doctor.status == 1 && advice.contains(&format!("right to write to ~/{named}")), "{advice}");
        assert!(!advice.contains("owed doctor"), "{advice}");
    }
    assert!(user.home.path(format!("{STORE}-shm")).metadata().unwrap().permissions().readonly());

    assert_eq!(user.sync("Shall I merge it?").status, 0);
    assert_eq!(user.feed(&["doctor"], "").status, 0);
}

#[test]
fn a_read_only_store_of_an_earlier_release_is_exported_and_left_as_it_is() {
    let user = User::with_a_store();
    let released = include_bytes!("../stores/d68047b/owed.db");
    fs::write(user.home.path(STORE), released).unwrap();
    user.set_mode(STORE, 0o400);
    let exports = [0o500, 0o700].map(|mode| {
        user.set_mode(FOLDER, mode);
        assert_has(&user.feed(&["sync"], "").stderr, "it is read-only");
        assert_eq!(user.feed(&["search", "the"], "").status, 0);
        user.feed(&["export"], "").stdout
    });
    assert!(fs::read(user.home.path(STORE)).unwrap() == released);

    user.set_mode(STORE, 0o600);
    let export = user.feed(&["export", "--no-sync"], "").stdout;
    assert!(export.lines().count() > 10 && exports.iter().all(|read_only| *read_only == export));
}
