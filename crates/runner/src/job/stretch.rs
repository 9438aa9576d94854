//! One stretch of the agent's work, up to its commit.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use owed_protocols::plan::Power;
use owed_protocols::plan::contract::UnitEntry;

use super::Job;
use crate::brief::{brief, question};
use crate::journal::Halt;
use crate::limit::usage_limit;
use crate::shell::Role;
use crate::{Error, Event, SetAside, Stretch};

impl<E: From<Error>> Job<'_, E> {
    pub(crate) fn stretch(&mut self, unit: &UnitEntry, base: &str) -> Result<(), Halt<E>> {
        let (journal, plan) = (self.journal, self.journal.plan);
        self.go_to(base)?;
        self.at = None;
        let left_out = self.carry_over(unit)?;
        self.ignored()?.note_before_stretch().map_err(Error::Io)?;
        self.folder.mark_new(false).map_err(Error::Io)?;

        journal.catch_up().map_err(Halt::Failed)?;
        let (attempt, time_left, brief) =
            journal.read(|it| (it.attempts_of(unit).count() + 1, it.time_left(), brief(it, unit, left_out.as_deref())));
        let job = self.folder.number;
        self.record(Event::Began { unit: unit.name.clone(), attempt, job, base: Some(base.to_owned()) })?;
        let time = plan.limits.stretch.duration().min(time_left);
        let agent = self.run_line(&plan.agent, time, Role::Agent { unit: &unit.name, brief: &brief })?;

        let commit = self.commit_work(base, &self.message(unit, attempt)).map_err(Halt::Failed)?;
        let stretch = Stretch {
            unit: unit.name.clone(),
            question: question(&agent.output),
            usage_limit: usage_limit(&agent, Timestamp::now(), &TimeZone::system()),
            change: commit.as_ref().map(|commit| self.worktree.change(commit)).transpose()?,
            set_aside: commit.as_ref().map(|commit| self.trespass(commit)).transpose()?.flatten(),
            agent,
        };
        match &commit {
            Some(commit) if stretch.set_aside.is_none() => {
                self.worktree.hold(unit.reference, commit)?;
                self.record(Event::Returned(stretch))?;
                self.go_to(commit)
            }
            _ => {
                commit.iter().try_for_each(|commit| self.worktree.set_aside(commit))?;
                self.record(Event::Worked(stretch))?;
                self.go_to(base)
            }
        }
    }

    pub(super) fn message(&self, unit: &UnitEntry, attempt: usize) -> String {
        format!("{}\n\nUnit {} of plan {}, attempt {attempt}.", unit.subject, unit.name, self.journal.id)
    }

    /// After a conflict, puts back what did not conflict, so that only the rest is done twice. Returns the rest's diff.
    fn carry_over(&self, unit: &UnitEntry) -> Result<Option<String>, Error> {
        let Some(commit) = self.journal.read(|it| Some(it.conflict(&unit.name)?.0.commit.clone())) else {
            return Ok(None);
        };
        let files = self.worktree.apply(&commit)?;
        (!files.is_empty()).then(|| self.worktree.diff(&commit, &files)).transpose()
    }

    /// What the commit changes that it may not.
    fn trespass(&self, commit: &str) -> Result<Option<SetAside>, Error> {
        let files = self.worktree.changed_within(commit, &self.journal.read(|progress| progress.pins()))?;
        if !files.is_empty() {
            return Ok(Some(SetAside::ChangedPinned { files }));
        }
        let plan = self.journal.plan;
        let [granted, withheld] = [&plan.authority, &plan.withheld].map(|lines| {
            lines.iter().filter(|line| line.kind == Power::Edit).map(|line| line.target.as_str()).collect::<Vec<_>>()
        });
        let mut files = self.worktree.changed_outside(commit, &granted)?;
        if files.is_empty() {
            files = self.worktree.changed_within(commit, &withheld)?;
        }
        Ok((!files.is_empty()).then_some(SetAside::BeyondAuthority { files }))
    }
}
