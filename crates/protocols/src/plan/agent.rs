//! The command that starts an agent, with the plan's authority in the host's own permission settings.
//!
//! No preset bypasses a permission check, a sandbox or a folder's trust.

use owed_ledger::shell_word;

use super::draft::{Authority, Draft, Power, Preset};

impl Draft {
    /// One line of shell. The agent's brief goes to its standard input.
    pub(super) fn agent_command(&self) -> String {
        let Some(preset) = self.run.agent else { return self.run.command.clone().unwrap_or_default() };
        let (withheld, granted): (Vec<_>, Vec<_>) = self.all_authority().into_iter().partition(|it| self.withholds(it));
        let (start, rules) = match preset {
            // `dontAsk` refuses whatever no rule allows.
            Preset::ClaudeCode => (
                "claude --print --permission-mode dontAsk",
                [flag("--allowedTools", &granted, claude_rule), flag("--disallowedTools", &withheld, claude_rule)]
                    .concat(),
            ),
            // Its sandbox opens the network wholly or not at all, so no `fetch` line opens it.
            Preset::Codex => ("codex exec --sandbox workspace-write --color never", String::new()),
            // This flag takes one value, and a second would be read as the prompt.
            Preset::GeminiCli => {
                let flags = granted.iter().map(|line| flag("--allowed-tools", std::slice::from_ref(line), gemini_rule));
                ("gemini --approval-mode default", flags.collect())
            }
        };
        let model = self.run.model.as_ref().map(|model| format!(" --model={}", shell_word(model)));
        format!("{start}{}{rules}", model.unwrap_or_default())
    }
}

fn claude_rule(Authority { kind, target, .. }: &Authority) -> Option<String> {
    match kind {
        Power::Edit => Some(format!("Edit(/{})", target.trim_start_matches("./"))),
        Power::Run => Some(format!("Bash({target} *)")),
        Power::Fetch => Some(format!("WebFetch(domain:{target})")),
        Power::Other => None,
    }
}

/// It has no rule for one path or one domain. The run itself holds edits to their targets.
fn gemini_rule(Authority { kind, target, .. }: &Authority) -> Option<String> {
    match kind {
        Power::Edit => Some("write_file,replace".to_owned()),
        Power::Run => Some(format!("run_shell_command({target})")),
        Power::Fetch | Power::Other => None,
    }
}

fn flag(name: &str, authority: &[Authority], rule: fn(&Authority) -> Option<String>) -> String {
    let rules: Vec<_> = authority.iter().filter_map(rule).map(|rule| shell_word(&rule)).collect();
    if rules.is_empty() { String::new() } else { format!(" {name} {}", rules.join(" ")) }
}
