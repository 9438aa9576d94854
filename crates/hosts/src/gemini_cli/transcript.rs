//! A chat is one document that is rewritten whole, or a log in which the last message is appended again as it grows.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use owed_ledger::{Attendance, Conversation, ConversationId, Event, Format, Origin, SaidAt, Turn, TurnId};
use owed_transcripts::json::{self, Raw, Str};
use owed_transcripts::parser::{self, BoxedParser, Parse};
use owed_transcripts::thread::{Stamp, Thread, TurnDraft};
use owed_transcripts::{FileFormat, Growth, Sink, SkipReason, text, time};
use serde::{Deserialize, Serialize};

use super::launch::Launch;
use super::messages;
use super::record::Record;

pub(super) const FORMAT: FileFormat = FileFormat {
    growth: Growth::Appended,
    by_record: recognize,
    is_live_document: is_document,
    restore: parser::restore::<Parser>,
    ..FileFormat::named(Format::named("gemini-cli"))
};
pub(super) const AGENT: &str = "gemini";

/// How far into a document its first keys lie.
const DOCUMENT_KEYS_BYTES: usize = 512;
/// After a summary the client writes the history that it kept again, under new ids, within this many microseconds.
const REPLAY_MICROS_MAX: i64 = 1_000_000;
const ROOT_BYTES_MAX: u64 = 4096;

#[derive(Clone, Serialize, Deserialize)]
struct Parser {
    thread: Thread,
    launch: Launch,
    /// The id of the last message.
    last: Option<String>,
    /// Its turns, if it is the model's and so may be written again.
    open: Vec<Turn>,
    /// A hash of the last summary, which every later checkpoint repeats.
    summary: u64,
    replay_start: Option<SaidAt>,
    /// When the person cancelled, if that is the last message.
    cancelled_at: Option<SaidAt>,
}

/// The fields that tell the format.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Probe<'a> {
    #[serde(borrow)]
    session_id: Str<'a>,
    project_hash: Raw<'a>,
    kind: Str<'a>,
}

fn recognize(line: &str, path: Option<&Path>) -> Option<BoxedParser> {
    let probe: Probe = json::first(line)?;
    let is_header = !probe.session_id.is_empty() && probe.project_hash.is_present();
    is_header.then(|| parser::boxed(Parser::new(&probe.session_id, probe.kind == "subagent", path)))
}

/// Whether a file that starts so is a document, and not a log.
fn is_document(lead: &str) -> bool {
    let object = lead[..lead.floor_char_boundary(DOCUMENT_KEYS_BYTES)].split(['}', '[']).next().unwrap_or_default();
    let has = |key: &str| object.contains(key);
    object.starts_with('{') && has("\"projectHash\"") && (has("\"messages\"") || has("\n"))
}

impl Parse for Parser {
    fn read_line(&mut self, line: &str, sink: &mut Sink) -> Result<(), SkipReason> {
        json::each(line, |record| self.read(&record, sink))
    }

    fn describe(&self, sink: &mut Sink) {
        self.thread.describe(sink);
    }

    fn finish(&mut self, sink: &mut Sink) {
        for turn in self.open.drain(..) {
            sink.push(&self.thread.conversation, turn);
        }
    }

    fn save(&self) -> Option<String> {
        serde_json::to_string(self).ok()
    }
}

impl Parser {
    /// The records name neither the project's folder nor a subagent's parent, so those come from the file's place.
    fn new(session: &str, is_subagent: bool, path: Option<&Path>) -> Self {
        let mut conversation = Conversation::new(ConversationId(text::name(session)), FORMAT.name);
        let chats = path.and_then(|path| path.ancestors().take(3).find(|folder| folder.ends_with("chats")));
        conversation.folder = chats.and_then(project_root);
        if is_subagent {
            let nest = path.and_then(Path::parent).filter(|folder| chats.is_some() && folder.parent() == chats);
            conversation.parent = nest.and_then(|nest| Some(ConversationId(text::name(nest.file_name()?.to_str()?))));
            conversation.attendance = Attendance::Subagent;
        }
        let (thread, launch) = (Thread::new(conversation, AGENT), Launch::new(chats));
        Self { thread, launch, last: None, open: Vec::new(), summary: 0, replay_start: None, cancelled_at: None }
    }

    fn read(&mut self, record: &Record, sink: &mut Sink) -> Result<(), SkipReason> {
        if !record.id.is_empty() {
            return self.read_message(record, sink);
        }
        if let Some(from) = record.rewind_to.filled() {
            let from = TurnId(text::name(from));
            let stamp = self.stamp(format!("{from}.rewound"), None);
            let again = self.cancelled_at.take().map(|at| self.stamp(format!("{from}.cancelled"), Some(at)));
            self.finish(sink);
            self.thread.push(stamp, TurnDraft::event(Origin::Person, Event::Rewound { from }), sink);
            // The client takes back what was cancelled, and its own note of that too.
            if let Some(stamp) = again {
                self.thread.push(stamp, TurnDraft::event(Origin::Person, Event::Interrupted), sink);
            }
            Ok(())
        } else if record.set.is_present() {
            self.read_header(&record.set.object(), sink)
        } else if record.patch.is_present() {
            // It rewords, drops or reorders what the model is sent, and nothing new is said.
            Ok(())
        } else if !record.session_id.is_empty() {
            self.read_header(record, sink)
        } else {
            Err(SkipReason::UnknownKind)
        }
    }

    /// Reads a header, which may restate the whole history. Only what is new in that is taken.
    fn read_header(&mut self, header: &Record, sink: &mut Sink) -> Result<(), SkipReason> {
        if let Some(title) = header.summary.filled() {
            self.thread.conversation.title = Some(text::name(title));
        }
        self.launch.note(header);
        let mut is_new = self.last.is_none();
        let mut outcome = Ok(());
        for message in &header.messages.0 {
            let message: Record = message.object();
            is_new |= self.last.as_deref() == Some(&message.id);
            if is_new || messages::is_summary(&message) {
                outcome = outcome.and(self.read_message(&message, sink));
            }
        }
        if !header.messages.0.is_empty() {
            self.replay_start = None;
        }
        outcome
    }

    fn read_message(&mut self, message: &Record, sink: &mut Sink) -> Result<(), SkipReason> {
        let at = time::said_at(&message.timestamp);
        let since_summary = self.replay_start.zip(at).map(|(start, at)| at.0 - start.0);
        let is_repeat = self.last.as_deref() == Some(&message.id);
        if since_summary.is_some_and(|since| (0..REPLAY_MICROS_MAX).contains(&since))
            || is_repeat && message.kind != "gemini"
        {
            return Ok(());
        }
        if messages::is_summary(message) {
            let summary = text::hash(0, message.content.json());
            if std::mem::replace(&mut self.summary, summary) == summary {
                return Ok(());
            }
            self.replay_start = at;
        }
        let mut drafts = messages::read(message, |shown| self.launch.repeats(shown), &mut self.thread.conversation)?;
        if message.kind == "user"
            && !self.thread.is_subagent()
            && let Some(prompt) = drafts.first_mut().filter(|draft| draft.origin == Origin::Person)
        {
            self.launch.attribute(prompt, message, &mut self.thread.conversation);
        }
        self.cancelled_at = at.filter(|_| drafts.iter().any(|draft| draft.events.contains(&Event::Interrupted)));
        if is_repeat {
            self.open.clear();
        }
        self.finish(sink);
        let id = text::name(&message.id);
        for (place, draft) in drafts.into_iter().enumerate() {
            let stamp = self.stamp(if place == 0 { id.clone() } else { format!("{id}.{place}") }, at);
            self.open.push(self.thread.admit(stamp, draft));
        }
        if message.kind != "gemini" {
            self.finish(sink);
        }
        self.last = Some(id);
        Ok(())
    }

    fn stamp(&self, id: String, at: Option<SaidAt>) -> Stamp {
        Stamp::within(&self.thread.conversation, id, at)
    }
}

/// The project's folder, which newer clients note in a file beside `chats`.
fn project_root(chats: &Path) -> Option<String> {
    let marker = Some(chats.with_file_name(".project_root")).filter(|marker| marker.is_file())?;
    let mut root = String::new();
    File::open(marker).ok()?.take(ROOT_BYTES_MAX).read_to_string(&mut root).ok()?;
    Some(text::name(&root)).filter(|root| !root.is_empty())
}
