use owed_patterns::{Cascade, Links};
use proptest::proptest;

use crate::library;

const GARDEN: &str = "\
@flexiarg garden/water-early
@title 水 Water Early
@summary It wraps
at the margin.
@why [garden/keep-it-alive, town/save-water]
  ;; a stray comment

! instantiated-by:
  Water before breakfast.
  + if: The soil is dry.
  + Then:
    Fill the can
    + the spare at 6:30.

    See https://example.org: it has a chart.
    + NOTE (dry years): twice a day.
  + because: Less evaporates.
  + because: Leaves dry by night.
+   later[Buy a hose.]

@how
  Start at the far bed, left/right in turn.

@arg garden/keep-it-alive
@why town/be-green (from notes/spring.txt)
@why it is/was a gift
! conclusion: Keep it alive.
  + HOWEVER: Summers are hot.
    + THEN: Shade it.
";

#[test]
fn clauses_run_on_across_blank_lines_and_false_starts() {
    let library = library(GARDEN);
    let pattern = &library.own()[0];
    assert_eq!((pattern.title(), pattern.conclusion()), ("水 Water Early", Some("Water before breakfast.")));
    assert_eq!(pattern.section("IF").unwrap(), "The soil is dry.");
    assert_eq!(
        pattern.section("THEN").unwrap(),
        "Fill the can + the spare at 6:30. See https://example.org: it has a chart."
    );
    assert_eq!(pattern.section("BECAUSE").unwrap(), "Less evaporates. Leaves dry by night. + later[Buy a hose.]");
    assert_eq!(pattern.clauses.iter().map(|clause| clause.depth).collect::<Vec<_>>(), [0, 1, 1, 2, 1, 1]);
    assert_eq!(pattern.directive("summary"), Some("It wraps at the margin."));
    assert_eq!(library.own()[1].section("THEN").unwrap(), "Shade it.");
}

#[test]
fn only_the_ids_that_open_a_line_are_links() {
    let library = library(GARDEN);
    let [first, second] = library.own() else { panic!("two patterns") };
    assert_eq!(first.why.ids, ["garden/keep-it-alive", "town/save-water"]);
    assert_eq!(first.how, Links { ids: vec![], prose: vec!["Start at the far bed, left/right in turn.".into()] });
    assert_eq!(second.why, Links { ids: vec!["town/be-green".into()], prose: vec!["it is/was a gift".into()] });
}

#[test]
fn a_byte_order_mark_and_carriage_returns_change_nothing() {
    assert_eq!(library(&format!("\u{feff}{}", GARDEN.replace('\n', "\r\n"))).own(), library(GARDEN).own());
}

proptest! {
    #![proptest_config(proptest::test_runner::Config::with_cases(100))]

    #[test]
    fn any_text_can_be_checked_and_compiled(
        text in "(\n@arg |\n@why |\n@observe-if |\n@observe-then |\n \\+ |IF:|[ab]/[ab]|not |[ a()=#,:é\\[]){0,40}"
    ) {
        let library = library(&text);
        library.check(&[]);
        for pattern in library.own().iter().filter_map(|pattern| library.get(&pattern.id)) {
            Cascade::new(library.cone(pattern)).unwrap();
        }
    }
}
