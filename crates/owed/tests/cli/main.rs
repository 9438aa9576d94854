//! The binary, run as a user runs it, always in a scratch home with a cleared environment.

#![expect(clippy::unwrap_used, reason = "the helpers of tests should panic too")]

mod agents;
mod answering;
mod causal;
mod claims;
mod correcting;
mod crashes;
#[cfg(unix)]
mod doctor;
#[cfg(target_os = "linux")]
mod expecting;
mod forgetting;
mod formats;
mod harness;
mod hooks;
#[cfg(target_os = "linux")]
mod inbox;
#[cfg(target_os = "linux")]
mod installing;
#[cfg(target_os = "linux")]
mod interface;
#[cfg(target_os = "linux")]
mod limits;
mod listing;
mod mcp;
mod model_reader;
mod more_hosts;
mod ordering;
mod origins;
mod page;
mod page_cards;
mod page_corrections;
mod page_guards;
#[cfg(target_os = "linux")]
mod page_protocols;
#[cfg(target_os = "linux")]
mod page_stale;
mod page_timeline;
mod patterns;
mod pipes;
#[cfg(target_os = "linux")]
mod plan;
mod plan_sheets;
#[cfg(target_os = "linux")]
mod project;
#[cfg(target_os = "linux")]
mod read_only;
#[cfg(unix)]
mod recovery;
#[cfg(target_os = "linux")]
mod released;
#[cfg(target_os = "linux")]
mod restoring;
#[cfg(target_os = "linux")]
mod review;
#[cfg(target_os = "linux")]
mod rules;
#[cfg(target_os = "linux")]
mod run;
#[cfg(target_os = "linux")]
mod run_feedback;
mod run_jobs;
mod run_landing;
mod run_leavings;
mod run_limits;
#[cfg(target_os = "linux")]
mod saved;
mod score;
mod script;
mod searching;
mod served;
#[cfg(unix)]
mod setup;
mod simulation;
#[cfg(target_os = "linux")]
mod slips;
mod stats;
mod syncing;
#[cfg(target_os = "linux")]
mod team;
mod transfer;
#[cfg(target_os = "linux")]
mod unshipped;
mod upgrading;
mod vet;
mod why;
