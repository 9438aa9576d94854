//! The page of `owed`. It renders the use cases' views and decides nothing; docs/page.md describes it.

mod act;
mod agents;
mod card;
mod conversation;
mod conversations;
mod corrections;
mod digest;
mod explanation;
mod guard;
mod inbox;
mod item;
mod live;
mod markdown;
mod page;
mod plan;
mod problem;
mod rejection;
mod script;
mod server;
mod site;
mod stats;
mod subject;
mod undo;
mod vet;

pub use conversation::{is_report, report};
pub use live::Refresh;
pub use server::Server;
pub use site::{Setting, Start};
