//! Each test's name begins with the rules of docs/vet.md that it holds.

mod answers;
mod claims;
mod detectors;
mod endings;
mod pages;
mod properties;
mod replies;
mod talk;
