use serde::{Deserialize, Serialize};

use crate::is_default;

/// What there is to a rule besides its words.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Terms {
    pub reach: Reach,
    /// The patterns of commands that the person gave it, and of paths.
    #[serde(skip_serializing_if = "is_default")]
    pub commands: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub paths: Vec<String>,
    /// The words end a rule, and set none.
    #[serde(skip_serializing_if = "is_default")]
    pub lifts: bool,
}

/// Where a rule holds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reach {
    Conversation,
    #[default]
    Project,
    Everywhere,
}
