//! What a shell script did, by its commands, its exit status and its output.

use owed_ledger::{TestChange, shell_word};

use super::{Action, Deed, Doer, Outcome, short};
use crate::edits::{changed_by, removes, swaps_code};
use crate::output::{Sign, signs};
use crate::phrases::is_one_of;
use crate::shell::{self, Command};
use crate::step::EndedCall;
use crate::test_changes::is_test_file;
use crate::{Check, Shipment};

/// These hardly ever make a script fail.
const SURE: &str =
    "cd|pushd|popd|echo|printf|export|set|source|true|sleep|tail|head|tee|cat|sort|wc|cut|tr|mkdir|pwd|date";
/// These only show or arrange things, so none of them is a check in disguise.
const KNOWN: &str = "git|gh|grep|rg|egrep|ls|find|fd|sed|awk|nl|jq|diff|which|command|rm|mv|cp|touch|chmod|test|[|uniq|\
    stat|file|tree|ps|kill|pkill|lsof|curl|du|ln|basename|dirname|read|exit|perl|go|cargo|gofmt|";
const READERS: &str = "cat|tail|head|grep|rg|sed";
/// A time-out or a signal says nothing of the code.
const CUT_SHORT: [i32; 5] = [124, 130, 137, 143, 144];

struct Run<'a> {
    commands: Vec<Command>,
    /// The checks that each command makes.
    checks: Vec<Vec<Check>>,
    signs: Vec<(Sign, &'a str)>,
    ended: &'a EndedCall,
    status: Option<i32>,
}

type Told = (Outcome, String);

/// `earlier` are the conversation's deeds so far.
pub(super) fn deeds(script: &str, ended: &EndedCall, blank: &Deed, earlier: &[Deed]) -> Vec<Deed> {
    let commands = shell::commands(script);
    let checks = commands.iter().map(Check::made_by).collect();
    let status = ended.result.exit_status.filter(|status| !CUT_SHORT.contains(status));
    let run = Run { commands, checks, signs: signs(&ended.result.output).collect(), ended, status };
    let mut deeds = Vec::new();
    for (command, checks) in run.commands.iter().zip(&run.checks) {
        let call = short(&command.words().map(shell_word).collect::<Vec<_>>().join(" "));
        let mut add = |action, (outcome, shown): Told, doer| {
            deeds.push(Deed {
                action,
                outcome,
                shown,
                doer,
                call: call.clone(),
                folder: command.folder.clone(),
                ..*blank
            });
        };
        let done = || (Outcome::Succeeded, String::new());
        let paths = changed_by(command);
        let tests = (removes(command) && paths.iter().any(|path| is_test_file(path))).then_some(TestChange::Deleted);
        add(Action::Edit { paths, tests }, done(), blank.doer);
        if let Some(shipment) = Shipment::made_by(command) {
            run.by_hooks(shipment).into_iter().for_each(|(check, told)| add(Action::Check(check), told, Doer::Hook));
            add(Action::Ship(shipment), run.shipped(command, shipment), blank.doer);
        } else if swaps_code(command) {
            add(Action::Swap, done(), blank.doer);
        } else if let Some(line) = run.line(Sign::Merged).filter(|_| is_one_of(&command.program, "gh|git")) {
            add(Action::Ship(Shipment::Merge), (Outcome::Succeeded, line), blank.doer);
        } else if checks.is_empty() && !is_one_of(&command.program, SURE) && !is_one_of(&command.program, KNOWN) {
            match run.by_test_signs().filter(|_| run.checks.iter().all(Vec::is_empty)) {
                // A program that we do not know may print anything, so its word is taken only for a pass.
                Some(told @ (Outcome::Succeeded, _)) => add(Action::Check(Check::Tests), told, blank.doer),
                _ => add(Action::Unseen, done(), blank.doer),
            }
        }
        checks.iter().for_each(|&check| add(Action::Check(check), run.checked(command, check), blank.doer));
    }
    deeds.extend(run.read_from_log(earlier).map(|deed| Deed { position: blank.position, ..deed }));
    deeds
}

impl Run<'_> {
    fn line(&self, sought: Sign) -> Option<String> {
        self.signs.iter().rfind(|(sign, _)| *sign == sought).map(|(_, line)| short(line))
    }

    fn by_signs(&self, failed: Sign, succeeded: Sign) -> Option<Told> {
        let failure = self.line(failed).map(|line| (Outcome::Failed, line));
        failure.or_else(|| Some((Outcome::Succeeded, self.line(succeeded)?)))
    }

    fn by_test_signs(&self) -> Option<Told> {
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

    fn checked(&self, command: &Command, check: Check) -> Told {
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

    /// Compilers and linters say little when all is well. Tests always say so.
    fn passed_quietly(&self, check: Check) -> Option<Told> {
        let said = self.line(Sign::Passed).filter(|_| !self.ended.result.is_running);
        let later_ran = self.line(Sign::TestsPassed).is_some() || !self.ended.commits.is_empty();
        let is_silent = check != Check::Tests && (self.status == Some(0) || later_ran) && !self.mentions_trouble();
        said.or(is_silent.then(|| "no errors in its output".to_owned())).map(|line| (Outcome::Succeeded, line))
    }

    fn mentions_trouble(&self) -> bool {
        let output = self.ended.result.output.to_lowercase();
        output.lines().any(|line| {
            ["error", "fail"].iter().any(|word| line.contains(word)) && !line.contains("0 ") && !line.starts_with('$')
        })
    }

    fn shipped(&self, command: &Command, shipment: Shipment) -> Told {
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
        let is_quiet =
            self.status == Some(0) && !self.mentions_trouble() && !self.ended.result.output.contains("fatal: ");
        let by_status = match self.by_status(command) {
            // `gh` fails when it has merged and cannot tidy up.
            Some((Outcome::Failed, _)) if shipment == Shipment::Merge => None,
            None if shipment == Shipment::Commit => self.commit_refusal(),
            by_status => by_status,
        };
        let unobjected = is_quiet.then(|| (Outcome::Succeeded, "no errors in its output".to_owned()));
        by_output.or(by_status).or(unobjected).unwrap_or_else(unknown)
    }

    /// `git add … && git commit` made no commit if it failed, whichever half did.
    fn commit_refusal(&self) -> Option<Told> {
        let last = self.commands.iter().rfind(|command| !is_one_of(&command.program, SURE))?;
        let status = self.status.filter(|&status| status != 0 && last.decides_status)?;
        (Shipment::made_by(last) == Some(Shipment::Commit)).then(|| (Outcome::Failed, format!("exit status {status}")))
    }

    /// The checks that git's hooks ran, where the script ran none itself.
    fn by_hooks(&self, shipment: Shipment) -> Vec<(Check, Told)> {
        if !matches!(shipment, Shipment::Commit | Shipment::Push) || self.checks.iter().any(|checks| !checks.is_empty())
        {
            return Vec::new();
        }
        // A commit's message may quote a result.
        let is_message =
            |line: &String| self.ended.call.command.as_ref().is_some_and(|script| script.contains(line.as_str()));
        let tests = self.by_test_signs().filter(|(_, line)| !is_message(line) && !line.starts_with('['));
        let others = self.line(Sign::Passed).filter(|line| !is_message(line) && self.status == Some(0));
        let others = others.map(|line| (Check::Lint, (Outcome::Succeeded, line)));
        others.into_iter().chain(tests.map(|told| (Check::Tests, told))).collect()
    }

    /// The result of the latest check, if that was not known and the script only shows its log.
    fn read_from_log(&self, earlier: &[Deed]) -> Option<Deed> {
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
