//! Says what an agent's tool calls show, and holds words against that. Pure: no I/O, clock or randomness.
//!
//! A call and its result make a [`Step`]. A step shows [`Deed`]s. A [`Claim`] in a reply is judged by the deeds around
//! it. [`Account`] does that for a whole conversation, and [`Lookout`] turn by turn. `docs/claims.md` has the method.

mod account;
mod checks;
mod claims;
mod deed;
mod edits;
pub mod git;
mod judge;
mod lookout;
pub mod output;
mod phrases;
pub mod rule;
pub mod shell;
mod shipping;
mod step;
pub mod test_changes;
mod unshipped;
mod verdict;

pub use account::{Account, JudgedClaim};
pub use checks::{Check, may_check};
pub use claims::{Claim, Subject};
pub use deed::{Action, Deed, Outcome};
pub use edits::{is_code, is_document};
pub use lookout::{Lookout, Sighting};
pub use phrases::file_name;
pub use shipping::Shipment;
pub use step::Doer;
pub use unshipped::Unshipped;
pub use verdict::{Ground, Status, Verdict, some_names};
