//! The description of a host. A host sets the fields that apply to it, and takes the rest from [`Host::new`].

use std::path::{Path, PathBuf};

use owed_ledger::{Format, Origin};
use owed_protocols::plan::AgentCommand;
use owed_transcripts::FileFormat;
use owed_transcripts::thread::TurnDraft;

use crate::headless::ModelCommand;
use crate::home::Home;
use crate::hook::{Hooks, Moment};
use crate::live::Live;

#[derive(Debug)]
pub struct Host {
    /// Its name on the command line, in settings and in the store.
    pub format: Format,
    /// Other names that the command line takes.
    pub aliases: &'static [&'static str],
    /// Its name for people.
    pub title: &'static str,
    /// The author of the assistant's turns, unless the transcript names one.
    pub agent: &'static str,
    /// The label, in lower case, that opens its turns in a pasted chat.
    pub(crate) pasted_label: Option<&'static str>,
    pub(crate) writes: Writes,
    pub(crate) file_format: FileFormat,
    pub(crate) files: Files,
    pub(crate) wrappers: Wrappers,
    pub(crate) variables: Variables,
    /// The shell command that goes before a conversation's id to resume it.
    pub(crate) resume: Option<&'static str>,
    /// That command finds only the conversations of the folder that it runs in.
    pub(crate) resumes_only_in_folder: bool,
    /// Given the id of a copy that it made, the id that the original has.
    pub(crate) original: fn(&str) -> Option<&str>,
    pub hooks: Option<Hooks>,
    /// The host whose hooks it runs, if it has none of its own.
    pub(crate) hooked_as: Option<&'static Host>,
    /// When it drops what a hook says to the agent.
    pub(crate) unheard: &'static [Moment],
    pub live: Option<Live>,
    pub mcp: Option<McpClient>,
    /// How to ask it one question, as a model back end.
    pub model: Option<ModelCommand>,
    /// How to start it as the agent of a run. It must bypass no permission check, sandbox or folder's trust.
    pub(crate) run: Option<AgentCommand>,
    /// The names of the files and folders that it lets no run's agent write to, whatever is granted.
    pub protected: &'static [&'static str],
}

/// What a host's transcripts are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Writes {
    /// It records its own conversations as they go on, so only these can prove what the person said.
    Originals,
    /// As the originals, but a script's prompt may look like the person's.
    Logs,
    /// These may lag far behind the agent, or lack its times.
    Copies,
    Exports,
}

/// Where a host's files are. Names are in lower case, and a file's name lacks any `.zst`.
#[derive(Debug)]
pub(crate) struct Files {
    /// The folders of its transcripts, whether or not they exist, and any file that a variable names.
    pub(crate) folders: fn(&Home) -> Vec<PathBuf>,
    /// The name of a transcript that it keeps in each project, if those are worth looking for.
    pub(crate) in_projects: fn(&Home) -> Option<&'static str>,
    /// Given a folder and a name in it, whether that file or folder is known to hold no transcript.
    pub(crate) skips: fn(&Path, &str) -> bool,
    /// Whether a file of this name is a transcript, although its ending is none of the usual ones.
    pub(crate) is_transcript: fn(&str) -> bool,
    /// The file at a project's root that instructs it, which a model that drafts a plan gets to read.
    pub(crate) instructions: Option<&'static str>,
}

/// What a host puts in a prompt's place, or around the person's words.
#[derive(Debug)]
pub(crate) struct Wrappers {
    /// Tags that open a message which no person typed.
    pub(crate) tags: &'static [(&'static str, Origin)],
    /// Sentences that open such a message.
    pub(crate) openings: &'static [(&'static str, Origin)],
    /// Tags of elements that it puts before or after the person's words.
    pub(crate) context_tags: &'static [&'static str],
    /// The person's words, if an editor's context comes before them.
    pub(crate) request: fn(&str) -> Option<&str>,
    /// The prompt with its attached pastes in `<pasted_content>`, if it has any.
    pub(crate) mark_pastes: fn(&str) -> Option<String>,
    /// The turn for one of its prompts that was copied without the flags of its record.
    pub(crate) read_copied: fn(&str) -> Option<TurnDraft>,
}

/// The environment variables that a host sets for the programs that it starts.
#[derive(Debug)]
pub(crate) struct Variables {
    /// Holds the conversation's id.
    pub(crate) conversation: Option<&'static str>,
    /// Is set for the commands that its agent runs, some of which get a terminal.
    pub(crate) agent: Option<&'static str>,
    /// Is set for its hooks alone, even for those that it borrows from another host's settings.
    pub(crate) hook: Option<&'static str>,
    pub(crate) others: &'static [&'static str],
}

/// How a host's MCP call says which conversation it comes from.
#[derive(Debug)]
pub struct McpClient {
    /// The name that the host gives itself.
    pub name: &'static str,
    pub conversation: NamedIn,
    /// The key in a request's `_meta` for the call's id, which the transcript records too.
    pub call_key: Option<&'static str>,
}

#[derive(Debug, Clone, Copy)]
pub enum NamedIn {
    /// The server's environment.
    Environment,
    /// This key in a request's `_meta`.
    Meta(&'static str),
    Nothing,
}

impl Host {
    /// A host of which only the files' format is known.
    pub(crate) const fn new(title: &'static str, agent: &'static str, file_format: FileFormat) -> Self {
        Self {
            format: file_format.name,
            aliases: &[],
            title,
            agent,
            pasted_label: None,
            writes: Writes::Copies,
            file_format,
            files: Files::NONE,
            wrappers: Wrappers::NONE,
            variables: Variables::NONE,
            resume: None,
            resumes_only_in_folder: false,
            original: |_| None,
            hooks: None,
            hooked_as: None,
            unheard: &[],
            live: None,
            mcp: None,
            model: None,
            run: None,
            protected: &[],
        }
    }
}

impl Files {
    pub(crate) const NONE: Self = Self {
        folders: |_| Vec::new(),
        in_projects: |_| None,
        skips: |_, _| false,
        is_transcript: |_| false,
        instructions: None,
    };
}

impl Variables {
    pub(crate) const NONE: Self = Self { conversation: None, agent: None, hook: None, others: &[] };
}

impl Wrappers {
    pub(crate) const NONE: Self = Self {
        tags: &[],
        openings: &[],
        context_tags: &[],
        request: |_| None,
        mark_pastes: |_| None,
        read_copied: |_| None,
    };
}
