//! `owed setup` on settings that somebody cares about.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};

use crate::harness::{Home, OWED};

const CLAUDE: &str = r#"{
    "theme": "dark",
    "hooks": {
        "Stop": [
            {"hooks": [{"type": "command", "command": "owed hook claude-code && say done"}]}
        ]
    },
    "env": {"API_KEY": "k3yZq81mXv0pLr7Tt", "LIMIT": 1.50}
}
"#;
const CODEX: &str =
    "# Mine.\nmodel = \"big\" # for now\n\n[mcp_servers.docs]\ncommand = 'docs'\n\n[tui]\nmouse = true\n# The end.\n";
const GEMINI: &str = "{\r\n\t// Mine.\r\n\t\"ui\": {\"theme\": \"GitHub\"}\r\n}\r\n";
const FILES: [(&str, &str); 3] =
    [(".claude/settings.json", CLAUDE), (".codex/config.toml", CODEX), (".gemini/settings.json", GEMINI)];

fn lived_in() -> Home {
    let home = Home::new();
    FILES.iter().for_each(|(path, text)| drop(home.append(path, text)));
    home
}

fn text(home: &Home, path: &str) -> String {
    fs::read_to_string(home.path(path)).unwrap()
}

fn settings(home: &Home, path: &str) -> Value {
    serde_json::from_str(&text(home, path)).unwrap()
}

fn assert_as_it_was(home: &Home) {
    for (path, original) in FILES {
        assert_eq!(text(home, path), original);
        assert_eq!(fs::read_dir(home.path(path).parent().unwrap()).unwrap().count(), 1, "beside {path}");
    }
    assert!(!home.path(".claude.json").exists());
}

#[test]
fn setup_adds_ours_once_and_remove_restores_every_byte() {
    let home = lived_in();
    let shown = home.text(&["setup", "--yes"]);
    assert!(shown.contains("/hooks") && !shown.contains("Zq81mXv0pLr7"), "{shown}");
    let stop = &settings(&home, ".claude/settings.json")["hooks"]["Stop"];
    assert_eq!(stop[0]["hooks"][0]["command"], "owed hook claude-code && say done");
    assert_eq!(stop[1]["hooks"][0]["command"], format!("{OWED} hook claude-code 2>/dev/null || true"));
    assert_eq!(settings(&home, ".claude.json")["mcpServers"]["owed"], json!({"command": OWED, "args": ["mcp"]}));
    assert!(text(&home, ".codex/config.toml").contains("[mcp_servers.owed]"));
    assert!(text(&home, ".gemini/settings.json").contains("AfterAgent"));

    assert_eq!(home.json(&["setup"])["changes"], json!([]));
    home.text(&["setup", "--remove", "--yes"]);
    assert_as_it_was(&home);
    assert_eq!(home.text(&["setup", "--remove"]), "There is nothing to remove.\n");
}

#[test]
fn nothing_is_written_without_consent() {
    let home = lived_in();
    assert!(home.text(&["setup", "--dry-run", "--yes"]).contains("change ~/.codex/config.toml"));
    let unasked = home.run(&["setup"]);
    assert!(unasked.status == 1 && unasked.stderr.contains("--yes"), "{unasked:?}");
    assert_as_it_was(&home);
    assert!(Home::new().run(&["setup", "--yes"]).stderr.contains("owed setup claude-code"));
}

#[test]
fn a_file_that_is_broken_or_somebody_elses_is_left_untouched() {
    let deep = "[".repeat(100_000);
    for (path, content, cause) in [
        (".claude/settings.json", "{\"a\": 1,}", "does not parse"),
        (".claude/settings.json", &deep, "does not parse"),
        (".claude/settings.json", "[]", "shape"),
        (".codex/hooks.json", r#"{"hooks": {"Stop": "beep"}}"#, "`hooks.Stop`"),
        (".codex/config.toml", "a = 1\nb = ", "line 2"),
        (".codex/config.toml", "mcp_servers = 1", "shape"),
        (".codex/config.toml", "[mcp_servers.owed]\ncommand = 'debts'", "not owed's"),
        (".claude.json", r#"{"mcpServers": {"owed": {"command": "debts"}}}"#, "not owed's"),
    ] {
        let home = Home::new();
        home.append(path, content);
        let ran = home.run(&["setup", "claude-code", "codex", "--yes"]);
        assert!(ran.status == 1 && ran.stderr.contains(cause) && ran.stderr.contains(path), "{ran:?}");
        assert!(home.path(".codex/skills/owed/SKILL.md").exists());
        home.run(&["setup", "--remove", "--yes"]);
        assert_eq!(text(&home, path), content);
    }
}

#[test]
fn the_persons_own_skill_of_the_same_name_stays() {
    let home = Home::new();
    home.append(".claude/skills/owed/SKILL.md", "My own.");
    assert!(home.text(&["setup", "--yes"]).contains("is your own"));
    home.text(&["setup", "--remove", "--yes"]);
    assert_eq!(text(&home, ".claude/skills/owed/SKILL.md"), "My own.");
}

#[test]
fn links_and_modes_survive() {
    let home = Home::new();
    let real = home.append("dotfiles/claude.json", "{}\n");
    fs::set_permissions(&real, fs::Permissions::from_mode(0o664)).unwrap();
    fs::create_dir(home.path(".claude")).unwrap();
    symlink("../dotfiles/claude.json", home.path(".claude/settings.json")).unwrap();
    for (args, has_hooks) in [(&["setup", "--yes"][..], true), (&["setup", "--remove", "--yes"], false)] {
        home.text(args);
        assert!(home.path(".claude/settings.json").is_symlink());
        assert_eq!(settings(&home, "dotfiles/claude.json").get("hooks").is_some(), has_hooks);
        assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o664);
    }
    fs::set_permissions(&real, fs::Permissions::from_mode(0o444)).unwrap();
    assert!(home.run(&["setup", "--yes"]).stderr.contains("read-only"));
}

#[test]
fn the_hook_names_the_link_on_the_path_and_the_store_and_cannot_block_once_the_binary_is_gone() {
    let home = lived_in();
    home.text(&["setup", "--yes"]);
    let folder = home.append("it's $(here)/keep", "").with_file_name("");
    symlink(OWED, folder.join("owed")).unwrap();
    let moved =
        home.finish(home.command(OWED).env("PATH", &folder).args(["setup", "--yes", "--store", "my ledger.db"]), "");
    assert_eq!(moved.status, 0, "{moved:?}");
    assert!(text(&home, ".codex/config.toml").contains("my ledger.db"));
    let stop = settings(&home, ".codex/hooks.json")["hooks"]["Stop"].clone();
    assert_eq!(stop.as_array().unwrap().len(), 1);
    let run_hook =
        || home.finish(home.command("sh").args(["-c", stop[0]["hooks"][0]["command"].as_str().unwrap()]), "");

    fs::remove_file(folder.join("owed")).unwrap();
    let ran = run_hook();
    assert_eq!((ran.status, ran.stdout + &ran.stderr), (0, String::new()));
    symlink("/bin/echo", folder.join("owed")).unwrap();
    assert_eq!(run_hook().stdout, "hook codex --store ~/my ledger.db\n");
}

#[test]
fn the_waiting_hook_comes_second_and_ends_with_2_only_if_owed_does() {
    let home = lived_in();
    let program = home.append("it's $(here); exec/keep", "").with_file_name("owed");
    symlink(OWED, &program).unwrap();
    let mut setup = home.command(OWED);
    home.finish(setup.env("PATH", program.parent().unwrap()).args(["setup", "--yes", "--store", "a b.db"]), "");
    let hooks = settings(&home, ".claude/settings.json")["hooks"].clone();
    let [usual, waiting] = [0, 1].map(|place| &hooks["StopFailure"][place]["hooks"][0]);
    assert!(usual["asyncRewake"].is_null() && waiting["asyncRewake"] == true && waiting["timeout"] == 604_800);
    let run_hook = || {
        let ran = home.finish(home.command("sh").args(["-c", waiting["command"].as_str().unwrap()]), "not JSON");
        (ran.status, ran.stderr)
    };

    assert_eq!(run_hook(), (0, String::new()));
    fs::remove_file(&program).unwrap();
    assert_eq!(run_hook(), (0, String::new()));
    fs::write(&program, "#!/bin/sh\necho \"$@\" >&2; exit 2").unwrap();
    assert_ne!(run_hook().0, 2, "it cannot be run yet");
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    assert_eq!(run_hook(), (2, "hook claude-code --wait --store ~/a b.db\n".to_owned()));
    home.text(&["setup", "--remove", "--yes"]);
    assert_as_it_was(&home);
}

#[test]
fn opencode_gets_a_plugin_that_names_the_binary_and_the_store() {
    const PLUGIN: &str = ".config/opencode/plugins/owed.js";
    let home = Home::new();
    home.append(".config/opencode/opencode.json", "{}");
    assert!(home.text(&["setup", "--yes", "--store", "a \"b\".db"]).contains("Restart OpenCode"));
    let command = json!([OWED, "hook", "opencode", "--store", home.path("a \"b\".db")]);
    assert!(text(&home, PLUGIN).contains(&format!("\nconst COMMAND = {command};\n")));
    assert!(home.text(&["doctor"]).contains("the plugin is in place"));
    home.append(PLUGIN, "// From another release.\n");
    assert!(home.run(&["doctor"]).stdout.contains("owed.js is incomplete or out of date"));
    home.text(&["setup", "--remove", "--yes"]);
    assert_eq!(fs::read_dir(home.path(".config/opencode")).unwrap().count(), 1);

    home.append(PLUGIN, "// My own.");
    assert!(home.run(&["setup", "--yes"]).stderr.contains("not owed's"));
    home.text(&["setup", "--remove", "--yes"]);
    assert_eq!(text(&home, PLUGIN), "// My own.");
}

#[test]
fn moved_folders_and_inline_tables_are_respected() {
    let home = Home::new();
    home.append("elsewhere/config.toml", "mcp_servers = { docs = { command = 'docs' } }\n");
    let mut command = home.command(OWED);
    command.env("CODEX_HOME", home.path("elsewhere")).env("CLAUDE_CONFIG_DIR", home.path("elsewhere"));
    assert_eq!(home.finish(command.args(["setup", "--yes"]), "").status, 0);
    assert!(text(&home, "elsewhere/config.toml").contains("owed = { command ="));
    assert!(home.path("elsewhere/.claude.json").exists() && !home.path(".claude.json").exists());
}

#[test]
fn the_plugin_and_setup_do_not_both_install() {
    let home = Home::new();
    home.append(".claude/settings.json", r#"{"enabledPlugins": {"owed@owed": true}}"#);
    assert!(home.text(&["setup", "--yes"]).contains("has the owed plugin"));
    assert!(!home.path(".claude.json").exists());
}

#[test]
fn the_plugin_matches_the_binary() {
    let plugin = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../plugin");
    let manifest: Value =
        serde_json::from_slice(&fs::read(plugin.join(".claude-plugin/plugin.json")).unwrap()).unwrap();
    assert_eq!(manifest["version"], env!("CARGO_PKG_VERSION"));
    let home = Home::new();
    home.text(&["setup", "claude-code", "--yes"]);
    let mut hooks: Value = serde_json::from_slice(&fs::read(plugin.join("hooks/hooks.json")).unwrap()).unwrap();
    // Only the plugin's first hook differs: it says so if the binary is missing.
    hooks["hooks"]["SessionStart"][0] = hooks["hooks"]["Stop"][0].clone();
    let installed = text(&home, ".claude/settings.json").replace(OWED, "owed");
    assert_eq!(hooks, serde_json::from_str::<Value>(&installed).unwrap());
    for skill in fs::read_dir(plugin.join("skills")).unwrap().map(Result::unwrap) {
        let installed = text(&home, &format!(".claude/skills/{}/SKILL.md", skill.file_name().display()));
        assert!(installed.starts_with(&fs::read_to_string(skill.path().join("SKILL.md")).unwrap()));
    }
}
