//! One OpenCode session's messages, as turns.

use std::collections::BTreeSet;

use owed_ledger::{Anchor, Conversation, Event, Origin, SaidAt, Turn, TurnId};
use owed_transcripts::json::{Flag, List, Raw, Str};
use owed_transcripts::thread::{Stamp, Thread, TurnDraft};
use owed_transcripts::{Sink, SkipReason, text, time};
use serde::Deserialize;

use super::tools::{self, Part};
use crate::failure;
use crate::prompt::{self, OWN_OPENING};

pub(super) const AGENT: &str = "opencode";

/// The client records this as a prompt before the person's shell command, which it records as the model's call.
const SHELL_NOTICE: &str = "The following tool was executed by the user";

pub(super) struct Session {
    thread: Thread,
    ids: BTreeSet<String>,
    /// A hash of the first turn's time and words, which a fork shares with its original.
    opening: Option<u64>,
    /// The turns since the last reply that was complete. Their rows may still be edited.
    open: Vec<Turn>,
    is_replying: bool,
    awaits_shell: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Message<'a> {
    #[serde(borrow)]
    pub(super) id: Str<'a>,
    #[serde(alias = "role", rename = "type", deserialize_with = "owed_transcripts::json::keyword")]
    pub(super) kind: Str<'a>,
    time: Raw<'a>,
    text: Str<'a>,
    content: List<Raw<'a>>,
    command: Str<'a>,
    /// `true` on a compaction's reply, or the summary itself.
    summary: Raw<'a>,
    finish: Str<'a>,
    error: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Times<'a> {
    #[serde(borrow)]
    created: Raw<'a>,
    completed: Raw<'a>,
}

/// A reply's error, or the `data` in that.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ReplyError<'a> {
    #[serde(borrow, alias = "type")]
    name: Str<'a>,
    message: Str<'a>,
    status_code: Raw<'a>,
    data: Raw<'a>,
}

impl Session {
    pub(super) fn new(conversation: Conversation) -> Self {
        let thread = Thread::new(conversation, AGENT);
        Self { thread, ids: BTreeSet::new(), opening: None, open: Vec::new(), is_replying: false, awaits_shell: false }
    }

    pub(super) fn read(&mut self, message: &Message, parts: &[Raw], sink: &mut Sink) -> Result<(), SkipReason> {
        let parts: Vec<Part> = parts.iter().chain(&message.content.0).map(|part| part.object()).collect();
        let drafts = self.drafts(message, &parts)?;
        let times: Times = message.time.object();
        let is_reply = message.kind == "assistant";
        if is_reply {
            self.release(sink);
            self.is_replying = time::said_at(&times.completed).is_none() && message.finish.is_empty();
        }
        let mut id = text::name(&message.id);
        // Tools that scrub secrets from an export take some ids for secrets, and give them all one name.
        if !self.ids.insert(id.clone()) {
            id = format!("{id}-{}", self.ids.len());
            self.ids.insert(id.clone());
        }
        for (suffix, draft) in drafts {
            let id = if suffix.is_empty() { id.clone() } else { format!("{id}.{suffix}") };
            let stamp = self.stamp(id, &suffix, time::said_at(&times.created), &draft);
            self.open.push(self.thread.admit(stamp, draft));
        }
        if is_reply && !self.is_replying {
            self.release(sink);
        }
        Ok(())
    }

    /// A fork's copies of messages have new ids, and keep their times and their order.
    fn stamp(&mut self, id: String, suffix: &str, at: Option<SaidAt>, draft: &TurnDraft) -> Stamp {
        let Some(SaidAt(time)) = at else { return Stamp::within(&self.thread.conversation, id, at) };
        let opening = *self.opening.get_or_insert_with(|| text::hash(time.cast_unsigned(), &draft.text));
        let anchor = Anchor::of(&["opencode", &format!("{opening} {time} {}", self.ids.len()), suffix]);
        Stamp { id: TurnId(id), anchor, at }
    }

    /// Gives up the turns that may still change, and says whether the session was at rest.
    pub(super) fn finish(mut self, sink: &mut Sink) -> bool {
        let is_at_rest = self.open.is_empty() && !self.is_replying;
        for turn in self.open.drain(..) {
            sink.push(&self.thread.conversation, turn).provisional = true;
        }
        self.thread.describe(sink);
        sink.note_complete(&self.thread.conversation.id);
        is_at_rest
    }

    fn release(&mut self, sink: &mut Sink) {
        for turn in self.open.drain(..) {
            sink.push(&self.thread.conversation, turn);
        }
    }

    /// The message's turns, each with the suffix that its id adds to the message's id.
    fn drafts(&mut self, message: &Message, parts: &[Part]) -> Result<Vec<(String, TurnDraft)>, SkipReason> {
        let follows_notice = std::mem::take(&mut self.awaits_shell);
        let draft = match &*message.kind {
            "user" => {
                self.awaits_shell = parts.iter().any(|part| part.synthetic.0 && part.text == SHELL_NOTICE);
                typed(message, parts)
            }
            "assistant" if message.summary.get::<Flag>().0 => Some(TurnDraft::summary(&words(message, parts))),
            "assistant" if follows_notice && let Some(command) = parts.iter().find_map(tools::shell_command) => {
                Some(shell(&command))
            }
            "assistant" => return Ok(reply(message, parts)),
            "shell" => Some(shell(&message.command)),
            "compaction" => message.summary.get::<Str>().filled().map(TurnDraft::summary),
            "synthetic" | "system" | "skill" => prompt::read(&message.text, Origin::Injected),
            kind if kind.ends_with("-switched") || kind == "idle" => None,
            _ => return Err(SkipReason::UnknownKind),
        };
        Ok(draft.map(|draft| (String::new(), draft)).into_iter().collect())
    }
}

/// A message's text, without what the client added.
fn words(message: &Message, parts: &[Part]) -> String {
    let own = parts.iter().filter(|part| part.kind == "text" && !part.synthetic.0 && !part.ignored.0);
    text::paragraphs([&*message.text].into_iter().chain(own.map(|part| &*part.text)))
}

fn typed(message: &Message, parts: &[Part]) -> Option<TurnDraft> {
    let command = || parts.iter().find(|part| part.kind == "subtask")?.command.filled();
    let ours = || parts.iter().find(|part| part.synthetic.0 && part.text.starts_with(OWN_OPENING));
    prompt::read(&words(message, parts), Origin::Person)
        .or_else(|| command().map(|name| prompt::command(name, "")))
        .or_else(|| prompt::read(&ours()?.text, Origin::Injected))
}

fn shell(command: &str) -> TurnDraft {
    TurnDraft::event(Origin::Person, Event::Shell { command: text::note(command) })
}

/// The model's turn, then one for each of its calls that has ended, then the person's interruption or the error.
fn reply(message: &Message, parts: &[Part]) -> Vec<(String, TurnDraft)> {
    let (mut events, mut drafts) = (Vec::new(), Vec::new());
    for (number, part) in (1..).zip(parts.iter().filter(|part| part.kind == "tool")) {
        let (event, result) = tools::read(part);
        events.extend(event);
        drafts.extend(result.map(|result| (u32::to_string(&number), result)));
    }
    let stops = message.finish == "stop" && events.is_empty();
    if let Some(reply) = TurnDraft::reply(&words(message, parts), events) {
        drafts.insert(0, (String::new(), if stops { reply.with(Event::Stopped) } else { reply }));
    }
    let error: ReplyError = message.error.object();
    if matches!(&*error.name, "MessageAbortedError" | "aborted") {
        drafts.push(("interrupted".to_owned(), TurnDraft::event(Origin::Person, Event::Interrupted)));
    } else if !error.name.is_empty() {
        let data: ReplyError = error.data.object();
        let failure = failure::read(data.message.or(error.message.or(&error.name)), data.status_code.json());
        drafts.push(("failed".to_owned(), failure::turn(failure)));
    }
    drafts
}
