//! Why a command leaves an item as it is. Each `id` is the item's short one.

use owed_engine::refusals;

use crate::quote::ANSWER_CHARS_MAX;

refusals! {
    pub(super) enum SettleRefusal {
        AlreadyOpen { id: String } => "{id} is already open", "`owed show {id}` shows where it stands";
        AlreadyClosed { id: String, outcome: &'static str } => "{id} is already closed ({outcome})",
            "`owed reopen {id}` opens it again";
        EndedClaim { id: String } => "{id} is a claim that has ended, and cannot be reopened",
            "`owed vet ACTION` challenges it afresh";
        EndedReservation { id: String } => "{id} is a run's question that has ended, and cannot be reopened",
            "`owed run answer {id} yes`, or `no`, changes your answer";
        EndedPause { id: String } => "{id} is a pause that has ended, and cannot be reopened",
            "`owed pause CONDITION` starts another";
        TimeHasPassed => "that time has passed", "give a later one";
        NoOptions { id: String, key: String } => "{id} has no option `{key}`",
            "it has no options; `owed close {id} --note TEXT` answers in words";
        NoSuchOption { id: String, key: String } => "{id} has no option `{key}`", "`owed show {id}` shows its options";
        OptionWithoutYes => "choosing an option accepts it", "give either --option or --as";
        NotAQuestion { id: String } => "{id} is not a question, so it takes no answer",
            "`owed close {id}` marks it done; `owed dismiss {id}` drops it";
        ThePersons { id: String } =>
            "{id} waits on the person, and only they can answer it, at a terminal or in the conversation",
            "if that is you, run this again at a terminal; if you are an agent, ask them";
        AnotherHolders { id: String, holder: String } => "{id} is for {holder} to settle", "leave it open, or ask them";
        HasCheck { id: String } => "{id} has a check, so only that or the person, at a terminal, can close it",
            "`owed show {id}` shows the check, which runs when the agent stops and under `owed watch`";
        PartStillOpen { id: String } => "part of {id} was handed on and is still open",
            "settle that part first; `owed list --all` shows it";
        RunsQuestion { id: String } => "{id} is a run's question, which only your answer ends",
            "`owed run answer {id} yes`, or `no`, or any words";
        Gate { id: String, kind: &'static str } => "{id} is a {kind}, which only its own protocol or condition ends",
            "`owed show {id}` says what it waits for";
        TheAgents { id: String, holder: String } => "{id} is owed by {holder}, so it takes no answer",
            "`owed close {id}` marks it done; `owed open {id}` takes you to the agent";
        PermissionPrompt { id: String } => "{id} is a permission prompt, which owed never answers",
            "`owed open {id}` takes you to it";
        OpenDialog { id: String } => "{id} is in a dialog that is open, which takes only your own keys",
            "`owed open {id}` takes you to it";
        SecretInAnswer => "part of the answer looks like a secret, which owed neither stores nor sends",
            "nothing was sent; reword it, or type it in the agent's window";
        EmptyAnswer => "the answer is empty", "type it first";
        LongAnswer => "an answer can have {ANSWER_CHARS_MAX} characters at most", "shorten it, or reply in the conversation";
        ChangedSinceShown { kind: &'static str, change: String } => "this {kind} {change} since it was shown",
            "nothing was done; read what the list has now";
    }
}
