//! Gemini CLI as the agent of a run. Its policy engine takes rules only from a file, so the command writes one first.

use owed_ledger::shell_word;
use owed_protocols::plan::{AgentRun, Authority, Power};
use serde_json::Value;

use crate::headless::{SCRATCH_VARIABLE, model_option};

/// `--policy` takes the place of the person's own folder of rules, so that is named too.
const OWN_POLICIES: &str = r#""${GEMINI_CLI_HOME:-$HOME}/.gemini/policies""#;

pub(super) fn command(run: &AgentRun) -> String {
    // At the lowest priority, a grant gives way to any rule of the person's.
    let granted = run.granted.iter().filter_map(tools).map(|tools| rule(&tools, "allow", 0));
    let withheld = run.withheld.iter().filter(|line| line.kind == Power::Run).filter_map(tools);
    let mut rules: Vec<_> = granted.chain(withheld.map(|tools| rule(&tools, "deny", 999))).collect();
    rules.dedup();
    let (rules, file) =
        (shell_word(&format!("rule = [{}]", rules.join(", "))), format!("\"${SCRATCH_VARIABLE}/policy.toml\""));
    let options = format!("--approval-mode default{} --policy {file} --policy {OWN_POLICIES}", model_option(run));
    format!("printf %s {rules} > {file} && gemini {options}")
}

fn rule(tools: &str, decision: &str, priority: u16) -> String {
    format!(r#"{{ {tools}, decision = "{decision}", priority = {priority} }}"#)
}

/// It gets no rule for one path or one domain. The run itself holds edits to their targets.
fn tools(Authority { kind, target, .. }: &Authority) -> Option<String> {
    match kind {
        Power::Edit => Some(r#"toolName = ["write_file", "replace"]"#.to_owned()),
        // A JSON string is also a TOML string.
        Power::Run => Some(format!(r#"toolName = "run_shell_command", commandPrefix = {}"#, Value::from(&**target))),
        Power::Fetch | Power::Other => None,
    }
}
