//! Whether the run starts once the person has taken a plan.

use super::taken::Taken;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum HandOff {
    /// The front end starts the run.
    Start,
    /// Nothing starts, and this tells the person why.
    Hold(String),
}

impl HandOff {
    pub(super) fn of(taken: &Taken, keeps_start: bool) -> Self {
        if taken.plan.emission.units.is_empty() {
            Self::Hold("The plan has no units, so nothing was started.".to_owned())
        } else if keeps_start {
            Self::Hold(format!("You kept the start. `owed run {}` starts it.", taken.id))
        } else {
            Self::Start
        }
    }
}
