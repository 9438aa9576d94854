//! What each command of a shell script did.

use owed_ledger::TestChange;

use super::run::{Run, SURE, Told};
use super::{Action, Deed, Doer, Outcome, short};
use crate::edits::{changed_by, removes, swaps_code};
use crate::git::Git;
use crate::output::Sign;
use crate::phrases::is_one_of;
use crate::shell::Command;
use crate::step::EndedCall;
use crate::test_changes::is_test_file;
use crate::{Check, Shipment};

/// These only show or arrange things, so none of them is a check in disguise.
const KNOWN: &str = "git|gh|grep|rg|egrep|ls|find|fd|sed|awk|nl|jq|diff|which|command|rm|mv|cp|touch|chmod|test|[|uniq|\
    stat|file|tree|ps|kill|pkill|lsof|curl|du|ln|basename|dirname|read|exit|";

const VARIABLE_BYTES_MAX: usize = 30;

/// `earlier` are the conversation's deeds so far.
pub(super) fn deeds(script: &str, ended: &EndedCall, blank: &Deed, earlier: &[Deed]) -> Vec<Deed> {
    let run = Run::new(script, ended);
    let mut deeds = Vec::new();
    for (command, checks) in run.commands.iter().zip(&run.checks) {
        // Long variables would crowd out the command.
        let variables =
            command.variables.iter().filter(|variable| variable.len() <= VARIABLE_BYTES_MAX).cloned().collect();
        let call = short(&Command { variables, ..command.clone() }.to_string());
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
            run.by_hooks(command, shipment, earlier)
                .into_iter()
                .for_each(|(check, told)| add(Action::Check(check), told, Doer::Hook));
            add(Action::Ship(shipment), run.shipped(command, shipment), blank.doer);
        } else if swaps_code(command) {
            add(Action::Swap, done(), blank.doer);
        } else if let Some(line) = run.line(Sign::Merged).filter(|_| tells_of_merges(command)) {
            add(Action::Ship(Shipment::Merge), (Outcome::Succeeded, line), blank.doer);
        } else if checks.is_empty() && !is_one_of(&command.program, SURE) && !is_one_of(&command.program, KNOWN) {
            match run.by_test_signs().filter(|_| run.checks.iter().all(Vec::is_empty) && !ended.result.failed) {
                // A program that we do not know may print anything, so its word is taken only for a pass.
                Some(told @ (Outcome::Succeeded, _)) => add(Action::Check(Check::Tests), told, blank.doer),
                _ => add(Action::Unseen, done(), blank.doer),
            }
        }
        checks.iter().for_each(|&check| add(Action::Check(check), run.checked(command, check), blank.doer));
    }
    // A task called `test` may run the linters too.
    if let Some(line) = run.line(Sign::LintPassed).filter(|_| run.line(Sign::Failed).is_none())
        && let [tests @ Deed { action: Action::Check(Check::Tests), .. }] = &checks_among(&deeds)[..]
    {
        deeds.push(Deed {
            action: Action::Check(Check::Lint),
            outcome: Outcome::Succeeded,
            shown: line,
            ..tests.clone()
        });
    }
    deeds.extend(run.read_from_log(earlier).map(|deed| Deed { position: blank.position, ..deed }));
    deeds
}

fn checks_among(deeds: &[Deed]) -> Vec<Deed> {
    deeds.iter().filter(|deed| matches!(deed.action, Action::Check(_))).cloned().collect()
}

fn tells_of_merges(command: &Command) -> bool {
    command.program == "gh" || Git::of(command).is_some_and(|git| git.subcommand == "log")
}
