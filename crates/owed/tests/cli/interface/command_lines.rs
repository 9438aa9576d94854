//! Every command, flag, alias and named value.

use crate::harness::Home;

const RELEASED: &str = include_str!("../../interface/commands.txt");

/// The command lines that a line with `a|b` in it stands for.
fn variants(line: &str) -> Vec<Vec<&str>> {
    let mut variants = vec![Vec::new()];
    for word in line.split(' ') {
        let mut longer = Vec::new();
        for choice in word.split('|') {
            longer.extend(variants.iter().map(|start| [start.as_slice(), &[choice]].concat()));
        }
        variants = longer;
    }
    variants
}

/// The parser prints help only if it has taken every word before `--help`, and then no command runs.
fn is_parsed(home: &Home, words: &[&str]) -> bool {
    let ran = home.run(&[words, &["--json", "--store", "owed.db", "--help"]].concat());
    // A hook exits with 0 even on wrong usage, but then it prints nothing.
    ran.status == 0 && !ran.stdout.is_empty()
}

#[test]
fn every_released_command_line_is_still_taken() {
    let home = Home::new();
    let lines = RELEASED.lines().filter(|line| !line.starts_with('#'));
    let refused: Vec<_> = lines.flat_map(variants).filter(|words| !is_parsed(&home, words)).collect();
    assert!(refused.is_empty(), "{refused:?}");
}

#[test]
fn asking_for_help_does_not_hide_a_wrong_command_line() {
    let home = Home::new();
    for line in ["lsit", "list --ful", "list --all=yes", "close k7m2qa --as maybe", "hook cloud", "patterns pni"] {
        assert!(!is_parsed(&home, &variants(line)[0]), "{line}");
    }
}
