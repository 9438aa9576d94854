use std::process::ExitCode;

use clap_complete::Shell;

use crate::context::Context;
use crate::failure::Outcome;
use crate::output;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    shell: Shell,
}

pub(crate) fn run(args: &Args, mut command: clap::Command, context: &Context) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "owed", &mut script);
    let script = String::from_utf8_lossy(&script);
    if context.json {
        output::json(&serde_json::json!({ "script": script }))?;
    } else {
        output::verbatim(&script)?;
    }
    Ok(ExitCode::SUCCESS)
}
