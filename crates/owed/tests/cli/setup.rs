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
    for skill in fs::read_dir(plugin.join("skills")).unwrap().map(Result::unwrap) {
        let installed = text(&home, &format!(".claude/skills/{}/SKILL.md", skill.file_name().display()));
        assert!(installed.starts_with(&fs::read_to_string(skill.path().join("SKILL.md")).unwrap()));
    }
}
