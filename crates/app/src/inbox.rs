//! Looking at the ledger: counts, one item, one conversation, the standings and the weeks. Nothing here settles an item.

mod show;
mod standing;
mod stats;
mod status;
mod timeline;

pub use self::show::{Detail, Part, show};
pub use self::standing::{StandingView, standings};
pub use self::stats::{BracketCounts, Stats, Week, stats};
pub use self::status::{Status, status};
pub use self::timeline::{Spoken, Summary, Timeline, Traced, Until, conversations, timeline, your_latest_conversation};
