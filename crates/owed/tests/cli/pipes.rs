//! Output whose reader has gone, as `head` does.

use std::io;

use crate::harness::{Home, OWED};
use crate::transfer::asking;

#[test]
fn no_command_fails_because_its_reader_has_gone() {
    let home = Home::new();
    let transcript = asking("one", "Shall I rename it?").save(&home);
    let item = home.item("rename");
    let (id, transcript) = (item["id"].as_str().unwrap(), transcript.to_str().unwrap());
    let plain = "export list status agents digest stats standing sync doctor marks demo report --help --version";
    let others: [&[&str]; 9] = [
        &["list", "--json"],
        &["show", id],
        &["why", id],
        &["search", "rename"],
        &["read", transcript],
        &["rule", "export"],
        &["watch", "--once"],
        &["plan", "--schema"],
        &["completions", "bash"],
    ];
    for args in plain.split(' ').map(|command| vec![command]).chain(others.map(Vec::from)) {
        let (reader, closed) = io::pipe().unwrap();
        drop(reader);
        let ran = home.command(OWED).args(&args).stdout(closed).output().unwrap();
        let said = String::from_utf8_lossy(&ran.stderr);
        assert!(ran.status.success() && !said.contains("error"), "{args:?}: {said}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn an_export_to_a_full_disk_still_fails() {
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let home = Home::new();
    let ran = home.command(OWED).arg("export").stdout(full).output().unwrap();
    assert!(ran.status.code() == Some(1) && String::from_utf8_lossy(&ran.stderr).contains("cannot write the export"));
}
