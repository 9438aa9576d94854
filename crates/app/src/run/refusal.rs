//! Why a run is not started, stopped or answered.

use owed_engine::refusals;
use owed_protocols::ground::Unfounded;

refusals! {
    pub(super) enum RunRefusal {
        NoUnits => "this plan has no units, so there is nothing to run", "`owed plan --show` shows it";
        DidNotStart { plan: String, said: String } => "the run did not start:\n{said}",
            "the plan stays taken; `owed run {plan}` tries again";
        StillStopping => "the run was asked to stop, and has not yet", "check with `owed run status`";
        NotRunning { plan: String } => "plan {plan} is not running", "`owed run status` shows where it stands";
        NotFromARun { id: String } => "{id} does not come from a run", "`owed close {id}` answers it";
        AlreadyAnswered { id: String } => "{id} is already answered",
            "the person can change it with `owed run answer {id}` at a terminal";
        UnfoundedQuote { cause: Unfounded } => "{cause}", "the item stays open";
        StaleQuote => "the person has said more since; only their latest turn can answer", "the item stays open; ask them again";
        Forgotten => "the plan's conversation is no longer in the store", "take the plan again";
        MovedOn => "the run has moved on since it was shown", "nothing was done; see where it stands now";
        HasAnswer { id: String } => "this question already has an answer",
            "that answer stands; `owed run answer {id} yes`, or `no`, changes it";
    }
}
