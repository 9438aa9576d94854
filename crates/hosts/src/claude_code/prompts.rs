//! Who wrote a `user` record. Most are not the person's.

use owed_ledger::{Event, Origin};
use owed_transcripts::calls::Calls;
use owed_transcripts::json::Object;
use owed_transcripts::text::{self, inside, opens_with};
use owed_transcripts::thread::TurnDraft;

use crate::prompt::{self, machine_origin, prompt_words};

pub(super) const CAVEAT_OPENING: &str = "Caveat: The messages below were generated";
pub(super) const SUMMARY_OPENING: &str = "This session is being continued";
use super::record::{Attachment, Record, Sender};

const INTERRUPTION: &str = "[Request interrupted by user";
const PLAN_OPENING: &str = "Implement the following plan:";
/// The client's own postscript to a carried plan.
const PLAN_POSTSCRIPT: &str = "If you need specific details from before exiting plan mode";

/// A message's text blocks, without the context around them.
pub(super) fn words<'a>(blocks: impl Iterator<Item = &'a str>) -> String {
    let mut blocks: Vec<_> = blocks.map(prompt_words).filter(|words| !words.is_empty()).collect();
    // A note of the client's may share a record with what the person typed.
    let is_note = |words: &str| words.starts_with(INTERRUPTION) || machine_origin(words) == Some(Origin::Injected);
    let opens_summary = blocks.first().is_some_and(|words| words.starts_with(SUMMARY_OPENING));
    if !opens_summary && !blocks.iter().all(|words| is_note(words)) {
        blocks.retain(|words| !is_note(words));
    }
    blocks.join("\n\n")
}

/// The origin that a record's flags give it, before its text is looked at.
pub(super) fn recorded_origin(record: &Record) -> Origin {
    let is_hidden = record.is_meta.0 || record.is_visible_in_transcript_only.0;
    match sender_origin(&record.origin) {
        Some(Origin::Person) | None if is_hidden => Origin::Injected,
        None if record.prompt_source == "system" => Origin::Injected,
        origin => origin.unwrap_or(Origin::Person),
    }
}

pub(super) fn queued_origin(attachment: &Attachment) -> Origin {
    match (sender_origin(&attachment.origin), &*attachment.command_mode) {
        (Some(Origin::Person) | None, _) if attachment.is_meta.0 => Origin::Injected,
        (Some(origin), _) => origin,
        (None, "prompt" | "") => Origin::Person,
        (None, _) => Origin::External,
    }
}

fn sender_origin(sender: &Object<Sender>) -> Option<Origin> {
    Some(match sender.0.as_ref()?.kind.filled()? {
        "human" => Origin::Person,
        "peer" | "coordinator" | "teammate" => Origin::Peer,
        "task-notification" | "channel" => Origin::External,
        _ => Origin::Injected,
    })
}

pub(super) fn name_sender(draft: &mut TurnDraft, sender: &Object<Sender>) {
    if let (Origin::Peer, Some(sender)) = (draft.origin, &sender.0)
        && let Some(name) = sender.name.filled().or(sender.from.filled())
    {
        draft.author = Some(text::name(name));
    }
}

/// A summary or a plan, which the client carried over from an earlier context.
pub(super) fn carried(record: &Record, words: &str) -> Option<TurnDraft> {
    if record.is_compact_summary.0 || words.starts_with(SUMMARY_OPENING) {
        return Some(TurnDraft::summary(words));
    }
    let after_opening = words.strip_prefix(PLAN_OPENING)?;
    let plan =
        record.plan_content.filled().or_else(|| after_opening.split_once(PLAN_POSTSCRIPT).map(|(plan, _)| plan))?;
    Some(TurnDraft::event(Origin::Injected, Event::PlanCarried { text: text::speech(plan) }))
}

pub(super) fn is_command(words: &str) -> bool {
    ["command-name", "command-message"].iter().any(|tag| opens_with(words.trim_start(), tag))
}

/// The turn for `words` in a record of origin `recorded`, unless they are mere bookkeeping.
pub(super) fn read(words: &str, recorded: Origin, calls: &mut Calls) -> Option<TurnDraft> {
    if words.is_empty() || words.starts_with(CAVEAT_OPENING) || opens_with(words, "local-command-caveat") {
        return None;
    }
    Some(match machine_origin(words).unwrap_or(recorded) {
        Origin::Person => typed(words),
        Origin::External => notification(words, calls)?,
        Origin::Peer => peer(words),
        origin => TurnDraft::new(origin, text::note(words)),
    })
}

/// As [`read`], for a queued message: there a slash command is still as it was typed.
pub(super) fn read_queued(words: &str, recorded: Origin, calls: &mut Calls) -> Option<TurnDraft> {
    prompt::slash_command(words).filter(|_| recorded == Origin::Person).or_else(|| read(words, recorded, calls))
}

fn typed(words: &str) -> TurnDraft {
    if is_command(words) {
        let name = inside(words, "command-name").or_else(|| inside(words, "command-message")).unwrap_or_default();
        prompt::command(name.trim_start_matches('/'), inside(words, "command-args").unwrap_or_default())
    } else if opens_with(words, "bash-input") {
        let command = text::note(inside(words, "bash-input").unwrap_or_default());
        TurnDraft::event(Origin::Person, Event::Shell { command })
    } else if words.starts_with(INTERRUPTION) {
        let after = words.split_once(']').map_or("", |(_, after)| after);
        TurnDraft::new(Origin::Person, text::speech(after)).with(Event::Interrupted)
    } else {
        TurnDraft::new(Origin::Person, text::speech(words))
    }
}

/// Command output, or the news that background work ended.
fn notification(words: &str, calls: &mut Calls) -> Option<TurnDraft> {
    let mut events = Vec::new();
    for notice in words.split("</task-notification>") {
        let Some(status) = inside(notice, "status").filter(|status| *status != "running") else { continue };
        let mut names =
            ["tool-use-id", "task-id", "shell-id", "agent-id"].into_iter().filter_map(|tag| inside(notice, tag));
        events.extend(names.find_map(|name| calls.end_background(name, status != "completed")));
    }
    let outputs = ["local-command-stdout", "local-command-stderr", "bash-stdout", "bash-stderr"];
    let text = if outputs.iter().any(|tag| opens_with(words, tag)) {
        text::output_end(&outputs.map(|tag| inside(words, tag).unwrap_or_default()).join("\n"))
    } else {
        text::note(inside(words, "summary").unwrap_or(words))
    };
    (!text.is_empty() || !events.is_empty()).then_some(TurnDraft { events, ..TurnDraft::new(Origin::External, text) })
}

/// Another agent's message, whose tag may name it.
fn peer(words: &str) -> TurnDraft {
    let element = ["teammate-message", "agent-message", "cross-session-message"].iter().find_map(|tag| {
        let (attributes, rest) = words.split_once(&format!("<{tag}"))?.1.split_once('>')?;
        Some((attributes, rest.split_once(&format!("</{tag}>")).map_or(rest, |(body, _)| body)))
    });
    let (attributes, body) = element.unwrap_or(("", words));
    let attribute = |name: &str| Some(attributes.split_once(&format!(" {name}=\""))?.1.split_once('"')?.0);
    let author = ["teammate_id", "from-name", "from"].into_iter().find_map(attribute).map(text::name);
    TurnDraft { author, ..TurnDraft::new(Origin::Peer, text::speech(body)) }
}
