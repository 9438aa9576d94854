//! Runs the checks that the person gave on this machine, and records how they went.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, Instant};

use owed_engine::{Command, Engine, Result, merge};
use owed_ledger::{Act, ActId, Conversation, Intent, Item, ItemCheck, ItemId, Link, Reason, SaidAt, Via};
use owed_process::{End, Limits};
use owed_store::{Held, Select};
use owed_transcripts::text::output_end;
use serde::Serialize;

/// Hosts end our hook after 15 seconds.
const STOP_TIME: Duration = Duration::from_secs(10);
const WATCH_TIME: Duration = Duration::from_secs(600);
const OUTPUT_BYTES_MAX: u64 = 16 << 20;
/// A check rests this many times as long as it ran, so that a slow one does not keep the machine busy.
const REST_FACTOR: u32 = 20;

#[derive(Debug, Serialize)]
pub struct CheckRun {
    pub item: ItemId,
    pub command: String,
    pub passed: bool,
    /// How it failed.
    pub failure: Option<String>,
}

/// For `owed watch`. It remembers when each check may run again.
#[derive(Debug, Default)]
pub struct Checker {
    rests_until: HashMap<ActId, Instant>,
}

impl Checker {
    pub fn run_due(&mut self, engine: &Engine) -> Result<Vec<CheckRun>> {
        let mut runs = Vec::new();
        for held in checked(engine, Select::Unfiled)? {
            let (Some(check), started) = (&held.value.check, Instant::now()) else { continue };
            if self.rests_until.get(&check.act).is_none_or(|&until| until <= started) {
                runs.extend(run_and_record(engine, &held, WATCH_TIME)?);
                self.rests_until.insert(check.act, Instant::now() + started.elapsed() * REST_FACTOR);
            }
        }
        Ok(runs)
    }
}

/// Runs the conversation's checks in the time that a hook has. One that proved too slow is left to `owed watch`.
pub(crate) fn check_at_stop(engine: &Engine, conversation: &Conversation) -> Result<()> {
    let started = Instant::now();
    for held in checked(engine, Select::In(&conversation.id))? {
        let since_given = held.value.evidence.iter().rev().take_while(|evidence| evidence.intent != Intent::Expect);
        let is_slow = since_given.into_iter().any(|evidence| evidence.link.reason == Reason::CheckTooSlow);
        if let Some(time) = STOP_TIME.checked_sub(started.elapsed()).filter(|_| !is_slow) {
            run_and_record(engine, &held, time)?;
        }
    }
    Ok(())
}

/// The open items with a check, newest first, so that a part comes before its whole.
fn checked(engine: &Engine, select: Select<'_>) -> Result<Vec<Held<Item>>> {
    let mut items = merge::items(engine.store().items_worth_raising(select)?);
    items.retain(|held| held.value.is_open() && held.value.check.is_some());
    items.sort_by_key(|held| std::cmp::Reverse(held.value.rank));
    Ok(items)
}

/// Where the conversation's checks run. A folder that another machine named is not trusted to be the same here.
pub(super) fn folder(engine: &Engine, conversation: &Conversation) -> Result<Option<PathBuf>> {
    let folder = conversation.folder.as_ref().map(PathBuf::from).filter(|it| it.is_absolute() && it.is_dir());
    Ok(if engine.is_first_hand(&conversation.id)? { folder } else { None })
}

fn was_given_here(engine: &Engine, conversation: &Conversation, check: &ItemCheck) -> Result<bool> {
    let commands = engine.store().records::<Command>(&conversation.id)?;
    let mut acts = commands.iter().filter(|stored| stored.is_local).flat_map(|stored| &stored.record.entry.acts);
    Ok(acts.any(|act| {
        act.id == check.act
            && act.text == check.command
            && act.links.iter().any(|it| it.reason == Reason::ExpectCommand)
    }))
}

fn run_and_record(engine: &Engine, held: &Held<Item>, time: Duration) -> Result<Option<CheckRun>> {
    let Held { value: item, conversation, last_at } = held;
    let (Some(check), Some(folder)) = (&item.check, folder(engine, conversation)?) else { return Ok(None) };
    let has_open_part =
        engine.items_in(&conversation.id)?.iter().any(|part| part.parent == Some(item.id) && part.is_open());
    if has_open_part || !was_given_here(engine, conversation, check)? {
        return Ok(None);
    }
    let (reason, words) = run(&check.command, &folder, time)
        .unwrap_or_else(|error| (Reason::CheckFailed, format!("it could not be started: {error}")));
    let passed = reason == Reason::CheckPassed;
    if passed || !has_failed_since(item, *last_at, &reason) {
        let (id, intent) = (engine.new_id(&check.command), if passed { Intent::Fulfil } else { Intent::Qualify });
        let act = Act::new(id, intent, Via::Tool, &words).linked(Link::manual(item.id, reason));
        let command = Command::by_owed(id, "check", vec![act]);
        engine.amend_one(&conversation.id, |book| {
            // The person may have changed the check while it ran.
            let now = engine.items_in(&conversation.id)?.into_iter().find(|now| now.id == item.id);
            let is_current = now.and_then(|now| now.check).is_some_and(|now| now.act == check.act);
            if is_current { book.command(command.clone()) } else { Ok(()) }
        })?;
    }
    Ok(Some(CheckRun { item: item.id, command: check.command.clone(), passed, failure: (!passed).then_some(words) }))
}

/// One failure is recorded for each time that the conversation moves on, so a check that fails all night adds nothing.
fn has_failed_since(item: &Item, last_at: SaidAt, reason: &Reason) -> bool {
    let mut since_given = item.evidence.iter().rev().take_while(|evidence| evidence.intent != Intent::Expect);
    since_given.any(|evidence| evidence.link.reason == *reason && evidence.at.said >= last_at)
}

fn run(line: &str, folder: &Path, time: Duration) -> io::Result<(Reason, String)> {
    let mut output = tempfile::tempfile()?;
    let mut command = owed_process::shell(line);
    command.current_dir(folder);
    command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output.try_clone()?);
    let limits = Limits { time, outputs: &[&output], output_bytes: OUTPUT_BYTES_MAX, is_cancelled: &|| false };
    let (reason, ending) = match owed_process::run_tethered(command, &limits)? {
        End::Exited(status) if status.success() => return Ok((Reason::CheckPassed, line.to_owned())),
        End::Exited(status) => {
            (Reason::CheckFailed, status.code().map_or("killed".to_owned(), |code| format!("exit status {code}")))
        }
        End::Flooded => (Reason::CheckFailed, "it printed too much".to_owned()),
        End::TimedOut | End::Cancelled => {
            (Reason::CheckTooSlow, format!("no result after {} seconds", time.as_secs_f32().round()))
        }
    };
    let end = end_of(&mut output)?;
    Ok((reason, if end.is_empty() { ending } else { format!("{ending}: {end}") }))
}

fn end_of(output: &mut File) -> io::Result<String> {
    let mut bytes = Vec::new();
    output.rewind()?;
    output.take(2 * OUTPUT_BYTES_MAX).read_to_end(&mut bytes)?;
    Ok(output_end(&String::from_utf8_lossy(&bytes)))
}
