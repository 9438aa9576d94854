//! A conversation's page, now and as it stood.

use serde_json::json;

use crate::harness::Home;
use crate::page::{QUESTION, asking, id};
use crate::project::assert_has;
use crate::served::Served;

/// Each turn is an origin, a time of day if it has one, and a text.
fn conversation(turns: &[(&str, Option<&str>, &str)]) -> Home {
    let home = Home::new();
    for (origin, time, text) in turns {
        let at = time.map(|time| format!("2026-03-02T{time}:00Z"));
        let turn = json!({"conversation": "c", "origin": origin, "at": at, "text": text});
        home.append(".claude/projects/p/c.jsonl", format!("{turn}\n"));
    }
    home
}

#[test]
fn the_past_ends_with_the_chosen_turn_whatever_the_timestamps() {
    for times in [["10:05", "10:01", "10:02"].map(Some), [Some("10:00"); 3], [None; 3]] {
        let home = conversation(&[
            ("person", times[0], "Tidy the schema."),
            ("assistant", times[1], QUESTION),
            ("person", times[2], "no"),
        ]);
        let served = Served::new(&home);
        assert_has(&served.page("/conversations/c"), "?as-of-turn=2#turn-2");
        let then = served.page("/conversations/c?as-of-turn=2");
        assert!(then.contains("id=\"turn-2\"") && !then.contains("id=\"turn-3\""), "{times:?}: {then}");
        assert!(then.contains("yours dot down") && !then.contains("declined"), "{times:?}: {then}");
        assert_has(&then, "?turn=2#turn-2\" data-keeps-place>Back to the present");
        assert_has(&served.page("/conversations/c?as-of-turn=3"), "closed it as declined");
    }
}

#[test]
fn every_item_has_a_line_however_many_are_open() {
    let asks: Vec<_> = (1..=20).map(|number| format!("[clarify] Who owns table {number}?")).collect();
    let home = conversation(&[("assistant", Some("10:00"), &asks.join("\n\n"))]);
    let page = Served::new(&home).page("/conversations/c");
    assert_eq!([page.matches("id=\"opened-").count(), page.matches(" dot down\"").count()], [20, 20]);
}

#[test]
fn context_unfolds_the_turn_that_asked_and_no_fold_shows_raw_markdown() {
    let long = format!("## Findings\n\n{}", "The column has no readers. ".repeat(100));
    let (home, mut script) = asking(&format!("{long}\n\n{QUESTION}"));
    script.person("Wait.").agent(&long).person("Thanks.").save(&home);
    let served = Served::new(&home);
    let page = served.page(&format!("/conversations/c?item={}", &id(&home, QUESTION)[..6]));
    assert!(page.contains("id=\"whole-2\" open>") && page.contains("id=\"whole-4\">"), "{page}");
    assert_eq!(page.matches("<strong>Findings</strong>").count(), 2);
    assert!(!page.contains("<summary><span>##"), "{page}");
    assert_has(&served.page("/conversations/c?item=zzzzzz"), "is not in this conversation");
}

#[test]
fn a_request_that_cannot_be_read_gets_a_page_that_says_why() {
    let (home, _) = asking("Fixed. All tests pass.");
    let run = home.json(&["vet", "deploy", "--conversation", "c"]);
    let served = Served::new(&home);
    assert_has(&served.page(&format!("/vet/{}", &run["id"].as_str().unwrap()[..6])), "deploy");
    for (method, path, form, status, words) in [
        ("GET", "/?q=a&show=some", "", 400, "<code>show=some</code>"),
        ("GET", "/digest?days=-1", "", 400, "<code>days=-1</code>"),
        ("GET", "/conversations/c?turn=last", "", 400, "<code>turn=last</code>"),
        ("GET", "/conversations/c?as-of=soon", "", 400, "<code>soon</code> is not a time"),
        ("GET", "/items/%ff", "", 400, "copied whole"),
        ("GET", "/items/zzzzzz", "", 404, "A correction may have removed it"),
        ("GET", "/vet/zzzzzz", "", 404, "Vet lists them all"),
        ("GET", "/act", "", 405, "nothing to show"),
        ("POST", "/act", "do=round&version=new", 422, "nothing was done"),
        ("POST", "/act", &format!("words={}", "a".repeat(66_000)), 413, "Shorten it"),
    ] {
        let fetched = served.send(method, &served.with_token(path), &[], form);
        assert_eq!(fetched.status, status, "{path}");
        assert_has(&fetched.body, words);
        assert!(fetched.body.contains("<nav") && !fetched.body.contains(&served.token), "{path}");
    }
}

#[test]
#[cfg(unix)]
fn an_overwritten_report_is_private_too() {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    let (home, _) = asking(QUESTION);
    let html = home.text(&["report"]);
    let path = home.append("talk.html", format!("{html}and more"));
    fs::set_permissions(&path, fs::Permissions::from_mode(0o644)).unwrap();
    home.text(&["report", "-o", "talk.html"]);
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(fs::read_to_string(path).unwrap(), html);
}
