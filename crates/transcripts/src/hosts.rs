//! What is known of hosts apart from their records: where they keep things, what they tell programs, and how to
//! return to a conversation.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::{fs, io};

use owed_ledger::{Attendance, Conversation, Format, is_unprintable, shell_word};

use crate::detect::{self, FIRST_LOOK_BYTES};
use crate::opencode::database;
use crate::source::{Source, archive};
use crate::specstory;

/// Hosts name the conversation in these, for the programs that they start.
pub const CONVERSATION_VARIABLES: [&str; 3] = ["CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID", "GEMINI_SESSION_ID"];
/// Hosts set these for the commands that their agents run, some of which get a terminal.
pub const AGENT_VARIABLES: [&str; 3] = ["CLAUDE_CODE_CHILD_SESSION", "CODEX_THREAD_ID", "GEMINI_CLI"];
const OTHER_VARIABLES: [&str; 3] = ["CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SESSION_ATTENDED"];

/// Of a project's folder in here, only `chats` holds transcripts.
const GEMINI_PROJECTS: &str = ".gemini/tmp";
/// Any of these shows that a folder named `opencode` is where that host keeps its data.
const OPENCODE_OWN: &[&str] = &["opencode.db", "auth.json", "log", "storage"];
/// Folders beside transcripts that hold none.
const OTHER_FOLDERS: &[&str] = &["tool-results", "memory", "file-history", "node_modules", ".git"];
/// Logs that look like transcripts by their names.
const OTHER_FILES: &[&str] = &["journal.jsonl", "history.jsonl", "session_index.jsonl"];

/// What [`find`] found.
#[derive(Debug, Default)]
pub struct Found {
    pub files: Vec<PathBuf>,
    pub unreadable: Vec<(PathBuf, io::Error)>,
}

/// Where the hosts keep their settings and transcripts, whether or not those places exist.
#[derive(Debug)]
pub struct HostHomes {
    pub claude: PathBuf,
    /// The file that lists Claude Code's MCP servers. It lies beside the folder, unless that was moved.
    pub claude_state: PathBuf,
    pub codex: PathBuf,
    pub gemini: PathBuf,
}

impl HostHomes {
    /// `moved` gives the folder that an environment variable names.
    pub fn new(home: &Path, moved: impl Fn(&str) -> Option<PathBuf>) -> Self {
        let claude = moved("CLAUDE_CONFIG_DIR");
        Self {
            claude_state: claude.as_deref().unwrap_or(home).join(".claude.json"),
            claude: claude.unwrap_or_else(|| home.join(".claude")),
            codex: moved("CODEX_HOME").unwrap_or_else(|| home.join(".codex")),
            gemini: moved("GEMINI_CLI_HOME").as_deref().unwrap_or(home).join(".gemini"),
        }
    }
}

/// The hosts' usual folders, whether or not they exist. `var` looks up an environment variable.
pub fn host_folders(home: &Path, var: impl Fn(&str) -> Option<OsString>) -> Vec<(Format, PathBuf)> {
    let setting = |name: &str| var(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let HostHomes { claude, codex, gemini, .. } = HostHomes::new(home, setting);
    let data = setting("XDG_DATA_HOME").unwrap_or_else(|| home.join(".local/share"));
    vec![
        (Format::ClaudeCode, claude.join("projects")),
        (Format::Codex, codex.join("sessions")),
        (Format::Codex, codex.join("archived_sessions")),
        (Format::GeminiCli, gemini.join("tmp")),
        (Format::OpenCode, data.join("opencode")),
    ]
}

/// Every variable by which a program could tell that it runs inside a host's conversation.
pub fn host_variables() -> impl Iterator<Item = &'static str> {
    CONVERSATION_VARIABLES.into_iter().chain(AGENT_VARIABLES).chain(OTHER_VARIABLES)
}

/// The files under `folder` that may be transcripts, sorted. Links are followed, and each folder is entered once.
pub fn find(folder: &Path) -> Found {
    let mut found = Found::default();
    let mut entered = BTreeSet::new();
    let mut folders = vec![folder.to_owned()];
    while let Some(folder) = folders.pop() {
        let listed = fs::canonicalize(&folder)
            .and_then(|real| if entered.insert(real) { list(&folder, &mut folders, &mut found.files) } else { Ok(()) });
        if let Err(error) = listed {
            found.unreadable.push((folder, error));
        }
    }
    found.files.sort();
    found.unreadable.sort_by(|a, b| a.0.cmp(&b.0));
    found
}

/// The file beside a transcript that may hold its latest changes: the write-ahead log of OpenCode's database.
pub fn companion(path: &Path) -> Option<PathBuf> {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("db")).then(|| database::write_ahead_log(path))
}

fn list(folder: &Path, folders: &mut Vec<PathBuf>, files: &mut Vec<PathBuf>) -> io::Result<()> {
    if folder.parent().is_some_and(|parent| parent.ends_with(GEMINI_PROJECTS)) {
        folders.extend(Some(folder.join("chats")).filter(|chats| chats.is_dir()));
        return Ok(());
    }
    // OpenCode's own folder also holds its keys, and whole checkouts.
    let is_opencodes = folder.ends_with("opencode") && OPENCODE_OWN.iter().any(|name| folder.join(name).exists());
    let first = folders.len();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().to_ascii_lowercase());
        let mut kind = entry.file_type()?;
        if kind.is_symlink() {
            kind = fs::metadata(&path).map_or(kind, |target| target.file_type());
        }
        if is_opencodes && !database::is_named(&name) {
            continue;
        }
        if kind.is_dir() && !OTHER_FOLDERS.contains(&name.as_str()) {
            folders.push(path);
        } else if kind.is_file() && is_candidate(&path, &name) {
            files.push(path);
        }
    }
    // Where links give a folder two names, the same one must win every time.
    folders[first..].sort_by(|a, b| b.cmp(a));
    Ok(())
}

fn is_candidate(path: &Path, name: &str) -> bool {
    let name = name.strip_suffix(".zst").unwrap_or(name);
    match name.rsplit_once('.') {
        Some((_, "jsonl" | "ndjson")) => !OTHER_FILES.contains(&name),
        Some((_, "json")) if archive::holds_conversations(name) => true,
        Some((stem, "json")) => !stem.ends_with(".meta") && opens(path, detect::may_be_document),
        Some((_, "md")) => opens(path, specstory::recognizes),
        Some((_, "zip")) => fs::File::open(path).is_ok_and(archive::is_export),
        _ => database::is_named(name),
    }
}

/// Most files with these endings are something else. One that cannot be read is kept, so that opening it says why.
fn opens(path: &Path, is_wanted: fn(&str) -> bool) -> bool {
    let mut start = Vec::with_capacity(FIRST_LOOK_BYTES);
    let source = fs::File::open(path).and_then(Source::file);
    source.and_then(|source| source.take(FIRST_LOOK_BYTES as u64).read_to_end(&mut start)).is_err()
        || is_wanted(&detect::lead(&start))
}

/// The shell command that takes the person back into a conversation.
pub fn resume_command(conversation: &Conversation) -> Option<String> {
    let command = match conversation.format {
        Format::ClaudeCode => "claude --resume",
        Format::Codex => "codex resume",
        Format::GeminiCli => "gemini --resume",
        Format::OpenCode => "opencode --session",
        Format::SpecStory | Format::ChatGpt | Format::ClaudeAi | Format::Messages | Format::Pasted | Format::Native => {
            return None;
        }
    };
    let id = conversation.id.as_str();
    // No quoting keeps a host from taking an id that starts with a dash for an option.
    if conversation.attendance == Attendance::Subagent || id.starts_with('-') || id.contains(is_unprintable) {
        return None;
    }
    Some(format!("{command} {}", shell_word(id)))
}
