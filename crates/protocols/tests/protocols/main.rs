#![cfg(test)]

mod ground;
