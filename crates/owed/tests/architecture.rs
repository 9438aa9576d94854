//! The arrows between the crates, and between the top-level modules of each crate.

#![expect(clippy::unwrap_used, reason = "the helpers of tests should panic too")]

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// A crate may depend on its own layer and on those before it. Each is named by its folder.
const LAYERS: [(&str, &[&str]); 6] = [
    ("pure", &["ledger", "text", "classifier", "evidence", "readers", "protocols", "causal", "patterns"]),
    ("outside", &["files", "transcripts", "hosts", "setup", "store", "team", "process", "models", "runner"]),
    ("engine", &["engine"]),
    ("use cases", &["review", "app", "explain"]),
    ("fronts", &["web", "tui", "owed"]),
    ("tools", &["fuzz"]),
];

/// The libraries that a pure crate may use, since it needs no I/O, clock or randomness from them.
const PURE_LIBRARIES: &[&str] = &[
    "aho-corasick",
    "dagre",
    "derive_more",
    "glob",
    "itertools",
    "phf",
    "phf_shared",
    "schemars",
    "serde",
    "serde_json",
    "shlex",
    "thiserror",
    "tree-sitter",
    "tree-sitter-bash",
    "xxhash-rust",
];

/// For each crate or module, the names that it depends on.
type Arrows = BTreeMap<String, BTreeSet<String>>;

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn name_of(path: &Path) -> String {
    path.file_stem().unwrap().to_str().unwrap().to_owned()
}

fn crate_folders() -> Vec<PathBuf> {
    let mut folders = entries(Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap());
    folders.retain(|folder| folder.join("Cargo.toml").exists());
    folders
}

/// What the crate links on any platform. Its tests and its build script may use more.
fn dependencies(folder: &Path) -> BTreeSet<String> {
    let manifest: toml::Value = toml::from_str(&fs::read_to_string(folder.join("Cargo.toml")).unwrap()).unwrap();
    let platforms = manifest.get("target").into_iter().flat_map(|targets| targets.as_table().unwrap().values());
    let tables = platforms.chain([&manifest]).filter_map(|section| section.get("dependencies"));
    tables.flat_map(|table| table.as_table().unwrap().keys().cloned()).collect()
}

fn layer_faults(crates: &Arrows) -> Vec<String> {
    let layer_of = |name: &str| LAYERS.iter().position(|(_, members)| members.contains(&name));
    let mut faults = Vec::new();
    for (name, dependencies) in crates {
        let Some(layer) = layer_of(name) else {
            faults.push(format!("{name} is in no layer"));
            continue;
        };
        for dependency in dependencies {
            let is_allowed = match dependency.strip_prefix("owed-") {
                Some(ours) => layer_of(ours).is_some_and(|other| other <= layer),
                None => LAYERS[layer].0 != "pure" || PURE_LIBRARIES.contains(&dependency.as_str()),
            };
            if !is_allowed {
                faults.push(format!("{name} ({}) may not depend on {dependency}", LAYERS[layer].0));
            }
        }
    }
    faults
}

/// The source in a file, or in all the files under a folder, without its comment lines.
fn code(path: &Path) -> String {
    if path.is_dir() {
        return entries(path).iter().map(|entry| code(entry)).collect();
    }
    if path.extension().is_none_or(|extension| extension != "rs") {
        return String::new();
    }
    fs::read_to_string(path).unwrap().split_inclusive('\n').filter(|line| !line.trim().starts_with("//")).collect()
}

fn names(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|name| !name.is_empty())
}

/// The first name of each path from the crate's root: `crate::{a::{B, C}, D}` has `a` and `D`.
fn names_from_root(code: &str) -> BTreeSet<&str> {
    let mut found = BTreeSet::new();
    for path in code.split("crate::").skip(1) {
        let mut depth = 0;
        found.extend(names(path).next());
        for (at, character) in path.char_indices() {
            match character {
                '{' => depth += 1,
                '}' => depth -= 1,
                ',' if depth == 1 && !path[at + 1..].trim_start().starts_with('}') => {
                    found.extend(names(&path[at..]).next());
                }
                _ => {}
            }
            if depth <= 0 {
                break;
            }
        }
    }
    found
}

/// `modules` has the code of each top-level module. A name that `root` imports or re-exports counts as its module's.
fn module_arrows(root: &str, modules: &BTreeMap<String, String>) -> Arrows {
    let mut homes: BTreeMap<&str, &str> = modules.keys().map(|module| (module.as_str(), module.as_str())).collect();
    for import in root.split(';').filter_map(|statement| statement.split_once("use ")) {
        let mut path = names(import.1).filter(|name| !["self", "crate"].contains(name));
        let Some(module) = path.next().filter(|module| modules.contains_key(*module)) else { continue };
        for name in path {
            homes.entry(name).or_insert(module);
        }
    }
    let mut arrows = Arrows::new();
    for (module, code) in modules {
        let used = names_from_root(code).into_iter().filter_map(|name| homes.get(name));
        arrows.insert(module.clone(), used.filter(|home| *home != module).map(|home| home.to_string()).collect());
    }
    arrows
}

/// The arrows that lie on a circle.
fn circles(arrows: &Arrows) -> Vec<String> {
    let leads = |from: &String, to: &String| {
        let (mut seen, mut pending) = (BTreeSet::new(), vec![from]);
        while let Some(module) = pending.pop() {
            pending.extend(arrows[module].iter().filter(|next| seen.insert(*next)));
        }
        seen.contains(to)
    };
    let all = arrows.iter().flat_map(|(from, targets)| targets.iter().map(move |to| (from, to)));
    all.filter(|(from, to)| leads(to, from)).map(|(from, to)| format!("{from} -> {to}")).collect()
}

fn circles_in(folder: &Path) -> Vec<String> {
    let mut modules = BTreeMap::<String, String>::new();
    for entry in entries(&folder.join("src")) {
        modules.entry(name_of(&entry)).or_default().push_str(&code(&entry));
    }
    let root = modules.remove("lib").or_else(|| modules.remove("main")).unwrap();
    circles(&module_arrows(&root, &modules))
}

#[test]
fn crates_depend_only_on_their_own_layer_and_those_before_it() {
    let crates = crate_folders().iter().map(|folder| (name_of(folder), dependencies(folder))).collect();
    assert_eq!(layer_faults(&crates), [""; 0]);
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    let mut found: BTreeMap<_, _> =
        crate_folders().iter().map(|folder| (name_of(folder), circles_in(folder))).collect();
    found.retain(|_, circles| !circles.is_empty());
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn a_wrong_arrow_an_impure_library_and_a_crate_in_no_layer_are_found() {
    let crates = [("ledger", "owed-store"), ("store", "owed-ledger"), ("stray", "serde"), ("text", "rusqlite")];
    let crates = crates.map(|(name, dependency)| (name.to_owned(), [dependency.to_owned()].into()));
    assert_eq!(
        layer_faults(&crates.into()),
        [
            "ledger (pure) may not depend on owed-store",
            "stray is in no layer",
            "text (pure) may not depend on rusqlite"
        ]
    );
}

#[test]
fn a_circle_is_found_through_a_group_and_a_re_export() {
    let modules = [
        ("egg", "use crate::{straw::{hen, Bale}, Chick,\n}; fn hen() {}"),
        ("chick", "fn grow() { crate::hen::lay(1, egg) }"),
        ("hen", "use crate::egg::Egg;"),
        ("straw", ""),
    ];
    let modules = modules.map(|(name, code)| (name.to_owned(), code.to_owned()));
    let arrows = module_arrows("mod egg; pub use self::chick::{Chick, Nest};", &modules.into());
    assert_eq!(circles(&arrows), ["chick -> hen", "egg -> chick", "hen -> egg"]);
}
