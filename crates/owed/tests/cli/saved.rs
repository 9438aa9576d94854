//! The files that a person writes, as their editors save them.

use std::fs;

use serde_json::json;

use crate::harness::{Home, OWED, Ran};
use crate::project::{PLAN, Project, assert_has};

const SETTINGS: &str = ".config/owed/settings.toml";
const CASE: &str = r#"{"model": {"inputs": {"a": 0.25}, "equations": {"b": "not a"}}, "query": {"outcome": "b"}}"#;

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

fn savings(text: &str) -> [Vec<u8>; 5] {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let spaced = format!("\n{}\n\n", text.replace('\n', " \n\n"));
    let (little, big) = (utf16(&windows, u16::to_le_bytes), utf16(&windows, u16::to_be_bytes));
    [little, big, windows.into(), spaced.into(), text.trim_end().into()]
}

/// Each saving of `text` gives a result with `words` in it. What cannot be decoded is refused with the cause.
#[track_caller]
fn assert_read_however_saved(home: &Home, file: &str, text: &str, words: &str, run: impl Fn() -> Ran) {
    let run_on = |bytes: Vec<u8>| {
        fs::write(home.append(file, ""), bytes).unwrap();
        let ran = run();
        ran.stdout + &ran.stderr
    };
    savings(text).into_iter().for_each(|bytes| assert_has(&run_on(bytes), words));
    assert_has(&run_on(utf16(text, u16::to_le_bytes)), "UTF-8");
    assert_has(&run_on([b"# caf\xe9\n", text.as_bytes()].concat()), "UTF-8");
}

#[test]
fn theories_queries_and_patterns() {
    let home = Home::new();
    let ask = || home.run(&["causal", "query", "my lawn", "--outcome", "mouillé"]);
    assert_read_however_saved(&home, "my lawn", "inputs: rain = 0.2\nmouillé = not rain\n", "0.8 ·", ask);
    assert_read_however_saved(&home, "my case", CASE, "0.75 ·", || home.run(&["causal", "query", "my case"]));
    let check = || home.run(&["patterns", "check", "my patterns", "--json"]);
    assert_read_however_saved(&home, "my patterns/A.FLEXIARG", "@flexiarg a/b\n@title Café\n", "\"Café\"", check);
}

#[test]
fn queries_may_be_pretty_printed_or_in_an_array() {
    let home = Home::new();
    let case: serde_json::Value = serde_json::from_str(CASE).unwrap();
    let ask = |text: String| home.feed(&["causal", "query", "-"], &text);
    for text in [format!("{case:#}\n{case:#}"), format!("{:#}", json!([case, case])), format!("{case}\r{case}")] {
        assert_eq!(ask(text).stdout, "0.75 · reasoning back changed nothing\n".repeat(2));
    }
    assert_has(&ask(format!("[\n{case},\n\n{{}}]")).stderr, "stdin:4: not a model");
    assert_has(&ask("{\n  \"model\" {}\n}".to_owned()).stderr, "damaged JSON: expected `:` at line 2");
}

#[test]
fn plans_and_judgments() {
    let project = Project::new(PLAN, "");
    let show = || project.owed(&["plan", "MY PLAN.TOML"]);
    assert_read_however_saved(&project.home, "shop/MY PLAN.TOML", PLAN, "Make two files", show);
    let vet = || project.owed(&["vet", "--json", "--judgment", "my claims"]);
    assert_read_however_saved(&project.home, "shop/my claims", "{\n\"action\": \"déployer\"\n}\n", "\"déployer\"", vet);
}

#[test]
fn settings_exports_and_payloads() {
    let home = Home::new();
    home.append("mes échanges/a.jsonl", "{\"origin\": \"assistant\", \"text\": \"Shall I merge it?\"}\n");
    assert_read_however_saved(&home, SETTINGS, "folders = [\"~/mes échanges\"]\n", "Shall I merge it?", || {
        drop(fs::remove_dir_all(home.path(".local")));
        home.run(&[])
    });

    fs::remove_file(home.path(SETTINGS)).unwrap();
    home.text(&["sync", "mes échanges"]);
    let payload = r#"{"hook_event_name": "Stop", "session_id": "s", "last_assistant_message": "Shall I push?"}"#;
    for (export, payload) in savings(&home.text(&["export"])).into_iter().zip(savings(payload)) {
        let other = Home::new();
        other.append("my export", export);
        other.text(&["import", "my export"]);
        let payload = fs::File::open(other.append("payload", payload)).unwrap();
        assert!(other.command(OWED).args(["hook", "codex"]).stdin(payload).status().unwrap().success());
        assert_eq!(other.items(&["list"]).len(), 2);
    }
}

#[test]
fn an_export_with_a_spoilt_record_is_imported_with_a_warning() {
    let home = Home::new();
    home.feed(&["sync", "-"], "User: Tidy it.\nAssistant: Shall I split it too?\n");
    let spoilt = home.text(&["export"]).replacen(r#""entries":["#, r#""entries":["n/a","#, 1);
    assert_has(&Home::new().feed(&["import", "-"], &spoilt).stderr, "1 record cannot be read");
}

#[test]
fn a_hosts_settings_in_another_encoding_are_left_alone() {
    let home = Home::new();
    let bytes = utf16("\u{feff}{}", u16::to_le_bytes);
    let file = home.append(".gemini/settings.json", &bytes);
    assert_has(&home.run(&["setup", "--yes"]).stderr, "as UTF-16 does; save it as UTF-8");
    assert_eq!(fs::read(file).unwrap(), bytes);
}

#[test]
fn exclusions_that_cannot_be_read_stop_hooks_and_are_named() {
    let payload = json!({"hook_event_name": "Stop", "session_id": "s", "cwd": "/a", "last_assistant_message": "Push?"});
    for (settings, cause) in [
        ("exclude = [\"/a\"", "line 1"),
        ("exclude = \"/a\"", "expected a sequence"),
        ("Exclude = [\"/a\"]", "`Exclude`"),
        ("[watch]\nexclude = [\"/a\"]", "exclude`"),
    ] {
        let home = Home::new();
        let file = home.append(SETTINGS, settings);
        let hook = home.feed(&["hook", "codex"], &payload.to_string());
        assert_eq!((hook.status, hook.stdout + &hook.stderr), (0, String::new()));
        for ran in [home.run(&[]), home.run(&["doctor", "--json"])] {
            let said = ran.stdout + &ran.stderr;
            assert!(ran.status == 1 && said.contains("settings.toml") && said.contains(cause), "{said}");
        }
        fs::remove_file(file).unwrap();
        assert_has(&home.text(&["export"]), r#"{"records":0}"#);
    }
}

#[test]
fn a_character_that_only_looks_right_is_named_in_any_toml() {
    let project = Project::new(PLAN, "");
    let cases = [
        ("goal\u{a0}= 'a'", "column 5 has a no-break space (U+00A0): type a plain space"),
        ("goal =\u{202f}'a'", "column 7 has a no-break space (U+202F)"),
        ("\u{200b}goal = 'a'", "column 1 has an invisible character (U+200B): delete it"),
        ("goal = “a”", "column 8 has a curly quote (U+201C)"),
        ("goal = \"\\\"\u{a0}\" oops # \u{a0}", "expected newline"),
    ];
    for (line, cause) in cases {
        for (file, args) in [
            ("shop/mine.toml", &["plan", "mine.toml"][..]),
            (".codex/config.toml", &["setup", "--yes"]),
            (SETTINGS, &["list"]),
        ] {
            let file = project.home.append(file, format!("# Mine\n{line}\n"));
            assert_has(&project.owed(args).stderr, cause);
            fs::remove_file(file).unwrap();
        }
    }
}
