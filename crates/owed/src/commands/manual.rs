use std::fs;
use std::path::PathBuf;

use crate::context::Context;
use crate::failure::{Failure, Outcome};
use crate::output::plain;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Where to put them, such as ~/.local/share/man/man1
    folder: PathBuf,
}

pub(crate) fn run(Args { folder }: &Args, command: clap::Command, context: &Context) -> Outcome {
    fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(command, folder)).map_err(|error| {
        Failure::new(format!("cannot write to {}: {error}", folder.display()), "check the path and its permissions")
    })?;
    context.print(&serde_json::json!({ "folder": folder.to_string_lossy() }), |page, _| {
        page.line([plain(format!("Wrote the manual pages to {}.", folder.display()))]);
    })
}
