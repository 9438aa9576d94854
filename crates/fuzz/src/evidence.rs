//! A shell script, its output, and what the agent then says.

use owed_evidence::{Account, Lookout, test_changes};
use owed_ledger::{Event, Origin, ToolCall, ToolEffect, ToolResult, Turn};
use owed_transcripts::text::output_with_results;

use crate::{parts, turn};

pub(crate) const SAMPLES: [&str; 3] = [
    "cd x && FOO=1 cargo test 2>&1 | tail\0test result: FAILED. 1 passed; 2 failed\0Build, lint and `cargo test` — all pass ✅",
    "git commit -m \"$(cat <<'END'\nFix\nEND\n)\" && (git push || true) > log\0 ! [rejected] a -> a\0Committed as `1a2b3c4` and pushed.",
    "bash -lc 'for f in *.py; do sed -i s/é/a/ $f; done; pytest'\0*** Update File: a_test.go\n-assert é\n3 passed\0测试全部通过。",
];

pub(crate) fn feed(bytes: &[u8]) -> bool {
    let mut parts = parts(bytes);
    let [script, output, reply] = [(); 3].map(|()| parts.next().unwrap_or_default());
    test_changes::by_patch(&output);
    let call = ToolCall { effect: ToolEffect::Runs, command: Some(script.into_owned()), ..ToolCall::default() };
    let result = ToolResult { exit_status: Some(0), output: output_with_results(&output), ..ToolResult::default() };
    let turns = [
        Turn { events: vec![Event::Call(call)], ..turn(0, Origin::Assistant, "") },
        Turn { events: vec![Event::Result(result)], ..turn(1, Origin::External, "") },
        turn(2, Origin::Assistant, &reply),
    ];
    let mut lookout = Lookout::default();
    (0..).zip(&turns).for_each(|(position, turn)| drop(lookout.follow(turn, position)));
    let claims = Account::of(&turns, &[], None).claims;
    assert!(claims.iter().all(|claim| reply.get(claim.range()).is_some() && !claim.verdict.to_string().is_empty()));
    !claims.is_empty()
}
