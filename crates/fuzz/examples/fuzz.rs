//! The program that `run` builds. `FUZZ_TARGET` names the target.

#![cfg_attr(feature = "libfuzzer", no_main)]

use std::path::PathBuf;
use std::sync::LazyLock;
use std::{env, fs};

use owed_fuzz::{TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::var("FUZZ_TARGET").unwrap_or_default();
    let target = TARGETS.iter().find(|target| target.name == name);
    target.unwrap_or_else(|| panic!("the targets are {}", TARGETS.map(|target| target.name).join(", ")))
});

libfuzzer_sys::fuzz_target!(init: write_seeds(), |bytes: &[u8]| {
    (TARGET.feed)(bytes);
});

fn write_seeds() {
    let corpus = PathBuf::from(env::var_os("FUZZ_CORPUS").expect("FUZZ_CORPUS names a folder"));
    for (number, seed) in (TARGET.seeds)().iter().enumerate() {
        fs::write(corpus.join(format!("seed-{number}")), seed).expect("the corpus can be written");
    }
}

/// Without libFuzzer, it feeds the files that it is given, such as a finding.
#[cfg(not(feature = "libfuzzer"))]
fn main() -> std::io::Result<()> {
    env::args_os().skip(1).try_for_each(|path| fs::read(path).map(|bytes| _ = (TARGET.feed)(&bytes)))
}
