//! A hook never harms the conversation: whatever goes wrong, it ends soon, with status 0 and nothing that
//! blocks. Only a rule of the person's stops a call.

use std::path::Path;
use std::process::{self, ExitCode, Stdio};
use std::sync::LazyLock;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;
use std::{env, io, panic, thread};

use clap::ValueEnum;
use clap::builder::PossibleValue;
use jiff::Timestamp;
use owed_app::agents::HookCaller;
use owed_app::deliver::{self, WaiterStart};
use owed_app::hook::{self, Fault, Fired, Trace};
use owed_app::letter::{self, Letter};
use owed_app::{rules, settings};
use owed_engine::Engine;
use owed_hosts::Host;
use owed_hosts::hook::{Error, Hooks, Payload};
use owed_ledger::ConversationId;

use crate::context::Context;
use crate::failure::Failure;
use crate::output;

/// A first reading of a huge transcript that is cut short here carries on at the next hook.
const DEADLINE: Duration = Duration::from_secs(5);
const WAKE_STATUS: u8 = 2;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    host: HookedHost,
    /// Wait for an answer from owed; then print it on standard error and exit with 2, which wakes the agent
    #[arg(long)]
    wait: bool,
    /// The second stage of --wait, which has read its payload
    #[arg(long, hide = true, value_name = "CONVERSATION")]
    wait_on: Option<String>,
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
    end_on_panic(&log);
    let ended = args.map_err(wrong_usage).and_then(|args| match args.wait_on {
        Some(conversation) => wait(args.host, &store, &ConversationId(conversation)),
        None if args.wait => start_waiting(args.host, &store, &log),
        None => {
            let _deadline = end_on_hang(&log);
            answer(args.host, &store, &log).map(|()| ExitCode::SUCCESS)
        }
    });
    ended.map_err(|failure| log.fault(failure)).unwrap_or(ExitCode::SUCCESS)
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

fn end_on_panic(log: &Log) {
    let log = log.clone();
    panic::set_hook(Box::new(move |panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        log.give_up(Failure::new(format!("owed crashed at {place}"), "please report this"))
    }));
}

/// The deadline holds until the result is dropped.
fn end_on_hang(log: &Log) -> Sender<()> {
    let (log, (guard, dropped)) = (log.clone(), mpsc::channel());
    thread::spawn(move || {
        if dropped.recv_timeout(DEADLINE) == Err(RecvTimeoutError::Timeout) {
            log.give_up(Failure::new(
                "the hook ran out of time",
                "run `owed sync` once, so that hooks have less to read",
            ))
        }
    });
    guard
}

fn wrong_usage(error: clap::Error) -> Failure {
    let error = error.to_string();
    let cause = error.lines().next().unwrap_or_default().trim_start_matches("error: ");
    Failure::new(format!("the hook's command line is wrong: {cause}"), "run `owed setup` again")
}

fn answer(HookedHost { host, hooks }: HookedHost, store: &Path, log: &Log) -> Result<(), Failure> {
    let Some(payload) = read(host, hooks)? else { return Ok(()) };
    let guarded = hooks.before_tool.as_ref().zip(payload.proposed.as_ref());
    if guarded.is_some_and(|(_, proposed)| !rules::may_forbid(store, proposed, payload.cwd.as_deref())) {
        return Ok(());
    }
    let engine = open(store)?;
    let (json, letters) = match guarded {
        Some((before_tool, proposed)) => {
            (hook::guard(&engine, (host.format, before_tool), &payload, proposed)?, Vec::new())
        }
        None => {
            let (reply, letters) = hook::respond(&engine, host.format, &payload, &HookCaller::of_process(host))?;
            ((hooks.reply)(&reply, &payload.hook_event_name), letters)
        }
    };
    let print = || json.iter().try_for_each(output::reply);
    let close = || engine.close_in_haste().map(|()| log.fired(payload.hook_event_name));
    // An objection must not wait for the disk, and a letter must be the last thing that happens.
    if letters.is_empty() {
        print()?;
        return Ok(close()?);
    }
    let closed = close();
    letter::send(letters, print)?;
    Ok(closed?)
}

/// `None` if another host runs the hook, as editors do with those that they find in this one's settings.
fn read(host: &Host, hooks: &Hooks) -> Result<Option<Payload>, Failure> {
    if owed_hosts::is_hook_borrowed(host.format, &|name| env::var_os(name).is_some()) {
        return Ok(None);
    }
    match hooks.read(io::stdin()) {
        Err(Error::Foreign) => Ok(None),
        read => read.map(Some).map_err(|error| Failure::new(error.to_string(), error.hint())),
    }
}

fn open(store: &Path) -> Result<Engine, Failure> {
    let opened = Engine::open(store, hook::PATIENCE);
    if opened.as_ref().is_err_and(owed_engine::Error::is_outdated_store) {
        start_migration(store).ok();
    }
    Ok(opened?.with_scope(settings::scope_of_process()?))
}

/// Any command migrates the store. This one outlives the hook, and holds none of the host's pipes.
fn start_migration(store: &Path) -> io::Result<()> {
    let mut command = process::Command::new(env::current_exe()?);
    command.args(["status", "--no-sync", "--store"]).arg(store);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(drop)
}

fn start_waiting(hooked: HookedHost, store: &Path, log: &Log) -> Result<ExitCode, Failure> {
    let deadline = end_on_hang(log);
    let Some(payload) = read(hooked.host, hooked.hooks)? else { return Ok(ExitCode::SUCCESS) };
    let engine = open(store)?;
    let start = hook::start_waiter(&engine, hooked.host.format, &payload, &HookCaller::of_process(hooked.host))?;
    // A claimed answer must be printed whatever becomes of the store.
    let _ = engine.close_in_haste();
    drop(deadline);
    match start {
        WaiterStart::Leave => Ok(ExitCode::SUCCESS),
        WaiterStart::Wake(letter) => wake_with(letter),
        WaiterStart::Wait => {
            shed_memory(hooked, store, &payload.session_id);
            wait(hooked, store, &payload.session_id)
        }
    }
}

/// Reading the transcript took memory that a hook must not hold for days, so the program starts afresh in this process.
/// It returns only if that fails.
#[cfg(unix)]
fn shed_memory(hooked: HookedHost, store: &Path, conversation: &ConversationId) {
    let Ok(program) = env::current_exe() else { return };
    let mut command = process::Command::new(program);
    command
        .args(["hook", hooked.host.format.name(), "--wait", &format!("--wait-on={conversation}"), "--store"])
        .arg(store);
    let _ = std::os::unix::process::CommandExt::exec(command.env("MIMALLOC_ALLOW_THP", "0"));
}

#[cfg(not(unix))]
fn shed_memory(_: HookedHost, _: &Path, _: &ConversationId) {}

fn wait(hooked: HookedHost, store: &Path, conversation: &ConversationId) -> Result<ExitCode, Failure> {
    deliver::wait(store, conversation, &HookCaller::of_process(hooked.host)).map_or(Ok(ExitCode::SUCCESS), wake_with)
}

fn wake_with(letter: Letter) -> Result<ExitCode, Failure> {
    let message = letter.message().to_owned();
    letter::send(vec![letter], || output::wake_message(&message))?;
    Ok(ExitCode::from(WAKE_STATUS))
}
