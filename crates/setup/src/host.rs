//! Where each host keeps its settings, and what its hooks are called.

use std::env;
use std::path::{Path, PathBuf};

use owed_ledger::Format;
use owed_transcripts::HostHomes;

use crate::plan::{Content, Target};
use crate::{Launch, Part, json, skills, toml};

#[derive(Debug, Clone)]
pub struct HostSettings {
    pub format: Format,
    pub title: &'static str,
    /// It exists once the host has run.
    pub folder: PathBuf,
    hooks_file: PathBuf,
    server_file: PathBuf,
    /// The start of a conversation, a prompt, and the end of a reply.
    pub events: [&'static str; 3],
    /// What the person must do before the hooks run.
    pub next_step: &'static str,
}

impl HostSettings {
    /// Every host that owed supports, installed or not.
    pub fn all(home: &Path) -> [Self; 3] {
        Self::all_in(home, |name| env::var_os(name).filter(|path| !path.is_empty()).map(PathBuf::from))
    }

    /// `moved` gives the folder that an environment variable names.
    pub fn all_in(home: &Path, moved: impl Fn(&str) -> Option<PathBuf>) -> [Self; 3] {
        let HostHomes { claude, claude_state, codex, gemini } = HostHomes::new(home, moved);
        [
            Self {
                format: Format::ClaudeCode,
                title: "Claude Code",
                hooks_file: claude.join("settings.json"),
                server_file: claude_state,
                folder: claude,
                events: ["SessionStart", "UserPromptSubmit", "Stop"],
                next_step: "Restart Claude Code. It asks before it first uses each of owed's tools.",
            },
            Self {
                format: Format::Codex,
                title: "Codex",
                hooks_file: codex.join("hooks.json"),
                server_file: codex.join("config.toml"),
                folder: codex,
                events: ["SessionStart", "UserPromptSubmit", "Stop"],
                next_step: "Restart Codex and trust owed's three hooks, when it asks or in /hooks. Until then it skips them.",
            },
            Self {
                format: Format::GeminiCli,
                title: "Gemini CLI",
                hooks_file: gemini.join("settings.json"),
                server_file: gemini.join("settings.json"),
                folder: gemini,
                events: ["SessionStart", "BeforeAgent", "AfterAgent"],
                next_step: "Restart Gemini CLI, in a folder that you have told it to trust.",
            },
        ]
    }

    pub fn is_found(&self) -> bool {
        self.folder.is_dir()
    }

    /// Whether owed is enabled as a plugin, which brings its own hooks, server and skills.
    pub fn has_plugin(&self) -> bool {
        let settings = json::read(&self.hooks_file);
        let mut plugins = settings["enabledPlugins"].as_object().into_iter().flatten();
        plugins.any(|(name, enabled)| name.starts_with("owed@") && enabled == true)
    }

    /// How the settings start owed, if they do.
    pub fn installed(&self) -> Option<Launch> {
        let server = if self.format == Format::Codex { toml::installed_server } else { json::installed_server };
        json::installed_hook(&self.hooks_file, self.format).or_else(|| server(&self.server_file))
    }

    /// The setting with which the person has switched off every hook.
    pub fn hooks_switched_off_by(&self) -> Option<&'static str> {
        let settings = json::read(&self.hooks_file);
        match self.format {
            Format::Codex => (toml::feature(&self.server_file, "hooks") == Some(false)).then_some("features.hooks"),
            Format::GeminiCli => (settings["hooksConfig"]["enabled"] == false).then_some("hooksConfig.enabled"),
            _ => (settings["disableAllHooks"] == true).then_some("disableAllHooks"),
        }
    }

    pub(crate) fn targets(&self) -> Vec<Target> {
        let (hooks, server) = (self.hooks_file.clone(), self.server_file.clone());
        let settings = match self.format {
            Format::Codex => vec![(hooks, Content::Json(Part::Hooks)), (server, Content::Toml)],
            _ if hooks == server => vec![(hooks, Content::Json(Part::HooksAndServer))],
            _ => vec![(hooks, Content::Json(Part::Hooks)), (server, Content::Json(Part::Server))],
        };
        let skills = skills::SKILLS
            .iter()
            .map(|&(name, text)| (self.folder.join("skills").join(name).join("SKILL.md"), Content::Skill(text)));
        settings.into_iter().chain(skills).map(|(path, content)| Target { host: self.clone(), path, content }).collect()
    }
}
