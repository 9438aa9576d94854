//! Tool calls as SpecStory renders them: an element that holds both the call and its result.

use owed_ledger::{Choice, Event, Origin, Question, ToolCall, ToolEffect};
use owed_transcripts::thread::TurnDraft;
use owed_transcripts::{calls, text};

pub(super) const OPENING: &str = "<tool-use";
pub(super) const CLOSING: &str = "</tool-use>";
/// Opens a call in a conversation that was carried over from another agent, where it is a whole message.
const CARRIED_OPENING: &str = "Tool use: **";

/// The agent's own words, and its tool elements.
pub(super) fn split(body: &str) -> (String, Vec<&str>) {
    if body.starts_with(CARRIED_OPENING) {
        return (String::new(), vec![body]);
    }
    let (mut words, mut elements) = (String::new(), Vec::new());
    let (mut start, mut end, mut depth) = (0, 0, 0);
    for line in body.split_inclusive('\n') {
        depth += usize::from(line.starts_with(OPENING));
        end += line.len();
        if depth == 0 {
            words.push_str(line);
        } else if line.trim_end().ends_with(CLOSING) {
            depth -= 1;
            elements.extend((depth == 0).then(|| &body[start..end]));
        }
        if depth == 0 {
            start = end;
        }
    }
    elements.extend((depth > 0).then(|| &body[start..]));
    (words, elements)
}

/// The call's event, and the turn for its result if the element shows one.
pub(super) fn read(call: String, element: &str) -> (Event, Option<TurnDraft>) {
    let first_line = element.lines().next().unwrap_or_default();
    let name = between(first_line, "data-tool-name=\"", "\"").or_else(|| between(first_line, CARRIED_OPENING, "**"));
    if name == Some("AskUserQuestion") {
        return dialog(call, element);
    }
    let effect = match (between(first_line, "data-tool-type=\"", "\""), name) {
        (Some("shell"), _) | (None, Some("Bash" | "shell" | "shell_command" | "exec_command")) => ToolEffect::Runs,
        (Some("write"), _) => ToolEffect::Writes,
        (Some("read" | "search"), _) => ToolEffect::Reads,
        _ => ToolEffect::Other,
    };
    let run = (effect == ToolEffect::Runs).then(|| command_and_output(element)).flatten();
    let result = run.and_then(|(command, output)| {
        Some(calls::command_result(call.clone(), false, None, output?, calls::Sought::of(command)))
    });
    let (name, command) = (text::name(name.unwrap_or("tool")), run.map(|(command, _)| text::note(command)));
    (Event::Call(ToolCall { call, name, effect, command, ..ToolCall::default() }), result)
}

/// The command is the first code, inline or fenced, and its output the next fence.
fn command_and_output(element: &str) -> Option<(&str, Option<&str>)> {
    let code = &element[element.find('`')?..];
    let (command, rest) = fenced(code).or_else(|| code[1..].split_once("`\n")).unwrap_or((code.trim_matches('`'), ""));
    Some((command, fenced(rest.trim_start()).map(|(output, _)| output)))
}

/// What the fence at the start of `text` holds, and what follows it.
fn fenced(text: &str) -> Option<(&str, &str)> {
    text.strip_prefix("```")?.split_once('\n')?.1.split_once("\n```")
}

/// Questions are in bold, each above its options. All the answers are run together, so each question gets them all.
fn dialog(call: String, element: &str) -> (Event, Option<TurnDraft>) {
    let (asked, answer) = element.split_once("\n**Answer:**").unwrap_or((element, ""));
    let mut questions: Vec<Question> = Vec::new();
    for line in asked.lines() {
        if let Some(question) = line.strip_prefix("**").and_then(|line| line.trim_end().strip_suffix("**")) {
            questions.push(Question { text: text::note(question), options: Vec::new(), multi_select: false });
        } else if let (true, Some(label), Some(question)) =
            (line.starts_with("- "), between(line, "**", "**"), questions.last_mut())
        {
            question.options.push(Choice { key: (question.options.len() + 1).to_string(), text: text::note(label) });
        }
    }
    questions.truncate(calls::QUESTIONS_MAX);
    let answer = text::speech(answer.rsplit_once("</details>").map_or(answer, |(answer, _)| answer));
    let answers = vec![Some(text::note(&answer)); questions.len()];
    let closed = Event::DialogClosed { call: call.clone(), answers };
    (
        Event::Dialog { call, questions },
        (!answer.is_empty()).then(|| TurnDraft::new(Origin::Person, answer).with(closed)),
    )
}

fn between<'a>(text: &'a str, before: &str, after: &str) -> Option<&'a str> {
    Some(text.split_once(before)?.1.split_once(after)?.0)
}
