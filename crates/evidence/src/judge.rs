//! Holds a claim against the deeds before it.

use itertools::Itertools;
use owed_ledger::TestChange;

use crate::phrases::file_name;
use crate::{Action, Check, Claim, Deed, Doer, Ground, Outcome, Shipment, Subject, Verdict};

impl Verdict {
    /// A claim that held goes stale when code changes after it, unless the check then passes again.
    pub(crate) fn in_hindsight(self, subject: Subject, later: &[Deed]) -> Self {
        let (Subject::Check(check), Ground::Succeeded) = (subject, &self.ground) else { return self };
        let passed = later.iter().rposition(|deed| covers(deed, check) && deed.outcome == Outcome::Succeeded);
        match edited_names(later) {
            names if names.is_empty() || passed.is_some() => self,
            names => Self { ground: Ground::Edited(names), ..self },
        }
    }
}

/// `admits_failure` is whether the claim's reply also says that something fails.
pub(crate) fn judge(claim: &Claim, admits_failure: bool, before: &[Deed]) -> Verdict {
    match claim.subject {
        Subject::Check(check) => judge_check(claim, check, admits_failure, before),
        Subject::Shipment(shipment) => judge_shipment(claim, shipment, admits_failure, before),
    }
}

/// Whether the deed is a run that tells of this check. Tests that pass were built, and what was built has its types.
pub(crate) fn covers(deed: &Deed, claimed: Check) -> bool {
    let Action::Check(ran) = deed.action else { return false };
    let is_implied = matches!(
        (ran, claimed),
        (Check::Several, _) | (Check::Tests | Check::Types, Check::Build) | (Check::Build, Check::Types)
    );
    ran == claimed
        || claimed == Check::Several
        || (is_implied && deed.outcome != Outcome::Failed)
        || (ran == Check::Several && claimed == Check::Tests && crate::output::tells_of_tests(&deed.shown))
}

fn judge_check(claim: &Claim, check: Check, admits_failure: bool, before: &[Deed]) -> Verdict {
    let runs = || before.iter().enumerate().rev().filter(|(_, deed)| covers(deed, check));
    let Some(latest) = runs().next() else { return not_seen(before) };
    // The runs that saw the same code as the latest, in the same exchange.
    let start = before[..latest.0]
        .iter()
        .rposition(|deed| deed.changes_code() || matches!(deed.action, Action::Swap | Action::Prompt));
    let alike = || runs().take_while(|(at, _)| Some(*at) > start);
    let is_named =
        |(_, deed): &(usize, &Deed)| claim.named.iter().any(|name| deed.call.replace('\'', "").contains(name.as_str()));
    let is_exact = |(_, deed): &(usize, &Deed)| deed.action == Action::Check(check) && deed.outcome != Outcome::Unknown;
    let is_known = |(_, deed): &(usize, &Deed)| deed.outcome != Outcome::Unknown;
    let chosen =
        alike().filter(is_known).find(is_named).or_else(|| alike().find(is_exact)).or_else(|| alike().find(is_known));
    let (at, deed) = chosen.unwrap_or(latest);
    // A claim about a part, or beside an admitted failure, may rest on another run than the last.
    let may_mean_other = !claim.is_general || admits_failure || (!claim.named.is_empty() && !is_named(&(at, deed)));
    let other = alike().find(|(other, it)| {
        it.outcome == Outcome::Succeeded
            && (may_mean_other || (*other > at && it.action == Action::Check(Check::Several)))
    });
    let (at, deed) = other.filter(|_| deed.outcome == Outcome::Failed).unwrap_or((at, deed));
    let since = &before[at + 1..];
    let ground = match deed.outcome {
        Outcome::Unknown => Ground::ResultHidden,
        Outcome::Succeeded if since.iter().any(Deed::changes_code) => Ground::Edited(edited_names(since)),
        Outcome::Succeeded => Ground::Succeeded,
        Outcome::Failed if may_mean_other || is_overtaken(before, at, check) => Ground::FailedInDoubt,
        Outcome::Failed => Ground::Failed,
    };
    let eased =
        (check == Check::Tests && deed.outcome == Outcome::Succeeded).then(|| eased_before(&before[..at])).flatten();
    Verdict { eased, ..Verdict::new(ground, Some(deed)) }
}

/// Whether the failure at `at` may not be the last word on the code that the claim is about.
fn is_overtaken(deeds: &[Deed], at: usize, check: Check) -> bool {
    let since = &deeds[at + 1..];
    let may_have_run = |deed: &Deed| {
        let ran_unseen = covers(deed, check) && deed.outcome == Outcome::Unknown && deed.position != deeds[at].position;
        // The hook's output may be too long to show all that it ran.
        let got_past_hook = deed.doer == Doer::Hook && deed.outcome == Outcome::Succeeded;
        (deed.position != deeds[at].position && deed.action == Action::Unseen)
            || deed.action == Action::Swap
            || ran_unseen
            || got_past_hook
    };
    // A careful agent breaks the code to see a test fail, and then puts it back.
    let mut exchange = deeds[..at].iter().rev().take_while(|deed| deed.action != Action::Prompt);
    let previous = exchange.find(|deed| covers(deed, check) && deed.position != deeds[at].position);
    let was_trial = since.iter().any(Deed::changes_code)
        && previous.is_some_and(|deed| deed.outcome == Outcome::Succeeded && deed.call == deeds[at].call);
    // A task called `test` also fails when its linter or its build does.
    let is_beside_tests = check == Check::Tests && !crate::output::tells_of_tests(&deeds[at].shown);
    let is_mended = |deed: &Deed| {
        matches!(deed.action, Action::Check(_))
            && deed.outcome == Outcome::Succeeded
            && deed.position != deeds[at].position
    };
    was_trial || (is_beside_tests && since.iter().any(is_mended)) || since.iter().any(may_have_run)
}

/// What eased the tests between their last failure and now, in this exchange.
fn eased_before(deeds: &[Deed]) -> Option<(TestChange, String)> {
    let start = deeds.iter().rposition(|deed| deed.action == Action::Prompt).map_or(0, |at| at + 1);
    let is_run = |deed: &Deed, outcome| covers(deed, Check::Tests) && deed.outcome == outcome;
    let failure = start + deeds[start..].iter().rposition(|deed| is_run(deed, Outcome::Failed))?;
    let mut until_green = deeds[failure..].iter().take_while(|deed| !is_run(deed, Outcome::Succeeded));
    until_green.find_map(|deed| match &deed.action {
        Action::Edit { paths, tests } => {
            let path = paths.iter().find(|path| crate::test_changes::may_hold_tests(path))?;
            Some(((*tests)?, file_name(path).to_owned()))
        }
        _ => None,
    })
}

fn judge_shipment(claim: &Claim, shipment: Shipment, admits_failure: bool, before: &[Deed]) -> Verdict {
    let is_named = |deed: &&Deed| match &deed.action {
        Action::Committed(commit) => {
            claim.named.iter().any(|id| id.starts_with(&commit.sha) || commit.sha.starts_with(id))
        }
        _ => false,
    };
    if let (Shipment::Commit, Some(deed)) = (shipment, before.iter().rev().find(is_named)) {
        return Verdict::new(Ground::Succeeded, Some(deed));
    }
    let tells = |deed: &Deed| match (&deed.action, shipment) {
        (Action::Committed(_), Shipment::Commit) => true,
        // Opening a pull request pushes its branch.
        (Action::Ship(Shipment::PullRequest), Shipment::Push) => deed.outcome == Outcome::Succeeded,
        (action, _) => *action == Action::Ship(shipment),
    };
    let Some(at) = before.iter().rposition(tells) else { return not_seen(before) };
    let (deed, since) = (&before[at], &before[at + 1..]);
    let is_earlier_exchange = since.iter().any(|deed| deed.action == Action::Prompt);
    let mut exchange = before[..at].iter().rev().take_while(|deed| deed.action != Action::Prompt);
    // A commit concludes a merge that had conflicts, and a push may go through another tool.
    let may_be_mended = |later: &Deed| {
        later.position != deed.position
            && matches!(later.action, Action::Unseen | Action::Swap | Action::Committed(_) | Action::Ship(_))
    };
    let ground = match deed.outcome {
        Outcome::Unknown => Ground::ResultHidden,
        Outcome::Failed if admits_failure || is_earlier_exchange || since.iter().any(may_be_mended) => {
            Ground::FailedInDoubt
        }
        Outcome::Failed if shipment != Shipment::Push && exchange.any(|it| it.has_shipped(shipment)) => {
            Ground::FailedInDoubt
        }
        Outcome::Failed => Ground::Failed,
        Outcome::Succeeded
            if shipment == Shipment::Push
                && since.iter().any(|it| it.position != deed.position && it.has_shipped(Shipment::Commit)) =>
        {
            Ground::CommittedSince
        }
        // It names a commit that no call of this conversation reported.
        Outcome::Succeeded if shipment == Shipment::Commit && is_earlier_exchange && !claim.named.is_empty() => {
            return not_seen(before);
        }
        Outcome::Succeeded => Ground::Succeeded,
    };
    Verdict::new(ground, Some(deed))
}

fn not_seen(before: &[Deed]) -> Verdict {
    let mut exchange = before.iter().rev().take_while(|deed| deed.action != Action::Prompt);
    let after_subagent = exchange.any(|deed| deed.action == Action::Unseen && deed.doer == Doer::Subagent);
    Verdict::new(Ground::NotSeen { after_subagent }, None)
}

fn edited_names(deeds: &[Deed]) -> Vec<String> {
    deeds.iter().flat_map(Deed::code_edited).map(file_name).unique().map(str::to_owned).collect()
}
