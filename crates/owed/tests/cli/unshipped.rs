//! Work that a quiet conversation left in its repository.

use std::fs;
use std::time::{Duration, SystemTime};

use crate::harness::Home;
use crate::script::{Host, Script};

fn git(home: &Home, args: &str) -> String {
    let identity = "-c user.name=a -c user.email=a@example.com";
    let ran = home.finish(home.command("sh").args(["-c", &format!("cd shop && git {identity} {args}")]), "");
    assert_eq!(ran.status, 0, "{ran:?}");
    ran.stdout
}

/// A repository with a remote, and an edit that the conversation made so many minutes ago.
fn edited(minutes: i64) -> (Home, Script) {
    let home = Home::new();
    home.append("shop/tax.py", "old");
    for args in [
        "init -q -b main",
        "add .",
        "commit -qm Start",
        "init -q --bare ../remote",
        "remote add origin ../remote",
        "push -q origin main",
    ] {
        git(&home, args);
    }
    let file = fs::File::options().append(true).open(home.append("shop/tax.py", "new")).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_mins(minutes.unsigned_abs())).unwrap();
    home.append("shop/mine.py", "the person's own");
    let mut script = Script::new(Host::ClaudeCode, "c");
    script.minutes_ago(minutes).person("Fix the rounding of tax.").edits("/src/shop/tax.py", "old", "new");
    (home, script)
}

fn listed(home: &Home) -> Vec<String> {
    home.items(&["list"]).iter().map(|item| item["text"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn an_uncommitted_edit_is_listed_while_the_repository_shows_it() {
    let (home, mut script) = edited(90);
    script.agent("Done.").save_in(&home, &home.path("shop"));
    let index = fs::read(home.path("shop/.git/index")).unwrap();
    assert_eq!(listed(&home), ["Not committed: tax.py."]);
    assert_eq!(home.json(&["digest"])["conversations"][0]["unshipped"]["confirmed"], true);
    assert_eq!(fs::read(home.path("shop/.git/index")).unwrap(), index, "looking wrote to the repository");

    git(&home, "commit -qam Round");
    assert_eq!(listed(&home), [""; 0]);
    assert!(home.json(&["digest"])["conversations"][0]["unshipped"].is_null());
}

#[test]
fn a_commit_is_listed_until_it_is_pushed() {
    let (home, mut script) = edited(90);
    let output = git(&home, "commit -am Round");
    script.ran("git commit -am Round", 0, &output).agent("Done.").save_in(&home, &home.path("shop"));
    assert_eq!(listed(&home), [format!("Not pushed: {} Round.", git(&home, "rev-parse --short HEAD").trim())]);
    git(&home, "push -q origin main");
    assert_eq!(listed(&home), [""; 0]);
}

#[test]
fn it_is_not_listed_too_soon_twice_or_once_someone_else_has_taken_it_up() {
    let (home, mut script) = edited(2);
    script.agent("Done.").save_in(&home, &home.path("shop"));
    assert_eq!(listed(&home), [""; 0]);

    let (home, mut script) = edited(90);
    script.agent("Done.").save_in(&home, &home.path("shop"));
    home.append("shop/tax.py", "and the person's change");
    assert_eq!(listed(&home), [""; 0]);

    let (home, mut script) = edited(90);
    script.agent("Done.").save_in(&home, &home.path("shop"));
    home.text(&["dismiss", home.item("Not committed")["id"].as_str().unwrap()]);
    script.minutes_ago(60).person("Thanks.").agent("You are welcome.").save_in(&home, &home.path("shop"));
    assert_eq!(listed(&home), [""; 0]);
}
