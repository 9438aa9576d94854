//! A model and a query as one JSON object, for programs.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::theory::Role;
use crate::{Error, Formula, Model, Query, TERMS_MAX, Theory};

/// A theory from JSON has no file, so its errors never show this line number.
const NO_LINE: usize = 0;

#[derive(Debug)]
pub struct Case {
    pub model: Model,
    pub query: Query,
}

#[derive(Deserialize)]
struct CaseJson {
    model: ModelJson,
    query: QueryJson,
}

#[derive(Deserialize)]
struct ModelJson {
    #[serde(default)]
    inputs: Pairs<Option<f64>>,
    #[serde(default)]
    equations: Pairs<String>,
}

#[derive(Deserialize)]
struct QueryJson {
    outcome: String,
    evidence: Option<Pairs<Reading>>,
    intervention: Option<Pairs<bool>>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "evidence must be true, false or a number from 0 to 1")]
enum Reading {
    Sure(bool),
    Soft(f64),
}

/// An object's entries as written, so that a repeated key is not silently lost.
#[derive(Default)]
struct Pairs<V>(Vec<(String, V)>);

impl Case {
    /// Keys that it does not know are ignored.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        let CaseJson { model, query: asked } =
            serde_json::from_str(text).map_err(|error| Error::Json(error.to_string()))?;
        let mut query = Query::of(asked.outcome);
        for (variable, reading) in asked.evidence.into_iter().flat_map(|pairs| pairs.0) {
            query = match reading {
                Reading::Sure(value) => query.given(variable, value),
                Reading::Soft(strength) => query.given(variable, strength),
            };
        }
        for (variable, value) in asked.intervention.into_iter().flat_map(|pairs| pairs.0) {
            query = query.had(variable, value);
        }
        let mut theory = Theory::new("the model", None);
        model.add_to(&mut theory).map_err(|cause| Error::Syntax { at: theory.place(NO_LINE), cause })?;
        Ok(Self { model: Model::glue(&[theory])?, query })
    }
}

impl ModelJson {
    fn add_to(self, theory: &mut Theory) -> Result<(), String> {
        for (variable, prior) in self.inputs.0 {
            theory.add(variable, Role::Input(prior), NO_LINE)?;
        }
        for (variable, text) in self.equations.0 {
            let formula = Formula::parse(&text).map_err(|cause| format!("in the equation of `{variable}`, {cause}"))?;
            theory.add(variable, Role::Equation(formula), NO_LINE)?;
        }
        Ok(())
    }
}

impl<'de, V: Deserialize<'de>> Deserialize<'de> for Pairs<V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(PairsVisitor(PhantomData))
    }
}

struct PairsVisitor<V>(PhantomData<V>);

impl<'de, V: Deserialize<'de>> Visitor<'de> for PairsVisitor<V> {
    type Value = Pairs<V>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object with a key for each variable")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Pairs<V>, A::Error> {
        let pairs = std::iter::from_fn(|| map.next_entry().transpose()).take(TERMS_MAX + 1);
        let pairs: Vec<_> = pairs.collect::<Result<_, _>>()?;
        if pairs.len() > TERMS_MAX { Err(de::Error::custom(Error::TooLarge)) } else { Ok(Pairs(pairs)) }
    }
}
