use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use owed_app::inbox::{self, Until};
use owed_app::when::When;
use owed_ledger::ConversationId;
use serde::Serialize;

use crate::context::Context;
use crate::failure::{Failure, Outcome};
use crate::output::{self, plain};
use crate::private;

const NAME_CHARS_MAX: usize = 16;
const OPENING_BYTES: u64 = 256;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// A conversation's id or one of its items', or its first characters [default: your latest conversation]
    id: Option<String>,
    /// The file to write [default: standard output, or at a terminal owed-ID.html]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The conversation as it stood then
    #[arg(long, value_name = "WHEN")]
    as_of: Option<When>,
    /// Do not look for new turns first
    #[arg(long)]
    no_sync: bool,
}

#[derive(Serialize)]
struct Written<'a> {
    conversation: &'a ConversationId,
    file: String,
}

pub(crate) fn run(args: Args, context: &Context) -> Outcome {
    let engine = context.synced_engine(args.no_sync)?;
    let conversation = match &args.id {
        Some(id) => engine.find_conversation(id)?,
        None => inbox::your_latest_conversation(&engine)?.ok_or_else(|| {
            Failure::new("there is no conversation to report on", "`owed sync PATH` reads transcripts from anywhere")
        })?,
    };
    let as_of = args.as_of.map(|when| when.before(engine.now())).transpose()?;
    let timeline = inbox::timeline(&engine, conversation, as_of.map_or(Until::Now, Until::Time))?;
    let (html, conversation) = (owed_web::report(&timeline)?, &timeline.conversation.id);
    let named = args.output.filter(|path| path != "-");
    if named.is_none() && !context.json && !io::stdout().is_terminal() {
        output::verbatim(&html)?;
        return Ok(ExitCode::SUCCESS);
    }
    let path = named.unwrap_or_else(|| file_name(conversation));
    let file = path.display().to_string();
    if holds_something_else(&path) {
        let hint = "name another file with --output; to report on a transcript, `owed sync` it first";
        return Err(Failure::new(format!("{file} exists and is not a report, so it was left as it is"), hint));
    }
    private::overwrite(&path)
        .and_then(|mut opened| opened.write_all(html.as_bytes()))
        .map_err(|error| Failure::new(format!("cannot write {file}: {error}"), "name another with --output"))?;
    context.print(&Written { conversation, file }, |page, written| page.line([plain(&written.file)]))
}

/// Only an earlier report may be overwritten. A device or a pipe holds nothing.
fn holds_something_else(path: &Path) -> bool {
    if !path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0) {
        return false;
    }
    let mut opening = Vec::new();
    let read = File::open(path).and_then(|file| file.take(OPENING_BYTES).read_to_end(&mut opening));
    read.is_err() || !owed_web::is_report(&String::from_utf8_lossy(&opening))
}

/// An id comes from a transcript, so it may hold anything.
fn file_name(conversation: &ConversationId) -> PathBuf {
    let safe = conversation.as_str().chars().filter(char::is_ascii_alphanumeric).take(NAME_CHARS_MAX);
    format!("owed-{}.html", safe.collect::<String>()).into()
}
