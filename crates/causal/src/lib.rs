//! Open causal theories over true and false. [`Theory`]s are glued into a [`Model`], which answers a [`Query`] exactly
//! and can be drawn. This crate is pure: no I/O, clock or randomness.
//!
//! ```
//! use owed_causal::{Model, Query, QueryAnswer, Theory};
//!
//! let text = "inputs: rain = 0.2, hose = 0.5\nwet = rain or hose";
//! let model = Model::glue(&Theory::parse("lawn.theory", text)?)?;
//! // The lawn is wet and the hose was off. Would it be wet had the hose been on?
//! let query = Query::of("wet").given("wet", true).given("hose", false).had("hose", true);
//! assert_eq!(model.answer(&query)?, QueryAnswer::Yes);
//! # Ok::<(), owed_causal::Error>(())
//! ```

mod answer;
mod case;
mod draw;
mod engine;
mod error;
mod formula;
mod glue;
mod model;
mod probability;
mod query;
mod theory;

pub use answer::QueryAnswer;
pub use case::Case;
pub use draw::{Picture, PictureBox};
pub use error::{Error, Place};
pub use formula::Formula;
pub use model::Model;
pub use probability::Probability;
pub use query::{Query, Report};
pub use theory::Theory;

/// How many declarations, names, numbers and operators a model may have. This bounds its memory.
const TERMS_MAX: usize = 4_000_000;
