//! Says in words why a plan cannot be taken yet, and what would mend that.

use super::contract::{Fit, Obligation, Plan, Unit};

/// `unjudged` are the units of which nobody has said whether they fit.
pub(super) fn blockers(plan: &Plan, unjudged: &[&str]) -> Vec<String> {
    let status = plan.status();
    let mut blockers = Vec::new();
    if !status.plan_nonempty {
        blockers.push("The plan has no units.".to_owned());
    }
    blockers.extend(plan.holes().map(|hole| format!("No unit covers {}.", named(hole))));
    blockers.extend(plan.misplaced().map(|obligation| match plan.host_standing.contains(obligation) {
        true => format!("{} is asked of every change, so it cannot also be in the plan.", named(obligation)),
        false => format!("{} is in two places. Keep one.", named(obligation)),
    }));
    if !unjudged.is_empty() {
        let units = unjudged.join(", ");
        blockers.push(format!("Nobody has said if one attempt is enough for {units}. Say so, or give each a `fit`."));
    }
    blockers.extend(plan.units.iter().flat_map(|unit| of_unit(unit, !unjudged.contains(&unit.name.as_str()))));
    for declared in plan.out_of_scope.iter().filter(|declared| declared.substrate.is_empty()) {
        blockers.push(format!("{} is out of scope, and nothing is named to guard it.", named(&declared.obligation)));
    }
    if !status.acceptance_settled {
        blockers.push("Say when the whole goal counts as done, or leave that open, or waive it.".to_owned());
    }
    blockers
}

fn of_unit(unit: &Unit, is_judged: bool) -> Vec<String> {
    let name = &unit.name;
    let mut blockers = Vec::new();
    if is_judged && !unit.is_fit_settled() {
        blockers.push(match unit.fit {
            Fit::Indeterminate => {
                format!("Unit {name} may not fit. Cut it again, or accept it and say what is uncertain.")
            }
            _ => format!("Unit {name} does not fit. Cut it smaller, or say that you accept it."),
        });
    }
    blockers.extend(unit.underived().map(|it| format!("{} has no check, gap or doubt (`reservations`).", named(it))));
    blockers.extend(unit.unbound().map(|it| format!("Unit {name} speaks for {}, which it does not cover.", named(it))));
    if !unit.terminates() {
        blockers.push(format!("Nothing says when unit {name} is done."));
    }
    let groundless = unit.derivation.reserved.iter().filter(|reservation| reservation.ground.is_empty());
    blockers.extend(groundless.map(|it| format!("Nothing says what you will judge {} by.", named(&it.obligation))));
    blockers
}

fn named(obligation: &Obligation) -> String {
    format!("\"{}\"", obligation.statement)
}
