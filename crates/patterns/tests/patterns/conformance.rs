use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use owed_causal::{Query, QueryAnswer};
use owed_patterns::{Cascade, Library, Source};

fn folder() -> PathBuf {
    PathBuf::from(std::env::var_os("OWED_SHARED").unwrap()).join("patterns")
}

#[test]
#[ignore = "needs OWED_SHARED"]
fn the_wr_26_cone_is_unmet_until_its_condition_is_countable() {
    let files = fs::read_dir(folder().join("cone")).unwrap().flat_map(|it| fs::read_dir(it.unwrap().path()).unwrap());
    let source = |path: PathBuf| Source { file: path.display().to_string(), text: fs::read_to_string(path).unwrap() };
    let library = Library::new(&files.map(|file| source(file.unwrap().path())).collect::<Vec<_>>());
    let ids = ["wr-26", "wr-8", "r20", "wr-0"].map(|name| library.named(name)[0].id.as_str());
    let cone = library.cone(library.get(ids[0]).unwrap());
    let links = cone.members.iter().map(|it| (&*it.pattern.id, it.answers.iter().map(|it| &*it.id).collect()));
    let expected = [(ids[0], vec![ids[1], ids[2]]), (ids[1], vec![ids[3]]), (ids[2], vec![]), (ids[3], vec![])];
    assert_eq!(links.collect::<Vec<(&str, Vec<&str>)>>(), expected);
    assert!(cone.members.iter().all(|it| it.pattern.section("IF").and(it.pattern.section("THEN")).is_some()));

    let cascade = Cascade::new(cone).unwrap();
    let (model, then) = (cascade.model(), format!("{}-then", ids[0]));
    let inputs: BTreeSet<String> = ids.iter().map(|id| format!("{id}-if")).chain([then.clone()]).collect();
    assert_eq!(model.inputs().map(|(name, _)| name.to_owned()).collect::<BTreeSet<_>>(), inputs);
    for id in ids {
        let event =
            inputs.iter().fold(Query::of(format!("{id}-unmet")), |query, name| query.given(name, *name != then));
        assert_eq!(model.answer(&event), Ok(QueryAnswer::Yes), "{id}");
        assert_eq!(model.answer(&event.had(&then, true)), Ok(QueryAnswer::No), "{id}");
    }
}

#[test]
#[ignore = "needs OWED_SHARED"]
fn the_awkward_example_reads_as_described() {
    let notes = fs::read_to_string(folder().join("FLEXIARG.md")).unwrap();
    let library = crate::library(notes.split("```").nth(3).unwrap());
    let [first, second] = library.own() else { panic!("two patterns") };
    assert!(notes.contains(&format!("THEN reads \"{}\"", first.section("THEN").unwrap())));
    assert_eq!(first.clauses.iter().map(|clause| clause.depth).collect::<Vec<_>>(), [0, 1, 1, 1, 1, 1, 2]);
    assert_eq!((&second.why.ids, second.how.ids.len()), (&vec![first.id.clone()], 0));
    assert!(library.check(&[]).iter().any(|problem| problem.pattern.as_ref() == Some(&second.id)));
}
