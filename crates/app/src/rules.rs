//! The person's rules: which hold where, changing them, stopping a call that breaks one, and listing one that did.
//!
//! A rule is a standing of the conversation that it was said in, so it travels and is forgotten with that.

mod breaches;
mod change;
mod export;
mod guard;
mod in_force;
mod project;
mod view;

pub(crate) use self::breaches::{PutToPerson, excuse_approved, note_breaches};
pub use self::change::{NewRule, add, confirm, remove};
pub(crate) use self::change::{check_may_change, check_may_undo};
pub use self::export::{Exported, export};
pub use self::guard::may_forbid;
pub(crate) use self::guard::{objection, refresh_cache};
pub(crate) use self::in_force::{ended_elsewhere, holding_in};
pub use self::view::{RuleView, list};
