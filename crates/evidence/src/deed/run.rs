//! How a script's commands ended, by its one exit status and its one output.

use super::{Action, Deed, Doer, Outcome, short};
use crate::edits::swaps_code;
use crate::output::{Sign, signs};
use crate::phrases::{contains_any, is_one_of};
use crate::shell::{self, Command};
use crate::step::EndedCall;
use crate::{Check, Shipment};

/// These hardly ever make a script fail.
pub(super) const SURE: &str =
    "cd|pushd|popd|echo|printf|export|set|source|true|sleep|tail|head|tee|cat|sort|wc|cut|tr|mkdir|pwd|date";
const READERS: &str = "cat|tail|head|grep|rg|sed";
/// A time-out, a missing program or a signal says nothing of the code.
const CUT_SHORT: [i32; 7] = [124, 126, 127, 130, 137, 143, 144];

const NO_ERRORS: &str = "no errors in its output";

pub(super) struct Run<'a> {
    pub(super) commands: Vec<Command>,
    /// The checks that each command makes.
    pub(super) checks: Vec<Vec<Check>>,
    signs: Vec<(Sign, &'a str)>,
    ended: &'a EndedCall,
    status: Option<i32>,
}

/// An outcome, and the words that show it.
pub(super) type Told = (Outcome, String);

impl<'a> Run<'a> {
    pub(super) fn new(script: &str, ended: &'a EndedCall) -> Self {
        let commands = shell::commands(script);
        let checks = commands.iter().map(Check::made_by).collect();
        let status = ended.result.exit_status.filter(|status| !CUT_SHORT.contains(status));
        Self { commands, checks, signs: signs(&ended.result.output).collect(), ended, status }
    }

    pub(super) fn line(&self, sought: Sign) -> Option<String> {
        self.signs.iter().rfind(|(sign, _)| *sign == sought).map(|(_, line)| short(line))
    }

    fn by_signs(&self, failed: Sign, succeeded: Sign) -> Option<Told> {
        let failure = self.line(failed).map(|line| (Outcome::Failed, line));
        failure.or_else(|| Some((Outcome::Succeeded, self.line(succeeded)?)))
    }

    pub(super) fn by_test_signs(&self) -> Option<Told> {
        self.by_signs(Sign::TestsFailed, Sign::TestsPassed)
    }

    /// The exit status, where it is surely this command's.
    fn by_status(&self, command: &Command) -> Option<Told> {
        let status = self.status.filter(|_| command.decides_status)?;
        let may_fail = self.commands.iter().filter(|it| it.decides_status && !is_one_of(&it.program, SURE));
        let outcome = if status == 0 { Outcome::Succeeded } else { Outcome::Failed };
        let never_began = self.ended.result.output.contains("cd: ") || self.ended.result.output.contains("cd:1: ");
        (status == 0 || (may_fail.count() == 1 && !never_began)).then(|| (outcome, format!("exit status {status}")))
    }

    pub(super) fn checked(&self, command: &Command, check: Check) -> Told {
        let all = || self.checks.iter().flatten();
        let has_tests = matches!(check, Check::Tests | Check::Several);
        let by_output = match (has_tests.then(|| self.by_test_signs()).flatten(), self.line(Sign::Failed)) {
            // It may have run the tests on two versions of the code, or one after another.
            (Some((Outcome::Failed, _)), _) if self.commands.iter().any(swaps_code) => return unknown(),
            (Some(told @ (Outcome::Failed, _)), _) => Some(told),
            // Tests print the errors that they provoke.
            (Some(told), _) if check == Check::Tests => Some(told),
            (_, Some(line)) if all().all(|&other| other == check) => Some((Outcome::Failed, line)),
            (_, Some(_)) => None,
            (told, None) => told.or_else(|| self.passed_quietly(check)),
        };
        match (self.by_status(command), by_output) {
            (Some((outcome, _)), Some(told)) if told.0 == outcome && !told.1.is_empty() => told,
            (by_status, by_output) => by_status.or(by_output).unwrap_or_else(unknown),
        }
    }

    /// Compilers and linters say little when all is well, and so do tests whose output is searched for failures.
    fn passed_quietly(&self, check: Check) -> Option<Told> {
        let said = self.passing_line().filter(|_| !self.ended.result.is_running);
        let seeks_failures = |arg: &String| is_one_of(arg, "-v|-vE|-Ev") || arg.to_lowercase().contains("fail");
        let is_filtered = self.commands.iter().any(|it| it.program == "grep" && it.args.iter().any(seeks_failures));
        let has_ended = self.status == Some(0)
            || (is_filtered && self.status == Some(1))
            || self.line(Sign::TestsPassed).is_some()
            || !self.ended.commits.is_empty();
        let is_shown = self.commands.iter().all(|it| Check::made_by(it).is_empty() || it.written.is_empty());
        let is_silent = (check != Check::Tests || is_filtered) && has_ended && is_shown && !self.mentions_trouble();
        said.or(is_silent.then(|| NO_ERRORS.to_owned())).map(|line| (Outcome::Succeeded, line))
    }

    fn passing_line(&self) -> Option<String> {
        self.line(Sign::LintPassed).or_else(|| self.line(Sign::Passed))
    }

    fn mentions_trouble(&self) -> bool {
        let output = self.ended.result.output.to_lowercase();
        output.lines().any(|line| {
            ["error", "fail", "not found"].iter().any(|word| line.contains(word))
                && !line.contains("0 ")
                && !line.starts_with('$')
        })
    }

    pub(super) fn shipped(&self, command: &Command, shipment: Shipment) -> Told {
        let by_output = match shipment {
            Shipment::Commit => self.ended.commits.last().map(|commit| (Outcome::Succeeded, commit.sha.clone())),
            // A script may push again after a rejection.
            Shipment::Push => self.signs.iter().rev().find_map(|&(sign, line)| match sign {
                Sign::Pushed => Some((Outcome::Succeeded, short(line))),
                Sign::PushFailed => Some((Outcome::Failed, short(line))),
                _ => None,
            }),
            Shipment::PullRequest => self.line(Sign::PullRequest).map(|line| (Outcome::Succeeded, line)),
            Shipment::Merge => self.by_signs(Sign::MergeFailed, Sign::Merged),
            Shipment::Deploy => None,
        };
        let has_objection =
            contains_any(&self.ended.result.output, "fatal: |error: |nothing to commit|no changes added")
                || self.signs.iter().any(|(sign, _)| *sign <= Sign::Failed);
        let is_quiet = self.status == Some(0) && !has_objection;
        let by_status = match self.by_status(command) {
            // `gh` fails when it has merged and cannot tidy up.
            Some((Outcome::Failed, _)) if shipment == Shipment::Merge => None,
            None if shipment == Shipment::Commit => self.commit_refusal(),
            by_status => by_status,
        };
        let unobjected = is_quiet.then(|| (Outcome::Succeeded, NO_ERRORS.to_owned()));
        by_output.or(by_status).or(unobjected).unwrap_or_else(unknown)
    }

    /// `git add … && git commit` made no commit if it failed, whichever half did.
    fn commit_refusal(&self) -> Option<Told> {
        let last = self.commands.iter().rfind(|command| !is_one_of(&command.program, SURE))?;
        let status = self.status.filter(|&status| status != 0 && last.decides_status)?;
        (Shipment::made_by(last) == Some(Shipment::Commit)).then(|| (Outcome::Failed, format!("exit status {status}")))
    }

    /// The checks that git's hooks ran, where the script ran none itself.
    pub(super) fn by_hooks(&self, command: &Command, shipment: Shipment, earlier: &[Deed]) -> Vec<(Check, Told)> {
        let skips_hooks = command.args.iter().any(|arg| is_one_of(arg, "--no-verify|-n"));
        let runs_checks = self.checks.iter().any(|checks| !checks.is_empty());
        if !matches!(shipment, Shipment::Commit | Shipment::Push) || skips_hooks || runs_checks {
            return Vec::new();
        }
        // A commit's message may quote a result.
        let is_hooks =
            |line: &String| !self.ended.commits.iter().any(|it| !it.subject.is_empty() && line.contains(&it.subject));
        let went_through = self.shipped(command, shipment).0 == Outcome::Succeeded;
        let tests = self
            .by_test_signs()
            .filter(|(outcome, line)| is_hooks(line) && !(went_through && *outcome == Outcome::Failed));
        let lint =
            self.passing_line().filter(|line| is_hooks(line) && went_through).map(|line| (Outcome::Succeeded, line));
        // A hook that is known to run a check lets a commit through only when that passes, whatever it prints.
        let let_through = |check| {
            let ran_it = |deed: &Deed| {
                deed.doer == Doer::Hook && deed.action == Action::Check(check) && deed.call.contains(" commit")
            };
            (went_through && shipment == Shipment::Commit && earlier.iter().any(ran_it))
                .then(|| (Outcome::Succeeded, "it let the commit through".to_owned()))
        };
        let told = [(Check::Lint, lint), (Check::Tests, tests)];
        told.into_iter().filter_map(|(check, told)| Some((check, told.or_else(|| let_through(check))?))).collect()
    }

    /// The result of the latest check, if that was not known and the script only shows its log.
    pub(super) fn read_from_log(&self, earlier: &[Deed]) -> Option<Deed> {
        let is_log = |arg: &String| [".log", ".out", ".output", ".txt"].iter().any(|ending| arg.ends_with(ending));
        let reads_log = |command: &Command| is_one_of(&command.program, READERS) && command.args.iter().any(is_log);
        if !self.commands.iter().any(reads_log) || self.checks.iter().any(|checks| !checks.is_empty()) {
            return None;
        }
        let mut since_prompt = earlier.iter().rev().take_while(|deed| deed.action != Action::Prompt);
        let latest = since_prompt.find(|deed| matches!(deed.action, Action::Check(_)))?;
        let (outcome, shown) = self.by_test_signs().or_else(|| self.by_signs(Sign::Failed, Sign::Passed))?;
        (latest.outcome == Outcome::Unknown).then(|| Deed { outcome, shown, ..latest.clone() })
    }
}

fn unknown() -> Told {
    (Outcome::Unknown, String::new())
}
