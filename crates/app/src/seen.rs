//! Versions, by which a front end says what the person saw when they acted.

use owed_ledger::{ActId, Anchor};

use crate::plan::Taken;
use crate::{App, Environment, Error, ItemView, Result, StateView, words};

impl ItemView {
    /// Changes with whatever an answer rests on. Its age and its snooze are no part of that.
    pub fn version(&self) -> String {
        let marks = (self.went_ahead, self.escalated, self.in_conflict);
        let state = format!("{:?}", (self.kind, self.state, self.outcome, self.closed_at, marks));
        let options = self.options.iter().flat_map(|option| [option.key.as_str(), &option.text]);
        ActId::of(Anchor::of(&[&state, &self.text]), &options.collect::<Vec<_>>()).to_string()
    }
}

/// Of a run, for the purpose of starting or stopping it.
pub fn run_version(report: &owed_runner::Report) -> String {
    format!("{:?}", report.state)
}

impl App {
    pub fn check_item_is_as_seen(&self, id: &str, version: &str) -> Result<()> {
        let item = self.item(id)?;
        let change = match item.state {
            _ if item.version() == version => return Ok(()),
            StateView::Closed => format!("was settled elsewhere ({})", words::state(&item)),
            StateView::Superseded => "was asked again or overtaken".to_owned(),
            StateView::Open => "has changed".to_owned(),
        };
        let reason = format!("this {} {change} since it was shown", words::kind(item.kind));
        Err(Error::refused(reason, "nothing was done; read what the list has now"))
    }

    pub fn check_run_is_as_seen(&self, taken: &Taken, version: &str, environment: &Environment) -> Result<()> {
        if run_version(&self.run_report(taken, environment)?) == version {
            return Ok(());
        }
        Err(Error::refused("the run has moved on since it was shown", "nothing was done; see where it stands now"))
    }

    /// For a front end that offers a run's question only until it has an answer.
    pub fn check_is_unanswered(&self, id: &str) -> Result<()> {
        let item = self.item(id)?;
        if !item.is_closed() {
            return Ok(());
        }
        let hint = format!("that answer stands; `owed run answer {} yes`, or `no`, changes it", item.id.short());
        Err(Error::refused("this question already has an answer", hint))
    }
}
