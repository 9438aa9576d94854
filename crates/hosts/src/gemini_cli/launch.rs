//! Who sent a prompt. The transcript of `gemini -p` is like any other, but only the terminal's input box writes
//! `logs.json`, just before it sends.
//!
//! A headless launch sends one prompt, so only the first of each launch is looked up. The later ones are typed, if only
//! in an editor, which logs nothing.

use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::{self, Path, PathBuf};

use owed_ledger::{Attendance, Conversation, Event, Origin, SaidAt};
use owed_transcripts::thread::TurnDraft;
use owed_transcripts::{text, time};
use serde::{Deserialize, Serialize};

use super::messages;
use super::record::Record;

const LOG_NAME: &str = "logs.json";
const LOG_BYTES_MAX: u64 = 16 << 20;
/// After `/clear` or `/resume` the log keeps the old session's id, so a line of any session counts for this long.
const OTHER_SESSION_MICROS_MAX: i64 = 600_000_000;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Launch {
    /// The folder that holds `chats` and the log.
    project: Option<PathBuf>,
    /// The client has started, and sent no prompt yet.
    is_new: bool,
    is_headless: bool,
    /// When the last prompt was recorded, or else the session began.
    since: Option<SaidAt>,
    /// A hash of the last prompt, as it was shown.
    last: Option<u64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    session_id: String,
    timestamp: String,
    message: String,
}

impl Launch {
    pub(super) fn new(chats: Option<&Path>) -> Self {
        let project = chats.and_then(|chats| Some(path::absolute(chats).ok()?.parent()?.to_owned()));
        Self { project, is_new: false, is_headless: false, since: None, last: None }
    }

    /// The client writes the session's id whenever it starts or resumes. A whole document does not show where.
    pub(super) fn note(&mut self, header: &Record) {
        self.is_new |= !header.session_id.is_empty() && header.messages.0.is_empty();
        self.since = self.since.or_else(|| time::said_at(&header.start_time));
    }

    /// Whether these words, as they were shown, are those of the last prompt.
    pub(super) fn repeats(&self, shown: &str) -> bool {
        self.last == Some(text::hash(0, shown))
    }

    /// Sets the prompt's origin to unknown if a script sent it.
    pub(super) fn attribute(&mut self, prompt: &mut TurnDraft, message: &Record, conversation: &mut Conversation) {
        let (shown, at) = (messages::shown(message), time::said_at(&message.timestamp));
        if std::mem::take(&mut self.is_new) {
            let typed = match prompt.events.first() {
                // The client rewords a shell command, so only its time can be matched with the log.
                Some(Event::Shell { .. }) => None,
                _ => Some(shown.as_str()),
            };
            // Clients that wrote a bare string did not keep the words as typed.
            let has_parts = message.content.json().starts_with('[');
            self.is_headless = has_parts && self.was_logged(typed, at, conversation) == Some(false);
        } else {
            self.is_headless &= message.display_content.is_present() && self.repeats(&shown);
        }
        if !self.is_headless {
            conversation.attendance = Attendance::Attended;
        } else if self.last.is_none() {
            conversation.attendance = Attendance::Headless;
        }
        prompt.origin = if self.is_headless { Origin::Unknown } else { Origin::Person };
        (self.since, self.last) = (at.or(self.since), Some(text::hash(0, &shown)));
    }

    /// `None` if the log cannot tell.
    fn was_logged(&self, typed: Option<&str>, at: Option<SaidAt>, conversation: &Conversation) -> Option<bool> {
        let (since, at) = (self.since?, at?);
        let is_it = |entry: &Entry| {
            let is_own = entry.session_id == conversation.id.as_str();
            let earliest = if is_own { since.0 } else { since.0.max(at.0 - OTHER_SESSION_MICROS_MAX) };
            // With context management on, the client records only what a command or a mention became.
            let may_differ = self.last.is_none() && messages::is_expanded(&entry.message);
            time::parse(&entry.timestamp).is_some_and(|logged| (earliest..=at.0).contains(&logged.0))
                && (may_differ || typed.is_none_or(|typed| messages::bare(&entry.message) == typed))
        };
        let project = self.project.as_deref()?;
        let is_logged = entries(project)?.iter().any(is_it);
        (is_logged || !was_reset_after(project, since)).then_some(is_logged)
    }
}

fn entries(project: &Path) -> Option<Vec<Entry>> {
    // Every launch makes this folder. Without it, the transcript is a copy or from an older client.
    if !project.join("logs").is_dir() {
        return None;
    }
    let log = project.join(LOG_NAME);
    match fs::metadata(&log) {
        Err(error) if error.kind() == ErrorKind::NotFound => Some(Vec::new()),
        Ok(metadata) if metadata.is_file() && metadata.len() <= LOG_BYTES_MAX => {
            let mut bytes = Vec::new();
            File::open(log).ok()?.take(LOG_BYTES_MAX).read_to_end(&mut bytes).ok()?;
            serde_json::from_slice(&bytes).ok()
        }
        _ => None,
    }
}

/// The client moves a damaged log to `logs.json.REASON.MILLISECONDS.bak`, and starts an empty one.
fn was_reset_after(project: &Path, since: SaidAt) -> bool {
    let reset = |name: &str| time::parse(name.strip_prefix(LOG_NAME)?.strip_suffix(".bak")?.rsplit_once('.')?.1);
    let mut files = fs::read_dir(project).into_iter().flatten().flatten();
    files.any(|file| file.file_name().to_str().and_then(reset).is_some_and(|at| at.0 >= since.0))
}
