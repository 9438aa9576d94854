use owed_causal::QueryAnswer;
use owed_patterns::{Cascade, Library, Observations};

use crate::{library, pattern};

fn switches() -> Library {
    library(
        &[
            pattern("s/re-arm", "@why s/files s/alarms\n@observe-if paused\n@observe-then countable"),
            pattern("s/files", "@why s/order\n@observe-if true"),
            pattern("s/alarms", ""),
            pattern("s/order", "@observe-if true"),
            pattern("s/elsewhere", "@why s/order"),
        ]
        .concat(),
    )
}

fn cascade<'a>(library: &'a Library, id: &str) -> Cascade<'a> {
    Cascade::new(library.cone(library.get(id).unwrap())).unwrap()
}

#[test]
fn an_unmet_pattern_leaves_the_problems_above_it_unanswered() {
    let library = switches();
    let (cascade, seen) = (cascade(&library, "s/re-arm"), Observations::from([("paused", 1.0), ("countable", 0.0)]));
    assert_eq!(cascade.unmet(&seen), Ok(QueryAnswer::Yes));
    let above = cascade.above(&seen).map(Result::unwrap);
    let above: Vec<_> =
        above.map(|it| (it.member.pattern.id.as_str(), it.unanswered, it.unmet, it.unmet_otherwise)).collect();
    assert_eq!(
        above,
        [
            ("s/files", QueryAnswer::Yes, QueryAnswer::Yes, QueryAnswer::No),
            ("s/alarms", QueryAnswer::Yes, QueryAnswer::Undetermined, QueryAnswer::No),
            ("s/order", QueryAnswer::Yes, QueryAnswer::Yes, QueryAnswer::No),
        ]
    );
}

#[test]
fn what_is_not_observed_is_unknown_and_what_is_unsure_stays_so() {
    let library = switches();
    let unmet = |seen: &[(&'static str, f64)]| cascade(&library, "s/re-arm").unmet(&seen.iter().copied().collect());
    assert_eq!(unmet(&[("paused", 1.0)]), Ok(QueryAnswer::Undetermined));
    assert_eq!(unmet(&[("paused", 0.0)]), Ok(QueryAnswer::No));
    assert_eq!(unmet(&[("paused", 0.5), ("countable", 0.25)]), Ok(QueryAnswer::Chance(0.375.into())));
}

#[test]
fn a_cone_names_the_patterns_outside_that_could_change_it() {
    let library = switches();
    let cone = library.cone(library.get("s/re-arm").unwrap());
    let outside = cone.members.iter().flat_map(|it| it.outside.iter().map(|other| (&*it.pattern.id, &*other.id)));
    assert_eq!(outside.collect::<Vec<_>>(), [("s/order", "s/elsewhere")]);
}

#[test]
fn a_cone_leaves_out_dangling_links_and_those_that_close_a_cycle() {
    let library = library(&(pattern("a/hen", "@why a/egg a/hen a/rooster") + &pattern("a/egg", "@why a/hen")));
    let cone = library.cone(library.get("a/hen").unwrap());
    assert_eq!(cone.dangling, [("a/hen", "a/rooster")]);
    assert_eq!(cone.cyclic, [("a/egg", "a/hen"), ("a/hen", "a/hen")]);
    assert_eq!(Cascade::new(cone).unwrap().above(&Observations::new()).count(), 1);
}
