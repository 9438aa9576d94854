//! Programs that only run another one.

use super::Command;

/// Each with its options that take a value, and the number of its own operands.
const WRAPPERS: [(&str, &[&str], usize); 12] = [
    ("command", &[], 0),
    ("env", &["-u", "-C", "--unset", "--chdir"], 0),
    ("exec", &["-a"], 0),
    ("gtimeout", &["-k", "-s"], 1),
    ("nice", &["-n"], 0),
    ("nohup", &[], 0),
    ("rtk", &[], 0),
    ("stdbuf", &[], 0),
    ("sudo", &["-u", "-g", "-D"], 0),
    ("time", &["-f", "-o"], 0),
    ("timeout", &["-k", "-s"], 1),
    ("xargs", &["-I", "-n", "-P", "-L", "-d"], 0),
];

/// The command that these words run in the end.
pub(super) fn innermost(mut words: &[String], mut variables: Vec<String>) -> Command {
    while let Some((first, mut rest)) = words.split_first() {
        let program = file_name(first);
        let only_looks_up = program == "command" && rest.first().is_some_and(|flag| flag.eq_ignore_ascii_case("-v"));
        let Some((_, valued, operands)) = WRAPPERS.iter().find(|(name, ..)| *name == program && !only_looks_up) else {
            return Command { program: program.to_owned(), args: rest.to_vec(), variables, ..Command::default() };
        };
        while let Some(word) = rest.first().filter(|word| word.starts_with('-') || word.contains('=')) {
            if !word.starts_with('-') {
                variables.push(word.clone());
            }
            rest = rest.get(if valued.contains(&word.as_str()) { 2 } else { 1 }..).unwrap_or_default();
        }
        words = rest.get(*operands..).unwrap_or_default();
    }
    Command { variables, ..Command::default() }
}

/// The script that the command hands to another shell.
pub(super) fn inner_script(command: &Command) -> Option<String> {
    let takes_script = |flag: &String| flag.starts_with('-') && !flag.starts_with("--") && flag.contains('c');
    match command.program.as_str() {
        "bash" | "sh" | "zsh" | "dash" => command.args.iter().skip_while(|arg| !takes_script(arg)).nth(1).cloned(),
        "eval" => Some(command.args.join(" ")),
        _ => None,
    }
}

fn file_name(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.strip_suffix(".exe").unwrap_or(name)
}
