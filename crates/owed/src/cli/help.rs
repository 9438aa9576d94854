//! The commands in `--help`, by what they are for. Clap has headings only for options.

use std::fmt::Write;

use clap::Command;

/// A command that is not named here goes in the last group.
const GROUPS: [(&str, &[&str]); 6] = [
    ("Every day", &["inbox", "list", "agents", "digest", "answer", "open", "search"]),
    ("One item", &["show", "why", "close", "dismiss", "snooze", "reopen", "undo", "correct"]),
    ("Hold agents to their word", &["rule", "expect", "vet", "plan", "run"]),
    ("Set up", &["setup", "doctor", "watch", "pause", "serve", "status", "demo"]),
    ("Your data", &["sync", "review", "read", "stats", "report", "export", "import", "forget"]),
    ("More", &[]),
];

pub(super) fn grouped(command: Command) -> Command {
    let (heading, literal) = (*command.get_styles().get_header(), *command.get_styles().get_literal());
    let is_named = |name: &str| GROUPS.iter().any(|(_, names)| names.contains(&name));
    let rest: Vec<&str> = command.get_subcommands().map(Command::get_name).filter(|name| !is_named(name)).collect();
    let mut groups = String::new();
    for (title, names) in GROUPS {
        let _ = writeln!(groups, "{heading}{title}:{heading:#}");
        for it in (if names.is_empty() { &rest } else { names }).iter().filter_map(|name| command.find_subcommand(name))
        {
            let _ =
                writeln!(groups, "  {literal}{:<13}{literal:#}{}", it.get_name(), it.get_about().unwrap_or_default());
        }
        groups.push('\n');
    }
    let options = format!("{heading}Options:{heading:#}\n{{options}}");
    command.help_template(format!("{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n{groups}{options}"))
}
