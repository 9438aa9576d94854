#![cfg(test)]

mod ground;
mod plan;
mod vet;
