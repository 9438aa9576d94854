//! A project's history is one Markdown file, in which a heading begins each run.
//!
//! The person's lines open with `####` and the client's with `>`. A model may write those too, but only the client
//! ends its lines with two spaces.

use std::path::Path;

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use owed_ledger::{Attendance, Commit, Conversation, ConversationId, Event, Format, Origin, SaidAt, ToolEffect};
use owed_transcripts::parser::BoxedParser;
use owed_transcripts::thread::TurnDraft;
use owed_transcripts::{FileFormat, SkipReason, json, text};
use serde::Serialize;

use crate::log::{self, Outcome, Rows, Writer};
use crate::prompt;

pub(super) const FORMAT: FileFormat = FileFormat {
    by_signature: |lead| lead.starts_with(HEADING).then(parser),
    by_text: |text| (text.contains(&format!("\n{HEADING}")) && text.contains("\n#### ")).then(parser),
    ..FileFormat::named(Format::named("aider"))
};
pub(super) const AGENT: &str = "aider";

const HEADING: &str = "# aider chat started at ";
/// These send their words to the model, and newer clients then log the words again.
const CHAT_COMMANDS: &[&str] = &["/ask ", "/code ", "/architect ", "/context "];
const SCRIPT_OPTIONS: &[&str] = &["-m", "--message", "--msg", "-f", "--message-file"];

#[derive(Clone, Default, Serialize)]
struct History {
    folder: Option<String>,
    /// `None` before the first heading.
    run: Option<Run>,
}

#[derive(Clone, Default, Serialize)]
struct Run {
    started: String,
    at: Option<SaidAt>,
    /// An editor or a commit hook has taken the spaces off the lines' ends. The run's first line tells.
    is_trimmed: Option<bool>,
    is_named: bool,
    place: Place,
    /// The prompt or the reply so far.
    passage: String,
    /// The client makes a reply's edits before the person sees it end, so the reply follows them.
    reply: String,
    reply_row: Option<String>,
    /// The words of a command that went to the model.
    echo: Option<String>,
    /// An error that the client has not said it will retry.
    error: Option<String>,
}

/// What the last line was.
#[derive(Clone, Copy, Default, PartialEq, Serialize)]
enum Place {
    Prompt,
    #[default]
    Note,
    /// A note of several lines has its mark on the first and its spaces on the last.
    LongNote,
    Reply,
}

fn parser() -> BoxedParser {
    log::parser(Conversation::new("".into(), FORMAT.name), AGENT, History::default())
}

impl Rows for History {
    const HOLDS_UNREDACTED_TEXT: bool = true;

    fn locate(&mut self, path: &Path) {
        let folder = std::path::absolute(path).ok().filter(|path| path.ends_with(super::HISTORY));
        self.folder = folder.and_then(|path| Some(text::name(path.parent()?.to_str()?)));
    }

    fn read(&mut self, line: &str, writer: &mut Writer) -> Result<(), SkipReason> {
        for line in line.trim_end_matches(['\n', '\r']).split('\r') {
            if let Some((started, at)) = heading(json::trim(line)) {
                self.finish(writer);
                writer.begin(
                    Conversation { folder: self.folder.clone(), ..Conversation::new("".into(), FORMAT.name) },
                    AGENT,
                );
                self.run = Some(Run { started: started.to_owned(), at, ..Run::default() });
            } else if let Some(run) = &mut self.run {
                run.read(line, writer);
            }
        }
        Ok(())
    }

    fn finish(&mut self, writer: &mut Writer) {
        if let Some(run) = &mut self.run {
            run.end_exchange(writer);
        }
    }
}

/// The time is that of the machine's own zone, which the heading does not name.
fn heading(line: &str) -> Option<(&str, Option<SaidAt>)> {
    let started = line.strip_prefix(HEADING)?;
    let at = TimeZone::system().to_timestamp(started.parse::<DateTime>().ok()?).ok();
    Some((started, at.map(|at| SaidAt(at.as_microsecond()))))
}

impl Run {
    fn read(&mut self, line: &str, writer: &mut Writer) {
        let (words, has_spaces) = (line.trim_end(), line.ends_with("  "));
        let is_clients = !words.is_empty() && *self.is_trimmed.get_or_insert(!has_spaces) || has_spaces;
        let marked = |mark| words.strip_prefix(mark).filter(|rest: &&str| rest.is_empty() || rest.starts_with(' '));
        match (self.place, marked("####"), marked(">")) {
            (Place::LongNote, ..) => self.place = if has_spaces { Place::Note } else { Place::LongNote },
            (_, Some(typed), _) if is_clients => {
                if self.place != Place::Prompt {
                    self.end_exchange(writer);
                }
                self.place = Place::Prompt;
                text::append_line(&mut self.passage, typed.strip_prefix(' ').unwrap_or(typed));
            }
            // A reply comes after a blank line, so it cannot open with a quotation here.
            (place, _, Some(note)) if is_clients || place != Place::Reply => {
                self.end_passage(writer);
                self.read_note(note.trim(), writer);
                self.place = if is_clients { Place::Note } else { Place::LongNote };
            }
            (place, ..) => {
                if place != Place::Reply {
                    self.end_passage(writer);
                }
                self.place = Place::Reply;
                text::append_line(&mut self.passage, words);
            }
        }
    }

    fn end_exchange(&mut self, writer: &mut Writer) {
        self.end_passage(writer);
        self.write_reply(writer);
        match self.error.take().filter(|_| self.is_named) {
            Some(error) => writer.fail(&error, if error.contains("RateLimitError") { "rate_limit" } else { "" }),
            None => writer.stop(),
        }
    }

    fn end_passage(&mut self, writer: &mut Writer) {
        let passage = std::mem::take(&mut self.passage);
        match (self.place, passage.trim()) {
            (_, "" | "<blank>") => {}
            (Place::Prompt, typed) => self.read_prompt(typed, writer),
            (_, said) if self.is_named => {
                self.write_reply(writer);
                (self.reply, self.echo, self.error) = (said.to_owned(), None, None);
                self.reply_row = Some(writer.enter("", self.at).0);
            }
            _ => {}
        }
    }

    /// It keeps the number of its place in the file, however many notes have come since.
    fn write_reply(&mut self, writer: &mut Writer) {
        if let Some(row) = self.reply_row.take() {
            writer.enter(&row, None);
            writer.reply(&std::mem::take(&mut self.reply), Vec::new());
        }
    }

    fn read_prompt(&mut self, typed: &str, writer: &mut Writer) {
        if !std::mem::replace(&mut self.is_named, true) {
            // A script may start several runs in one second.
            let project = writer.conversation().project().unwrap_or_default().to_owned();
            let hash = [&*self.started, &project, typed].into_iter().fold(0, text::hash);
            writer.conversation().id = ConversationId(format!("aider-{hash:016x}"));
        }
        if self.echo.take().is_some_and(|echo| echo == typed) {
            return;
        }
        writer.enter("", self.at);
        let shell = ["/run ", "/test ", "!"].iter().find_map(|command| typed.strip_prefix(command));
        if let Some(words) = CHAT_COMMANDS.iter().find_map(|command| typed.strip_prefix(command)) {
            self.echo = Some(words.trim().to_owned());
            writer.prompt(words, Origin::Person);
        } else if let Some(command) = shell {
            writer.shell(command);
        } else if let Some(command) = prompt::slash_command(typed) {
            writer.push(command);
        } else {
            writer.prompt(typed, Origin::Person);
        }
    }

    fn read_note(&mut self, note: &str, writer: &mut Writer) {
        let (verb, rest) = note.split_once(' ').unwrap_or((note, ""));
        if !self.is_named {
            // The first note is the command line.
            let is_scripted = rest.split([' ', '=']).any(|word| SCRIPT_OPTIONS.contains(&word));
            if verb.contains(AGENT) && is_scripted {
                writer.conversation().attendance = Attendance::Headless;
            }
        } else if let Some(path) = note.strip_prefix("Applied edit to ") {
            let id = writer.enter("", self.at).0;
            writer.reply("", vec![Writer::touch(&id, "edit", ToolEffect::Writes, path)]);
            writer.result(&id, Outcome::default());
        } else if verb == "Running" {
            // Neither its output nor its status is logged.
            let id = writer.enter("", self.at).0;
            let call = writer.run(&id, "run", rest, false);
            writer.reply("", vec![call]);
        } else if let Some(commit) = commit(verb, rest) {
            writer.enter("", self.at);
            writer.push(TurnDraft::event(Origin::External, Event::Commit(commit)));
        } else if verb.starts_with("litellm.") {
            self.error = Some(note.to_owned());
        } else if verb == "Retrying" {
            self.error = None;
        }
    }
}

fn commit(verb: &str, rest: &str) -> Option<Commit> {
    let (sha, subject) = rest.split_once(' ').filter(|_| verb == "Commit")?;
    let is_sha = (7..=64).contains(&sha.len()) && sha.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_sha.then(|| Commit { sha: sha.to_owned(), subject: text::name(subject) })
}
