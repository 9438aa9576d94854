use std::collections::BTreeMap;
use std::sync::OnceLock;

use crate::search::Index;
use crate::{Pattern, flexiarg};

const BUNDLED: [(&str, &str); 4] = [
    ("owed/problems.multiarg", include_str!("../library/problems.multiarg")),
    ("owed/asking.multiarg", include_str!("../library/asking.multiarg")),
    ("owed/owing.multiarg", include_str!("../library/owing.multiarg")),
    ("owed/reminding.multiarg", include_str!("../library/reminding.multiarg")),
];

/// A pattern file.
#[derive(Debug, Clone)]
pub struct Source {
    pub file: String,
    pub text: String,
}

/// The user's patterns, followed by the bundled ones. Where two have one id, the first is used.
#[derive(Debug)]
pub struct Library {
    pub(crate) patterns: Vec<Pattern>,
    own_count: usize,
    places: BTreeMap<String, usize>,
    pub(crate) files_without_patterns: Vec<String>,
    index: OnceLock<Index>,
}

impl Source {
    pub fn bundled() -> Vec<Self> {
        BUNDLED.map(|(file, text)| Self { file: file.to_owned(), text: text.to_owned() }).into()
    }
}

impl Library {
    pub fn new(sources: &[Source]) -> Self {
        let (mut patterns, mut files_without_patterns) = (Vec::new(), Vec::new());
        for Source { file, text } in sources {
            let found = flexiarg::parse(file, text);
            files_without_patterns.extend(found.is_empty().then(|| file.clone()));
            patterns.extend(found);
        }
        let own_count = patterns.len();
        patterns.extend(BUNDLED.iter().flat_map(|(file, text)| flexiarg::parse(file, text)));
        let places = patterns.iter().enumerate().rev().map(|(place, pattern)| (pattern.id.clone(), place)).collect();
        Self { patterns, own_count, places, files_without_patterns, index: OnceLock::new() }
    }

    /// The user's patterns as written, including any whose id is taken.
    pub fn own(&self) -> &[Pattern] {
        &self.patterns[..self.own_count]
    }

    /// One pattern for each id.
    pub fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.patterns.iter().enumerate().filter(|&(place, it)| self.place(&it.id) == Some(place)).map(|(_, it)| it)
    }

    pub fn get(&self, id: &str) -> Option<&Pattern> {
        Some(&self.patterns[self.place(id)?])
    }

    /// The patterns that a person may mean by a name: an id, its last part, a title, or the first words of any.
    pub fn named(&self, name: &str) -> Vec<&Pattern> {
        if let Some(pattern) = self.get(name) {
            return vec![pattern];
        }
        let lowered = name.trim().trim_matches(['“', '”']).to_lowercase();
        let (id_start, title_start) = (format!("{name}-"), format!("{lowered} "));
        let last_part = |pattern: &Pattern| pattern.id.rsplit('/').next().unwrap_or_default().to_owned();
        // The first of these ways that finds anything decides.
        let ways: [&dyn Fn(&Pattern) -> bool; 4] = [
            &|pattern| last_part(pattern) == name,
            &|pattern| pattern.title().to_lowercase() == lowered,
            &|pattern| pattern.id.starts_with(&id_start) || last_part(pattern).starts_with(&id_start),
            &|pattern| pattern.title().to_lowercase().starts_with(&title_start),
        ];
        let mut found = ways.iter().map(|fits| self.patterns().filter(|pattern| fits(pattern)).collect::<Vec<_>>());
        found.find(|patterns| !patterns.is_empty()).unwrap_or_default()
    }

    /// The patterns that share words with `text`, each with its score, best first.
    pub fn search(&self, text: &str) -> Vec<(&Pattern, f64)> {
        let index = self.index.get_or_init(|| Index::of(self.places.values().map(|&at| (at, &self.patterns[at]))));
        index.search(text).into_iter().map(|(place, score)| (&self.patterns[place], score)).collect()
    }

    pub(crate) fn place(&self, id: &str) -> Option<usize> {
        self.places.get(id).copied()
    }

    /// Follows links depth first from each start. A link back into the current path is not followed: `on_cycle` gets
    /// the path from its target on.
    pub(crate) fn walk(
        &self,
        starts: impl IntoIterator<Item = usize>,
        links: impl Fn(&Pattern) -> &[String],
        mut on_cycle: impl FnMut(&[usize]),
    ) {
        let mut is_met = vec![false; self.patterns.len()];
        let mut depths: Vec<Option<usize>> = vec![None; self.patterns.len()];
        let mut pending: Vec<Option<usize>> = starts.into_iter().map(Some).collect();
        pending.reverse();
        let mut path: Vec<usize> = Vec::new();
        // `None` marks the end of a pattern's links.
        while let Some(next) = pending.pop() {
            let Some(place) = next else {
                if let Some(left) = path.pop() {
                    depths[left] = None;
                }
                continue;
            };
            if let Some(depth) = depths[place] {
                on_cycle(&path[depth..]);
            } else if !std::mem::replace(&mut is_met[place], true) {
                depths[place] = Some(path.len());
                path.push(place);
                pending.push(None);
                pending.extend(links(&self.patterns[place]).iter().rev().filter_map(|id| self.place(id)).map(Some));
            }
        }
    }
}
