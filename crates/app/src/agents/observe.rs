//! Gathers what is known of a conversation's agent, from the store, the hosts' files and the processes.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;
use owed_engine::{Engine, Result, SavedActivity};
use owed_hosts::{Open, Signal};
use owed_ledger::{AsOf, Attendance, Conversation, ConversationId, Format, Phase, SaidAt};
use owed_process::Process;
use owed_store::Head;

use super::condition::{Condition, Facts, KnownFrom, Life};
use super::presence::{self, Presence};
use crate::environment::with_variables;
use crate::settings::AgentContext;

/// How much later than its conversation's opening a process may seem to have started.
const START_SLACK_SECONDS: i64 = 30;
const COMMAND_WORDS_COMPARED: usize = 4;

pub(crate) struct Observer<'a> {
    engine: &'a Engine,
    context: &'a AgentContext,
    /// Each host's files are read once.
    open: HashMap<Format, Option<Vec<Open>>>,
}

pub(crate) struct Observed {
    pub(crate) conversation: Conversation,
    pub(crate) saved: SavedActivity,
    /// `None` if no hook has fired for it.
    pub(crate) presence: Option<Presence>,
    pub(crate) process: Option<Process>,
    pub(crate) life: Life,
    /// The host's files show which conversations are open, and this one is not among them.
    pub(crate) is_absent: bool,
    /// It was left in the middle of its work, and another conversation goes on from it.
    pub(super) is_forked: bool,
    pub(crate) condition: Condition,
    pub(crate) since: SaidAt,
    pub(crate) known_from: KnownFrom,
}

pub(crate) fn observe(engine: &Engine, context: &AgentContext, conversation: &Conversation) -> Result<Observed> {
    Observer::new(engine, context).observe(conversation)
}

impl<'a> Observer<'a> {
    pub(crate) fn new(engine: &'a Engine, context: &'a AgentContext) -> Self {
        Self { engine, context, open: HashMap::new() }
    }

    /// The stored conversations that the hosts' files show to be open.
    pub(crate) fn open_heads(&mut self) -> Result<Vec<Head>> {
        let mut ids = BTreeSet::new();
        for host in owed_hosts::HOSTS {
            ids.extend(self.open_of(host.format).into_iter().flatten().map(|open| open.conversation.clone()));
        }
        ids.iter().filter_map(|id| self.engine.store().head(id).transpose()).map(|head| Ok(head?)).collect()
    }

    pub(crate) fn observe(&mut self, conversation: &Conversation) -> Result<Observed> {
        let (saved, presence) =
            (self.engine.activity(&conversation.id)?, presence::load(self.engine, &conversation.id)?);
        let (activity, listed) = (&saved.activity, self.open_in(conversation));
        let open = listed.clone().flatten();
        let by_hook = presence.as_ref().and_then(|presence| presence.process);
        let process = open.as_ref().and_then(running).or(by_hook.filter(|process| process.is_running()));
        let life = match process {
            Some(_) => Life::Running,
            None if open.is_some() || by_hook.is_some() => Life::Gone,
            None => Life::Unknown,
        };
        let hooks = presence.as_ref().map(|presence| presence.signal.clone());
        let mut signal = latest(hooks, open.and_then(|open| open.status));
        if let (Some((Signal::Blocked { .. }, at)), Some(process)) = (&signal, process)
            && activity.pending.iter().any(|call| runs_command(process, *at, &call.words))
        {
            signal = Some((Signal::Working, *at));
        }
        // Only an agent that is at work can be waiting for a subagent.
        let is_at_work =
            activity.phase == Phase::Working || matches!(signal, Some((Signal::Working | Signal::Blocked { .. }, _)));
        let children = if is_at_work { self.engine.store().children_of(&conversation.id)? } else { Vec::new() };
        let (subagents, forks): (Vec<_>, Vec<_>) =
            children.iter().partition(|it| it.conversation.spawned_by().is_some());
        let facts = Facts {
            activity,
            signal: signal.as_ref(),
            life,
            last_sign: subagents.iter().map(|head| head.last_at).fold(activity.moved, SaidAt::max),
            is_headless: conversation.attendance == Attendance::Headless,
            now: self.engine.said_now(),
            stalled_after: self.context.settings.stalled_after.duration(),
        };
        let (condition, since) = match facts.condition() {
            // A copy or an export ends where it was made, which says nothing of its agent.
            (Condition::Stalled, since) if !owed_hosts::keeps_pace(conversation.format) => (Condition::Idle, since),
            known => known,
        };
        let known_from =
            if signal.is_some() || life != Life::Unknown { KnownFrom::Host } else { KnownFrom::Transcript };
        let (conversation, is_absent) = (conversation.clone(), listed == Some(None));
        let is_forked = !forks.is_empty();
        Ok(Observed {
            conversation,
            saved,
            presence,
            process,
            life,
            is_absent,
            is_forked,
            condition,
            since,
            known_from,
        })
    }

    /// The outer `None` means that the host's files cannot tell.
    fn open_in(&mut self, conversation: &Conversation) -> Option<Option<Open>> {
        let all = self.open_of(conversation.format)?;
        // A crash leaves its entry behind, beside that of the process which resumed the conversation.
        let own = all.iter().filter(|open| open.conversation == conversation.id);
        Some(own.max_by_key(|open| open.opened).cloned())
    }

    fn open_of(&mut self, format: Format) -> Option<&Vec<Open>> {
        let read = || {
            let live = owed_hosts::host(format)?.live.as_ref()?;
            with_variables(self.context.home.as_deref()?, live.open_conversations)
        };
        self.open.entry(format).or_insert_with(read).as_ref()
    }
}

impl Observed {
    /// Whether it is certain that no process has the conversation open.
    pub(crate) fn is_closed(&self) -> bool {
        self.condition == Condition::Ended || self.life == Life::Gone || (self.is_absent && self.life != Life::Running)
    }
}

pub(crate) fn last_prompt_at(engine: &Engine, conversation: &ConversationId) -> Result<SaidAt> {
    let entries = engine.history(conversation, AsOf::LATEST).each_entry()?;
    let mut prompts = entries.filter_ok(|entry| entry.origin.is_prompt());
    prompts.try_fold(SaidAt::default(), |_, prompt| prompt.map(|it| it.said.at_latest(it.recorded)))
}

fn running(open: &Open) -> Option<Process> {
    let is_same = |process: &Process| {
        open.opened.is_none_or(|opened| process.started.cast_signed() <= opened.0 / 1_000_000 + START_SLACK_SECONDS)
    };
    Process::with_id(open.process).filter(is_same)
}

/// Where both tell of a prompt, the hook is the one that names the call.
fn latest(hooks: Option<(Signal, SaidAt)>, file: Option<(Signal, SaidAt)>) -> Option<(Signal, SaidAt)> {
    match (&hooks, &file) {
        (Some((Signal::Blocked { .. }, _)), Some((Signal::Blocked { .. }, _)))
        | (Some((Signal::Failed(_) | Signal::Interrupted | Signal::Ended, _)), Some((Signal::Idle, _))) => hooks,
        _ => hooks.into_iter().chain(file).max_by_key(|&(_, at)| at),
    }
}

/// No host signals an approval, but the command then starts.
fn runs_command(host: Process, asked: SaidAt, command: &str) -> bool {
    host.has_started((asked.0 / 1_000_000).cast_unsigned(), |line| is_line_of(command, line))
}

/// Whether a process with this command line runs the command. Hosts quote it in their own ways, so words are compared.
fn is_line_of(command: &str, line: &str) -> bool {
    fn words(text: &str) -> impl Iterator<Item = &str> {
        text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
    }
    let first: Vec<_> = words(command).take(COMMAND_WORDS_COMPARED).collect();
    // A shell turns into the last program of a list, whose line lacks what came before it and the variables it is given.
    let last = command.rsplit("&&").flat_map(|part| part.rsplit([';', '\n'])).find(|part| !part.trim().is_empty());
    let last = last.unwrap_or_default().split_whitespace().skip_while(|word| word.contains('='));
    let last: Vec<_> = last.flat_map(words).collect();
    (!first.is_empty() && first.iter().all(|word| line.contains(word)))
        || (!last.is_empty() && words(line).collect::<Vec<_>>().ends_with(&last))
}

#[cfg(test)]
mod tests {
    use super::is_line_of;

    #[test]
    fn a_command_is_known_by_its_shell_or_by_the_program_that_the_shell_became() {
        let command = "cd shop && CI=1 cargo test --workspace";
        assert!(is_line_of(command, &format!("/bin/bash -c eval '{command}' < /dev/null")));
        assert!(is_line_of(command, "/usr/local/bin/cargo test --workspace"));
        assert!(!is_line_of(command, "cargo check --workspace"));
        assert!(!is_line_of("make || true", "sh -c owed hook codex 2>/dev/null || true"));
    }
}
