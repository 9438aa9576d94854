//! What a rule of the person's forbids, which calls do that, and whether the person has since allowed it.
//!
//! ```
//! use owed_evidence::rule::{Ban, bans_in};
//! use owed_ledger::ToolCall;
//!
//! let [ban] = &bans_in("Never force-push.")[..] else { panic!() };
//! let runs = |script: &str| ToolCall { command: Some(script.into()), ..ToolCall::default() };
//! assert_eq!(ban.deeds(&runs("cd app && git push -f"), None)[0].words, "git push -f");
//! assert_eq!(ban.deeds(&runs("echo git push -f"), None), []);
//! ```

mod ban;
mod deeds;
mod leave;
mod patterns;
mod tokens;
mod watch;
mod wording;

use owed_ledger::Terms;

pub use self::ban::Ban;
pub use self::deeds::Deed;
pub use self::patterns::{is_command_pattern, is_path_pattern};
pub use self::watch::{Breach, Watch};
pub use self::wording::{bans_in, contradicts};

/// What the rule forbids: its patterns if the person gave any, and else what its words show.
pub fn bans(words: &str, terms: &Terms) -> Vec<Ban> {
    let (commands, paths) = (terms.commands.iter().cloned(), terms.paths.iter().cloned());
    let given: Vec<Ban> = commands.map(Ban::Command).chain(paths.map(Ban::Path)).collect();
    if given.is_empty() { bans_in(words) } else { given }
}
