//! Every key of the settings file, and the variables that name the files.

use crate::harness::{Home, OWED};

const RELEASED: &str = include_str!("../../interface/settings.toml");
const MODELS: [&str; 6] = [
    "backend = 'openai'\nname = 'small'\nurl = 'https://model.invalid/v1'\nkey_env = 'KEY'\ntimeout = '90s'",
    "backend = 'anthropic'\nname = 'small'\nkey_env = 'KEY'",
    "backend = 'claude-code'\nname = 'small'",
    "backend = 'codex'\ncommand = ['codex']",
    "backend = 'gemini-cli'",
    "backend = 'command'\ncommand = ['llm', '-m', 'small']",
];

/// `owed patterns` loads the whole file, and calls no server or model.
fn are_taken(settings: &str) -> bool {
    let home = Home::new();
    home.append("patterns/empty.flexiarg", "");
    let file = home.append("elsewhere.toml", settings);
    home.finish(home.command(OWED).arg("patterns").env("OWED_SETTINGS", file), "").status == 0
}

#[test]
fn every_released_setting_is_still_taken() {
    for model in MODELS {
        assert!(are_taken(&format!("{RELEASED}\n[model]\n{model}\n")), "{model}");
    }
}

/// Otherwise the test above would pass for a setting that is no longer read.
#[test]
fn an_unknown_setting_is_refused_in_every_table() {
    let all = format!("{RELEASED}\n[model]\n{}\n", MODELS[0]);
    for first_key in ["\nfolders", "\nprojects", "\nidle", "\nturns_per_sync", "\nbackend"] {
        assert!(!are_taken(&all.replace(first_key, &format!("\nunknown = 1{first_key}"))), "{first_key}");
    }
}

#[test]
fn a_variable_still_names_the_store() {
    let home = Home::new();
    home.finish(home.command(OWED).arg("sync").env("OWED_STORE", home.path("elsewhere.db")), "");
    assert!(home.path("elsewhere.db").exists());
}
