//! Programs written against release d68047b must keep working, so all that it offered must stay. More may be added.
//!
//! The files in `tests/interface` were recorded from that release. Never remove anything from them.

mod command_lines;
mod installed;
mod json_fields;
mod mcp_tools;
mod routes;
mod settings;
