//! A real client in a scratch home, with an empty environment and no model but the scripted one.

use std::env;
use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::eventually;
use crate::harness::Home;
use crate::model::{Model, Request, Step};

const DUMMY_KEY: &str = "dummy";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Host {
    ClaudeCode,
    Codex,
    GeminiCli,
}

pub(crate) struct Client {
    pub(crate) host: Host,
    pub(crate) home: Home,
    pub(crate) model: Model,
}

impl Host {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::Codex => "codex",
            Self::GeminiCli => "gemini-cli",
        }
    }

    fn program(self) -> PathBuf {
        let prefix = PathBuf::from(env::var_os("OWED_CLIENTS").expect("run these tests through .ci/clients"));
        let processor = if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" };
        prefix.join("node_modules").join(match self {
            // Installed without scripts, `.bin/claude` is only a stub.
            Self::ClaudeCode => format!("@anthropic-ai/claude-code-linux-{processor}/claude"),
            Self::Codex => ".bin/codex".to_owned(),
            Self::GeminiCli => ".bin/gemini".to_owned(),
        })
    }
}

impl Client {
    /// A client for which `owed setup` has run.
    pub(crate) fn new(host: Host) -> Self {
        let client = Self::without_owed(host);
        client.home.text(&["setup", host.name(), "--yes"]);
        client
    }

    pub(crate) fn without_owed(host: Host) -> Self {
        let routes = fs::read_to_string("/proc/self/net/route").unwrap();
        assert!(routes.lines().count() <= 1, "the network is reachable: run these tests through .ci/clients");
        let client = Self { host, home: Home::new(), model: Model::start(host) };
        ["shop", "tmp"].iter().for_each(|folder| fs::create_dir(client.home.path(folder)).unwrap());
        client.run(client.command("git").args(["init", "--quiet"]));
        client.configure();
        client
    }

    /// Starts a headless conversation, and returns the requests that the model got.
    pub(crate) fn start(&self, prompt: &str, steps: impl IntoIterator<Item = Step>) -> Vec<Request> {
        self.converse(false, prompt, steps)
    }

    /// Resumes the latest conversation for one more prompt.
    pub(crate) fn resume(&self, prompt: &str, steps: impl IntoIterator<Item = Step>) -> Vec<Request> {
        self.converse(true, prompt, steps)
    }

    /// The client itself, in the project's folder.
    pub(crate) fn program(&self) -> Command {
        self.command(self.host.program())
    }

    /// Lets owed start the client by its usual name.
    pub(crate) fn put_on_path(&self) {
        let name = self.host.name().split('-').next().unwrap();
        fs::create_dir_all(self.home.path("bin")).unwrap();
        symlink(self.host.program(), self.home.path("bin").join(name)).unwrap();
    }

    /// Has Codex hold its conversations in a daemon, as it does by default. The other hosts have none.
    pub(crate) fn allow_daemon(&self) {
        if self.host == Host::Codex {
            let path = self.home.path(".codex/config.toml");
            let settings = fs::read_to_string(&path).unwrap();
            fs::write(path, settings.replace("daemon_auto_start = false", "daemon_auto_start = true")).unwrap();
        }
    }

    pub(crate) fn kill(&self, process: u64) {
        // It may have ended by itself.
        let _ = self.command("sh").args(["-c", &format!("kill -KILL {process}")]).output();
    }

    /// Any program, with the client's environment.
    pub(crate) fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = self.home.command(program);
        // The script's own PATH has the folder of `node`. A test may put programs in ~/bin.
        let path = format!("{}:{}", self.home.path("bin").display(), env::var("PATH").unwrap());
        command.current_dir(self.home.path("shop")).env("PATH", path);
        command.env("TMPDIR", self.home.path("tmp")).env("LANG", "C.UTF-8").env("TERM", "xterm-256color");
        let url = self.model.url.as_str();
        command.envs(match self.host {
            Host::ClaudeCode => vec![
                ("ANTHROPIC_API_KEY", DUMMY_KEY),
                ("ANTHROPIC_BASE_URL", url),
                ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
                ("DISABLE_AUTOUPDATER", "1"),
                ("DISABLE_ERROR_REPORTING", "1"),
                ("DISABLE_TELEMETRY", "1"),
            ],
            Host::Codex => vec![("SCRIPTED_KEY", DUMMY_KEY)],
            Host::GeminiCli => vec![("GEMINI_API_KEY", DUMMY_KEY), ("GOOGLE_GEMINI_BASE_URL", url)],
        });
        command
    }

    /// What a command that must succeed printed, on either stream.
    #[track_caller]
    pub(crate) fn run(&self, command: &mut Command) -> String {
        let log = self.home.path("tmp/output");
        let file = File::create(&log).unwrap();
        let mut child = command.stdout(file.try_clone().unwrap()).stderr(file).spawn().unwrap();
        let status = eventually(|| child.try_wait().unwrap());
        let _ = child.kill().and_then(|()| child.wait());
        let output = fs::read_to_string(log).unwrap();
        assert!(status.is_some_and(|status| status.success()), "{command:?} ended with {status:?}:\n{output}");
        output
    }

    /// Every turn of the only conversation, as owed reads its transcript.
    pub(crate) fn turns(&self) -> Vec<Value> {
        let folder = match self.host {
            Host::ClaudeCode => ".claude/projects",
            Host::Codex => ".codex/sessions",
            Host::GeminiCli => ".gemini/tmp",
        };
        let read = self.home.json(&["read", folder]);
        assert_eq!(read["conversations"].as_array().unwrap().len(), 1, "{read:#}");
        read["conversations"][0]["turns"].as_array().unwrap().clone()
    }

    fn converse(&self, resumes: bool, prompt: &str, steps: impl IntoIterator<Item = Step>) -> Vec<Request> {
        let (always, resuming, last): (&[&str], &[&str], &[&str]) = match self.host {
            Host::ClaudeCode => (&["--permission-mode", "manual"], &["--continue"], &["-p"]),
            // The flag that Codex documents for automation stands in for the person's trust in /hooks.
            Host::Codex => (&["exec"], &["resume", "--last"], &["--dangerously-bypass-hook-trust"]),
            // Naming a model saves a request for choosing one.
            Host::GeminiCli => (&["--model", "gemini-2.5-flash"], &["--resume", "latest"], &["-p"]),
        };
        let earlier = self.model.requests().len();
        self.model.script(steps);
        self.run(self.program().args(always).args(resuming.iter().filter(|_| resumes)).args(last).arg(prompt));
        self.model.requests().split_off(earlier)
    }

    /// The settings of someone who has been through the first-run dialogs and allows owed's tools.
    fn configure(&self) {
        let write = |path: &str, settings: Value| self.home.append(path, format!("{settings:#}\n"));
        let shop = self.home.path("shop").display().to_string();
        match self.host {
            Host::ClaudeCode => {
                write(".claude/settings.json", json!({"permissions": {"allow": ["mcp__owed"]}}));
                let state = json!({
                    "hasCompletedOnboarding": true, "theme": "dark",
                    "customApiKeyResponses": {"approved": [DUMMY_KEY], "rejected": []},
                    "projects": {shop: {"hasTrustDialogAccepted": true}},
                });
                write(".claude.json", state)
            }
            Host::Codex => {
                let settings = include_str!("codex.toml").replace("URL", &self.model.url).replace("SHOP", &shop);
                self.home.append(".codex/config.toml", settings)
            }
            Host::GeminiCli => {
                write(".gemini/trustedFolders.json", json!({shop: "TRUST_FOLDER"}));
                let rule = "[[rule]]\nmcpName = \"owed\"\ntoolName = \"*\"\ndecision = \"allow\"\npriority = 100\n";
                self.home.append(".gemini/policies/owed.toml", rule);
                let settings = json!({
                    "general": {"enableAutoUpdate": false}, "privacy": {"usageStatisticsEnabled": false},
                    "model": {"name": "gemini-2.5-flash"},
                    "security": {"auth": {"selectedType": "gemini-api-key"}},
                });
                write(".gemini/settings.json", settings)
            }
        };
    }
}

impl Drop for Client {
    /// Codex's daemon outlives its terminal. The updater goes first, since it could start the daemon again.
    fn drop(&mut self) {
        for name in ["daemon-updater.pid", "daemon.pid"] {
            let record = fs::read(self.home.path(".codex/app-server-daemon").join(name)).unwrap_or_default();
            if let Some(process) = serde_json::from_slice::<Value>(&record).ok().and_then(|it| it["pid"].as_u64()) {
                self.kill(process);
            }
        }
    }
}
