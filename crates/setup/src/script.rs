//! The script through which a host without hooks calls ours.

use std::path::Path;

use owed_ledger::Format;
use serde_json::json;

use crate::{Launch, Obstacle, file};

/// Tells our copy from a script of the person's that has the same name.
const MARK: &str = "// `owed setup` replaces and removes any file that has this line.";
const COMMAND_OPENING: &str = "const COMMAND = ";

/// The file's new text. With no `launch`, ours is removed.
pub(crate) fn edit(text: &str, script: &str, host: Format, launch: Option<&Launch>) -> Result<String, Obstacle> {
    match (text.is_empty() || text.contains(MARK), launch) {
        (true, Some(launch)) => {
            let command = format!("{COMMAND_OPENING}{};", json!(launch.hook_words(&host)));
            Ok(format!("{MARK}\n{}", script.replacen(&format!("{COMMAND_OPENING}[];"), &command, 1)))
        }
        (true, None) => Ok(String::new()),
        (false, Some(_)) => Err(Obstacle::ForeignPlugin),
        (false, None) => Ok(text.to_owned()),
    }
}

/// How our script starts owed, if the file is ours.
pub(crate) fn installed(path: &Path, host: Format) -> Option<Launch> {
    let text = file::read(path).ok().filter(|text| text.contains(MARK))?;
    let words = text.lines().find_map(|line| line.strip_prefix(COMMAND_OPENING)?.strip_suffix(';'))?;
    Launch::of_hook_words(&serde_json::from_str::<Vec<String>>(words).ok()?, host)
}
