//! What a taken plan is written down as.

use serde::{Deserialize, Serialize};

use super::{
    Acceptance, Basis, Condition, Fit, Kind, Obligation, OutOfScope, Plan, Predicate, Probe, Requirement, Reservation,
    Residual, Scope, Seam, Unit,
};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Emission {
    pub units: Vec<UnitEntry>,
    pub plan_conditions: Vec<Condition>,
    pub envelope: Envelope,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct UnitEntry {
    /// Names the unit. It implies no order.
    #[serde(rename = "ref")]
    pub reference: usize,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    pub subject: String,
    pub obligations: Vec<Obligation>,
    pub fit: Fit,
    pub seam: Seam,
    pub certificate: Certificate,
    pub capabilities: Vec<String>,
    pub feasibility: Vec<String>,
}

/// Everything that a unit's being done rests on.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Certificate {
    pub checks: Vec<Conjunct>,
    pub accepted: Vec<Residual>,
    pub reserved: Vec<Reservation>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Conjunct {
    pub condition: String,
    pub kind: Kind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub probe: Option<Probe>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Envelope {
    pub accepted_residuals: Vec<AcceptedEntry>,
    pub reserved: Vec<ReservedEntry>,
    pub out_of_scope: Vec<OutOfScope>,
    pub subtracted: Vec<Obligation>,
    pub waived: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct AcceptedEntry {
    pub obligation: Obligation,
    pub unit: usize,
    pub kind: Kind,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReservedEntry {
    pub subject: ReservedSubject,
    pub unit: Option<usize>,
    pub kind: Kind,
    pub ground: String,
    pub basis: Basis,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ReservedSubject {
    Obligation { obligation: Obligation },
    Acceptance,
}

impl Plan {
    pub fn emit(&self) -> Emission {
        Emission {
            units: self.units.iter().enumerate().map(|(reference, unit)| unit.entry(reference)).collect(),
            plan_conditions: self.bound_conditions(),
            envelope: self.envelope(),
        }
    }

    /// Acceptance is bound to the number of units, so that dropping one cannot satisfy it.
    fn bound_conditions(&self) -> Vec<Condition> {
        let units = self.units.len();
        let terminal = || Requirement {
            predicate: Predicate::PlanTerminal { units },
            basis: vec![basis("this plan's units", &format!("each of its {units} units must hold"))],
        };
        let mut conditions = self.plan_conditions.clone();
        for condition in conditions.iter_mut().filter(|condition| condition.scope == Scope::WholeGoalAcceptance) {
            condition.dischargeable_when = terminal();
        }
        if let Some(Acceptance::Defined { criterion, probe }) = self.acceptance.clone() {
            let (scope, kind) = (Scope::WholeGoalAcceptance, Kind::Completion);
            conditions.push(Condition { scope, kind, condition: criterion, dischargeable_when: terminal(), probe });
        }
        conditions
    }

    fn envelope(&self) -> Envelope {
        let (mut accepted_residuals, mut reserved) = (Vec::new(), Vec::new());
        for (unit, Unit { derivation, .. }) in self.units.iter().enumerate() {
            for Residual { obligation, kind } in derivation.residuals.iter().cloned() {
                accepted_residuals.push(AcceptedEntry { obligation, unit, kind });
            }
            for Reservation { obligation, kind, ground, basis } in derivation.reserved.iter().cloned() {
                let subject = ReservedSubject::Obligation { obligation };
                reserved.push(ReservedEntry { subject, unit: Some(unit), kind, ground, basis });
            }
        }
        if self.acceptance == Some(Acceptance::Reserved) {
            reserved.push(ReservedEntry {
                subject: ReservedSubject::Acceptance,
                unit: None,
                kind: Kind::Completion,
                ground: "what is known, and what you have said, by the time you judge the result".to_owned(),
                basis: basis("the person left acceptance open", "to fix it earlier would decide it in their absence"),
            });
        }
        Envelope {
            accepted_residuals,
            reserved,
            out_of_scope: self.out_of_scope.clone(),
            subtracted: self.subtracted().cloned().collect(),
            waived: self.acceptance == Some(Acceptance::Waived),
        }
    }
}

impl Unit {
    fn entry(&self, reference: usize) -> UnitEntry {
        let Self { name, subject, obligations, fit, seam, capabilities, feasibility, derivation, .. } = self.clone();
        let checks = derivation.compiled.into_iter();
        let certificate = Certificate {
            checks: checks.map(|it| Conjunct { condition: it.condition, kind: it.kind, probe: it.probe }).collect(),
            accepted: derivation.residuals,
            reserved: derivation.reserved,
        };
        UnitEntry { reference, name, subject, obligations, fit, seam, certificate, capabilities, feasibility }
    }
}

fn basis(source: &str, content: &str) -> Basis {
    Basis { source: source.to_owned(), content: content.to_owned() }
}
