//! What Codex puts in a prompt's place, or around the person's words.

use owed_ledger::Origin;
use owed_transcripts::text;

use crate::host::Wrappers;

pub(super) const WRAPPERS: Wrappers = Wrappers {
    tags: &[
        ("subagent_notification", Origin::External),
        ("environment_context", Origin::Injected),
        ("user_instructions", Origin::Injected),
        ("user_action", Origin::Injected),
        ("turn_aborted", Origin::Injected),
        ("skill", Origin::Injected),
        ("recommended_plugins", Origin::Injected),
        ("goal_context", Origin::Injected),
        ("codex_internal_context", Origin::Injected),
        ("heartbeat", Origin::Injected),
        ("hook_prompt", Origin::Injected),
    ],
    openings: &[("# AGENTS.md instructions", Origin::Injected)],
    request,
    mark_pastes,
    ..Wrappers::NONE
};

const EDITOR_OPENINGS: &[&str] =
    &["# Context from my IDE setup", "# Files mentioned by the user", "# In app browser", "# Selected text"];
const REQUEST_HEADINGS: &[&str] = &["My request for Codex:", "## My request:"];
const PASTES_OPENING: &str = "# Files pasted by the user:";

/// Codex's editors list the open files first, and put a heading over the person's words.
fn request(text: &str) -> Option<&str> {
    EDITOR_OPENINGS.iter().find(|opening| text.starts_with(**opening))?;
    REQUEST_HEADINGS.iter().find_map(|heading| text.split_once(heading)).map(|(_, words)| words.trim())
}

/// Codex's app attaches a long paste as a file, and quotes its start. The classifier knows a paste by this tag.
fn mark_pastes(text: &str) -> Option<String> {
    let rest = text.strip_prefix(PASTES_OPENING)?;
    let (pastes, request) = rest.split_once("\n## My request").unwrap_or((rest, ""));
    let words = request.split_once(':').map_or("", |(_, words)| words.trim());
    let id = format!("id=\"{:04x}\"", text::hash(0, pastes) as u16);
    Some(format!("<pasted_content {id}>\n{}\n</pasted_content {id}>\n{words}", pastes.trim()).trim_end().to_owned())
}
