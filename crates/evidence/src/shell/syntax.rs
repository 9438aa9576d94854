//! From the parser's tree to commands.
//!
//! The tree lets a redirection or a pipe take in the whole list before it, which a shell does not. So each level is
//! laid out flat, as commands and operators, and statuses are worked out from that.

use tree_sitter::{Node, Parser};

use super::{Command, wrappers};

const DEPTH_MAX: usize = 200;
/// A script inside a script counts as this many levels, since each one starts the parser again.
const SCRIPT_DEPTH: usize = 50;

enum Piece<'a> {
    Commands(Vec<Command>),
    Operator(&'a str),
}

struct Script<'a> {
    text: &'a str,
}

pub(super) fn read(text: &str, depth: usize) -> Vec<Command> {
    let mut parser = Parser::new();
    let tree = parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok().and_then(|()| parser.parse(text, None));
    tree.map(|tree| Script { text }.group(tree.root_node(), depth)).unwrap_or_default()
}

impl<'a> Script<'a> {
    fn group(&self, node: Node, depth: usize) -> Vec<Command> {
        let mut pieces = Vec::new();
        self.lay_out_children(node, depth, &mut pieces);
        with_statuses(pieces)
    }

    fn lay_out_children(&self, node: Node, depth: usize, pieces: &mut Vec<Piece<'a>>) {
        if depth < DEPTH_MAX {
            node.children(&mut node.walk()).for_each(|child| self.lay_out(child, depth + 1, pieces));
        }
    }

    fn lay_out(&self, node: Node, depth: usize, pieces: &mut Vec<Piece<'a>>) {
        match node.kind() {
            "&&" | "||" | "|" | "|&" | "&" | ";" => pieces.push(Piece::Operator(self.source(node))),
            "list" | "pipeline" | "redirected_statement" | "heredoc_redirect" | "ERROR" => {
                self.lay_out_children(node, depth, pieces);
            }
            "file_redirect" => {
                if let Some(Piece::Commands(commands)) = pieces.last_mut()
                    && let Some(command) = commands.last_mut()
                {
                    self.redirect(node, command);
                }
            }
            "command" => pieces.push(Piece::Commands(self.command(node, depth))),
            "subshell" | "compound_statement" => pieces.push(Piece::Commands(self.group(node, depth))),
            "function_definition" | "heredoc_body" | "comment" => {}
            // A loop, a condition, an assignment or a negation.
            _ if node.child_count() > 0 => pieces.push(Piece::Commands(hidden(self.group(node, depth)))),
            _ => {}
        }
    }

    /// The command's substitutions, and then the command.
    fn command(&self, node: Node, depth: usize) -> Vec<Command> {
        let (mut commands, mut words, mut variables, mut redirects) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for child in node.named_children(&mut node.walk()) {
            match child.kind() {
                "variable_assignment" => variables.push(self.word(child)),
                "file_redirect" => redirects.push(child),
                "herestring_redirect" => {}
                _ => words.push(self.word(child)),
            }
            commands.extend(hidden(self.group(child, depth)));
        }
        let mut command = Command { decides_status: true, ..wrappers::innermost(&words, variables) };
        redirects.into_iter().for_each(|redirect| self.redirect(redirect, &mut command));
        match wrappers::inner_script(&command) {
            Some(script) if depth + 2 * SCRIPT_DEPTH < DEPTH_MAX => {
                commands.extend(read(&script, depth + SCRIPT_DEPTH))
            }
            _ => commands.push(command),
        }
        commands
    }

    fn redirect(&self, node: Node, command: &mut Command) {
        let mut cursor = node.walk();
        let writes = node.children(&mut cursor).any(|child| matches!(child.kind(), ">" | ">>" | "&>" | "&>>" | ">|"));
        let mut words = node.children_by_field_name("destination", &mut cursor).map(|word| self.word(word));
        command.written.extend(words.next().filter(|file| writes && !file.starts_with("/dev/")));
        // The tree takes the arguments after a redirection for more destinations.
        command.args.extend(words);
    }

    fn word(&self, node: Node) -> String {
        let source = self.source(node);
        match shlex::split(source).as_deref_mut() {
            Some([word]) => std::mem::take(word),
            _ => source.to_owned(),
        }
    }

    fn source(&self, node: Node) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }
}

fn hidden(mut commands: Vec<Command>) -> Vec<Command> {
    commands.iter_mut().for_each(|command| command.decides_status = false);
    commands
}

/// Hides the status of each command that the last `&&` chain does not depend on.
fn with_statuses(pieces: Vec<Piece>) -> Vec<Command> {
    let mut commands: Vec<Command> = Vec::new();
    let (mut pipeline_start, mut chain_start) = (0, 0);
    let (mut pipes_fail, mut errors_exit, mut operator) = (false, false, ";");
    for piece in pieces {
        let next = match piece {
            Piece::Operator(next) => {
                operator = next;
                continue;
            }
            Piece::Commands(next) => next,
        };
        let hidden_from = match operator {
            "|" | "|&" if !pipes_fail => pipeline_start,
            ";" if !errors_exit => 0,
            "||" | "&" => chain_start,
            _ => commands.len(),
        };
        commands[hidden_from..].iter_mut().for_each(|command| command.decides_status = false);
        if !operator.starts_with('|') || operator == "||" {
            pipeline_start = commands.len();
        }
        if matches!(operator, ";" | "&") {
            chain_start = commands.len();
        }
        for flag in next.iter().filter(|command| command.program == "set").flat_map(|command| &command.args) {
            pipes_fail |= flag == "pipefail";
            errors_exit |= flag.starts_with('-') && flag.contains('e');
        }
        commands.extend(if operator == "||" { hidden(next) } else { next });
        operator = ";";
    }
    if operator == "&" { hidden(commands) } else { commands }
}
