//! What `owed setup` needs to know of a host.

use std::path::PathBuf;
use std::time::Duration;

use crate::Home;

#[derive(Debug)]
pub struct Setup {
    pub files: fn(&Home) -> SettingsFiles,
    /// What the person must do before the hooks run.
    pub next_step: &'static str,
}

#[derive(Debug, Clone)]
pub struct SettingsFiles {
    /// It exists once the host has run, and skills go in it.
    pub folder: PathBuf,
    pub hooks: PathBuf,
    pub form: Form,
}

/// What the file of hooks is.
#[derive(Debug, Clone)]
pub enum Form {
    /// JSON settings that list commands. `servers` is the file of MCP servers.
    Settings { layout: &'static Layout, servers: PathBuf },
    /// The same, for a host that gets no MCP server and no skills.
    Hooks(&'static Layout),
    /// This JavaScript, which the host loads. Setup fills in its line `const COMMAND = [];`.
    Script(&'static str),
}

#[derive(Debug, Clone, Copy)]
pub struct Layout {
    pub shape: Shape,
    /// The host drops the whole file if it has a comment.
    pub refuses_comments: bool,
    /// The host adds the payload to the end of the command line, so it reaches only the last command in it.
    pub appends_payload: bool,
    /// Whether a hook's entry has a `name`.
    pub names_hooks: bool,
    /// What a hook's `timeout` counts.
    pub timeout_unit: Duration,
    /// The further events that show the agent's state, each with the host's ceiling on its timeout, if it has one.
    pub state_events: &'static [(&'static str, Option<Duration>)],
    pub waiting: Option<WaitingHook>,
    pub servers: Servers,
    /// A setting as a dotted path, and the value of it that switches every hook off.
    pub off_switch: Option<(&'static str, bool)>,
    /// The setting that lists, by name, the hooks that are switched off.
    pub off_list: Option<&'static str>,
    pub task_lists: Option<TaskLists>,
    /// The setting beside the hooks that lists the enabled plugins, if owed has a plugin for this host.
    pub plugins: Option<&'static str>,
}

/// How a file lists each event's hooks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// `{"hooks": {EVENT: [{"hooks": [HOOK]}]}}`
    Groups,
    /// `{EVENT: [{"hooks": [HOOK]}]}`
    BareGroups,
    /// `{"version": 1, "hooks": {EVENT: [HOOK]}}`
    Flat,
}

/// For a host whose agent keeps no task list unless the person sees to it.
#[derive(Debug, Clone, Copy)]
pub struct TaskLists {
    /// The setting that turns them on, as a dotted path. One under `env` may be a variable instead.
    pub switch: Option<&'static str>,
    pub advice: &'static str,
}

/// The entry of a hook that waits in the background, and wakes the agent.
#[derive(Debug, Clone, Copy)]
pub struct WaitingHook {
    pub events: &'static [&'static str],
    /// The field that is true for such a hook.
    pub switch: &'static str,
    /// Further fields, with their values.
    pub texts: &'static [(&'static str, &'static str)],
}

/// How the file of MCP servers is written.
#[derive(Debug, Clone, Copy)]
pub enum Servers {
    Json,
    /// This file also has the off switch. The host gives a server only the variables that its entry names.
    Toml {
        variables: &'static [&'static str],
    },
}

impl Form {
    pub fn layout(&self) -> Option<&'static Layout> {
        match *self {
            Self::Settings { layout, .. } | Self::Hooks(layout) => Some(layout),
            Self::Script(_) => None,
        }
    }
}

impl Layout {
    /// The plainest layout, to which a host adds what applies.
    pub(crate) const fn new(timeout_unit: Duration) -> Self {
        Self {
            shape: Shape::Groups,
            refuses_comments: false,
            appends_payload: false,
            names_hooks: false,
            timeout_unit,
            state_events: &[],
            waiting: None,
            servers: Servers::Json,
            off_switch: None,
            off_list: None,
            task_lists: None,
            plugins: None,
        }
    }
}
