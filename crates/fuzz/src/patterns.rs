//! Pattern files, and the theories that their cones compile to.

use owed_patterns::{Cascade, Library, Observations, Source};

use crate::text;

pub(crate) const SAMPLES: [&str; 2] = [
    include_str!("../../patterns/library/reminding.multiarg"),
    "@arg a/b\n@why [a/c], a/d note\n@observe-if x and not (y or 0.5)\n! conclusion: So\n  + IF:\n    ? hole: a\n\
     @arg a/c\n@why a/b\n@how a/b\n@observe-then x\n; comment\n",
];

pub(crate) fn feed(bytes: &[u8]) -> bool {
    let library = Library::new(&[Source { file: "input".to_owned(), text: text(bytes).into_owned() }]);
    assert!(library.check(&["x"]).is_sorted_by_key(|problem| (&problem.file, problem.line)));
    let observations = Observations::from([("x", 0.8)]);
    for pattern in library.own().iter().take(3).filter_map(|pattern| library.get(&pattern.id)) {
        assert!(library.search(pattern.title()).iter().all(|(_, score)| score.is_finite()));
        let cascade = Cascade::new(library.cone(pattern)).unwrap();
        cascade.unmet(&observations).unwrap();
        cascade.above(&observations).take(3).for_each(|above| _ = above.unwrap());
    }
    !library.own().is_empty()
}
