//! A hook never harms the conversation: whatever goes wrong, it ends soon, with status 0 and nothing that blocks.

use std::io::{self, Read};
use std::path::Path;
use std::process::ExitCode;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, panic, thread};

use clap::ValueEnum;
use jiff::Timestamp;
use owed_app::hook::{self, Fault, Fired, Payload, Trace};
use owed_app::{App, Scope};
use owed_ledger::Format;
use serde_json::Value;

use crate::context::Context;
use crate::failure::Failure;
use crate::output;

/// A first reading of a huge transcript that is cut short here carries on at the next hook.
const DEADLINE: Duration = Duration::from_secs(5);
const PAYLOAD_BYTES_MAX: u64 = 32 << 20;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    host: Host,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
pub(super) enum Host {
    ClaudeCode,
    Codex,
    GeminiCli,
}

impl Host {
    pub(super) fn format(self) -> Format {
        match self {
            Self::ClaudeCode => Format::ClaudeCode,
            Self::Codex => Format::Codex,
            Self::GeminiCli => Format::GeminiCli,
        }
    }
}

pub(crate) fn run(args: Result<Args, clap::Error>, context: &Context) -> ExitCode {
    let (Ok(store), None) = (context.store_path(), env::var_os(hook::INTERNAL_VARIABLE)) else {
        return ExitCode::SUCCESS;
    };
    let host = args.as_ref().ok().map(|args| args.host.format());
    let answered = match (host, args) {
        (Some(host), _) => guarded(host, &store),
        (None, args) => {
            let error = args.err().map(|error| error.to_string()).unwrap_or_default();
            let cause = error.lines().next().unwrap_or_default().trim_start_matches("error: ");
            Err(Failure::new(format!("the hook's command line is wrong: {cause}"), "run `owed setup` again"))
        }
    };
    let (trace, at) = (Trace::beside(&store), Timestamp::now());
    let host = host.map_or("unknown", Format::name).to_owned();
    // If even these fail, there is nobody left to tell.
    let _ = match answered {
        Ok((event, reply)) => {
            reply.as_ref().map_or(Ok(()), output::json).and(trace.note_fired(&Fired { host, event, at }))
        }
        // Not on standard error, which Gemini CLI would take for the hook's reply.
        Err(Failure { message, hint }) => trace.note_fault(&Fault { host, error: message, hint, at }),
    };
    ExitCode::SUCCESS
}

/// Answers on another thread, so that neither a panic nor a hang can reach the host.
fn guarded(host: Format, store: &Path) -> Result<(String, Option<Value>), Failure> {
    let (sender, receiver) = mpsc::channel();
    let (panicked, store) = (sender.clone(), store.to_owned());
    panic::set_hook(Box::new(move |panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        let _ = panicked.send(Err(Failure::new(format!("owed crashed at {place}"), "please report this")));
    }));
    thread::Builder::new().spawn(move || sender.send(answer(host, &store)))?;
    receiver.recv_timeout(DEADLINE).unwrap_or_else(|_: RecvTimeoutError| {
        Err(Failure::new("the hook ran out of time", "run `owed sync` once, so that hooks have less to read"))
    })
}

fn answer(host: Format, store: &Path) -> Result<(String, Option<Value>), Failure> {
    let mut input = Vec::new();
    let read = io::stdin().take(PAYLOAD_BYTES_MAX).read_to_end(&mut input);
    read.map_err(|error| Failure::new(format!("cannot read the payload: {error}"), "run `owed setup` again"))?;
    let payload = Payload::parse(&input)?;
    let app = App::open(store, hook::PATIENCE)?.with_scope(Scope::of_process()?);
    let reply = app.hook(host, &payload, env::var_os(hook::RUN_VARIABLE).is_some())?;
    let json = reply.to_json(host, &payload.hook_event_name);
    Ok((payload.hook_event_name, json))
}
