use owed_app::items::{Filter, Query};
use owed_app::when::When;
use owed_engine::{Engine, Error};
use owed_hosts::HOSTS;

/// The options that narrow a list, or set it back in time.
#[derive(Debug, Default, PartialEq, clap::Args)]
#[group(skip)]
pub(crate) struct Args {
    /// Only projects whose folder has these words in its path
    #[arg(long, short, value_name = "WORDS")]
    project: Option<String>,
    #[arg(long, value_name = "NAME", help = agent_help())]
    agent: Option<String>,
    /// Only what has all these words, in any order
    #[arg(long, short, value_name = "WORDS")]
    text: Option<String>,
    /// Only what was said since then: 2h, 3d, 2026-10-01
    #[arg(long, value_name = "WHEN")]
    since: Option<When>,
    /// Only what was said before then
    #[arg(long, value_name = "WHEN")]
    before: Option<When>,
    /// The ledger after what had been said by then
    #[arg(long, value_name = "WHEN")]
    as_of: Option<When>,
    /// The ledger as owed knew it then
    #[arg(long, value_name = "WHEN")]
    known_at: Option<When>,
    /// Do not look for new turns first
    #[arg(long)]
    pub(crate) no_sync: bool,
}

/// The options of the commands that count.
#[derive(Debug, clap::Args)]
pub(crate) struct Project {
    /// Only projects whose folder has these words in its path
    #[arg(long, short, value_name = "WORDS")]
    project: Option<String>,
    /// Do not look for new turns first
    #[arg(long)]
    pub(crate) no_sync: bool,
}

impl Project {
    pub(crate) fn filter(&self) -> Filter {
        Filter { project: self.project.clone(), ..Filter::default() }
    }
}

fn agent_help() -> String {
    format!("Only this agent or host, such as {} or {}", HOSTS[0].agent, HOSTS[1].agent)
}

impl Args {
    pub(crate) fn query(&self, engine: &Engine) -> Result<Query, Error> {
        let past = |when: Option<When>| when.map(|when| when.before(engine.now())).transpose();
        let filter = Filter {
            conversation: None,
            project: self.project.clone(),
            project_name: None,
            agent: self.agent.clone(),
            text: self.text.clone(),
            since: past(self.since)?,
            until: past(self.before)?,
        };
        Ok(Query { all: false, person: None, as_of: past(self.as_of)?, known_at: past(self.known_at)?, filter })
    }

    /// Whether anything may have been filtered out.
    pub(crate) fn narrows(&self) -> bool {
        *self != Self { no_sync: self.no_sync, as_of: self.as_of, known_at: self.known_at, ..Self::default() }
    }
}
