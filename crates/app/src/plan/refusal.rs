//! Why a plan is not drafted, taken or found.

use std::io;

use owed_engine::refusals;

refusals! {
    pub(super) enum PlanRefusal {
        NoDraft => "no plan waits to be taken here", "give a draft first";
        ChangedElsewhere => "the plan has just been changed from elsewhere", "look at it again";
        ChangedSinceShown => "the plan has changed since it was shown", "read it again; your reply was not taken";
        Unsound { message: String } => "{message}", "nothing was changed, and the last sheet stands";
        ReplacedUnreadable => "the plan that `replaces` names cannot be read",
            "check the id and the store; to plan afresh, remove `replaces`";
        EmptyGoal => "the goal is too thin to plan: it is empty", "say what you want done";
        NoObligations => "the goal is too thin to plan: it requires nothing",
            "list what the goal requires under `[[obligations]]`, or give it `[[units]]`";
        OnlyStandingObligations { standing: String } =>
            "the goal is too thin to plan: the project asks all this of every change: {standing}",
            "list what the goal requires under `[[obligations]]`";
        GoalIsAPath { fault: String } => "{fault}", "name a plan's .toml file or a goal's file, or say the goal in a few words";
        NotToml { cause: toml::ser::Error } => "{cause}", "try again";
        Unwritable { file: String, cause: io::Error } => "cannot write {file}: {cause}", "try another folder";
        Unreadable { file: String, cause: String } => "cannot read {file}: {cause}", "check the path and the file";
        UnreadableText { name: String, cause: String } => "cannot read {name}: {cause}", "a plan is read on one sheet";
        Faulty { faults: String } => "{faults}", "mend that and try again; `owed plan --schema` describes every field";
        FileGone { file: String } => "the file of this sheet, {file}, is gone",
            "if you renamed it, `owed plan FILE` draws its sheet again";
        NoLongerWaits => "no sheet waits here any more", "it was taken or discarded; `owed plan` draws one again";
        UnknownReply => "that is not one of the replies", "type one of the words above, in full";
        TakenElsewhere { id: String, locator: String } => "plan {id} was not taken on this machine",
            "to take it here: owed plan {locator}";
        Altered { name: String } => "plan `{name}` was altered after you took it", "take it again with `owed plan`";
        NotTaken { name: String } => "this store holds no taken plan `{name}`",
            "check the id and --store; `owed plan` takes a plan";
        FileForId { file: String } => "{file} is a plan's file, and not the id of a taken plan",
            "take it first with `owed plan {file}`; once taken, it needs no name here";
        NoneTakenHere => "no plan has been taken in this repository", "start with `owed plan \"the goal\"`";
        Replaced { id: String, later: String } => "plan {id} was replaced", "`owed run {later}` runs the later one";
        FileChanged { file: String } => "{file} has changed since you took it, so it does not run",
            "take it again with `owed plan {file}`, or undo the change";
    }
}
