//! How to make each agent CLI answer once, with as few of its powers as it allows.

#[derive(Debug, Clone, Copy)]
pub(crate) struct Preset {
    pub(crate) program: &'static str,
    pub(crate) arguments: &'static [&'static str],
    pub(crate) variables: &'static [(&'static str, &'static str)],
    /// The path and text of a file to put in the folder, for what no flag can turn off.
    pub(crate) settings: Option<(&'static str, &'static str)>,
}

impl Preset {
    pub(crate) const NONE: Self = Self { program: "", arguments: &[], variables: &[], settings: None };

    /// `--safe-mode` drops hooks, plugins and memory, and unlike `--bare` keeps a subscription's sign-in.
    pub(crate) const CLAUDE: Self = Self {
        program: "claude",
        arguments: &[
            "--print",
            "--tools",
            "",
            "--safe-mode",
            "--strict-mcp-config",
            "--disable-slash-commands",
            "--no-session-persistence",
        ],
        ..Self::NONE
    };

    /// Features are set with `-c`, which unlike `--disable` passes over a name that this version does not know.
    pub(crate) const CODEX: Self = Self {
        program: "codex",
        arguments: &[
            "exec",
            "--ephemeral",
            "--skip-git-repo-check",
            "--sandbox=read-only",
            "--color=never",
            "-capproval_policy=never",
            "-cagents.enabled=false",
            "-cweb_search=disabled",
            "-cfeatures.apps=false",
            "-cfeatures.goals=false",
            "-cfeatures.hooks=false",
            "-cfeatures.image_generation=false",
            "-cfeatures.multi_agent=false",
            "-cfeatures.plugins=false",
            "-cfeatures.shell_tool=false",
            "-cfeatures.sleep_tool=false",
            "-cfeatures.unified_exec=false",
            "-cfeatures.view_image=false",
        ],
        ..Self::NONE
    };

    /// The folder's settings count only if the variable trusts it; `--skip-trust` comes too late for them.
    pub(crate) const GEMINI: Self = Self {
        program: "gemini",
        arguments: &["--extensions=none", "--allowed-mcp-server-names=none"],
        variables: &[("GEMINI_CLI_TRUST_WORKSPACE", "true")],
        settings: Some((".gemini/settings.json", r#"{"hooksConfig": {"enabled": false}, "tools": {"core": []}}"#)),
    };
}
