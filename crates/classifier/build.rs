//! Compiles `classes.txt` into a static map, so that a hook pays nothing to load it.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let (mut classes, mut class) = (phf_codegen::Map::<&[u8]>::new(), "");
    for line in include_str!("classes.txt").lines().filter(|line| !line.starts_with('#')) {
        if let Some(heading) = line.strip_prefix('[') {
            class = heading.trim_end_matches(']');
            continue;
        }
        for word in line.split_whitespace() {
            classes.entry(word.as_bytes(), format!("Class::{class}"));
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("classes.rs"), classes.build().to_string())?)
}
