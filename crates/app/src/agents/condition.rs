//! Weighs the transcript, the host's signals and its process against each other. Pure.

use std::time::Duration;

use owed_hosts::Signal;
use owed_ledger::{Activity, Failure, Phase, SaidAt};
use serde::Serialize;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Condition {
    Working,
    /// At a permission prompt, for this call if it is known.
    AtPrompt(Option<String>),
    /// At a dialog, whose question is an item already.
    AtDialog(String),
    Failed(Failure),
    /// Its process went in the middle of the work.
    Died,
    Stalled,
    Idle,
    Interrupted,
    Ended,
}

/// What is known of the host's process.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Life {
    Running,
    Gone,
    Unknown,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum KnownFrom {
    Transcript,
    /// Hooks, the host's process, or its own files.
    Host,
}

pub(super) struct Facts<'a> {
    pub(super) activity: &'a Activity,
    /// The host's latest word, and its time.
    pub(super) signal: Option<&'a (Signal, SaidAt)>,
    pub(super) life: Life,
    /// When it or one of its subagents last moved.
    pub(super) last_sign: SaidAt,
    pub(super) is_headless: bool,
    pub(super) now: SaidAt,
    pub(super) stalled_after: Duration,
}

impl Facts<'_> {
    /// The condition, and when it began.
    pub(super) fn condition(&self) -> (Condition, SaidAt) {
        let (reported, since) = self.reported();
        let last_sign = self.last_sign.max(self.signal.map(|&(_, at)| at).unwrap_or_default());
        let silent_for = Duration::from_micros(self.now.0.saturating_sub(last_sign.0).try_into().unwrap_or(0));
        let runs_a_call = self.life == Life::Running && !self.activity.pending.is_empty();
        match reported {
            Condition::Working | Condition::AtPrompt(_) | Condition::AtDialog(_) if self.life == Life::Gone => {
                (Condition::Died, last_sign)
            }
            Condition::Idle | Condition::Interrupted if self.life == Life::Gone => (Condition::Ended, since),
            Condition::Working if last_sign.known().is_some() && silent_for >= self.stalled_after && !runs_a_call => {
                (Condition::Stalled, last_sign)
            }
            condition => (condition, since),
        }
    }

    /// By the signal, unless the conversation has moved on since.
    fn reported(&self) -> (Condition, SaidAt) {
        let Activity { phase, since, moved, .. } = self.activity;
        let at_dialog = self.activity.dialog().map(|dialog| (Condition::AtDialog(dialog.words.clone()), *moved));
        let by_transcript = match phase {
            Phase::Working => at_dialog.clone().unwrap_or((Condition::Working, *since)),
            // With hooks, a reply is over only once the stop has been signalled.
            Phase::Replied if matches!(self.signal, Some((Signal::Working, _))) => (Condition::Working, *since),
            Phase::Idle | Phase::Replied => (Condition::Idle, *moved),
            Phase::Failed(failure) => (Condition::Failed(failure.clone()), *since),
            Phase::Interrupted => (Condition::Interrupted, *since),
            Phase::Ended => (Condition::Ended, *since),
        };
        let Some((signal, at)) = self.signal else { return by_transcript };
        // A subagent that goes on shows that the prompt was approved. Nothing that it does undoes a stop.
        let overtaken_at = if matches!(signal, Signal::Blocked { .. }) { self.last_sign } else { *moved };
        let has_failed = matches!(phase, Phase::Failed(_));
        match signal {
            _ if *at < overtaken_at => by_transcript,
            // Hosts are idle after a failure, and a script's conversation ends by itself after one.
            Signal::Idle | Signal::Failed(_) if has_failed => by_transcript,
            Signal::Ended if has_failed && self.is_headless => by_transcript,
            Signal::Idle if matches!(phase, Phase::Idle | Phase::Interrupted) => by_transcript,
            Signal::Working if *phase == Phase::Working => by_transcript,
            Signal::Working => (Condition::Working, *at),
            Signal::Idle => (Condition::Idle, *at),
            Signal::Blocked { call } => at_dialog.unwrap_or((Condition::AtPrompt(call.clone()), *at)),
            Signal::Failed(failure) => (Condition::Failed(failure.clone()), *at),
            Signal::Interrupted => (Condition::Interrupted, *at),
            Signal::Ended => (Condition::Ended, *at),
        }
    }
}
