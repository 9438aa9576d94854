//! Compiles the files in `languages/` into static tables, so that a hook pays nothing to load them.

#[path = "../src/cues/lexicon/hashes.rs"]
mod hashes;
mod notation;
mod tables;

use std::error::Error;
use std::path::Path;
use std::{env, fs};

#[expect(clippy::print_stdout, reason = "that is how a build script speaks to Cargo")]
fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=languages");
    let mut paths = fs::read_dir("languages")?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "txt"));
    paths.sort_by_key(|path| (!path.ends_with("en.txt"), path.clone()));
    let out = Path::new(&env::var("OUT_DIR")?).to_owned();
    let cues = notation::cues(&fs::read_to_string("languages/en.txt")?).join(", ");
    let cue = format!("#[derive(Debug, Clone, Copy, PartialEq, Eq)] pub(crate) enum Cue {{ {cues} }}");
    fs::write(out.join("cue.rs"), cue)?;
    let mut lexicons = Vec::new();
    for path in &paths {
        let phrases =
            notation::parse(&fs::read_to_string(path)?).map_err(|fault| format!("{}:{fault}", path.display()))?;
        lexicons.push(tables::lexicon(&phrases));
    }
    let code = format!("pub(super) static LEXICONS: [Lexicon; {}] = [{}];", lexicons.len(), lexicons.join(",\n"));
    Ok(fs::write(out.join("lexicons.rs"), code)?)
}
