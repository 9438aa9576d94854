//! Commands, patches and their output, in the shapes that Codex has given them.

use owed_transcripts::calls;
use owed_transcripts::json::{self, Int, List, Raw, Str, TextBlock};
use serde::Deserialize;

/// A command's output as JSON, or the `metadata` in that.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Ran<'a> {
    #[serde(borrow)]
    output: Str<'a>,
    exit_code: Int,
    metadata: Raw<'a>,
}

/// The exit status and the output proper, which come as JSON or under a few lines of heading.
pub(super) fn command_output(blocks: &[TextBlock]) -> (Option<i32>, String) {
    let (mut exit_status, mut all) = (None, String::new());
    for block in blocks {
        let json: Ran = if block.text.starts_with('{') { json::parse(&block.text) } else { Ran::default() };
        let (status, output) = if json.output.0.is_some() {
            let status = json.exit_code.0.or(json.metadata.object::<Ran>().exit_code.0);
            (status.and_then(|status| status.try_into().ok()), &*json.output)
        } else if let Some((heading, output)) = block.text.split_once("\nOutput:\n") {
            let labels = ["Exit code: ", "Process exited with code "];
            (labels.iter().find_map(|label| calls::number_after(heading, label)), output)
        } else {
            (None, &*block.text)
        };
        // Of a script's several commands, the first that failed counts.
        exit_status = exit_status.filter(|&status| status != 0).or(status).or(exit_status);
        all.extend([output, "\n"]);
    }
    (exit_status, all)
}

/// A command given as a string or as arguments, without the shell that runs it.
pub(super) fn command_line(command: &Raw) -> String {
    let arguments: List<Str> = command.get();
    match &arguments.0[..] {
        [] => command.get::<Str>().to_owned(),
        [_, flag, script] if matches!(&**flag, "-lc" | "-c" | "-Command") => script.to_string(),
        arguments => arguments.iter().map(|argument| &**argument).collect::<Vec<_>>().join(" "),
    }
}

/// The commands that a script passes as string literals, one a line.
pub(super) fn scripted_commands(script: &str) -> String {
    let literal = |call: &str| {
        let value = call.split_once("cmd")?.1.trim_start_matches('"').trim_start().strip_prefix(':')?.trim_start();
        match value.chars().next()? {
            '"' => serde_json::Deserializer::from_str(value).into_iter::<String>().next()?.ok(),
            quote @ ('\'' | '`') => value[1..].split_once(quote).map(|(command, _)| command.to_owned()),
            _ => None,
        }
    };
    script.split("exec_command(").skip(1).filter_map(literal).collect::<Vec<_>>().join("\n")
}
