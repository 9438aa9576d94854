//! What a run records. These are stored for good, so a field may be added with a default, and none renamed.

use derive_more::Display;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
pub enum Event {
    /// A runner took up the plan, for the first time or again.
    Started,
    /// The person asked for this many jobs, in place of the plan's.
    Jobs {
        count: usize,
    },
    /// An interrupted stretch had left this work.
    Salvaged {
        commit: String,
        #[serde(default)]
        job: usize,
    },
    /// The closing checks begin, in a fresh checkout.
    Closing,
    Kept(KeptFiles),
    Strays {
        strays: Vec<Stray>,
    },
    Checked {
        command: String,
        commit: String,
        ran: CommandResult,
    },
    Began {
        unit: String,
        attempt: usize,
        /// Whose worktree it is in. Job 0 has the one with the branch.
        #[serde(default)]
        job: usize,
        /// The commit that it starts from. Without one, that is the branch's latest.
        #[serde(default)]
        base: Option<String>,
    },
    /// The agent has ended, and its work waits to be brought onto the branch.
    Returned(Stretch),
    /// What became of a stretch.
    Worked(Stretch),
    /// The run waits for a usage limit to end.
    Waiting {
        until: Timestamp,
        milliseconds: u64,
    },
    /// The run stopped at a usage limit that it could not wait out.
    LimitReached,
    Finished,
    Cancelled,
    SetupFailed {
        ran: CommandResult,
    },
    /// The person answered the ask with this key.
    Answered {
        ask: String,
        agrees: bool,
        words: String,
        /// The unit that is to run again, with the words as feedback.
        #[serde(default)]
        sends_back: Option<String>,
    },
    /// The person answered a question with words alone.
    Replied {
        ask: String,
        words: String,
    },
    /// The person wants the unit tried again.
    SentBack {
        unit: String,
        words: String,
    },
    Landed(Landing),
}

/// Where the person put the run's work.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Landing {
    pub branch: String,
    pub commit: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct UsageLimit {
    /// In the agent's words.
    pub message: String,
    pub resets_at: Option<Timestamp>,
}

/// One run of a command.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct CommandResult {
    pub ending: Ending,
    /// The end of what it printed, redacted.
    pub output: String,
    pub milliseconds: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(tag = "kind", content = "status", rename_all = "kebab-case")]
pub enum Ending {
    #[display("exited with {_0}")]
    Exited(i32),
    #[display("was killed")]
    Killed,
    #[display("ran out of time")]
    TimedOut,
    #[display("printed too much")]
    Flooded,
}

/// One attempt of the agent at one unit.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stretch {
    pub unit: String,
    pub agent: CommandResult,
    /// What the agent needs the person to decide.
    pub question: Option<String>,
    pub change: Option<Change>,
    pub set_aside: Option<SetAside>,
    /// The limit that ended it.
    #[serde(default)]
    pub usage_limit: Option<UsageLimit>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    pub commit: String,
    /// Git's count of files and lines.
    pub summary: String,
    /// The start of the diff, redacted. The commit has all of it.
    pub diff: String,
}

/// Work that no commit could hold, moved out of the worktree.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeptFiles {
    pub folder: String,
    /// The first few paths that were moved, relative to `folder`.
    pub paths: Vec<String>,
}

/// A process that outlived the command that started it, or was found in the worktree.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stray {
    pub id: u32,
    pub name: String,
    pub ended: bool,
}

/// Why a stretch's work was kept off the branch.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(tag = "reason", rename_all = "kebab-case")]
pub enum SetAside {
    #[display("it changed pinned files, which voids any pass: {}", files.join(", "))]
    ChangedPinned { files: Vec<String> },
    #[display("it changed files that it may not edit: {}", files.join(", "))]
    BeyondAuthority { files: Vec<String> },
    #[display("it broke \"{condition}\": `{command}` {}", ran.ending)]
    BrokeInvariant { condition: String, command: String, ran: CommandResult },
    #[display("it conflicts with work that reached the branch meanwhile: {}", files.join(", "))]
    Conflict { files: Vec<String> },
}

impl CommandResult {
    pub fn succeeded(&self) -> bool {
        self.ending == Ending::Exited(0)
    }
}

impl Stretch {
    /// The agent failed before it did anything, as when it is not signed in.
    pub(crate) fn is_misfire(&self) -> bool {
        matches!(self.agent.ending, Ending::Exited(1..)) && self.change.is_none()
    }
}
