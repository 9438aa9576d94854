//! Reads pattern files. Every line means something, so reading cannot fail.

use owed_ledger::one_line;

use crate::{Clause, Directive, Pattern};

/// A longer run of words before a colon is prose.
const LABEL_CHARS_MAX: usize = 80;
/// A longer id is cut, since every problem and every variable of the pattern repeats it.
const ID_BYTES_MAX: usize = 500;

#[derive(Default)]
struct PatternBuilder {
    directives: Vec<Directive>,
    clauses: Vec<Clause>,
    /// The indents of the latest clause and of the clauses around it.
    indents: Vec<usize>,
    ends_in_clause: bool,
}

/// The patterns of one file. Anything before the first id belongs to the first pattern.
pub(crate) fn parse(file: &str, text: &str) -> Vec<Pattern> {
    let (mut patterns, mut builder) = (Vec::new(), PatternBuilder::default());
    let finish = |built: PatternBuilder, (id, line)| Pattern::new(id, file, line, built.directives, built.clauses);
    let mut id = None;
    for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
        match directive(line) {
            Some(("flexiarg" | "arg", value)) if !value.is_empty() => {
                let next = value.split_whitespace().next().unwrap_or(value);
                let next = &next[..next.floor_char_boundary(ID_BYTES_MAX)];
                if let Some(finished) = id.replace((next, number)) {
                    patterns.push(finish(std::mem::take(&mut builder), finished));
                }
            }
            Some((name, value)) => {
                builder.directives.push(Directive { name: name.to_lowercase(), value: one_line(value), line: number });
                builder.ends_in_clause = false;
            }
            None => builder.add(line),
        }
    }
    patterns.extend(id.map(|id| finish(builder, id)));
    patterns
}

impl PatternBuilder {
    fn add(&mut self, line: &str) {
        let content = line.trim();
        if content.is_empty() || content.starts_with(';') {
            return;
        }
        if let Some((mark, label, text)) = clause(content) {
            let indent = line.len() - line.trim_start().len();
            self.indents.truncate(self.indents.partition_point(|&outer| outer < indent));
            let depth = self.indents.len();
            self.clauses.push(Clause { mark, label: label.to_owned(), text: one_line(text), depth });
            self.indents.push(indent);
            self.ends_in_clause = true;
            return;
        }
        let latest = match self.ends_in_clause {
            true => self.clauses.last_mut().map(|clause| &mut clause.text),
            false => self.directives.last_mut().map(|directive| &mut directive.value),
        };
        if let Some(text) = latest {
            text.push_str(if text.is_empty() { "" } else { " " });
            text.push_str(&one_line(content));
        }
    }
}

fn directive(line: &str) -> Option<(&str, &str)> {
    let rest = line.strip_prefix('@')?;
    let (name, value) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
    name.starts_with(char::is_alphabetic).then_some((name, value.trim()))
}

fn clause(content: &str) -> Option<(char, &str, &str)> {
    let mark = content.chars().next().filter(|mark| matches!(mark, '!' | '+' | '?'))?;
    let (label, text) = content[1..].split_once(':')?;
    let is_word = !label.is_empty() && label.trim().chars().all(char::is_alphabetic);
    // A wrapped line of prose may start with a plus and hold a time, a path or an address.
    let stands_apart = label.starts_with(char::is_whitespace) && text.chars().next().is_none_or(char::is_whitespace);
    let fits = (1..=LABEL_CHARS_MAX).contains(&label.trim().chars().count()) && !text.starts_with("//");
    (fits && (is_word || stands_apart)).then_some((mark, label.trim(), text))
}
