//! Each limit of docs/limits.md, with little memory and a time-out that only a hang reaches.

use std::fs;

use serde_json::json;

use crate::harness::{Home, OWED, Ran};
use crate::project::{PLAN, Project, assert_has};

const SETTINGS: &str = ".config/owed/settings.toml";
const HEADER: &str = "{\"owed_export\": {\"version\": 1}}\n";

/// Runs a line of shell in which `owed` has 2 GiB of address space, of which the allocators reserve little ahead.
fn capped(home: &Home, line: &str) -> Ran {
    let script = format!("owed() (ulimit -v 2097152; exec timeout 300 \"$0\" \"$@\")\n{line}");
    let allocators = [("MALLOC_ARENA_MAX", "1"), ("MIMALLOC_ARENA_RESERVE", "64MiB")];
    home.finish(home.command("sh").envs(allocators).args(["-c", &script, OWED]), "")
}

#[track_caller]
fn assert_refused(home: &Home, line: &str, cause: &str) {
    let ran = capped(home, line);
    let said = ran.stderr + &ran.stdout;
    assert!(ran.status == 1 && said.contains(cause), "`{line}` gave {}: {said:.2000}", ran.status);
}

fn nested(open: &str, close: &str, depth: usize) -> String {
    open.repeat(depth) + &close.repeat(depth)
}

fn put(home: &Home, name: &str, text: &str) {
    fs::write(home.append(name, ""), text).unwrap();
}

#[test]
fn an_endless_input_is_refused() {
    let home = Project::new(PLAN, "").home;
    for (line, size) in [
        ("yes | owed causal glue -", "64 MiB"),
        ("yes | owed causal query -", "64 MiB"),
        ("yes | owed vet go --judgment -", "256 KiB"),
        ("yes | owed run -", "1 MiB"),
        ("OWED_SETTINGS=/dev/zero owed", "1 MiB"),
        (&format!("(printf '{HEADER}'; cat /dev/zero) | owed import -"), "256 MiB"),
    ] {
        assert_refused(&home, line, &format!("it is larger than {size}"));
    }
    assert_refused(&home, "owed import /dev/zero", "not a file from `owed export`");
    // On a busy machine the hook's own deadline may come first.
    let report = capped(&home, "mkdir .codex; owed hook codex < /dev/zero && owed doctor --json").stdout;
    assert!(report.contains("larger than 32 MiB") || report.contains("ran out of time"), "{report}");
}

#[test]
fn a_huge_file_is_refused() {
    let home = Project::new(PLAN, "").home;
    for (file, line, size) in [
        ("shop/plan.toml", "cd shop; owed plan plan.toml", "256 KiB"),
        (".gemini/settings.json", "owed setup --yes", "64 MiB"),
        ("big.jsonl", "owed read big.jsonl", "16 GiB"),
    ] {
        fs::File::create(home.append(file, "")).unwrap().set_len(17 << 30).unwrap();
        assert_refused(&home, line, size);
    }
    assert_has(&capped(&home, "owed patterns check big.jsonl").stdout, "larger than 16 MiB");
}

#[test]
fn a_library_ends_at_its_limit() {
    let home = Home::new();
    for name in 1..=6 {
        home.append(format!("library/{name}.flexiarg"), format!(";{}", "x".repeat(15 << 20)));
    }
    assert_has(
        &capped(&home, "owed patterns check library").stdout,
        "6.flexiarg:1: the files before it hold over 64 MiB",
    );
}

#[test]
fn deep_nesting_is_refused() {
    let home = Project::new(PLAN, "").home;
    let (arrays, keys) = (nested("[", "]", 100_000), "a.".repeat(100_000));
    let equation = nested("(", ")", 100_001);
    let case = format!(r#"{{"model": {{}}, "query": {{"outcome": "a", "evidence": {{"a": {arrays}}}}}}}"#);
    for (file, text, line, cause) in [
        ("deep.theory", format!("a = {equation}"), "owed causal glue deep.theory", "nested more than 100000 deep"),
        ("deep.json", case, "owed causal query deep.json", "recursion limit"),
        ("deep.json", arrays.clone(), "owed vet go --judgment deep.json", "recursion limit"),
        ("shop/plan.toml", format!("a = {arrays}"), "cd shop; owed plan plan.toml", "recurs"),
        ("shop/plan.toml", format!("{keys}a = 1"), "cd shop; owed plan plan.toml", "recurs"),
        (".gemini/settings.json", format!("{{\"a\": {arrays}}}"), "owed setup --yes", "nesting depth"),
        (".codex/config.toml", format!("a = {arrays}"), "owed setup --yes", "recurs"),
        (SETTINGS, format!("a = {arrays}"), "owed", "recurs"),
        (SETTINGS, format!("[{keys}a]"), "owed", "recurs"),
    ] {
        put(&home, file, &text);
        assert_refused(&home, line, cause);
    }
}

#[test]
fn deep_nesting_that_need_not_be_followed_is_passed_over() {
    let home = Home::new();
    let markdown = [">".repeat(50_000), "- ".repeat(20_000), nested("[(*", "*)]", 20_000)].join("\n\n");
    let reply = json!(format!("{markdown}\n\nShall I merge it?"));
    let more = nested("[", "]", 1_000_000);
    home.append("deep.jsonl", format!(r#"{{"origin": "assistant", "text": {reply}, "more": {more}}}"#));
    assert_has(&capped(&home, "owed sync deep.jsonl; owed").stdout, "Shall I merge it?");
    let payload = format!(r#"{{"more": {more}, "hook_event_name": "Stop", "session_id": "s"}}"#);
    assert_eq!(owed_hosts::with_hooks().next().unwrap().1.read(payload.as_bytes()).unwrap().hook_event_name, "Stop");
}

#[test]
fn a_model_that_is_too_large_is_refused() {
    let home = Home::new();
    put(&home, "wide.theory", &format!("inputs:{}", " a".repeat(10_000_000)));
    assert_refused(&home, "owed causal glue wide.theory", "more than 4000000 names");
    put(&home, "long.theory", &format!("inputs: a\nb = 1{}", " or 1".repeat(2_100_000)));
    assert_refused(&home, "owed causal glue long.theory long.theory", "more than 4000000 names");
    put(&home, "named.theory", &format!("theory {}", "a".repeat(4001)));
    assert_refused(&home, "owed causal glue named.theory", "at most 4000 bytes");

    let mut random = fastrand::Rng::with_seed(1);
    let mut cause = || format!("a{}", random.usize(..100));
    let clauses: Vec<_> = (0..250).map(|_| format!("({} or {} or not {})", cause(), cause(), cause())).collect();
    let inputs: String = (0..201).map(|number| format!(" a{number} = 0.5")).collect();
    put(&home, "hard.theory", &format!("inputs:{inputs}\nall = {}", clauses.join(" and ")));
    assert_refused(&home, "owed causal query hard.theory --outcome all --budget 50000", "budget of 50000 nodes");
    assert_refused(&home, "owed causal draw hard.theory", "a picture holds at most 200");
}

#[test]
fn a_pattern_with_very_many_links_and_bindings_is_checked() {
    let home = Home::new();
    let links: String = (0..100_000).map(|number| format!(" a/{number}")).collect();
    let (notes, bindings) = ("@note\n".repeat(100_000), "@observe-if 1\n".repeat(100_000));
    let long = "c".repeat(500);
    home.append("wide.multiarg", format!("@arg a/b\n@why{links}\n{notes}{bindings}@arg {long}cut"));
    let report = capped(&home, "owed patterns check wide.multiarg --json | tail -c 3000").stdout;
    assert_has(&report, "names a/99999");
    assert_has(&report, &format!("{long} has no context"));
}
