//! What Gemini CLI puts in a prompt's place, or around the person's words.

use owed_ledger::Origin;

use crate::host::Wrappers;

pub(super) const WRAPPERS: Wrappers = Wrappers {
    tags: &[
        ("session_context", Origin::Injected),
        ("state_snapshot", Origin::Injected),
        ("intent_summary", Origin::Injected),
    ],
    openings: &[
        ("System: Please continue.", Origin::Injected),
        ("System: Potential loop detected.", Origin::Injected),
        ("[System: You successfully executed a tool", Origin::Injected),
        ("[System: You previously generated thoughts", Origin::Injected),
        ("[System: You previously returned an empty response", Origin::Injected),
        ("### [System Note: Conversation History Truncated]", Origin::Injected),
        ("[Continuing from previous AI thoughts...]", Origin::Injected),
        ("Here is the user's editor context as a JSON object.", Origin::Injected),
        ("Here is a summary of changes in the user's editor context,", Origin::Injected),
        ("User has manually exited Plan Mode.", Origin::Injected),
        ("- **Workspace Directories:**", Origin::Injected),
    ],
    context_tags: &["hook_context"],
    ..Wrappers::NONE
};
