//! Droid's tool calls. Its questions and their answers are lines of text with tags in brackets.

use owed_ledger::{Event, Question};
use owed_transcripts::json::{self, Flag, Str};
use serde::Deserialize;

use crate::log::{self, Block, Outcome, Tool, Writer};

const REFUSAL: &str = "Tool execution cancelled by user";

/// The arguments of a dialog, or the result of a plan.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Detail<'a> {
    #[serde(borrow)]
    questionnaire: Str<'a>,
    approved: Flag,
}

pub(super) fn call(block: &Block, writer: &mut Writer) -> Event {
    let tool = match &*block.name {
        "AskUser" => return writer.ask(&block.id, questions(&block.input.object::<Detail>().questionnaire)),
        "Execute" => Tool::Runs,
        "Create" | "Edit" | "MultiEdit" | "ApplyPatch" => Tool::Writes,
        "Read" | "LS" | "Glob" | "Grep" | "FetchUrl" | "WebSearch" => Tool::Reads,
        "ExitSpecMode" => Tool::Plans,
        "TodoWrite" => Tool::ListsTasks,
        "Task" => Tool::HandsOff,
        _ => Tool::Other,
    };
    writer.call(&block.id, &block.name, tool, &block.input)
}

pub(super) fn read_result(block: &Block, writer: &mut Writer) {
    let whole = json::text_of(&block.content);
    let (exit_status, output) = log::number_between(&whole, "[Process exited with code ", "]");
    // Older clients state the status only when it is not 0, and set no flag.
    let stated = || whole.strip_prefix("Error: Command failed (exit code: ")?.split_once(')')?.0.parse().ok();
    let failed = block.is_error.0;
    let answers = whole.split("\n[answer] ").skip(1).filter(|_| !failed);
    let outcome = Outcome {
        failed,
        exit_status: exit_status.or_else(stated),
        is_running: whole.starts_with("Background process started"),
        output,
        answers: answers.map(|rest| Some(before_next_question(rest).to_owned())).collect(),
        is_approved: json::parse::<Detail>(&whole).approved.0.then_some(true),
        refusal: (whole.trim_start_matches("Error: ") == REFUSAL).then_some(""),
    };
    writer.result(&block.tool_use_id, outcome);
}

fn questions(questionnaire: &str) -> Vec<Question> {
    let question = |section: &str| {
        let words = section.lines().next().unwrap_or_default().trim().trim_end_matches("(multi)");
        log::question(words, section.lines().filter_map(|line| line.trim().strip_prefix("[option]")))
    };
    questionnaire.split("[question]").skip(1).map(question).collect()
}

fn before_next_question(answer: &str) -> &str {
    let next = answer.rsplit_once(". [question] ").and_then(|(before, _)| before.rsplit_once('\n'));
    next.map_or(answer, |(own, _number)| own)
}
