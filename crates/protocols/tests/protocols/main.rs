#![cfg(test)]

mod ground;
mod plan;
