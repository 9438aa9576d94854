//! The right-hand side of an equation, kept in postfix order so that nothing has to recurse.

use crate::{Error, TERMS_MAX};

const DEPTH_MAX: usize = 100_000;

/// `not` binds tighter than `and`, and `and` than `or`. A number is a coin of its own that is true with that
/// probability, which makes a mechanism noisy.
#[derive(Debug, Clone, PartialEq)]
pub struct Formula {
    pub(crate) steps: Vec<Instruction<String>>,
}

/// One step of evaluating a formula on a stack. `V` names a variable, first by its name and later by its number.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Instruction<V> {
    Variable(V),
    Chance(f64),
    Not,
    /// Joins this many of the latest values.
    And(usize),
    Or(usize),
}

/// What has been read since an opening parenthesis.
#[derive(Default)]
struct Group {
    terms: usize,
    factors: usize,
    negated: bool,
}

impl Formula {
    /// The error says what is wrong, in a few words.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut steps = Vec::new();
        let (mut group, mut outer) = (Group::default(), Vec::new());
        let mut wants_value = true;
        for token in tokens(text) {
            match (wants_value, token) {
                _ if steps.len() > TERMS_MAX => return Err(Error::TooLarge.to_string()),
                (true, "(") if outer.len() == DEPTH_MAX => {
                    return Err(format!("parentheses are nested more than {DEPTH_MAX} deep"));
                }
                (true, "not") => group.negated ^= true,
                (true, "(") => outer.push(std::mem::take(&mut group)),
                (true, "and" | "or" | ")") => return Err(format!("expected a name before `{token}`")),
                (true, _) => {
                    steps.push(value(token)?);
                    group.end_factor(&mut steps);
                    wants_value = false;
                }
                (false, "and") => wants_value = true,
                (false, "or") => {
                    group.end_term(&mut steps);
                    wants_value = true;
                }
                (false, ")") => {
                    group.end(&mut steps);
                    group = outer.pop().ok_or("a `)` closes nothing")?;
                    group.end_factor(&mut steps);
                }
                (false, _) => return Err(format!("expected `and` or `or` before `{token}`")),
            }
        }
        if wants_value {
            return Err("expected a name at the end".to_owned());
        }
        if !outer.is_empty() {
            return Err("a `(` is never closed".to_owned());
        }
        group.end(&mut steps);
        Ok(Self { steps })
    }

    /// The variables that it reads, once for each use.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().filter_map(Instruction::variable).map(String::as_str)
    }
}

impl<V> Instruction<V> {
    pub(crate) fn variable(&self) -> Option<&V> {
        if let Self::Variable(variable) = self { Some(variable) } else { None }
    }

    pub(crate) fn resolve<W, E>(&self, resolve: impl FnOnce(&V) -> Result<W, E>) -> Result<Instruction<W>, E> {
        Ok(match self {
            Self::Variable(variable) => Instruction::Variable(resolve(variable)?),
            Self::Chance(chance) => Instruction::Chance(*chance),
            Self::Not => Instruction::Not,
            Self::And(count) => Instruction::And(*count),
            Self::Or(count) => Instruction::Or(*count),
        })
    }
}

impl Group {
    fn end_factor(&mut self, steps: &mut Vec<Instruction<String>>) {
        if std::mem::take(&mut self.negated) {
            steps.push(Instruction::Not);
        }
        self.factors += 1;
    }

    fn end_term(&mut self, steps: &mut Vec<Instruction<String>>) {
        if self.factors > 1 {
            steps.push(Instruction::And(self.factors));
        }
        self.factors = 0;
        self.terms += 1;
    }

    fn end(&mut self, steps: &mut Vec<Instruction<String>>) {
        self.end_term(steps);
        if self.terms > 1 {
            steps.push(Instruction::Or(self.terms));
        }
    }
}

fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let end = rest.find(|c: char| c.is_whitespace() || c == '(' || c == ')').unwrap_or(rest.len());
        let token;
        (token, rest) = rest.split_at_checked(end.max(1))?;
        Some(token)
    })
}

fn value(token: &str) -> Result<Instruction<String>, String> {
    match constant(token) {
        Some(chance) if is_probability(chance) => Ok(Instruction::Chance(chance)),
        Some(_) => Err(format!("{token} is not a probability")),
        None => Ok(Instruction::Variable(token.to_owned())),
    }
}

/// `true`, `false` or a number.
pub(crate) fn constant(token: &str) -> Option<f64> {
    match token {
        "true" => Some(1.0),
        "false" => Some(0.0),
        // Rust would also read `inf` and `nan`, which are good names.
        _ if token.starts_with(|c: char| c.is_ascii_digit() || c == '.' || c == '-') => token.parse().ok(),
        _ => None,
    }
}

pub(crate) fn is_probability(number: f64) -> bool {
    (0.0..=1.0).contains(&number)
}

/// Checks that an equation could refer to a variable by this name.
pub(crate) fn check_name(name: &str) -> Result<(), String> {
    let is_reserved = matches!(name, "" | "not" | "and" | "or") || constant(name).is_some();
    if is_reserved || name.contains(|c: char| c.is_whitespace() || c == '(' || c == ')') {
        return Err(format!("`{name}` cannot be the name of a variable"));
    }
    Ok(())
}
