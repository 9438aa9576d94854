//! What a taking needs from a plan's structure.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{Fit, Kind, Obligation, Plan, Unit};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Status {
    pub coverage_complete: bool,
    pub partitioned: bool,
    pub fit_settled: bool,
    pub obligations_derived: bool,
    pub derivations_bound: bool,
    pub termination_covered: bool,
    pub oos_substrate_named: bool,
    pub reservation_ground_named: bool,
    pub acceptance_settled: bool,
    pub plan_nonempty: bool,
}

impl Status {
    pub fn is_structural(self) -> bool {
        self.coverage_complete
            && self.partitioned
            && self.fit_settled
            && self.obligations_derived
            && self.derivations_bound
            && self.termination_covered
            && self.oos_substrate_named
            && self.reservation_ground_named
            && self.acceptance_settled
            && self.plan_nonempty
    }
}

impl Plan {
    /// The goal's own obligations: the candidates, less what the host asks of every change.
    pub fn obligations(&self) -> impl Iterator<Item = &Obligation> {
        self.candidates.iter().filter(|candidate| !self.host_standing.contains(candidate))
    }

    pub fn subtracted(&self) -> impl Iterator<Item = &Obligation> {
        self.candidates.iter().filter(|candidate| self.host_standing.contains(candidate))
    }

    /// The obligations that are neither in a unit nor out of scope.
    pub fn holes(&self) -> impl Iterator<Item = &Obligation> {
        self.obligations().filter(|&obligation| self.placed().all(|placed| placed != obligation))
    }

    pub fn is_too_thin(&self) -> bool {
        self.obligations().next().is_none()
    }

    pub fn status(&self) -> Status {
        let every_unit = |holds: fn(&Unit) -> bool| self.units.iter().all(holds);
        Status {
            coverage_complete: self.holes().next().is_none(),
            partitioned: self.misplaced().next().is_none(),
            fit_settled: every_unit(Unit::is_fit_settled),
            obligations_derived: every_unit(|unit| unit.underived().next().is_none()),
            derivations_bound: every_unit(|unit| unit.unbound().next().is_none()),
            termination_covered: every_unit(Unit::terminates),
            oos_substrate_named: self.out_of_scope.iter().all(|declared| !declared.substrate.is_empty()),
            reservation_ground_named: every_unit(|unit| {
                unit.derivation.reserved.iter().all(|reservation| !reservation.ground.is_empty())
            }),
            acceptance_settled: self.acceptance.is_some(),
            plan_nonempty: !self.units.is_empty() || !self.out_of_scope.is_empty(),
        }
    }

    /// What is placed a second time, or placed although it is not the goal's.
    pub(crate) fn misplaced(&self) -> impl Iterator<Item = &Obligation> {
        let mut unplaced: BTreeSet<_> = self.obligations().collect();
        self.placed().filter(move |placed| !unplaced.remove(placed))
    }

    fn placed(&self) -> impl Iterator<Item = &Obligation> {
        let in_units = self.units.iter().flat_map(|unit| &unit.obligations);
        in_units.chain(self.out_of_scope.iter().map(|declared| &declared.obligation))
    }
}

impl Unit {
    pub(crate) fn is_fit_settled(&self) -> bool {
        self.fit == Fit::Fits || self.taken_over_fit.is_some()
    }

    /// Its obligations that have no check, gap or reservation.
    pub(crate) fn underived(&self) -> impl Iterator<Item = &Obligation> {
        self.obligations.iter().filter(|&obligation| self.records().all(|(named, _)| named != obligation))
    }

    /// What its checks, gaps and reservations name that is not its own.
    pub(crate) fn unbound(&self) -> impl Iterator<Item = &Obligation> {
        self.records().map(|(named, _)| named).filter(|named| !self.obligations.contains(named))
    }

    pub(crate) fn terminates(&self) -> bool {
        self.records().any(|(_, kind)| kind == Kind::Completion)
    }

    fn records(&self) -> impl Iterator<Item = (&Obligation, Kind)> {
        let checks = self.derivation.compiled.iter().map(|check| (&check.obligation, check.kind));
        let gaps = self.derivation.residuals.iter().map(|gap| (&gap.obligation, gap.kind));
        checks.chain(gaps).chain(self.derivation.reserved.iter().map(|held| (&held.obligation, held.kind)))
    }
}
