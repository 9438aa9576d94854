//! What hosts record as structure, in one vocabulary. `call` is the host's id that joins a request to its result.

use serde::{Deserialize, Serialize};

use crate::{SaidAt, TurnId, is_default};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Event {
    Call(ToolCall),
    Result(ToolResult),
    Commit(Commit),
    /// The agent put questions to the person in a dialog.
    Dialog {
        call: String,
        questions: Vec<Question>,
    },
    /// One answer for each question, in order; `None` where it was skipped or timed out.
    DialogClosed {
        call: String,
        answers: Vec<Option<String>>,
    },
    /// The agent put a plan up for approval.
    Plan {
        call: String,
        text: String,
    },
    /// A rejection's comment is the turn's text.
    PlanDecided {
        call: String,
        approved: bool,
    },
    /// A plan approved in an earlier conversation was carried into this one.
    PlanCarried {
        text: String,
    },
    /// The agent's whole task list, replacing the last.
    TaskList(Vec<Task>),
    /// One task was created or changed. Its text is empty where the host does not repeat it.
    Task(Task),
    /// The agent handed work to a subagent.
    HandedOff {
        call: String,
        agent: String,
        brief: String,
    },
    /// The subagent ended. Starting in the background is not an end.
    HandedBack {
        call: String,
        failed: bool,
    },
    /// Work that a call left running in the background ended.
    BackgroundEnded {
        call: String,
    },
    /// The person ran a slash command; its arguments are the turn's text.
    Command {
        name: String,
    },
    /// The person ran a shell command through the host.
    Shell {
        command: String,
    },
    /// The person refused a tool call; their comment is the turn's text.
    Refused {
        call: String,
    },
    /// The person typed this turn while the agent was busy, perhaps before seeing its latest words.
    Queued,
    Interrupted,
    /// The host replaced the agent's memory of the earlier turns with a summary.
    Compacted,
    /// The person undid the turn `from` and all that came between it and this one.
    Rewound {
        from: TurnId,
    },
    /// The transcript no longer holds the turns from position `from` on. No host records this; a sync finds it out.
    Cut {
        from: u32,
    },
    /// The host recorded that the agent stopped here. Older hosts never do.
    Stopped,
    /// The host gave up on the agent's turn. An error that it retries is none.
    Failed(Failure),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    pub kind: FailureKind,
    /// In the host's words, redacted.
    pub message: String,
    /// When a usage limit ends, where the host gives that apart from its words.
    #[serde(default, skip_serializing_if = "is_default")]
    pub resets_at: Option<SaidAt>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FailureKind {
    UsageLimit,
    Error,
}

/// The digest of a tool call.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolCall {
    pub call: String,
    pub name: String,
    pub effect: ToolEffect,
    #[serde(default, skip_serializing_if = "is_default")]
    pub paths: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub command: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub background: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub test_change: Option<TestChange>,
}

/// How an edit makes the tests easier to pass.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TestChange {
    Skipped,
    Deleted,
    Weakened,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ToolEffect {
    Reads,
    Writes,
    /// A shell command, which may do either.
    Runs,
    #[default]
    Other,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolResult {
    pub call: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub failed: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub exit_status: Option<i32>,
    /// The command goes on. Its end comes as another result, or as [`Event::BackgroundEnded`].
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_running: bool,
    /// The end of a command's output, after any earlier lines that report a result; or the end of an error.
    #[serde(default, skip_serializing_if = "is_default")]
    pub output: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Commit {
    pub sha: String,
    #[serde(default)]
    pub subject: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    pub text: String,
    pub options: Vec<Choice>,
    /// Several options may be chosen.
    #[serde(default, skip_serializing_if = "is_default")]
    pub multi_select: bool,
}

/// One option of an offer or of a dialog's question.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choice {
    /// What a reply would call it: "2" or "B".
    pub key: String,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Task {
    /// The host's id for the task, or its text where there is none.
    pub key: String,
    pub text: String,
    pub status: TaskStatus,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TaskStatus {
    Pending,
    Started,
    Done,
    Cancelled,
}
