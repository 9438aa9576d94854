//! What Claude Code puts in a prompt's place, or around the person's words.

use owed_ledger::Origin;

use super::prompts::{CAVEAT_OPENING, SUMMARY_OPENING};
use super::transcript::read_copied_prompt;
use crate::host::Wrappers;

pub(super) const WRAPPERS: Wrappers = Wrappers {
    tags: &[
        ("task-notification", Origin::External),
        ("bash-notification", Origin::External),
        ("agent-notification", Origin::External),
        ("local-command-stdout", Origin::External),
        ("local-command-stderr", Origin::External),
        ("bash-stdout", Origin::External),
        ("bash-stderr", Origin::External),
        ("channel", Origin::External),
        ("teammate-message", Origin::Peer),
        ("agent-message", Origin::Peer),
        ("cross-session-message", Origin::Peer),
        ("local-command-caveat", Origin::Injected),
        ("user-prompt-submit-hook", Origin::Injected),
        ("session-start-hook", Origin::Injected),
        ("scheduled-task", Origin::Injected),
        ("tick", Origin::Injected),
    ],
    openings: &[
        ("[SYSTEM NOTIFICATION", Origin::External),
        ("Another Claude session sent", Origin::Peer),
        ("Stop hook feedback:", Origin::Injected),
        ("Operation stopped by hook:", Origin::Injected),
        (SUMMARY_OPENING, Origin::Injected),
        (CAVEAT_OPENING, Origin::Injected),
        ("Base directory for this skill:", Origin::Injected),
        ("[Image: ", Origin::Injected),
    ],
    context_tags: &["system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics"],
    read_copied: read_copied_prompt,
    ..Wrappers::NONE
};
