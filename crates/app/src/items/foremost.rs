//! The start of the list and the length of the rest, at a cost that does not grow with what is filed.

use std::collections::BTreeMap;

use owed_engine::{Engine, Result};
use owed_ledger::Side;
use owed_store::Select;

use super::filter::Filter;
use super::list::{Query, list, listed, views};
use super::section::{Excerpt, Section};
use super::view::ItemView;

/// Part of a list, or all of it.
#[derive(Debug, Default)]
pub struct Foremost {
    /// Newest first.
    pub items: Vec<ItemView>,
    more_on_person: usize,
    more_on_agents: usize,
}

/// Enough of the matching items for an excerpt with up to `count` of each section.
pub fn foremost(engine: &Engine, query: &Query, count: usize) -> Result<Foremost> {
    let Filter { project, project_name, .. } = query.filter.clone();
    // What is filed can be narrowed by nothing else.
    if *query != (Query { filter: Filter { project, project_name, ..Filter::default() }, ..Query::default() }) {
        return list(engine, query).map(Foremost::from);
    }
    let front = engine.store().front(count, |place| query.filter.admits_project(place))?;
    let items = views(engine, query, front.copies)?;
    Ok(Foremost { items, more_on_person: front.more_on_person, more_on_agents: front.more_on_agents })
}

/// How many listed items each project has. Those of no project are under `None`.
pub fn count_by_project(engine: &Engine) -> Result<BTreeMap<Option<String>, usize>> {
    let (filed, mut counts) = (engine.store().filed_counts()?, BTreeMap::new());
    for count in filed {
        *counts.entry(count.place.project().map(str::to_owned)).or_default() += count.items;
    }
    for item in listed(engine, Select::Unfiled)? {
        *counts.entry(item.project).or_default() += 1;
    }
    Ok(counts)
}

impl Foremost {
    pub fn count(&self, section: Section) -> usize {
        self.more(section) + self.items.iter().filter(|item| Section::of(item) == section).count()
    }

    /// How many [hold that side up](ItemView::is_pending_with).
    pub fn pending_with(&self, side: Side) -> usize {
        self.more(Section::Listed(side)) + self.items.iter().filter(|item| item.is_pending_with(side)).count()
    }

    /// The excerpt that `cut` makes, with all that it leaves out of the whole list.
    pub fn excerpt<'a>(
        &'a self,
        section: Section,
        cut: impl FnOnce(&'a [ItemView], Section) -> Excerpt<'a>,
    ) -> Excerpt<'a> {
        let excerpt = cut(&self.items, section);
        Excerpt { left_out: excerpt.left_out + self.more(section), ..excerpt }
    }

    fn more(&self, section: Section) -> usize {
        match section {
            Section::Listed(Side::Person) => self.more_on_person,
            Section::Listed(Side::Agent) => self.more_on_agents,
            Section::Unlisted => 0,
        }
    }
}

impl From<Vec<ItemView>> for Foremost {
    fn from(items: Vec<ItemView>) -> Self {
        Self { items, ..Self::default() }
    }
}
