//! The commands that a shell script runs. The parser recovers from errors, so a script that was cut still gives some.

mod syntax;
mod wrappers;

use std::fmt;

use itertools::Itertools;
use owed_ledger::shell_word;

/// A longer script is read no further, which bounds the parser's time.
const SCRIPT_BYTES_MAX: usize = 64 << 10;

/// One program that a script runs.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Command {
    /// Without its folder, and without wrappers such as `env`, `sudo`, `timeout` and `bash -c`.
    pub program: String,
    /// Without their quotes. Variables and substitutions stay as they were written.
    pub args: Vec<String>,
    /// The variables set for it alone, each as `NAME=value`.
    pub variables: Vec<String>,
    /// The files that its output is sent to.
    pub written: Vec<String>,
    /// Where the script's latest `cd` before it went.
    pub folder: Option<String>,
    /// Whether the script can only succeed if this does. A pipe, a `;` or a `||` after it hides its status.
    pub decides_status: bool,
}

impl Command {
    /// The program, and then its arguments.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.program).chain(&self.args).map(String::as_str)
    }
}

/// As one would type it.
impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let needs_quotes = |c: char| c.is_whitespace() || "|&;<>()*?'\"".contains(c);
        let quoted =
            |word: &str| if word.contains(needs_quotes) { shell_word(word).to_string() } else { word.to_owned() };
        write!(f, "{}", self.variables.iter().cloned().chain(self.words().map(quoted)).format(" "))
    }
}

/// The script's commands, in the order in which they are written.
pub fn commands(script: &str) -> Vec<Command> {
    let mut commands = syntax::read(&script[..script.floor_char_boundary(SCRIPT_BYTES_MAX)], 0);
    let mut folder = None;
    for command in &mut commands {
        command.folder.clone_from(&folder);
        if matches!(command.program.as_str(), "cd" | "pushd") {
            folder = command.args.last().cloned();
        }
    }
    commands
}
