//! `owed inbox`: the list beside each item's context, with a key for every way to settle it.
//!
//! Whoever types here is the person. As on the page, a key applies only to what they could have read.

mod act;
mod cards;
mod draw;
mod inbox;
mod keys;
mod session;
mod shelf;
#[cfg(test)]
mod tests;
mod text;

use owed_app::environment::Environment;
use owed_app::settings::AgentContext;
use owed_engine::Engine;

pub use self::session::run;

/// What the inbox needs of the program around it.
pub struct Setting<'a> {
    pub engine: &'a Engine,
    pub agents: &'a AgentContext,
    pub environment: &'a Environment,
    /// Waits a moment, and may then read what is new into the store. If it did, it returns what went wrong. Another
    /// thread calls it.
    pub refresh: &'a (dyn Fn() -> Option<Vec<String>> + Sync),
    /// Takes the person to an agent, and says how that went. It has the plain terminal meanwhile.
    pub open: &'a dyn Fn(&str) -> String,
    pub has_colour: bool,
}
