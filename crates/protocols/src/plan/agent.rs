//! The command that starts an agent. The caller knows each host's command line, and the plan gives it the authority.

use owed_ledger::Format;

use super::draft::{Authority, Draft};

/// Writes one line of shell that starts a host's agent, with the authority in the host's own permission settings.
pub type AgentCommand = fn(&AgentRun) -> String;

/// The hosts that a draft may name as its agent.
pub type Agents = [(Format, AgentCommand)];

pub struct AgentRun<'a> {
    pub model: Option<&'a str>,
    pub granted: Vec<Authority>,
    pub withheld: Vec<Authority>,
}

impl Draft {
    /// The agent's brief goes to its standard input. Only a valid draft is sure to have a command.
    pub(super) fn agent_command(&self, agents: &Agents) -> String {
        let named = agents.iter().find(|(host, _)| self.run.agent.as_ref().is_some_and(|it| it.0 == host.name()));
        let Some((_, command)) = named else { return self.run.command.clone().unwrap_or_default() };
        let (withheld, granted) = self.all_authority().into_iter().partition(|it| self.withholds(it));
        command(&AgentRun { model: self.run.model.as_deref(), granted, withheld })
    }
}
