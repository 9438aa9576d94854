//! Why a run is not started, stopped, answered or landed.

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
        EmptyAnswer => "the answer is empty", "type it first";
        NeedsVerdict { id: String } => "this asks for your judgment, so the answer starts with yes or no",
            "`owed run answer {id} no WORDS` sends the work back with your words";
        Outdated { id: String } => "{id} is about work that has since been begun again",
            "you are asked afresh when that is done";
        NoSuchUnit { unit: String, units: String } => "this plan has no unit `{unit}`", "its units are {units}";
        NotStarted { plan: String } => "nothing has been tried yet", "`owed run {plan}` starts the run";
        HeldBack { unit: String } => "unit {unit} cannot be undone and is in doubt, so no run starts it",
            "settle the doubt in the plan, and take that again";
        Asking { unit: String } => "unit {unit} waits for your answer to its question", "`owed run status` shows it";
        AlreadyLanded => "this run has already been landed", "`owed run status` says where; more work takes a new plan";
        NotPassed { state: String, branch: String } => "only a run that has passed is landed, and this one reads: {state}",
            "`owed run status` says what is left; `git merge {branch}` takes the work as it is";
        Forgotten => "the plan's conversation is no longer in the store", "take the plan again";
        MovedOn => "the run has moved on since it was shown", "nothing was done; see where it stands now";
        HasAnswer { id: String } => "this question already has an answer",
            "that answer stands; `owed run answer {id} yes`, or `no`, changes it";
    }
}
