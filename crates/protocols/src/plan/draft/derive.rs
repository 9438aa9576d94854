//! What follows from a draft that leaves it out. The draft stays as it was written, and the sheet says what was derived.

use std::slice;

use super::{Draft, HEURISTIC, Obligation, Unit};

impl Draft {
    /// The draft's obligations, and one for each unit that names none.
    pub(in crate::plan) fn all_obligations(&self) -> impl Iterator<Item = Obligation> {
        self.obligations.iter().cloned().chain(self.units.iter().filter_map(Unit::own_obligation))
    }

    pub(in crate::plan) fn obligation(&self, id: &str) -> Option<Obligation> {
        let written = self.obligations.iter().find(|obligation| obligation.id == id);
        written.cloned().or_else(|| self.unit(id)?.own_obligation())
    }
}

impl Unit {
    /// The ids of its obligations. A derived one has the unit's id.
    pub(in crate::plan) fn covers(&self) -> &[String] {
        self.covers.as_deref().unwrap_or(slice::from_ref(&self.id))
    }

    /// The obligation that a check, gap or reservation is for: the one that it names, or else the unit's only one.
    pub(in crate::plan) fn target<'a>(&'a self, named: Option<&'a String>) -> Option<&'a str> {
        let only = if let [only] = self.covers() { Some(only) } else { None };
        named.or(only).map(String::as_str)
    }

    pub(in crate::plan) fn seam(&self) -> &str {
        self.seam.as_deref().unwrap_or(HEURISTIC)
    }

    fn own_obligation(&self) -> Option<Obligation> {
        self.covers.is_none().then(|| Obligation {
            id: self.id.clone(),
            text: self.text.clone(),
            evidence: Some(format!("unit {}", self.id)),
            always: false,
            out_of_scope: None,
        })
    }
}
