//! A hook never harms the conversation: whatever goes wrong, it ends soon, with status 0 and nothing that blocks.

use std::path::Path;
use std::process::{self, ExitCode};
use std::sync::LazyLock;
use std::time::Duration;
use std::{env, io, panic, thread};

use clap::ValueEnum;
use clap::builder::PossibleValue;
use jiff::Timestamp;
use owed_app::hook::{self, Fault, Fired, Trace};
use owed_app::settings;
use owed_engine::Engine;
use owed_hosts::Host;
use owed_hosts::hook::Hooks;

use crate::context::Context;
use crate::failure::Failure;
use crate::output;

/// A first reading of a huge transcript that is cut short here carries on at the next hook.
const DEADLINE: Duration = Duration::from_secs(5);

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    host: HookedHost,
}

/// A host that has hooks, as an argument.
#[derive(Debug, Clone, Copy)]
pub(super) struct HookedHost {
    pub(super) host: &'static Host,
    hooks: &'static Hooks,
}

impl ValueEnum for HookedHost {
    fn value_variants<'a>() -> &'a [Self] {
        static ALL: LazyLock<Vec<HookedHost>> =
            LazyLock::new(|| owed_hosts::with_hooks().map(|(host, hooks)| HookedHost { host, hooks }).collect());
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.host.format.name()).aliases(self.host.aliases))
    }
}

pub(crate) fn run(args: Result<Args, clap::Error>, context: &Context) -> ExitCode {
    let (Ok(store), None) = (context.store_path(), env::var_os(hook::INTERNAL_VARIABLE)) else {
        return ExitCode::SUCCESS;
    };
    let host = args.as_ref().map_or(Fault::UNKNOWN_HOST, |args| args.host.host.format.name());
    let log = Log { trace: Trace::beside(&store), host };
    end_on_panic_or_hang(&log);
    match args.map_err(wrong_usage).and_then(|args| answer(args.host, &store)) {
        Ok(event) => log.fired(event),
        Err(failure) => log.fault(failure),
    }
    ExitCode::SUCCESS
}

/// Faults go here and not to standard error, which a host may take for the hook's reply. If even this fails,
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
fn answer(HookedHost { host, hooks }: HookedHost, store: &Path) -> Result<String, Failure> {
    let payload = hooks.read(io::stdin()).map_err(|error| Failure::new(error.to_string(), error.hint()))?;
    let engine = Engine::open(store, hook::PATIENCE)?.with_scope(settings::scope_of_process()?);
    let reply = hook::respond(&engine, host.format, &payload, env::var_os(hook::RUN_VARIABLE).is_some())?;
    if let Some(json) = (hooks.reply)(&reply, &payload.hook_event_name) {
        output::json(&json)?;
    }
    engine.close_in_haste()?;
    Ok(payload.hook_event_name)
}
