use owed_patterns::{Library, LinkCount, ProblemKind};

use crate::{library, pattern};

fn problems(text: &str) -> Vec<String> {
    library(text)
        .check(&["asked"])
        .into_iter()
        .map(|problem| format!("{}: {}", problem.line, problem.message))
        .collect()
}

#[test]
fn dangling_links_and_cycles_are_reported_and_the_patterns_kept() {
    let text = pattern("a/hen", "@why a/egg a/rooster") + &pattern("a/egg", "@why a/hen owed/look-away");
    assert_eq!(
        problems(&text),
        [
            "1: @why links form a cycle: a/hen → a/egg → a/hen",
            "2: @why names a/rooster, which no pattern has as its id"
        ]
    );
    assert_eq!(library(&text).own().len(), 2);
}

#[test]
fn omissions_duplicates_and_bad_bindings_are_reported() {
    assert_eq!(problems("@arg a/b\n+ IF: i\n+ THEN: t"), ["1: a/b has no context, no HOWEVER, no BECAUSE"]);
    assert_eq!(
        problems(&pattern("a/b", "").repeat(2)),
        ["9: a/b is also the id at test.multiarg:1, which is used instead"]
    );
    assert_eq!(
        problems(&pattern("a/b", "@observe-if asked and\n@observe-then asked or happy")),
        [
            "2: @observe-if: expected a name at the end",
            "3: @observe-then: `happy` is not a fact that owed checks, so it is always unknown"
        ]
    );
    assert_eq!(
        problems(&pattern("a/b", "@observe-if b-open")),
        ["2: @observe-if: `b-open` cannot be the name of a fact"]
    );
    assert_eq!(library("**IF:** Markdown").check(&[])[0].kind, ProblemKind::NoPattern);
}

#[test]
fn links_and_prose_lines_are_counted_apart() {
    let library = library(&(pattern("a/b", "@how a/c a/d\n@how Slowly.") + &pattern("a/c", "@how R20")));
    let count = LinkCount::of(library.own().iter().map(|pattern| &pattern.how));
    assert_eq!(count, LinkCount { links: 2, patterns: 1, prose_lines: 2 });
}

#[test]
fn a_pattern_is_found_by_its_first_words() {
    let library = library(&(pattern("w/wr-2-short", "") + &pattern("w/wr-26-long", "")));
    let named = |name| library.named(name).into_iter().map(|pattern| pattern.id.as_str()).collect::<Vec<_>>();
    assert_eq!((named("wr-2"), named("w/wr-26"), named("wr").len()), (vec!["w/wr-2-short"], vec!["w/wr-26-long"], 2));
}

#[test]
fn the_users_pattern_replaces_a_bundled_one() {
    let library = library(&pattern("owed/look-away", "@title Mine"));
    assert_eq!(library.get("owed/look-away").unwrap().title(), "Mine");
    assert_eq!(library.patterns().count(), Library::new(&[]).patterns().count());
}

#[test]
fn search_ranks_by_stems_and_reads_chinese() {
    let library = library(&(pattern("a/oil", "@title 给门上油") + &pattern("a/jot", "@title Notes on glass")));
    let best = |text| library.search(text).first().map(|(pattern, _)| pattern.id.as_str());
    assert_eq!(best("I paused the reminders temporarily"), Some("owed/countable-re-arm"));
    assert_eq!(best("missing deadlines"), Some("owed/renegotiate-before-the-deadline"));
    assert_eq!(best("上油"), Some("a/oil"));
    assert_eq!([best("note"), best("glasses")], [Some("a/jot"); 2]);
    assert_eq!(best("is it the zebra"), None);
}

#[test]
fn every_bundled_pattern_is_bound_leads_to_the_root_and_says_what_to_do() {
    let library = Library::new(&[]);
    for pattern in library.patterns() {
        assert!(pattern.observe_if().is_some() && pattern.section("BECAUSE").is_some(), "{}", pattern.id);
        let cone = library.cone(pattern);
        assert!(cone.members.iter().any(|member| member.pattern.id == "owed/look-away"), "{}", pattern.id);
        assert!(cone.dangling.is_empty() && cone.cyclic.is_empty(), "{}", pattern.id);
        assert!(pattern.how.ids.len() + pattern.how.prose.len() > 0, "{}", pattern.id);
        assert!(pattern.how.ids.iter().all(|id| library.get(id).is_some()), "{}", pattern.id);
    }
}
