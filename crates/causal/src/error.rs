use std::fmt;

use crate::TERMS_MAX;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("{at}: {cause}")]
    Syntax { at: Place, cause: String },
    #[error("not a model and a query: {0}")]
    Json(String),
    #[error("{at}: `{variable}` has no equation and is not declared")]
    Undeclared { variable: String, at: Place },
    #[error("{silent} uses `{variable}` without listing it in its interface, and {other} uses it too")]
    UndeclaredSharing { variable: String, silent: Box<Place>, other: Box<Place> },
    #[error("`{variable}` is defined twice: by {first} and by {second}")]
    SecondMechanism { variable: String, first: Box<Place>, second: Box<Place> },
    /// Each variable depends on the next, and the last on the first.
    #[error("the equations form a cycle: {}", describe_cycle(.0))]
    Cycle(Vec<(String, Place)>),
    #[error("the model has no variable `{0}`")]
    UnknownVariable(String),
    #[error("`{variable}` is given {value}, which is not a probability")]
    NotAProbability { variable: String, value: f64 },
    #[error("the query sets `{0}` to both true and false")]
    SetTwice(String),
    #[error("the model has more than {TERMS_MAX} names, numbers and operators, the most that is read")]
    TooLarge,
    #[error("the query is too large to answer exactly within the budget of {0} nodes")]
    OverBudget(usize),
    #[error("the model has {count} {unit}, and a picture holds at most {limit}")]
    TooLargeToDraw { count: usize, limit: usize, unit: &'static str },
}

/// Where something was written.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Place {
    pub theory: String,
    /// The file and the line, counted from 1. A model from JSON has neither.
    pub line: Option<(String, usize)>,
}

impl Error {
    /// The next step.
    pub fn hint(&self) -> &'static str {
        match self {
            Self::Syntax { .. } => "an equation reads `wet = rain or (hose and not broken)`; see docs/causal.md",
            Self::Json(_) => r#"a line reads {"model": {"inputs": …, "equations": …}, "query": {"outcome": …}}"#,
            Self::Undeclared { .. } => "check its spelling, or add it to the inputs or the interface",
            Self::UndeclaredSharing { .. } => "list it in both interfaces, or rename it in one theory",
            Self::SecondMechanism { .. } => "keep one equation or probability for it, or rename one of the two",
            Self::Cycle(_) => "no variable may depend on itself; give the earlier state a name of its own",
            Self::UnknownVariable(_) => "check its spelling; `owed causal glue` lists the variables",
            Self::NotAProbability { .. } => "use a number from 0 to 1",
            Self::SetTwice(_) => "keep one of the two",
            Self::TooLarge => "leave out the theories that the question does not depend on",
            Self::OverBudget(_) => "observe or set the variables that many others depend on, or raise --budget",
            Self::TooLargeToDraw { .. } => "draw fewer theories, or write DOT, which has no limit",
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.line {
            Some((file, line)) => write!(f, "{} ({file}:{line})", self.theory),
            None => f.write_str(&self.theory),
        }
    }
}

fn describe_cycle(cycle: &[(String, Place)]) -> String {
    const SHOWN_MAX: usize = 12;
    let mut steps: Vec<String> = cycle.iter().take(SHOWN_MAX).map(|(name, at)| format!("`{name}` in {at}")).collect();
    if cycle.len() > SHOWN_MAX {
        steps.push(format!("{} more", cycle.len() - SHOWN_MAX));
    }
    steps.extend(cycle.first().map(|(name, _)| format!("`{name}`")));
    steps.join(" needs ")
}
