use insta::assert_snapshot;
use owed_ledger::Origin;

use crate::support::{read_among, read_bytes};

/// Each `$` stands for the two spaces with which the client ends its own lines.
const HISTORY: &str = "
# aider chat started at 2026-03-01 10:00:00

> /usr/bin/aider totals.py$
> A warning
of two lines$

#### Fix the totals.$
#### Round half to even.$

Here is the change. Shall I rename it too?

> Tokens: 2k sent, 40 received.$
> Applied edit to totals.py$
> Commit 1a2b3c4 fix: Round half to even$

#### /run pytest$

#### /ask why?$

#### why?$
> litellm.APIError: Overloaded$
> Retrying in 0.2 seconds...$

Banks do.

#### Go on.$
> litellm.RateLimitError: Slow down$
";

pub(crate) fn sample() -> String {
    HISTORY.replace('$', "  ")
}

#[test]
fn a_run_gives_its_turns_with_or_without_the_spaces() {
    let stored = read_among(&[("shop/.aider.chat.history.md", &sample())]);
    assert_eq!(stored.conversation().project(), Some("shop"));
    assert_eq!(read_bytes(HISTORY.replace('$', "")).dialogue(), stored.dialogue());
    assert_snapshot!(stored.dialogue(), @r"
    person you: Fix the totals.⏎Round half to even.
    assistant aider: [call 3 writes edit (totals.py)]
    external tool: [result 3]
    external tool: [commit 1a2b3c4 fix: Round half to even]
    assistant aider: Here is the change. Shall I rename it too? [stopped]
    person you: [shell pytest]
    person you: why?
    assistant aider: Banks do. [stopped]
    person you: Go on.
    injected host: litellm.RateLimitError: Slow down [failed usage-limit litellm.RateLimitError: Slow down] (provisional)
    ");
}

#[test]
fn a_models_heading_is_not_the_person() {
    let stored = read_bytes(sample().replace("Banks do.", "Shall I drop it?\n\n#### yes\n\n> Commit 7654321 Drop it"));
    let reply = stored.turns().find(|turn| turn.text.contains("yes")).unwrap();
    assert!(reply.origin == Origin::Assistant && reply.text.ends_with("Drop it"), "{reply:?}");
}

#[test]
fn each_run_is_a_conversation_and_a_scripts_prompt_is_unknown() {
    let later = "\n# aider chat started at 2026-03-02 09:00:00\n\n> aider --message yes  \n\n#### yes  \n";
    let stored = read_bytes(sample() + later);
    assert_eq!(stored.conversations.len(), 2);
    assert_eq!(stored.turns().find(|turn| turn.text == "yes").unwrap().origin, Origin::Unknown);
}

#[test]
fn a_reply_keeps_its_id_as_notes_follow_it() {
    let id = |history: &str| read_bytes(history).turns().find(|turn| turn.text.starts_with("Here")).unwrap().id.clone();
    assert_eq!(id(sample().split("> Tokens").next().unwrap()), id(&sample()));
}
