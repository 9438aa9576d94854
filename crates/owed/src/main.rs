//! The `owed` binary. It parses arguments, calls `owed-app` and renders its views; it decides nothing.

mod cli;
mod commands;
mod consent;
mod context;
mod failure;
mod mcp;
mod output;
mod private;
mod refresher;
mod render;
mod slip;

use std::process::ExitCode;

/// The system's allocator would take a tenth of a sync's time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    cli::Cli::parse_and_run().unwrap_or_else(|failure| {
        output::error(&failure.message, &failure.hint);
        ExitCode::FAILURE
    })
}
