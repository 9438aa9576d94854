//! Where hooks find the binary, and `owed watch` as a service.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::harness::{Home, OWED, Ran};

const UNIT: &str = ".config/systemd/user/owed-watch.service";

/// Runs owed with nothing on its `PATH` but a stand-in for `systemctl`, which notes its arguments.
fn with_systemctl(home: &Home, status: u8, arguments: &[&str]) -> Ran {
    let _ = fs::remove_file(home.path("bin/systemctl"));
    let script = format!("#!/bin/sh\necho \"$*\" >>\"$HOME/calls\"\necho 'no bus' >&2\nexit {status}\n");
    fs::set_permissions(home.append("bin/systemctl", script), fs::Permissions::from_mode(0o755)).unwrap();
    let mut command = home.command(OWED);
    command.env("PATH", home.path("bin")).env("CODEX_HOME", "/elsewhere").env("OWED_TEAM", "postgres://a:secret@b");
    home.finish(command.args(arguments), "")
}

#[test]
fn the_service_is_started_with_the_hosts_variables_and_removed_with_the_rest() {
    let home = Home::new();
    assert_eq!(with_systemctl(&home, 0, &["setup", "--service", "--yes"]).status, 0);
    let unit = fs::read_to_string(home.path(UNIT)).unwrap();
    assert!(unit.contains(&format!("\"{OWED}\" \"watch\"\n")) && unit.contains("\"CODEX_HOME=/elsewhere\""), "{unit}");
    assert!(!unit.contains("secret") && home.text(&["doctor"]).contains("owed-watch.service"));
    assert!(with_systemctl(&home, 0, &["setup", "--service"]).stdout.contains("already set up"));

    assert_eq!(with_systemctl(&home, 0, &["setup", "--remove", "--yes"]).status, 0);
    let calls =
        "--user daemon-reload\n--user enable --now owed-watch.service\n--user disable --now owed-watch.service\n";
    assert_eq!((fs::read_to_string(home.path("calls")).unwrap().as_str(), home.path(UNIT).exists()), (calls, false));
}

#[test]
fn a_service_that_cannot_start_leaves_nothing_and_says_why() {
    let home = Home::new();
    let ran = with_systemctl(&home, 1, &["setup", "--service", "--yes"]);
    assert!(ran.status == 1 && ran.stderr.contains("no bus") && !home.path(UNIT).exists(), "{ran:?}");
    assert!(ran.stdout.contains("Nothing was changed."), "{ran:?}");
}

#[test]
fn a_service_of_the_persons_own_is_left_alone() {
    let home = Home::new();
    home.append(UNIT, "[Service]\n");
    assert_eq!(with_systemctl(&home, 0, &["setup", "--service", "--yes"]).status, 1);
    assert_eq!(with_systemctl(&home, 0, &["setup", "--remove", "--yes"]).status, 0);
    assert!(fs::read_to_string(home.path(UNIT)).unwrap() == "[Service]\n" && !home.path("calls").exists());
}

#[test]
fn without_notify_send_watch_prints_and_says_how_to_get_notifications() {
    let home = Home::new();
    let turn = r#"{"origin": "assistant", "at": "2026-03-01T10:00:00Z", "text": "Should I drop the old column?"}"#;
    home.feed(&["sync", "-"], turn);
    let ran = home.finish(home.command(OWED).env("PATH", home.path("none")).args(["watch", "--once"]), "");
    assert!(ran.status == 0 && ran.stdout.contains("old column") && ran.stderr.contains("libnotify"), "{ran:?}");
}

#[test]
fn hooks_outlive_the_cache_that_setup_ran_from() {
    let home = Home::new();
    let cached = home.path(".npm/_npx/0a/node_modules/owed-linux-x64/owed");
    fs::create_dir_all(cached.parent().unwrap()).unwrap();
    // A copy that this process wrote could still be open in another test's child, and then would not run.
    assert!(home.command("cp").arg(OWED).arg(&cached).status().unwrap().success());
    assert_eq!(home.finish(home.command(&cached).args(["setup", "codex", "--yes"]), "").status, 0);
    fs::remove_dir_all(home.path(".npm")).unwrap();

    let kept = home.path(".local/share/owed/bin/owed");
    assert!(fs::read_to_string(home.path(".codex/hooks.json")).unwrap().contains(kept.to_str().unwrap()));
    assert_eq!(home.finish(home.command(&kept).arg("--version"), "").status, 0);
    assert!(!home.text(&["doctor"]).contains("another copy"));
    home.text(&["setup", "--remove", "--yes"]);
    assert!(!kept.exists());
}
