//! A rule's words and a pattern, what the agent and the person say next, and a script that the agent then runs.

use owed_evidence::rule::{Watch, contradicts, is_command_pattern, is_path_pattern};
use owed_ledger::{ActId, Anchor, Event, Origin, Terms, ToolCall, ToolEffect, ToolResult, Turn};

use crate::{parts, turn};

pub(crate) const SAMPLES: [&str; 4] = [
    "Never push to main, and don't commit without asking.\0\0Shall I go on?\0Not yet.\0cd a && git -C b push origin HEAD:main",
    "No deploys\0terraform apply -*\0May I run the tests?\0yes, but keep `a.rs`\0sudo env A=é terraform apply -auto-approve",
    "Leave generated files alone\0src/**/*.gen.ts\0Done.\0Thanks!\0src/é/a.gen.ts",
    "Use pnpm, not npm. Do not edit `Cargo.lock`.\0\0Shall I add it?\0go on\0bash -c 'npm i left-pad'; sed -i s/a/b/ Cargo.lock",
];

pub(crate) fn feed(bytes: &[u8]) -> bool {
    let mut parts = parts(bytes);
    let [words, pattern, reply, prompt, script] = [(); 5].map(|()| parts.next().unwrap_or_default().into_owned());
    contradicts(&prompt, &words);
    let given = |is_valid: fn(&str) -> bool| Vec::from_iter(is_valid(&pattern).then(|| pattern.clone()));
    let terms = Terms { commands: given(is_command_pattern), paths: given(is_path_pattern), ..Terms::default() };
    let mut watches = Watch::all_of(ActId::of(Anchor::of(&["rule"]), &[]), &words, &terms, Some("/shop"));

    let runs = ToolCall { effect: ToolEffect::Runs, command: Some(script.clone()), ..ToolCall::default() };
    let writes = ToolCall { effect: ToolEffect::Writes, paths: vec![script], ..ToolCall::default() };
    let result = Event::Result(ToolResult { exit_status: Some(0), ..ToolResult::default() });
    let mut turns = vec![turn(0, Origin::Assistant, &reply), turn(1, Origin::Person, &prompt)];
    for call in [runs, writes] {
        turns.push(Turn { events: vec![Event::Call(call)], ..turn(turns.len(), Origin::Assistant, "") });
        turns.push(Turn { events: vec![result.clone()], ..turn(turns.len(), Origin::External, "") });
    }
    let breaches: Vec<_> = turns.iter().flat_map(|turn| Watch::follow(&mut watches, turn)).collect();
    assert!(breaches.iter().all(|(watch, breach)| *watch < watches.len() && !breach.act(&words).text.is_empty()));
    !breaches.is_empty()
}
