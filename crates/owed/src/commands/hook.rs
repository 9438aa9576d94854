//! A hook never harms the conversation: whatever goes wrong, it ends soon, with status 0 and nothing that blocks.

use std::path::Path;
use std::process::{self, ExitCode};
use std::time::Duration;
use std::{env, io, panic, thread};

use clap::ValueEnum;
use jiff::Timestamp;
use owed_app::hook::{self, Fault, Fired, Payload, Trace};
use owed_app::settings;
use owed_engine::Engine;
use owed_ledger::Format;

use crate::context::Context;
use crate::failure::Failure;
use crate::output;

/// A first reading of a huge transcript that is cut short here carries on at the next hook.
const DEADLINE: Duration = Duration::from_secs(5);

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    host: Host,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
pub(super) enum Host {
    #[value(alias = "claude")]
    ClaudeCode,
    Codex,
    #[value(alias = "gemini")]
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
    let log = Log { trace: Trace::beside(&store), host: host.map_or(Fault::UNKNOWN_HOST, Format::name) };
    end_on_panic_or_hang(&log);
    match args.map_err(wrong_usage).and_then(|args| answer(args.host.format(), &store)) {
        Ok(event) => log.fired(event),
        Err(failure) => log.fault(failure),
    }
    ExitCode::SUCCESS
}

/// Faults go here and not to standard error, which Gemini CLI would take for the hook's reply. If even this fails,
/// there is nobody left to tell.
#[derive(Clone)]
struct Log {
    trace: Trace,
    host: &'static str,
}

impl Log {
    fn fired(&self, event: String) {
        let _ = self.trace.note_fired(&Fired { host: self.host.to_owned(), event, at: Timestamp::now() });
    }

    fn fault(&self, Failure { message, hint }: Failure) {
        let _ =
            self.trace.note_fault(&Fault { host: self.host.to_owned(), error: message, hint, at: Timestamp::now() });
    }

    fn give_up(&self, failure: Failure) -> ! {
        self.fault(failure);
        process::exit(0)
    }
}

fn end_on_panic_or_hang(log: &Log) {
    let (on_panic, on_hang) = (log.clone(), log.clone());
    panic::set_hook(Box::new(move |panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        on_panic.give_up(Failure::new(format!("owed crashed at {place}"), "please report this"))
    }));
    thread::spawn(move || {
        thread::sleep(DEADLINE);
        on_hang
            .give_up(Failure::new("the hook ran out of time", "run `owed sync` once, so that hooks have less to read"))
    });
}

fn wrong_usage(error: clap::Error) -> Failure {
    let error = error.to_string();
    let cause = error.lines().next().unwrap_or_default().trim_start_matches("error: ");
    Failure::new(format!("the hook's command line is wrong: {cause}"), "run `owed setup` again")
}

/// Returns the event's name.
fn answer(host: Format, store: &Path) -> Result<String, Failure> {
    let payload = Payload::read(io::stdin())?;
    let engine = Engine::open(store, hook::PATIENCE)?.with_scope(settings::scope_of_process()?);
    let reply = hook::respond(&engine, host, &payload, env::var_os(hook::RUN_VARIABLE).is_some())?;
    if let Some(json) = reply.to_json(host, &payload.hook_event_name) {
        output::json(&json)?;
    }
    engine.close_in_haste()?;
    Ok(payload.hook_event_name)
}
