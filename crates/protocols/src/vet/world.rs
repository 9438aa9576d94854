use owed_ledger::{Item, SaidAt, Turn};

/// What a pass may look up outside the conversation. What it finds goes into the log, so a replay looks up nothing.
pub trait World {
    /// A text file in the project, redacted.
    fn text(&self, path: &str) -> Option<String>;

    /// When the file was last written on this disk. `None` if there is none.
    fn modified(&self, path: &str) -> Option<SaidAt>;

    /// When its content last changed, which a fresh checkout does not reset.
    fn edited(&self, path: &str) -> Option<SaidAt>;

    /// The instant that a date or a time stands for where the person is.
    fn instant(&self, date: &str) -> Option<SaidAt>;

    /// The turns of each subagent that the conversation started.
    fn subagents(&self) -> &[Vec<Turn>] {
        &[]
    }

    /// The conversation's problems that are on the list.
    fn problems(&self) -> &[Item] {
        &[]
    }

    /// Whether a command that the person approved passes now. False wherever commands may not be run.
    fn passes(&self, command: &str) -> bool;
}
