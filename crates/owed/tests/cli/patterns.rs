use serde_json::json;

use crate::harness::Home;

const HEN: &str = "@flexiarg farm/hen\n@why farm/egg farm/fox\n@how Feed it.\n! conclusion: Keep hens.\n\
                   + context: c\n+ IF: You want eggs.\n+ HOWEVER: h\n+ THEN: Keep\n  hens.\n+ BECAUSE: b\n";

fn farm() -> Home {
    let home = Home::new();
    home.append("library/farm/hen.flexiarg", HEN);
    home.append("library/more.multiarg", b"@arg farm/egg\n@why farm/hen\n@title \xff");
    home.append("library/.hidden/old.flexiarg", HEN);
    home
}

#[test]
fn the_check_reports_and_does_not_fail() {
    let home = farm();
    #[cfg(unix)]
    std::os::unix::fs::symlink(home.path("library"), home.path("library/farm/again")).unwrap();
    insta::assert_snapshot!(home.text(&["patterns", "check", "library"]), @r"
    library/more.multiarg:1: it is not all UTF-8, so some characters were replaced
    library/farm/hen.flexiarg:1: @why links form a cycle: farm/hen → farm/egg → farm/hen
    library/farm/hen.flexiarg:2: @why names farm/fox, which no pattern has as its id
    library/more.multiarg:1: farm/egg has no context, no IF, no HOWEVER, no THEN, no BECAUSE

    2 patterns, 0 that owed can check
    @why: 3 links on 2 patterns, and 0 lines of words
    @how: 0 links on 0 patterns, and 1 line of words
    4 problems
    ");
    let hen = &home.json(&["patterns", "check", "library"])["patterns"][0];
    assert_eq!(
        json!([hen["id"], hen["if"], hen["then"], hen["why"], hen["how"]]),
        json!(["farm/hen", "You want eggs.", "Keep hens.", ["farm/egg", "farm/fox"], []])
    );
    assert_eq!(home.run(&["patterns", "check", "nowhere"]).status, 1);
}

#[test]
fn the_bundled_patterns_pass_the_check() {
    let check = Home::new().json(&["patterns", "check"]);
    assert_eq!(check["problems"], json!([]));
    assert!(check["patterns"].as_array().unwrap().iter().filter(|it| it["observed"] == true).count() >= 15);
}

#[test]
fn a_pattern_is_found_and_shown_and_its_cone_can_be_asked() {
    let home = farm();
    assert_eq!(home.json(&["patterns", "search", "hens", "--from", "library"])["patterns"][0]["id"], "farm/hen");
    assert!(home.text(&["patterns", "show", "hen", "--from", "library"]).contains("THEN: Keep hens."));
    let theory = home.text(&["patterns", "cone", "countable", "--theory"]);
    let ask = |more: &[&str]| {
        let question = ["--outcome", "owed/look-away-unmet", "--given", "countable=false,paused,closed=false"];
        home.feed(&[&["causal", "query", "-"], &question[..], more].concat(), &theory).stdout
    };
    assert!(ask(&[]).starts_with("yes") && ask(&["--do", "countable"]).starts_with("no"));
    assert!(ask(&["--do", "paused=false"]).starts_with("no"), "a problem arises only where a pattern below applies");
}

#[test]
fn a_pattern_is_found_by_its_title_in_any_case() {
    let home = Home::new();
    for name in ["Every question gets an answer", "every QUESTION"] {
        assert_eq!(home.json(&["patterns", "show", name])["id"], "owed/answer-your-offers");
    }
}
