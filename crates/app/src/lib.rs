//! The use cases of `owed`, one module each. They return plain views, so the terminal, the page, hooks and MCP cannot
//! disagree. `account`, `current`, `environment`, `gate`, `items`, `quote`, `settings`, `when` and `words` are their shared parts.

pub mod account;
pub mod admin;
pub mod agent_tools;
pub mod agents;
mod answers;
pub mod current;
pub mod deliver;
pub mod demo;
pub mod digest;
pub mod environment;
pub mod expect;
pub mod follow;
pub mod gate;
pub mod hook;
pub mod inbox;
pub mod items;
pub mod letter;
pub mod pin;
pub mod plan;
pub mod quote;
mod recency;
pub mod remind;
pub mod rules;
pub mod run;
pub mod search;
pub mod settings;
pub mod settle;
pub mod unshipped;
pub mod vet;
pub mod when;
pub mod words;
