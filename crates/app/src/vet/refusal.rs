//! Why a vetting does not take a pass.

use owed_engine::refusals;
use owed_ledger::ActId;
use owed_protocols::vet::Refusal as PassRefusal;

refusals! {
    pub(super) enum VetRefusal {
        Malformed { error: String, shape: String } => "the judgment is malformed at {error}", "nothing was changed; {shape}";
        NothingHere => "nothing is being vetted here", "name the action: owed vet \"deploy the API\"";
        NoReason { claim: String } => "that option for {claim} needs your reason",
            "type it in the field, and choose the option again";
        NoSuchRun { id: ActId } => "nothing is being vetted under the id {id}", "`owed vet ACTION` starts a vetting";
        Unsound { cause: PassRefusal } => "{cause}", "nothing was changed; mend that and try again";
        MovedOn => "the vetting has moved on elsewhere", "`owed vet` shows where it stands now";
        ChangedSinceShown => "the round has changed since it was shown", "read it again; your reply was not taken";
    }
}
