//! Pictures of a model: an arrow from each cause to its effect, coloured by owner, with the inputs white.

mod dot;
mod svg;

use std::collections::BTreeSet;

pub use self::svg::{Picture, PictureBox};
use crate::model::{Mechanism, Variable};
use crate::{Error, Model};

const INPUT_COLOUR: &str = "#ffffff";
const COLOURS: [&str; 12] = [
    "#fde9b8", "#cfe4f7", "#f8d3d3", "#d3edcf", "#e3d7f4", "#fcd9b6", "#c8ece8", "#f5d5ec", "#e4e8b4", "#d9dde3",
    "#e6d5c3", "#c9cff7",
];

impl Model {
    /// A picture that stands alone: no script, no link and no outside font.
    pub fn svg(&self) -> Result<String, Error> {
        let name = |owner: Option<usize>| owner.map_or("input", |owner| &self.theories[owner]).to_owned();
        let boxed = |variable: &Variable| {
            let (fill, hint) = (colour(variable.owner()), name(variable.owner()));
            PictureBox { lines: vec![variable.label()], value: None, fill, hint, link: None }
        };
        let owners: BTreeSet<_> = self.variables.iter().map(Variable::owner).collect();
        let picture = Picture {
            boxes: self.variables.iter().map(boxed).collect(),
            arrows: self.arrows().into_iter().collect(),
            key: owners.into_iter().map(|owner| (colour(owner), name(owner))).collect(),
        };
        picture.svg()
    }

    /// Each as a cause and its effect.
    fn arrows(&self) -> BTreeSet<(usize, usize)> {
        let variables = self.variables.iter().enumerate();
        variables.flat_map(|(effect, variable)| variable.causes().map(move |cause| (cause, effect))).collect()
    }
}

impl Variable {
    fn label(&self) -> String {
        match self.mechanism {
            Mechanism::Input(Some(prior)) => format!("{} = {}", self.name, crate::Probability::from(prior)),
            _ => self.name.clone(),
        }
    }
}

fn colour(owner: Option<usize>) -> &'static str {
    owner.map_or(INPUT_COLOUR, |owner| COLOURS[owner % COLOURS.len()])
}

/// Replaces what XML forbids, and what could drive a terminal or reorder the text around it.
fn printable(character: char) -> char {
    let is_unsafe = matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}');
    if is_unsafe || character.is_control() { char::REPLACEMENT_CHARACTER } else { character }
}
