use std::collections::BTreeSet;

use itertools::Itertools;
use owed_causal::Formula;
use serde::Serialize;

#[derive(Debug, Clone, PartialEq)]
pub struct Pattern {
    pub id: String,
    pub file: String,
    pub line: usize,
    pub directives: Vec<Directive>,
    /// In the order written, each after the clause that it belongs to.
    pub clauses: Vec<Clause>,
    /// Towards the problems that it answers.
    pub why: Links,
    /// Towards the methods that carry it out.
    pub how: Links,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Directive {
    pub name: String,
    pub value: String,
    pub line: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Clause {
    /// `!` for a claim, `+` for a component, `?` for a hole.
    pub mark: char,
    pub label: String,
    pub text: String,
    /// How many clauses it is nested in.
    pub depth: usize,
}

/// What the lines of one directive hold.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Links {
    /// The patterns that they name, whether or not those exist.
    pub ids: Vec<String>,
    /// The lines that name none.
    pub prose: Vec<String>,
}

/// A formula over observables that says when an IF or a THEN holds.
#[derive(Debug, Clone, PartialEq)]
pub struct Binding<'a> {
    pub text: &'a str,
    pub observables: Vec<String>,
}

impl Pattern {
    pub(crate) const OBSERVE_IF: &'static str = "observe-if";
    pub(crate) const OBSERVE_THEN: &'static str = "observe-then";

    pub(crate) fn new(id: &str, file: &str, line: usize, directives: Vec<Directive>, clauses: Vec<Clause>) -> Self {
        let (why, how) = (Links::of("why", &directives), Links::of("how", &directives));
        Self { id: id.to_owned(), file: file.to_owned(), line, directives, clauses, why, how }
    }

    pub fn title(&self) -> &str {
        self.directive("title").map_or(&self.id, |title| title.trim_matches('"'))
    }

    /// The pattern in one sentence.
    pub fn conclusion(&self) -> Option<&str> {
        let claim = self.clauses.iter().find(|clause| clause.mark == '!');
        claim.map(|claim| claim.text.as_str()).filter(|text| !text.is_empty())
    }

    pub fn directive(&self, name: &str) -> Option<&str> {
        let mut values = self.directives.iter().filter(|it| it.name == name).map(|it| it.value.as_str());
        values.find(|value| !value.is_empty())
    }

    /// The text of the outermost clauses with this label. A clause with no words of its own has those nested in it.
    pub fn section(&self, label: &str) -> Option<String> {
        let labelled = || self.clauses.iter().enumerate().filter(|(_, it)| it.label.eq_ignore_ascii_case(label));
        let depth = labelled().map(|(_, clause)| clause.depth).min()?;
        let mut parts = Vec::new();
        for (index, clause) in labelled().filter(|(_, clause)| clause.depth == depth) {
            if clause.text.is_empty() {
                let nested = self.clauses[index + 1..].iter().take_while(|nested| nested.depth > depth);
                parts.extend(nested.map(|nested| format!("{}: {}", nested.label, nested.text)));
            } else {
                parts.push(clause.text.clone());
            }
        }
        (!parts.is_empty()).then(|| parts.join(" "))
    }

    /// When its IF holds. A formula that cannot be read binds nothing, and the check reports it.
    pub fn observe_if(&self) -> Option<Binding<'_>> {
        Binding::parse_if(self.directive(Self::OBSERVE_IF)?).ok()
    }

    pub fn observe_then(&self) -> Option<Binding<'_>> {
        Binding::parse(self.directive(Self::OBSERVE_THEN)?).ok()
    }

    /// The names in both of its bindings.
    pub fn observables(&self) -> Vec<String> {
        [self.observe_if(), self.observe_then()].into_iter().flatten().flat_map(|it| it.observables).collect()
    }
}

impl<'a> Binding<'a> {
    /// As a whole IF, it holds when that of a pattern which answers this one does.
    const BELOW: &'static str = "below";

    pub(crate) fn is_below(&self) -> bool {
        self.text == Self::BELOW && self.observables.is_empty()
    }

    pub(crate) fn parse_if(text: &'a str) -> Result<Self, String> {
        if text == Self::BELOW { Ok(Self { text, observables: Vec::new() }) } else { Self::parse(text) }
    }

    pub(crate) fn parse(text: &'a str) -> Result<Self, String> {
        let observables: Vec<String> = Formula::parse(text)?.names().sorted().dedup().map(str::to_owned).collect();
        let is_word = |name: &str| name.chars().all(|c| c.is_alphanumeric() || c == '-' || c == '_');
        // These endings belong to the variables that a cone makes for each pattern.
        let is_taken = |name: &str| ["-if", "-then", "-open", "-unmet"].iter().any(|ending| name.ends_with(ending));
        match observables.iter().find(|name| !is_word(name) || is_taken(name)) {
            Some(name) => Err(format!("`{name}` cannot be the name of a fact")),
            None => Ok(Self { text, observables }),
        }
    }
}

impl Links {
    fn of(name: &str, directives: &[Directive]) -> Self {
        let (mut links, mut known) = (Self::default(), BTreeSet::new());
        for directive in directives.iter().filter(|directive| directive.name == name) {
            let ids = leading_ids(&directive.value);
            if ids.is_empty() && directive.value.contains(char::is_alphanumeric) {
                links.prose.push(directive.value.clone());
            }
            links.ids.extend(ids.into_iter().filter(|&id| known.insert(id)).map(str::to_owned));
        }
        links
    }
}

/// The `family/name` words that a line starts with. What follows is a note, which may be full of paths.
pub(crate) fn leading_ids(mut rest: &str) -> Vec<&str> {
    let mut ids = Vec::new();
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, '[' | ']' | ','));
        let end = rest.find(|c: char| !c.is_alphanumeric() && !"/-_.+".contains(c)).unwrap_or(rest.len());
        let id = rest[..end].trim_end_matches('.');
        if !id.contains('/') || id.split('/').any(|part| !part.contains(char::is_alphanumeric)) {
            return ids;
        }
        ids.push(id);
        rest = &rest[id.len()..];
    }
}
