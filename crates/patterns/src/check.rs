//! What is wrong with a library. Nothing here stops it from being used.

use serde::Serialize;

use crate::pattern::leading_ids;
use crate::{Binding, Library, Links, Pattern};

const REQUIRED_CLAUSES: [&str; 5] = ["context", "IF", "HOWEVER", "THEN", "BECAUSE"];
const CYCLE_IDS_MAX: usize = 12;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Problem {
    pub kind: ProblemKind,
    pub file: String,
    pub line: usize,
    pub pattern: Option<String>,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ProblemKind {
    Unreadable,
    NoPattern,
    Duplicate,
    Incomplete,
    Dangling,
    Cycle,
    Binding,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct LinkCount {
    pub links: usize,
    /// How many patterns have at least one.
    pub patterns: usize,
    pub prose_lines: usize,
}

impl LinkCount {
    pub fn of<'a>(links: impl IntoIterator<Item = &'a Links>) -> Self {
        links.into_iter().fold(Self::default(), |count, links| Self {
            links: count.links + links.ids.len(),
            patterns: count.patterns + usize::from(!links.ids.is_empty()),
            prose_lines: count.prose_lines + links.prose.len(),
        })
    }
}

impl Problem {
    pub fn of_file(kind: ProblemKind, file: &str, message: impl Into<String>) -> Self {
        Self { kind, file: file.to_owned(), line: 1, pattern: None, message: message.into() }
    }

    fn new(kind: ProblemKind, pattern: &Pattern, line: usize, message: String) -> Self {
        Self { kind, file: pattern.file.clone(), line, pattern: Some(pattern.id.clone()), message }
    }
}

impl Library {
    /// The problems of the user's files, by file and line. `observables` are the names that a binding may use.
    pub fn check(&self, observables: &[&str]) -> Vec<Problem> {
        let no_pattern = |file: &String| {
            Problem::of_file(ProblemKind::NoPattern, file, "it holds no pattern: each starts with a line `@arg ID`")
        };
        let mut problems: Vec<Problem> = self.files_without_patterns.iter().map(no_pattern).collect();
        for pattern in self.own() {
            problems.extend(self.duplicate(pattern).into_iter().chain(incomplete(pattern)));
            problems.extend(self.dangling(pattern).chain(bad_bindings(pattern, observables)));
        }
        problems.extend(self.cycles("why", |pattern| &pattern.why.ids));
        problems.extend(self.cycles("how", |pattern| &pattern.how.ids));
        problems.sort_by(|left, right| (&left.file, left.line).cmp(&(&right.file, right.line)));
        problems
    }

    fn duplicate(&self, pattern: &Pattern) -> Option<Problem> {
        let first = self.get(&pattern.id).filter(|&first| !std::ptr::eq(first, pattern))?;
        let message = format!("{} is also the id at {}:{}, which is used instead", pattern.id, first.file, first.line);
        Some(Problem::new(ProblemKind::Duplicate, pattern, pattern.line, message))
    }

    fn dangling<'a>(&'a self, pattern: &'a Pattern) -> impl Iterator<Item = Problem> {
        let directives = pattern.directives.iter().filter(|it| it.name == "why" || it.name == "how");
        directives.flat_map(move |directive| {
            leading_ids(&directive.value).into_iter().filter(|id| self.get(id).is_none()).map(move |id| {
                let message = format!("@{} names {id}, which no pattern has as its id", directive.name);
                Problem::new(ProblemKind::Dangling, pattern, directive.line, message)
            })
        })
    }

    fn cycles(&self, name: &str, links: impl Fn(&Pattern) -> &[String]) -> Vec<Problem> {
        let mut problems = Vec::new();
        self.walk(0..self.own().len(), links, |cycle| {
            let mut ids: Vec<&str> =
                cycle.iter().take(CYCLE_IDS_MAX).map(|&at| self.patterns[at].id.as_str()).collect();
            ids.extend((cycle.len() > CYCLE_IDS_MAX).then_some("…"));
            let first = &self.patterns[cycle[0]];
            let message = format!("@{name} links form a cycle: {} → {}", ids.join(" → "), first.id);
            problems.push(Problem::new(ProblemKind::Cycle, first, first.line, message));
        });
        problems
    }
}

fn incomplete(pattern: &Pattern) -> Option<Problem> {
    let missing: Vec<&str> = REQUIRED_CLAUSES.into_iter().filter(|label| pattern.section(label).is_none()).collect();
    let message = format!("{} has no {}", pattern.id, missing.join(", no "));
    (!missing.is_empty()).then(|| Problem::new(ProblemKind::Incomplete, pattern, pattern.line, message))
}

fn bad_bindings<'a>(pattern: &'a Pattern, observables: &'a [&str]) -> impl Iterator<Item = Problem> {
    let firsts = [Pattern::OBSERVE_IF, Pattern::OBSERVE_THEN].map(|name| (name, pattern.directive(name)));
    pattern.directives.iter().filter_map(move |directive| {
        let (_, first) = firsts.into_iter().find(|(name, _)| *name == directive.name)?;
        let parse = if directive.name == Pattern::OBSERVE_IF { Binding::parse_if } else { Binding::parse };
        let cause = match parse(&directive.value) {
            Err(cause) => cause,
            Ok(_) if first != Some(&directive.value) => "only the first counts".to_owned(),
            Ok(binding) => {
                let name = binding.observables.into_iter().find(|name| !observables.contains(&name.as_str()))?;
                format!("`{name}` is not a fact that owed checks, so it is always unknown")
            }
        };
        Some(Problem::new(ProblemKind::Binding, pattern, directive.line, format!("@{}: {cause}", directive.name)))
    })
}
