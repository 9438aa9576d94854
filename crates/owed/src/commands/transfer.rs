//! `owed export` and `owed import`.

use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::PathBuf;
use std::process::ExitCode;

use owed_app::admin;
use owed_engine::sharing::{self, Arrived, Exported, Imported};

use crate::context::Context;
use crate::failure::{Failure, Outcome};
use crate::output::{self, Page, dim, plain};
use crate::private;
use crate::render::count;

#[derive(Debug, clap::Args)]
pub(crate) struct ExportArgs {
    /// A new file to write [default: standard output]
    file: Option<PathBuf>,
    /// Do not look for new turns first
    #[arg(long)]
    no_sync: bool,
}

#[derive(Debug, clap::Args)]
pub(crate) struct ImportArgs {
    /// A file from `owed export`; `-` reads standard input
    file: PathBuf,
}

pub(crate) fn export(args: &ExportArgs, context: &Context) -> Outcome {
    let engine = context.synced_engine(args.no_sync)?;
    let Some(path) = args.file.as_deref().filter(|&path| path != "-") else {
        let refusal = || Failure::new("an export is not for reading in a terminal", "name a file, or pipe it");
        let mut stream = output::bulk().ok_or_else(refusal)?;
        return match sharing::export(&engine, BufWriter::new(&mut stream)) {
            Err(error) if !stream.is_unwanted => Err(error.into()),
            _ => Ok(ExitCode::SUCCESS),
        };
    };
    let file = private::writing().create_new(true).open(path).map_err(|error| {
        Failure::new(format!("cannot create {}: {error}", path.display()), "name a new file in a folder that exists")
    })?;
    let exported = sharing::export(&engine, BufWriter::new(file)).inspect_err(|_| drop(fs::remove_file(path)))?;
    context.print(&exported, |page, Exported { records }| {
        page.line([plain(format!("Wrote {} to {}.", count(*records, "record"), path.display()))]);
    })
}

pub(crate) fn import(ImportArgs { file }: &ImportArgs, context: &Context) -> Outcome {
    let imported = if file.as_os_str() == "-" {
        admin::import(&context.engine()?, io::stdin().lock())?
    } else {
        let opened = File::open(file).map_err(|error| {
            Failure::new(format!("cannot read {}: {error}", file.display()), "check the path and its permissions")
        })?;
        admin::import(&context.engine()?, opened)?
    };
    if imported.unreadable > 0 {
        let records = count(imported.unreadable, "record");
        output::warning(&format!(
            "{records} cannot be read, so items may be missing: the export was edited, or needs a newer owed"
        ));
    }
    context.print(&imported, |page, Imported { arrived, people, .. }| {
        page.line([plain(format!("Imported {}.", count(arrived.records, "new record")))]);
        draw_forgotten(page, arrived);
        if !people.is_empty() {
            let people = Vec::from_iter(people.iter().cloned()).join(", ");
            page.paragraph(dim(format!(
                "The items of {people} are not on your list. If that is you, set `person` under [team] in the settings."
            )));
        }
    })
}

pub(super) fn draw_forgotten(page: &mut Page, arrived: &Arrived) {
    if arrived.forgotten > 0 {
        let conversations = count(arrived.forgotten, "conversation");
        page.line([plain(format!("Removed {conversations} that another store had forgotten."))]);
    }
}
