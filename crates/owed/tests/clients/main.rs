//! The real agent clients, set up by `owed setup` and talking to a scripted model. `.ci/clients` runs these.

#![cfg(target_os = "linux")]
#![expect(clippy::unwrap_used, reason = "the helpers of tests should panic too")]

mod agents;
mod client;
#[path = "../cli/harness.rs"]
#[expect(dead_code, reason = "shared with the other test binary, which uses the rest")]
mod harness;
mod hooks;
mod model;
mod plans;
mod rules;
#[path = "../cli/served.rs"]
#[expect(dead_code, reason = "shared with the other test binary, which uses the rest")]
mod served;
mod terminal;
mod tools;
mod vet;
mod wire;

use std::thread;
use std::time::{Duration, Instant};

/// Only a failing test waits this long, so it can be generous to a loaded machine.
const PATIENCE: Duration = Duration::from_secs(120);

/// Polls until `probe` has something, or patience runs out.
fn eventually<T>(mut probe: impl FnMut() -> Option<T>) -> Option<T> {
    let deadline = Instant::now() + PATIENCE;
    loop {
        let found = probe();
        if found.is_some() || Instant::now() > deadline {
            return found;
        }
        thread::sleep(Duration::from_millis(40));
    }
}

/// Makes a test of each scenario, a function that takes a `Host`, for every host.
macro_rules! for_every_host {
    ($($scenario:ident),* $(,)?) => {$(
        crate::for_hosts!($scenario: claude_code ClaudeCode, codex Codex, gemini_cli GeminiCli);
    )*};
}

/// Makes a test of one scenario for each of these hosts.
macro_rules! for_hosts {
    ($scenario:ident: $($name:ident $host:ident),*) => {
        mod $scenario {$(
            #[test]
            #[ignore = "needs OWED_CLIENTS"]
            fn $name() {
                super::$scenario(crate::client::Host::$host);
            }
        )*}
    };
}
use {for_every_host, for_hosts};
