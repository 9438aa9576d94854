//! Reads an agent's unmarked prose for asks, promises and problems.

mod asks;
mod deadline;
mod options;
mod problems;
mod promises;

use crate::scene::Scene;
use crate::text::Document;

pub(crate) fn read(scene: &mut Scene, document: &Document) {
    problems::read(scene, document);
    promises::read(scene, document);
    asks::read(scene, document);
}
