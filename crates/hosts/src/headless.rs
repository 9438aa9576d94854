//! Running a host's own program with nobody at the keyboard.

use owed_ledger::shell_word;
use owed_protocols::plan::{AgentRun, Authority};

/// For the programs of a run, it names a folder of their own outside the worktree.
pub const SCRATCH_VARIABLE: &str = "OWED_SCRATCH";

/// A client may print a count of tokens or a stack trace below its error.
const CLOSING_LINES: usize = 20;
/// In lower case. A line has a sign if it has both parts, in this order.
const LIMIT_SIGNS: [(&str, &str); 13] = [
    ("hit your ", "limit"),
    ("usage limit", "reached"),
    ("weekly limit reached", ""),
    ("session limit reached", ""),
    ("hour limit reached", ""),
    ("usage_limit_", ""),
    ("rate_limit_e", ""),
    ("resource_exhausted", ""),
    ("exhausted your ", "quota"),
    ("quota exceeded", ""),
    ("exceeded your current quota", ""),
    ("api error", "429"),
    ("429 too many requests", ""),
];

/// The line in which a client that has failed says that a usage limit is reached. Lines that quote are passed over,
/// since some clients echo their prompt.
pub fn limit_line(output: &str) -> Option<&str> {
    let lines = output.lines().rev().map(str::trim).take(CLOSING_LINES);
    lines.filter(|line| !line.starts_with(['>', '+', '-'])).find(|line| {
        let line = line.to_lowercase();
        LIMIT_SIGNS.iter().any(|(first, second)| line.split_once(first).is_some_and(|(_, rest)| rest.contains(second)))
    })
}

/// How to make an agent's CLI answer once, with as few of its powers as it allows.
#[derive(Debug, Clone, Copy, Default)]
pub struct ModelCommand {
    pub program: &'static str,
    pub arguments: &'static [&'static str],
    pub variables: &'static [(&'static str, &'static str)],
    /// The path and text of a file to put in the folder, for what no flag can turn off.
    pub settings: Option<(&'static str, &'static str)>,
}

/// The option that names the run's model, after a space, or nothing.
pub(crate) fn model_option(run: &AgentRun) -> String {
    run.model.map(|model| format!(" --model={}", shell_word(model))).unwrap_or_default()
}

/// The option `name` with the host's rule for each authority that has one, after a space, or nothing.
pub(crate) fn rules_option(name: &str, authority: &[Authority], rule: fn(&Authority) -> Option<String>) -> String {
    let rules: Vec<_> = authority.iter().filter_map(rule).map(|rule| shell_word(&rule)).collect();
    if rules.is_empty() { String::new() } else { format!(" {name} {}", rules.join(" ")) }
}
