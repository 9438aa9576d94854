use std::process::ExitCode;

use crate::context::Context;
use crate::failure::Outcome;
use crate::output;

const INSTRUCTION: &str = include_str!("marks.md");

pub(crate) fn run(context: &Context) -> Outcome {
    if context.json {
        output::json(&serde_json::json!({ "instruction": INSTRUCTION }))?;
    } else {
        output::verbatim(INSTRUCTION)?;
    }
    Ok(ExitCode::SUCCESS)
}
