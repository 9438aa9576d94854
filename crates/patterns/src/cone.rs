//! A pattern with every problem above it, and the theories that they compile to.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Binding, Library, Pattern};

#[derive(Debug)]
pub struct Cone<'a> {
    /// The pattern first, then the problems, nearest first.
    pub members: Vec<Member<'a>>,
    /// The `@why` links that are left out, from and to: those that name no pattern, and those that close a cycle.
    pub dangling: Vec<(&'a str, &'a str)>,
    pub cyclic: Vec<(&'a str, &'a str)>,
}

#[derive(Debug)]
pub struct Member<'a> {
    pub pattern: &'a Pattern,
    pub answers: Vec<&'a Pattern>,
    pub answered_by: Vec<&'a Pattern>,
    /// The patterns outside the cone that answer it. If one of them is met, so is this, whatever the cone says.
    pub outside: Vec<&'a Pattern>,
}

impl Library {
    pub fn cone<'a>(&'a self, pattern: &'a Pattern) -> Cone<'a> {
        let id = |place: usize| self.patterns[place].id.as_str();
        let mut cyclic = Vec::new();
        let mut cut = |cycle: &[usize]| cyclic.push((id(cycle[cycle.len() - 1]), id(cycle[0])));
        self.walk(self.place(&pattern.id), |pattern| &pattern.why.ids, &mut cut);
        let is_cut: BTreeSet<_> = cyclic.iter().copied().collect();
        let mut cone = Cone { members: vec![Member::new(pattern)], dangling: Vec::new(), cyclic };
        let mut places = BTreeMap::from([(pattern.id.as_str(), 0)]);
        let mut next = 0;
        while let Some(&Member { pattern, .. }) = cone.members.get(next) {
            for id in pattern.why.ids.iter().filter(|id| !is_cut.contains(&(&pattern.id, id))) {
                let Some(problem) = self.get(id) else {
                    cone.dangling.push((&pattern.id, id));
                    continue;
                };
                let place = *places.entry(id).or_insert(cone.members.len());
                if place == cone.members.len() {
                    cone.members.push(Member::new(problem));
                }
                cone.members[next].answers.push(problem);
                cone.members[place].answered_by.push(pattern);
            }
            next += 1;
        }
        for other in self.patterns().filter(|other| !places.contains_key(other.id.as_str())) {
            let answered = other.why.ids.iter().filter_map(|id| places.get(id.as_str()));
            answered.for_each(|&place| cone.members[place].outside.push(other));
        }
        cone
    }
}

impl Cone<'_> {
    /// The cone as a theory file. A pattern is unmet when its IF holds and its THEN does not, and a problem's THEN
    /// holds when that of a pattern which answers it does.
    pub fn theories(&self) -> String {
        let theories = self.members.iter().flat_map(|member| [Some(member.theory()), member.link_theory()]);
        theories.flatten().collect::<Vec<_>>().join("\n")
    }
}

impl<'a> Member<'a> {
    fn new(pattern: &'a Pattern) -> Self {
        Self { pattern, answers: Vec::new(), answered_by: Vec::new(), outside: Vec::new() }
    }

    fn theory(&self) -> String {
        let key = key(self.pattern);
        let mut parts = vec![("if", self.pattern.observe_if())];
        parts.extend(self.answered_by.is_empty().then(|| ("then", self.pattern.observe_then())));
        let (mut interface, mut lines) = (BTreeSet::new(), String::new());
        for (part, binding) in parts {
            lines += &match binding {
                Some(binding) if binding.is_below() && self.answered_by.is_empty() => format!("{key}-if = true\n"),
                // The link theory defines it.
                Some(binding) if binding.is_below() => continue,
                Some(Binding { text, observables }) => {
                    interface.extend(observables);
                    format!("{key}-{part} = {text}\n")
                }
                None => format!("inputs: {key}-{part}\n"),
            };
        }
        let observables: String = interface.iter().map(|name| format!(", {name}")).collect();
        format!(
            "theory {key}\ninterface: {key}-if, {key}-then, {key}-unmet{observables}\n{lines}\
             {key}-open = not {key}-then\n{key}-unmet = {key}-if and {key}-open\n"
        )
    }

    fn link_theory(&self) -> Option<String> {
        self.answered_by.first()?;
        let mut ways: Vec<String> = self.answered_by.iter().map(|pattern| format!("{}-then", key(pattern))).collect();
        let mut interface = ways.clone();
        if let Some(Binding { text, observables }) = self.pattern.observe_then() {
            ways.push(format!("({text})"));
            interface.extend(observables);
        }
        let own = key(self.pattern);
        let mut lines = format!("{own}-then = {}\n", ways.join(" or "));
        if self.pattern.observe_if().is_some_and(|binding| binding.is_below()) {
            let cases: Vec<String> = self.answered_by.iter().map(|pattern| format!("{}-if", key(pattern))).collect();
            lines += &format!("{own}-if = {}\n", cases.join(" or "));
            interface.extend(cases.into_iter().chain([format!("{own}-if")]));
        }
        Some(format!("theory {own}-answered-by\ninterface: {own}-then, {}\n{lines}", interface.join(", ")))
    }
}

/// The pattern's id, with whatever means something in a theory file spelt out, so that no two ids get one key.
pub(crate) fn key(pattern: &Pattern) -> String {
    let spelt = |c: char| match c.is_alphanumeric() || "/-_.+".contains(c) {
        true => c.to_string(),
        false => format!("%{:x};", u32::from(c)),
    };
    pattern.id.chars().map(spelt).collect()
}
