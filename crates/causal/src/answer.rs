use crate::Probability;

/// Whether a query's outcome holds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum QueryAnswer {
    /// True in every world that fits the evidence.
    Yes,
    No,
    /// True in some, with this probability.
    Chance(Probability),
    /// True in some, and it turns on an input that has no probability.
    Undetermined,
    /// No world fits the evidence.
    Impossible,
}

impl QueryAnswer {
    pub fn probability(self) -> Option<Probability> {
        match self {
            Self::Yes => Some(Probability::ONE),
            Self::No => Some(Probability::ZERO),
            Self::Chance(probability) => Some(probability),
            Self::Undetermined | Self::Impossible => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Yes => "yes",
            Self::No => "no",
            Self::Chance(_) => "chance",
            Self::Undetermined => "undetermined",
            Self::Impossible => "impossible",
        }
    }
}
