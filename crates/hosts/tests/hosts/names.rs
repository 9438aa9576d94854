//! A host's name appears only in its own folder and in the list, and is stored as it is written there.

use std::fs;
use std::path::{Path, PathBuf};

use owed_hosts::HOSTS;
use owed_ledger::Format;
use walkdir::WalkDir;

/// Each host's folder, with the word that names it: the folder's name up to any `_`.
fn host_folders(source: &Path) -> Vec<(PathBuf, String)> {
    let folders = fs::read_dir(source).unwrap().map(|entry| entry.unwrap().path());
    let is_hosts = |folder: &PathBuf| {
        fs::read_to_string(folder.join("mod.rs")).is_ok_and(|text| text.contains("static HOST: Host"))
    };
    let word = |folder: &Path| folder.file_name().unwrap().to_str().unwrap().split('_').next().unwrap().to_owned();
    folders.filter(is_hosts).map(|folder| (folder.clone(), word(&folder))).collect()
}

/// Whether a line in lower case names a host. A few names are also ordinary words, or parts of some.
fn names(line: &str, word: &str) -> bool {
    let as_name = [format!("\"{word}\""), format!(".{word}/"), format!("{word}-agent"), format!("{word}_version")];
    match word {
        "cursor" | "pi" => as_name.iter().any(|name| line.contains(name)),
        "cline" | "droid" | "aider" => line.split(|c: char| !c.is_alphabetic()).any(|part| part == word),
        // Cline's extension keeps the id from its first name.
        _ => line.replace("saoudrizwan.claude-dev", "").contains(word),
    }
}

/// The fuzz targets, the demo's data, and a module that is compiled only for tests.
fn is_test_material(path: &Path) -> bool {
    let (name, folder) = (path.file_stem().unwrap().to_string_lossy(), path.parent().unwrap());
    let declaration = format!("#[cfg(test)]\nmod {name};");
    let parents = [folder.with_extension("rs"), folder.join("mod.rs"), folder.join("lib.rs"), folder.join("main.rs")];
    ["fuzz", "demo"].contains(&&*name)
        || parents.iter().any(|parent| fs::read_to_string(parent).is_ok_and(|text| text.contains(&declaration)))
}

#[test]
fn a_host_is_named_only_in_its_folder_and_the_list() {
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let (list, hosts) = (crates.join("hosts/src/lib.rs"), host_folders(&crates.join("hosts/src")));
    let in_folders = hosts.iter().flat_map(|(folder, _)| fs::read_dir(folder).unwrap());
    let texts = in_folders.filter_map(|entry| fs::read_to_string(entry.unwrap().path()).ok());
    let described = texts.filter(|text| text.contains("static HOST: Host")).count();
    assert_eq!(described, HOSTS.len(), "each host that a folder describes has one entry in the list");
    let walk = WalkDir::new(crates).into_iter().filter_entry(|entry| {
        entry.depth() == 0 || (entry.depth() != 2 || entry.file_name() == "src") && !is_test_material(entry.path())
    });
    let (mut strays, mut files) = (Vec::new(), 0);
    for path in walk.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file() && *path != list) {
        let text = String::from_utf8_lossy(&fs::read(&path).unwrap()).to_lowercase();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let own = hosts.iter().find(|(folder, _)| path.starts_with(folder)).map(|(_, word)| word);
        for (number, line) in (1..).zip(code.lines()) {
            if hosts.iter().any(|(_, word)| Some(word) != own && names(line, word)) {
                strays.push(format!("{}:{number}", path.display()));
            }
        }
        files += 1;
    }
    assert!(files > 100, "only {files} files were looked at");
    assert!(strays.is_empty(), "describe this in the host's folder instead: {strays:#?}");
}

#[test]
fn a_format_is_stored_as_its_name_and_only_a_plain_name_loads() {
    for host in HOSTS {
        let stored = serde_json::to_value(host.format).unwrap();
        assert_eq!(stored, host.format.name());
        assert_eq!(serde_json::from_value::<Format>(stored).unwrap(), host.format);
    }
    let newer: Format = serde_json::from_value("a-newer-host".into()).unwrap();
    assert!(owed_hosts::host(newer).is_none() && !owed_hosts::is_hosts_own(newer));
    for name in ["", "Codex", "codex\0", &"a".repeat(25)] {
        assert!(serde_json::from_value::<Format>(name.into()).is_err(), "{name:?}");
    }
}
