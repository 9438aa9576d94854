//! One module for each command, or family of commands: its arguments, the call, and the rendering.

pub(crate) mod causal;
pub(crate) mod completions;
pub(crate) mod correct;
pub(crate) mod demo;
pub(crate) mod doctor;
pub(crate) mod filter;
pub(crate) mod forget;
pub(crate) mod hook;
pub(crate) mod list;
pub(crate) mod marks;
pub(crate) mod patterns;
pub(crate) mod pause;
pub(crate) mod read;
pub(crate) mod report;
pub(crate) mod serve;
pub(crate) mod settle;
pub(crate) mod setup;
pub(crate) mod show;
pub(crate) mod standing;
pub(crate) mod stats;
pub(crate) mod status;
pub(crate) mod sync;
pub(crate) mod transfer;
pub(crate) mod vet;
pub(crate) mod watch;
pub(crate) mod why;
