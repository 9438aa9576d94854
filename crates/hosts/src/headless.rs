//! Running a host's own program with nobody at the keyboard.

use owed_ledger::shell_word;
use owed_protocols::plan::{AgentRun, Authority};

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
