//! An open theory, and the file that it is written in.

use std::path::Path;

use crate::formula::{check_name, constant, is_probability};
use crate::{Error, Formula, Place, TERMS_MAX};

/// A theory's name is limited because the output may repeat it for each of its variables.
const NAME_BYTES_MAX: usize = 4000;

/// Equations, with inputs that have none and an interface of the names that other theories may share.
#[derive(Debug, Clone, PartialEq)]
pub struct Theory {
    pub(crate) name: String,
    pub(crate) file: Option<String>,
    pub(crate) statements: Vec<Statement>,
    /// How many declarations, names, numbers and operators it has.
    pub(crate) terms: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Statement {
    pub(crate) variable: String,
    pub(crate) role: Role,
    pub(crate) line: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Role {
    Input(Option<f64>),
    Interface,
    Equation(Formula),
}

impl Theory {
    /// Reads the theories of one file. Whatever comes before a `theory` line is named after the file.
    pub fn parse(file: &str, text: &str) -> Result<Vec<Self>, Error> {
        let named = |name: &str| Self::new(name, Some(file));
        let mut theory = named(Path::new(file).file_stem().and_then(|stem| stem.to_str()).unwrap_or(file));
        let (mut theories, mut earlier_terms) = (Vec::new(), 0);
        for (line, text) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            let read = match keyword(uncommented(text)) {
                (None, "") => Ok(()),
                (Some("theory"), "") => Err("a theory needs a name".to_owned()),
                (Some("theory"), name) if name.len() > NAME_BYTES_MAX => {
                    Err(format!("a theory's name has at most {NAME_BYTES_MAX} bytes"))
                }
                (Some("theory"), name) => {
                    earlier_terms += theory.terms;
                    theories.extend(Some(std::mem::replace(&mut theory, named(name))).filter(|it| it.terms > 0));
                    Ok(())
                }
                (Some("interface"), list) => words(list).try_for_each(|name| theory.add(name, Role::Interface, line)),
                (Some(_), list) => theory.add_inputs(list, line),
                (None, equation) => theory.add_equation(equation, line),
            };
            read.map_err(|cause| Error::Syntax { at: theory.place(line), cause })?;
            if earlier_terms + theory.terms > TERMS_MAX {
                return Err(Error::TooLarge);
            }
        }
        theories.extend(Some(theory).filter(|it| it.terms > 0));
        Ok(theories)
    }

    pub(crate) fn new(name: &str, file: Option<&str>) -> Self {
        Self { name: name.to_owned(), file: file.map(str::to_owned), statements: Vec::new(), terms: 0 }
    }

    pub(crate) fn place(&self, line: usize) -> Place {
        Place { theory: self.name.clone(), line: self.file.clone().map(|file| (file, line)) }
    }

    pub(crate) fn add(&mut self, variable: impl Into<String>, role: Role, line: usize) -> Result<(), String> {
        let variable = variable.into();
        check_name(&variable)?;
        if let Role::Input(Some(prior)) = role
            && !is_probability(prior)
        {
            return Err(format!("`{variable}` is given {prior}, which is not a probability"));
        }
        self.terms += if let Role::Equation(formula) = &role { 1 + formula.steps.len() } else { 1 };
        if self.terms > TERMS_MAX {
            return Err(Error::TooLarge.to_string());
        }
        self.statements.push(Statement { variable, role, line });
        Ok(())
    }

    fn add_inputs(&mut self, list: &str, line: usize) -> Result<(), String> {
        let list = list.replace('=', " = ");
        let mut words = words(&list).peekable();
        while let Some(name) = words.next() {
            let prior = words.next_if_eq(&"=").map(|_| words.next().and_then(constant));
            if name == "=" || prior == Some(None) || constant(name).is_some() {
                return Err("expected inputs such as `asked, rain = 0.2`".to_owned());
            }
            self.add(name, Role::Input(prior.flatten()), line)?;
        }
        Ok(())
    }

    fn add_equation(&mut self, equation: &str, line: usize) -> Result<(), String> {
        let (name, formula) =
            equation.split_once('=').ok_or("expected `theory NAME`, `inputs:`, `interface:` or an equation")?;
        self.add(name.trim(), Role::Equation(Formula::parse(formula)?), line)
    }
}

/// A `#` starts a comment where it starts a word.
fn uncommented(line: &str) -> &str {
    let starts_word = |&at: &usize| line[..at].chars().next_back().is_none_or(char::is_whitespace);
    line[..line.match_indices('#').map(|(at, _)| at).find(starts_word).unwrap_or(line.len())].trim()
}

/// Splits off a leading keyword, unless the line is an equation for a variable of that name.
fn keyword(line: &str) -> (Option<&str>, &str) {
    let (word, rest) = line.split_once(|c: char| c.is_whitespace() || c == ':').unwrap_or((line, ""));
    let rest = rest.trim_start().trim_start_matches(':').trim_start();
    match word {
        "theory" | "input" | "inputs" | "interface" if !rest.starts_with('=') => (Some(word), rest),
        _ => (None, line),
    }
}

fn words(list: &str) -> impl Iterator<Item = &str> {
    list.split(|c: char| c.is_whitespace() || c == ',').filter(|word| !word.is_empty())
}
