//! Our settings, and the hosts' that `owed setup` edits.

use std::fs;

use owed_app::settings::Settings;
use owed_hosts::Home;
use owed_setup::{HostSettings, Launch, Plan};

use crate::saved;

pub(crate) const JSON: &str = r#"{"mcpServers": {"owed": {"command": "/old/owed", "args": ["mcp"]}}, // a comment
  "hooks": {"AfterAgent": [{"hooks": [{"command": "owed hook gemini-cli --store 'a b'"}, {"command": "ls"}]}]}}"#;
pub(crate) const TOML: &str =
    "model = 'a' # a comment\r\n[features]\r\nhooks = true\r\n[mcp_servers]\r\nb = { args = [1] }\r\n";

pub(crate) fn ours(bytes: &[u8]) -> bool {
    let file = saved(bytes);
    let loaded = Settings::load(file.path());
    loaded.inspect_err(|error| assert!(error.to_string().contains(file.path().to_str().unwrap()))).is_ok()
}

/// What setup has written, it can read again, and finds nothing more to do in.
pub(crate) fn hosts(bytes: &[u8]) -> bool {
    let home = tempfile::tempdir().unwrap();
    let (name, file) = if bytes.starts_with(b"{") { ("gemini-cli", "settings.json") } else { ("codex", "config.toml") };
    let all = HostSettings::all_in(&Home { folder: home.path(), variable: &|_| None });
    let host = all.into_iter().find(|host| host.format.name() == name).unwrap();
    fs::create_dir(&host.files.folder).unwrap();
    fs::write(host.files.folder.join(file), bytes).unwrap();
    let (hosts, launch) = ([host], Launch { program: "/bin/owed".to_owned(), store: None, source: None });
    let steps: [&dyn Fn() -> Plan; 2] = [&|| Plan::install(&hosts, &launch), &|| Plan::remove(&hosts)];
    if !steps[0]().failures.is_empty() {
        return false;
    }
    for step in steps {
        step().apply();
        let again = step();
        assert!(again.changes.is_empty() && again.failures.is_empty(), "{again:?}");
    }
    true
}
