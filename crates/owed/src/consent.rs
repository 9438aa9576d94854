//! The end of a command that asked before a change, and got no yes.

use std::process::ExitCode;

use owed_app::environment::Caller;

use crate::failure::{Failure, Outcome};
use crate::output::{self, Page, plain};

/// The person's no is no error, though the status still tells a script that nothing was `done`.
pub(crate) fn withheld(done: &str) -> Outcome {
    if Caller::of_process() != Caller::Person {
        return Err(Failure::new(format!("nothing was {done}"), "answer yes at a terminal, or add --yes"));
    }
    let mut page = Page::new();
    page.line([plain(format!("Nothing was {done}."))]);
    output::notice(&page);
    Ok(ExitCode::FAILURE)
}
