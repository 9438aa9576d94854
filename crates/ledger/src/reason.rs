//! Why an act is linked to an item.

use std::fmt;

use serde::{Deserialize, Serialize};

macro_rules! reasons {
    ($($variant:ident $words:literal,)*) => {
        /// Stored by name, and shown in words.
        #[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        pub enum Reason {
            $($variant,)*
            /// The words that an earlier release stored, or a name that only a later one knows.
            #[serde(untagged)]
            Worded(String),
        }

        impl fmt::Display for Reason {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(match self {
                    $(Self::$variant => $words,)*
                    Self::Worded(words) => words,
                })
            }
        }
    };
}

reasons! {
    Pointer "the reply points at it",
    Bracket "the reply quotes it",
    PlainAnswer "a plain answer right after the question",

    DialogAnswered "it was answered in the dialog",
    PlanApproved "the plan was approved",
    PlanRejected "the plan was rejected",
    NewerPlan "a newer plan took its place",
    SubagentStopped "you stopped the subagent",
    SubagentReported "the subagent reported back",
    SubagentGaveUp "the subagent gave up",
    ParentMovedOn "the agent moved on without the subagent",
    CallRefused "you refused the call",
    Rewound "the conversation was rewound to before it",
    TaskDone "the task was marked done",
    TaskCancelled "the task was cancelled",
    TaskDropped "it was dropped from the task list",
    TasksChanged "the task list changed",
    NoLongerStuck "the agent is no longer stuck there",
    CommitFollowed "a commit right after it was accepted",

    ByNumber "the reply has the question's number",
    NamesOption "it names an option",
    OpensWithChoice "the reply opens with a choice",
    TakesStance "the reply opens with a yes, a no or a not now",
    RanCommand "you ran a command for it",
    SharesWords "the reply takes up the question's words",
    SaysHowItWent "you said how it went",
    HandsOver "you pasted or named something right after it",
    ReadsAsAnswer "the reply reads like an answer to it",
    AskedBack "you asked back",
    MayAnswer "the reply may bear on it",
    CalledOff "you called it off in its own words",
    CalledOffLatest "you called off your latest request",
    RuleReplaced "a newer rule says otherwise",
    PutToPerson "the call was put to you before it ran",

    AgentReplied "the agent replied to it",
    AgentDeclined "the agent said no",
    ReportedBack "the agent worked on it and reported back",
    SaidFixed "the agent said that it is fixed",
    CommitNamesIt "a commit names the same thing",
    CallDidIt "a command has since done it",
    PassedOver "the agent's words and calls never came to it",
    AnsweredItself "the agent gave itself the answer",
    DidItUnasked "the agent did the work that it had asked about",

    SaidAgain "it was said again",
    FollowedUp "a newer question took its place",
    Covered "later work covered it",
    LikelyAnswered "a reply may well have answered it",
    WorkStopped "you stopped the work",
    MovedOn "the conversation moved on",
    CrowdedOut "much has happened since",

    ModelAnswered "the model reader took it for the answer",
    ReviewAnswered "your model's review took these words for the answer",
    ReviewDone "your model's review found it done",
    ReviewMoot "your model's review found that it no longer matters",
    ReviewMistaken "your model's review found that nothing was owed",
    ReviewOpen "your model's review found it still open",

    Corrected "you corrected the reading",
    CloseCommand "owed close",
    ConflictResolved "owed close, after your answers conflicted",
    AnsweredAgain "your next message answered it too",
    DismissCommand "owed dismiss",
    SnoozeCommand "owed snooze",
    ReopenCommand "owed reopen",
    ReportedDone "the agent reported it done",
    StoppedOwing "the agent stopped while it owed this",
    StoppedAgain "the agent stopped again after a reminder",
    PassedBy "your next message passed it by",
    PersonAnswered "the person answered it",
    WorkBegunAgain "the work that it was about was begun again",
    VetAnswered "the person answered it in owed vet",
    VetMovedOn "owed vet moved on without an answer",
    ConditionMet "its condition was met",
    PauseEnded "owed pause --end",
    RuleRemoved "owed rule remove",

    ExpectCommand "owed expect",
    CheckProposed "the agent proposed a check",
    CheckPassed "its check passed",
    CheckFailed "its check failed",
    CheckTooSlow "its check did not end in time",
    MadeGood "a later call bears the claim out",
    Admitted "the agent has since said that something fails",
    StoppedContradicted "the agent stopped on a claim that its calls contradict",
    RepositoryChanged "the repository no longer shows it",
}
