use std::io;
use std::path::PathBuf;

use owed_files::Unreadable;

use crate::SERVER;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot tell where owed is: {0}")]
    ProgramUnknown(io::Error),
    #[error("{} cannot be written into a settings file", .0.display())]
    UnwritablePath(PathBuf),
    #[error("{} is left untouched: {obstacle}", settings.display())]
    ModelNotSet { settings: PathBuf, obstacle: Obstacle },
}

impl Error {
    /// The next step.
    pub fn hint(&self) -> &'static str {
        match self {
            Self::ProgramUnknown(_) => "run it by its full path",
            Self::UnwritablePath(_) => "use a plainer path",
            Self::ModelNotSet { .. } => "add a [model] table to it yourself, as docs/models.md shows",
        }
    }
}

/// Why a file is left untouched.
#[derive(Debug, thiserror::Error)]
pub enum Obstacle {
    #[error("it does not parse: {0}")]
    Syntax(String),
    #[error("its `{0}` does not have the shape that the host documents")]
    Shape(String),
    #[error("it has an MCP server called `{SERVER}` that is not owed's")]
    ForeignServer,
    #[error("it is a skill that is not owed's")]
    ForeignSkill,
    #[error("it is a plugin that is not owed's")]
    ForeignPlugin,
    #[error("it is a service that is not owed's")]
    ForeignService,
    #[error("{0}")]
    NotStarted(io::Error),
    #[error("it is read-only")]
    ReadOnly,
    #[error(transparent)]
    Unreadable(#[from] Unreadable),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Obstacle {
    pub(crate) fn hint(&self) -> &'static str {
        match self {
            Self::ReadOnly | Self::Io(_) | Self::Unreadable(Unreadable::Io(_)) => {
                "check its permissions, or make the change where the file comes from"
            }
            Self::NotStarted(_) => "run this in a login session, or start `owed watch` in some other way",
            Self::Syntax(_) | Self::Shape(_) | Self::Unreadable(_) => "mend the file, then run `owed setup` again",
            Self::ForeignServer | Self::ForeignSkill | Self::ForeignPlugin | Self::ForeignService => {
                "rename or remove that one if you want owed's"
            }
        }
    }
}
