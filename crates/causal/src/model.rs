use std::collections::HashMap;

use crate::Error;
use crate::formula::Instruction;

/// Theories glued together: each variable is an input or has one equation, and none depends on itself.
#[derive(Debug, Clone)]
pub struct Model {
    pub(crate) theories: Vec<String>,
    /// In the order of their first mention.
    pub(crate) variables: Vec<Variable>,
    pub(crate) numbers: HashMap<String, usize>,
    /// Every variable, after those that it depends on.
    pub(crate) causes_first: Vec<usize>,
}

#[derive(Debug, Clone)]
pub(crate) struct Variable {
    pub(crate) name: String,
    pub(crate) mechanism: Mechanism,
}

#[derive(Debug, Clone)]
pub(crate) enum Mechanism {
    Input(Option<f64>),
    Equation { owner: usize, steps: Vec<Instruction<usize>> },
}

impl Model {
    /// The variables that no theory defines, each with its probability if it has one.
    pub fn inputs(&self) -> impl Iterator<Item = (&str, Option<f64>)> {
        self.variables.iter().filter_map(|variable| match variable.mechanism {
            Mechanism::Input(prior) => Some((variable.name.as_str(), prior)),
            Mechanism::Equation { .. } => None,
        })
    }

    /// Each other variable, with the theory that defines it.
    pub fn owners(&self) -> impl Iterator<Item = (&str, &str)> {
        self.variables.iter().filter_map(|variable| Some((variable.name.as_str(), &*self.theories[variable.owner()?])))
    }

    pub fn has(&self, variable: &str) -> bool {
        self.numbers.contains_key(variable)
    }

    pub(crate) fn number(&self, variable: &str) -> Result<usize, Error> {
        self.numbers.get(variable).copied().ok_or_else(|| Error::UnknownVariable(variable.to_owned()))
    }
}

impl Variable {
    pub(crate) fn owner(&self) -> Option<usize> {
        match self.mechanism {
            Mechanism::Input(_) => None,
            Mechanism::Equation { owner, .. } => Some(owner),
        }
    }

    pub(crate) fn steps(&self) -> &[Instruction<usize>] {
        match &self.mechanism {
            Mechanism::Input(_) => &[],
            Mechanism::Equation { steps, .. } => steps,
        }
    }

    /// The variables that its equation reads, once for each use.
    pub(crate) fn causes(&self) -> impl Iterator<Item = usize> {
        self.steps().iter().filter_map(Instruction::variable).copied()
    }
}
