//! A draft, with what the person has settled, in the contract's terms.

use super::{Check, Condition, Draft, Gap, HEURISTIC, Obligation, Unit};
use crate::ground::quotes;
use crate::plan::contract::{
    self, Acceptance, Basis, Derivation, Fit, Plan, Predicate, Probe, Requirement, Scope, Seam,
};
use crate::plan::settled::{AcceptanceChoice, Settled};

impl Draft {
    pub(in crate::plan) fn lower(&self, settled: &Settled) -> Plan {
        let declared = |obligation: &Obligation| {
            let declared = obligation.out_of_scope.as_ref()?;
            let substrate = declared.guarded_by.trim().to_owned();
            Some(contract::OutOfScope { obligation: obligation.lower(), substrate, basis: basis(&declared.because) })
        };
        Plan {
            candidates: self.all_obligations().map(|obligation| obligation.lower()).collect(),
            host_standing: self.obligations.iter().filter(|it| it.always).map(Obligation::lower).collect(),
            out_of_scope: self.obligations.iter().filter_map(declared).collect(),
            units: self.units.iter().map(|unit| self.lower_unit(unit, settled)).collect(),
            plan_conditions: self.conditions.iter().map(Condition::lower).collect(),
            acceptance: settled.acceptance.as_ref().map(|(choice, _)| self.lower_acceptance(choice)),
        }
    }

    /// The draft's command stands for a criterion only if it was proposed for those very words.
    pub(in crate::plan) fn lower_acceptance(&self, choice: &AcceptanceChoice) -> Acceptance {
        match choice {
            AcceptanceChoice::Stated(words) | AcceptanceChoice::Adopted(words) => {
                let proposed = self.acceptance.as_ref().filter(|it| quotes(&it.text, words) && quotes(words, &it.text));
                let probe = proposed.and_then(|criterion| Some(probe(criterion.run.as_ref()?, &criterion.pins)));
                Acceptance::Defined { criterion: words.clone(), probe }
            }
            AcceptanceChoice::Reserved => Acceptance::Reserved,
            AcceptanceChoice::Waived => Acceptance::Waived,
        }
    }

    fn lower_unit(&self, unit: &Unit, settled: &Settled) -> contract::Unit {
        let lowered = |id: &str| Some(self.obligation(id)?.lower());
        let named = |id: &Option<String>| lowered(unit.target(id.as_ref())?);
        let compiled = unit.checks.iter().filter_map(|check| Some(check.lower(named(&check.obligation)?)));
        let residual = |gap: &Gap| Some(contract::Residual { obligation: named(&gap.obligation)?, kind: gap.kind });
        let reserved = unit.reservations.iter().filter_map(|held| {
            let (ground, basis) = (held.ground.trim().to_owned(), basis(&held.because));
            Some(contract::Reservation { obligation: named(&held.obligation)?, kind: held.kind, ground, basis })
        });
        contract::Unit {
            name: unit.id.clone(),
            subject: unit.text.trim().to_owned(),
            obligations: unit.covers().iter().filter_map(|id| lowered(id)).collect(),
            fit: settled.fit_of(unit).unwrap_or(Fit::Indeterminate),
            seam: match unit.seam() {
                HEURISTIC => Seam::Heuristic,
                evidence => Seam::Grounded { evidence: basis(evidence) },
            },
            capabilities: unit.capabilities.clone(),
            feasibility: unit.feasibility.clone(),
            derivation: Derivation {
                compiled: compiled.collect(),
                residuals: unit.gaps.iter().filter_map(residual).collect(),
                reserved: reserved.collect(),
            },
            taken_over_fit: settled.fits.get(&unit.id).map(|said| said.quote.clone()),
        }
    }
}

impl Obligation {
    pub(in crate::plan) fn lower(&self) -> contract::Obligation {
        let evidence = self.evidence.as_deref().map(str::trim).filter(|it| !it.is_empty()).unwrap_or("the goal");
        contract::Obligation { statement: self.text.trim().to_owned(), evidence: evidence.to_owned() }
    }
}

impl Check {
    fn lower(&self, obligation: contract::Obligation) -> contract::Compiled {
        let condition = self.sharpens.clone().unwrap_or_else(|| obligation.statement.clone());
        contract::Compiled { obligation, kind: self.kind, condition, probe: Some(probe(&self.run, &self.pins)) }
    }
}

impl Condition {
    fn lower(&self) -> contract::Condition {
        let scope = match self.scope.as_deref() {
            None | Some("integration") => Scope::FinalIntegration,
            Some("non-regression") => Scope::GlobalNonRegression,
            Some(name) => Scope::Emergent { name: name.to_owned() },
        };
        let predicate = Predicate::Stated { check: self.run.clone() };
        let dischargeable_when = Requirement { predicate, basis: vec![basis(&self.because)] };
        let (kind, condition) = (self.kind, self.text.trim().to_owned());
        contract::Condition { scope, kind, condition, dischargeable_when, probe: Some(probe(&self.run, &self.pins)) }
    }
}

fn probe(run: &str, pins: &[String]) -> Probe {
    Probe { run: run.to_owned(), pins: pins.to_vec() }
}

fn basis(content: &str) -> Basis {
    Basis { source: "the draft".to_owned(), content: content.trim().to_owned() }
}
