//! A `git` command line, without the options that come before its subcommand.

use crate::shell::Command;

const OPTIONS_WITH_VALUE: [&str; 5] = ["-C", "-c", "--git-dir", "--work-tree", "--namespace"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Git<'a> {
    /// Such as `-C repo`.
    pub options: &'a [String],
    pub subcommand: &'a str,
    pub args: &'a [String],
}

impl<'a> Git<'a> {
    pub fn of(command: &'a Command) -> Option<Self> {
        if command.program != "git" {
            return None;
        }
        let mut at = 0;
        while command.args.get(at)?.starts_with('-') {
            at += if OPTIONS_WITH_VALUE.contains(&command.args[at].as_str()) { 2 } else { 1 };
        }
        Some(Self { options: &command.args[..at], subcommand: &command.args[at], args: &command.args[at + 1..] })
    }

    pub fn has_any(&self, flags: &[&str]) -> bool {
        self.args.iter().any(|arg| flags.contains(&arg.as_str()))
    }

    /// Whether it only says what it would do.
    pub fn is_trial(&self) -> bool {
        self.has_any(&["--dry-run", "--help", "-h"]) || (self.subcommand == "push" && self.has_any(&["-n"]))
    }

    /// The arguments that are no flags. A flag's value is among them.
    pub fn operands(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.args.iter().map(String::as_str).filter(|arg| !arg.starts_with('-'))
    }
}
