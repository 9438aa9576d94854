//! Merismos: a goal is cut into units that can be checked, and the person takes the whole plan before it runs.

pub mod contract;
