//! Words and layouts that several commands share.

pub(crate) mod facts;
pub(crate) mod item;
pub(crate) mod markdown;
pub(crate) mod outline;
pub(crate) mod run;

use std::path::{MAIN_SEPARATOR, Path};

use owed_app::settings;
pub(crate) use owed_app::words::{count, time};
use owed_engine::Error;

use crate::context::usual_folders;
use crate::output::{self, Page, id, plain};

/// `text`, with `~` for the home folder in any path.
pub(crate) fn with_tilde(text: &str, home: &Path) -> String {
    let home = home.join("").display().to_string();
    let shortened = |word: &str| {
        word.strip_prefix(&home).map_or_else(|| word.to_owned(), |rest| format!("~{MAIN_SEPARATOR}{rest}"))
    };
    text.split(' ').map(shortened).collect::<Vec<_>>().join(" ")
}

/// Tells a new user where we looked, and what to try.
pub(crate) fn no_transcripts() -> Result<(), Error> {
    let mut page = Page::new();
    page.line([plain("No transcripts found. Looked in:")]);
    for folder in usual_folders()? {
        page.line([plain(format!("  {}", folder.display()))]);
    }
    for folder in settings::scope_of_process()?.excluded() {
        page.line([plain(format!("  but not {folder}, which the settings exclude"))]);
    }
    page.gap();
    page.line([id("owed demo"), plain("       shows what owed does, on bundled conversations")]);
    page.line([id("owed sync PATH"), plain("  reads transcripts from anywhere else")]);
    output::notice(&page);
    Ok(())
}
