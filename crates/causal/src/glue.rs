//! Joins any number of theories along the names that they share.

use std::collections::HashMap;

use crate::model::{Mechanism, Variable};
use crate::theory::Role;
use crate::{Error, Model, Place, TERMS_MAX, Theory};

/// A theory's number, and a line in it.
type Mention = (usize, usize);

struct Gluing<'a> {
    theories: &'a [Theory],
    numbers: HashMap<String, usize>,
    variables: Vec<Variable>,
    /// For each variable, the theories that declare it, in order.
    sharers: Vec<Vec<Sharer>>,
    /// For each variable, where it got its equation or its probability.
    defined: Vec<Option<Mention>>,
}

struct Sharer {
    at: Mention,
    in_interface: bool,
}

impl Model {
    /// Refuses undeclared sharing, then a second mechanism, then a cycle.
    pub fn glue(theories: &[Theory]) -> Result<Self, Error> {
        if theories.iter().map(|theory| theory.terms).sum::<usize>() > TERMS_MAX {
            return Err(Error::TooLarge);
        }
        let mut gluing = Gluing::declare(theories);
        gluing.check_sharing()?;
        (0..theories.len()).try_for_each(|theory| gluing.define(theory))?;
        Ok(Self {
            causes_first: gluing.sort()?,
            theories: theories.iter().map(|theory| theory.name.clone()).collect(),
            variables: gluing.variables,
            numbers: gluing.numbers,
        })
    }
}

impl<'a> Gluing<'a> {
    fn declare(theories: &'a [Theory]) -> Self {
        let mut numbers = HashMap::with_capacity(theories.iter().map(|theory| theory.statements.len()).sum());
        let (mut variables, mut sharers) = (Vec::new(), Vec::<Vec<Sharer>>::new());
        for (number, theory) in theories.iter().enumerate() {
            for statement in &theory.statements {
                let variable = *numbers.entry(statement.variable.clone()).or_insert(variables.len());
                if variable == variables.len() {
                    variables.push(Variable { name: statement.variable.clone(), mechanism: Mechanism::Input(None) });
                    sharers.push(Vec::with_capacity(1));
                }
                let in_interface = statement.role == Role::Interface;
                match sharers[variable].last_mut().filter(|sharer| sharer.at.0 == number) {
                    Some(sharer) => sharer.in_interface |= in_interface,
                    None => sharers[variable].push(Sharer { at: (number, statement.line), in_interface }),
                }
            }
        }
        Self { theories, numbers, defined: vec![None; variables.len()], variables, sharers }
    }

    fn check_sharing(&self) -> Result<(), Error> {
        for (variable, sharers) in self.sharers.iter().enumerate().filter(|(_, sharers)| sharers.len() > 1) {
            if let Some(silent) = sharers.iter().position(|sharer| !sharer.in_interface) {
                let other = if silent == 0 { 1 } else { 0 };
                return Err(self.undeclared_sharing(variable, sharers[silent].at, sharers[other].at));
            }
        }
        Ok(())
    }

    fn define(&mut self, theory: usize) -> Result<(), Error> {
        for statement in &self.theories[theory].statements {
            let at = (theory, statement.line);
            let mechanism = match &statement.role {
                Role::Interface | Role::Input(None) => continue,
                Role::Input(prior) => Mechanism::Input(*prior),
                Role::Equation(formula) => {
                    let steps = formula.steps.iter().map(|step| step.resolve(|name| self.resolve(name, at)));
                    Mechanism::Equation { owner: theory, steps: steps.collect::<Result<_, _>>()? }
                }
            };
            let variable = self.resolve(&statement.variable, at)?;
            let agrees = matches!(
                (&self.variables[variable].mechanism, &mechanism),
                (Mechanism::Input(old), Mechanism::Input(new)) if old == new
            );
            if let Some(first) = self.defined[variable].replace(at).filter(|_| !agrees) {
                return Err(self.second_mechanism(variable, first, at));
            }
            self.variables[variable].mechanism = mechanism;
        }
        self.check_inputs(theory)
    }

    /// Another theory may define an input; its own may not.
    fn check_inputs(&self, theory: usize) -> Result<(), Error> {
        for input in self.theories[theory].statements.iter().filter(|statement| statement.role == Role::Input(None)) {
            let at = (theory, input.line);
            let variable = self.resolve(&input.variable, at)?;
            if let Some(equation) = self.defined[variable].filter(|_| self.variables[variable].owner() == Some(theory))
            {
                return Err(self.second_mechanism(variable, at, equation));
            }
        }
        Ok(())
    }

    fn resolve(&self, name: &str, at: Mention) -> Result<usize, Error> {
        let Some(&variable) = self.numbers.get(name) else {
            return Err(Error::Undeclared { variable: name.to_owned(), at: self.place(at) });
        };
        let sharers = &self.sharers[variable];
        match sharers.binary_search_by_key(&at.0, |sharer| sharer.at.0) {
            Ok(_) => Ok(variable),
            Err(_) => Err(self.undeclared_sharing(variable, at, sharers[0].at)),
        }
    }

    /// Puts causes before their effects, by a depth-first walk whose path is a cycle when it meets itself.
    fn sort(&self) -> Result<Vec<usize>, Error> {
        let count = self.variables.len();
        let (mut entered, mut sorted) = (vec![false; count], vec![false; count]);
        let (mut order, mut path) = (Vec::with_capacity(count), Vec::new());
        for start in 0..count {
            if !std::mem::replace(&mut entered[start], true) {
                path.push((start, self.variables[start].causes()));
            }
            while let Some((variable, causes)) = path.last_mut() {
                match causes.find(|&cause| !sorted[cause]) {
                    None => {
                        sorted[*variable] = true;
                        order.push(*variable);
                        path.pop();
                    }
                    Some(cause) if entered[cause] => {
                        return Err(self.cycle(path.iter().map(|step| step.0).skip_while(|&step| step != cause)));
                    }
                    Some(cause) => {
                        entered[cause] = true;
                        path.push((cause, self.variables[cause].causes()));
                    }
                }
            }
        }
        Ok(order)
    }

    fn place(&self, (theory, line): Mention) -> Place {
        self.theories[theory].place(line)
    }

    fn undeclared_sharing(&self, variable: usize, silent: Mention, other: Mention) -> Error {
        let variable = self.variables[variable].name.clone();
        Error::UndeclaredSharing { variable, silent: self.place(silent).into(), other: self.place(other).into() }
    }

    fn second_mechanism(&self, variable: usize, first: Mention, second: Mention) -> Error {
        let variable = self.variables[variable].name.clone();
        Error::SecondMechanism { variable, first: self.place(first).into(), second: self.place(second).into() }
    }

    fn cycle(&self, variables: impl Iterator<Item = usize>) -> Error {
        let step = |variable: usize| Some((self.variables[variable].name.clone(), self.place(self.defined[variable]?)));
        Error::Cycle(variables.filter_map(step).collect())
    }
}
