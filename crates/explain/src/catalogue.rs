//! The pattern library as plain views.

use owed_engine::Result;
pub use owed_patterns::{Clause, Directive, LinkCount, Problem, ProblemKind};
use owed_patterns::{Member, Pattern};
use serde::Serialize;

use crate::loading::LoadedPatterns;
use crate::observe;

#[derive(Debug, Serialize)]
pub struct Check {
    pub patterns: Vec<PatternView>,
    pub problems: Vec<Problem>,
    pub why: LinkCount,
    pub how: LinkCount,
}

#[derive(Debug, Serialize)]
pub struct PatternView {
    pub id: String,
    pub title: String,
    pub conclusion: Option<String>,
    pub r#if: Option<String>,
    pub then: Option<String>,
    pub why: Vec<String>,
    pub how: Vec<String>,
    /// Its IF and its THEN are both bound to observables.
    pub observed: bool,
    pub file: String,
    pub line: usize,
}

/// A pattern with everything that its file says.
#[derive(Debug, Serialize)]
pub struct Shown {
    #[serde(flatten)]
    pub pattern: PatternView,
    pub directives: Vec<Directive>,
    pub clauses: Vec<Clause>,
    pub answered_by: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct ConeView {
    /// The pattern first, then the problems above it, nearest first.
    pub patterns: Vec<MemberView>,
    /// The `@why` links that were left out, each as from and to.
    pub dangling: Vec<(String, String)>,
    pub cyclic: Vec<(String, String)>,
    /// The cone as a theory file.
    pub theories: String,
}

#[derive(Debug, Serialize)]
pub struct MemberView {
    pub id: String,
    pub title: String,
    pub answers: Vec<String>,
    /// The patterns outside the cone that also answer it.
    pub outside: Vec<String>,
}

impl LoadedPatterns {
    pub fn check(&self) -> Check {
        let own = self.library.own();
        Check {
            patterns: own.iter().map(PatternView::new).collect(),
            problems: [self.unreadable.clone(), self.library.check(&observe::observables())].concat(),
            why: LinkCount::of(own.iter().map(|pattern| &pattern.why)),
            how: LinkCount::of(own.iter().map(|pattern| &pattern.how)),
        }
    }

    pub fn list(&self) -> Vec<PatternView> {
        self.library.patterns().map(PatternView::new).collect()
    }

    /// Best first.
    pub fn search(&self, words: &str, count_max: usize) -> Vec<PatternView> {
        self.library.search(words).into_iter().take(count_max).map(|(pattern, _)| PatternView::new(pattern)).collect()
    }

    pub fn show(&self, name: &str) -> Result<Shown> {
        let pattern = self.find(name)?;
        let answering = self.library.patterns().filter(|other| other.why.ids.contains(&pattern.id));
        Ok(Shown {
            pattern: PatternView::new(pattern),
            directives: pattern.directives.clone(),
            clauses: pattern.clauses.clone(),
            answered_by: answering.map(|other| other.id.clone()).collect(),
        })
    }

    pub fn cone(&self, name: &str) -> Result<ConeView> {
        let cone = self.library.cone(self.find(name)?);
        let owned = |links: &[(&str, &str)]| links.iter().map(|&(from, to)| (from.to_owned(), to.to_owned())).collect();
        Ok(ConeView {
            patterns: cone.members.iter().map(MemberView::new).collect(),
            dangling: owned(&cone.dangling),
            cyclic: owned(&cone.cyclic),
            theories: cone.theories(),
        })
    }
}

impl PatternView {
    fn new(pattern: &Pattern) -> Self {
        Self {
            id: pattern.id.clone(),
            title: pattern.title().to_owned(),
            conclusion: pattern.conclusion().map(str::to_owned),
            r#if: pattern.section("IF"),
            then: pattern.section("THEN"),
            why: pattern.why.ids.clone(),
            how: pattern.how.ids.clone(),
            observed: observe::missing(pattern, true).is_empty(),
            file: pattern.file.clone(),
            line: pattern.line,
        }
    }
}

impl MemberView {
    fn new(member: &Member<'_>) -> Self {
        let ids = |patterns: &[&Pattern]| patterns.iter().map(|pattern| pattern.id.clone()).collect();
        Self {
            id: member.pattern.id.clone(),
            title: member.pattern.title().to_owned(),
            answers: ids(&member.answers),
            outside: ids(&member.outside),
        }
    }
}
