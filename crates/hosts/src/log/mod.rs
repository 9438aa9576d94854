//! The parser of a file that tells one conversation row by row. A host only says what each of its rows means.

mod blocks;
mod tools;
mod writer;

use std::path::Path;

use owed_ledger::{Conversation, ConversationId, Format};
use owed_transcripts::json;
use owed_transcripts::parser::{self, BoxedParser, Parse};
use owed_transcripts::{Sink, SkipReason, text};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub(crate) use self::blocks::{Block, Blocks};
pub(crate) use self::tools::{Outcome, Tool, checklist, number_between, question};
use self::writer::Dialogue;
pub(crate) use self::writer::Writer;

const SIDE_FILE_BYTES_MAX: u64 = 1 << 20;

/// What a host remembers from one row to the next.
pub(crate) trait Rows: Clone + Send + Serialize + 'static {
    /// A cursor must not store such text, so the file is then read whole each time.
    const HOLDS_UNREDACTED_TEXT: bool = false;

    fn read(&mut self, line: &str, writer: &mut Writer) -> Result<(), SkipReason>;

    /// See [`Parse::locate`].
    fn locate(&mut self, _path: &Path) {}

    /// Writes what was held back.
    fn finish(&mut self, _writer: &mut Writer) {}
}

#[derive(Clone, Serialize, Deserialize)]
struct Log<R> {
    rows: R,
    dialogue: Dialogue,
}

pub(crate) fn parser(conversation: Conversation, agent: &str, rows: impl Rows) -> BoxedParser {
    parser::boxed(Log { rows, dialogue: Dialogue::new(conversation, agent) })
}

pub(crate) fn restore<R: Rows + DeserializeOwned>(saved: &str) -> Option<BoxedParser> {
    parser::restore::<Log<R>>(saved)
}

/// Where the file gives no `id`, a hash of its `first_row` names the conversation.
pub(crate) fn conversation(format: Format, id: Option<&str>, first_row: &str) -> Conversation {
    let id = id.map_or_else(|| format!("{:016x}", text::hash(0, json::trim(first_row))), text::name);
    Conversation::new(ConversationId(id), format)
}

/// A file's or a folder's name, up to its first dot.
pub(crate) fn stem(path: &Path) -> Option<&str> {
    path.file_name()?.to_str()?.split('.').next().filter(|stem| !stem.is_empty())
}

/// A small file in which a host notes more about a conversation. It is empty if it cannot be read.
pub(crate) fn side_file(path: &Path) -> String {
    owed_files::read(path, SIDE_FILE_BYTES_MAX).unwrap_or_default()
}

impl<R: Rows> Parse for Log<R> {
    fn read_line(&mut self, line: &str, sink: &mut Sink) -> Result<(), SkipReason> {
        self.rows.read(line, &mut Writer::new(&mut self.dialogue, sink))
    }

    fn locate(&mut self, path: &Path) {
        self.rows.locate(path);
    }

    fn describe(&self, sink: &mut Sink) {
        self.dialogue.thread.describe(sink);
    }

    fn finish(&mut self, sink: &mut Sink) {
        self.rows.finish(&mut Writer::new(&mut self.dialogue, sink));
        self.dialogue.thread.close(sink);
    }

    fn save(&self) -> Option<String> {
        if R::HOLDS_UNREDACTED_TEXT { None } else { serde_json::to_string(self).ok() }
    }
}
