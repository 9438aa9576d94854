//! The records of one conversation, as turns.

use std::borrow::Cow;

use owed_ledger::{Anchor, Attendance, Event, Failure, Origin, TurnId};
use owed_transcripts::calls::Calls;
use owed_transcripts::json::{self, List, Str};
use owed_transcripts::thread::{Stamp, Thread, TurnDraft, remember};
use owed_transcripts::{Sink, naming, text, time};
use serde::{Deserialize, Serialize};

use super::queue::{Queue, Waiting};
use super::record::{Attachment, Message, Record};
use super::rewinds::Rewinds;
use super::{prompts, tools};
use crate::failure;
use crate::prompt::prompt_anchor;

const WAKE_UPS_MAX: usize = 8;
/// The words of a prompt that is only a pasted image.
const IMAGE: &str = "[Image]";
/// Old clients record the person's interruption as this error.
const ABORTED: &str = "API Error: Request was aborted.";

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Session {
    pub(super) thread: Thread,
    calls: Calls,
    queue: Queue,
    /// The id of the model's message that the open reply is made from.
    message: String,
    /// The anchor of the host's current prompt id, if it records them.
    prompt: Option<Anchor>,
    last_prompt: Option<TurnId>,
    rewinds: Rewinds,
    /// Hashes of the prompts that the agent scheduled for itself.
    wake_ups: Vec<u64>,
    /// Counts records, to name those without a uuid.
    records: u64,
}

impl Session {
    pub(super) fn new(thread: Thread) -> Self {
        Self {
            thread,
            calls: Calls::default(),
            queue: Queue::default(),
            message: String::new(),
            prompt: None,
            last_prompt: None,
            rewinds: Rewinds::default(),
            wake_ups: Vec::new(),
            records: 0,
        }
    }

    pub(super) fn read(&mut self, record: &Record, sink: &mut Sink) {
        self.records += 1;
        self.rewinds.note(record);
        self.thread.note_branch(&record.git_branch);
        if record.kind != "assistant" && !self.thread.is_busy() {
            self.thread.close(sink);
        }
        match (&*record.kind, &record.message.0, &record.attachment.0) {
            ("assistant", Some(message), _) => self.read_reply(record, message, sink),
            ("user", Some(message), _) => self.read_user(record, message, sink),
            ("attachment", _, Some(attachment)) => self.read_attachment(record, attachment, sink),
            ("system", ..) => self.read_system(record, sink),
            ("queue-operation", ..) => self.read_queue_operation(record, sink),
            _ => {}
        }
    }

    pub(super) fn finish(&mut self, sink: &mut Sink) {
        self.thread.close(sink);
        for waiting in self.queue.take_unsent() {
            self.deliver(waiting, sink);
        }
    }

    fn stamp(&self, record: &Record) -> Stamp {
        let is_uuid = naming::is_uuid(&record.uuid);
        let id = match record.uuid.filled() {
            Some(uuid) if is_uuid => uuid.to_owned(),
            Some(uuid) => text::name(uuid),
            None => format!("{:016x}-{}", text::hash(0, self.thread.conversation.id.as_str()), self.records),
        };
        // Other programs that write this format may number their records, so the time has to keep those apart.
        let at = time::said_at(&record.timestamp);
        let time = || at.filter(|_| !is_uuid).map(|at| at.0.to_string()).unwrap_or_default();
        let anchor = self.prompt.unwrap_or_else(|| Anchor::of(&["claude-code", &id, &time()]));
        Stamp { id: TurnId(id), anchor, at }
    }

    fn read_reply(&mut self, record: &Record, message: &Message, sink: &mut Sink) {
        let stamp = self.stamp(record);
        let words = message.blocks("text").map(|block| Cow::Borrowed(block.text.trim()));
        let words = words.reduce(|all, text| Cow::Owned(all.into_owned() + "\n\n" + &text)).unwrap_or_default();
        if message.model == "<synthetic>" || record.is_api_error_message.0 {
            return self.thread.push(stamp, clients_note(record, &words), sink);
        }
        if message.id.is_empty() || message.id != self.message.as_str() {
            self.thread.close(sink);
            self.message = text::name(&message.id);
        }
        self.queue.note_reply();
        let mut events = Vec::new();
        for block in message.blocks("tool_use") {
            if let Some(prompt) = tools::scheduled_prompt(block) {
                remember(&mut self.wake_ups, text::hash(0, prompt.trim()), WAKE_UPS_MAX);
            }
            events.extend(tools::call(block, &mut self.calls));
        }
        self.thread.say(|| stamp.clone(), &text::speech(&words), events, sink);
        if message.stop_reason == "end_turn" && self.thread.reply().is_some() {
            self.thread.stop(|| stamp, sink);
        }
    }

    fn read_user(&mut self, record: &Record, message: &Message, sink: &mut Sink) {
        let words = prompts::words(message.blocks("text").map(|block| &*block.text));
        let has_results = message.blocks("tool_result").next().is_some();
        // A subagent's records carry its parent's prompt id.
        if !self.thread.is_subagent() && (!record.prompt_id.is_empty() || !has_results && !record.is_meta.0) {
            self.prompt = record.prompt_id.filled().map(prompt_anchor);
        }
        let mut drafts: Vec<_> =
            message.blocks("tool_result").map(|block| tools::result(block, record, &mut self.calls)).collect();
        let stamp = self.stamp(record);
        if has_results {
            // Words beside a result are the person's comment on allowing the call.
            drafts.extend(prompts::read(&words, prompts::recorded_origin(record), &mut self.calls));
        } else {
            let is_only_image = words.is_empty() && message.blocks("image").next().is_some();
            drafts.extend(self.prompt_draft(record, if is_only_image { IMAGE } else { &words }, &stamp.id));
        }
        for (place, draft) in drafts.into_iter().enumerate() {
            let id = if place == 0 { stamp.id.clone() } else { TurnId(format!("{}.{place}", stamp.id)) };
            self.thread.push(Stamp { id, ..stamp }, draft, sink);
        }
    }

    fn prompt_draft(&mut self, record: &Record, words: &str, id: &TurnId) -> Option<TurnDraft> {
        if let Some(draft) = prompts::carried(record, words) {
            return Some(draft);
        }
        let is_human = record.origin.0.as_ref().is_some_and(|sender| sender.kind == "human");
        let is_wake_up = !is_human && self.wake_ups.contains(&text::hash(0, words));
        let origin = if is_wake_up { Origin::Injected } else { prompts::recorded_origin(record) };
        let mut draft = prompts::read(words, origin, &mut self.calls)?;
        prompts::name_sender(&mut draft, &record.origin);
        let is_typed = draft.origin == Origin::Person && !draft.events.contains(&Event::Interrupted);
        let was_queued = self.queue.arrived(words, is_typed) || record.prompt_source == "queued";
        if !is_typed || self.thread.is_subagent() {
            return Some(draft);
        }
        if record.is_scripted() && !is_human {
            draft.origin = Origin::Unknown;
        } else {
            self.thread.conversation.attendance = Attendance::Attended;
        }
        draft.events.extend(was_queued.then_some(Event::Queued));
        draft.events.splice(..0, self.rewinds.replaced_by(record, id).map(|from| Event::Rewound { from }));
        self.last_prompt = record.parent_uuid.filled().map(|_| id.clone()).or(self.last_prompt.take());
        Some(draft)
    }

    fn read_system(&mut self, record: &Record, sink: &mut Sink) {
        let stamp = self.stamp(record);
        match &*record.subtype {
            "turn_duration" | "stop_hook_summary" => {
                self.thread.stop(|| stamp, sink);
                self.thread.close(sink);
            }
            "local_command" => {
                let content = record.content.get::<Str>();
                let origin = if prompts::is_command(&content) { Origin::Person } else { Origin::Injected };
                if let Some(draft) = prompts::read(content.trim(), origin, &mut self.calls) {
                    self.thread.push_after_reply(stamp, draft, sink);
                }
            }
            _ => {}
        }
    }

    fn read_attachment(&mut self, record: &Record, attachment: &Attachment, sink: &mut Sink) {
        match &*attachment.kind {
            "queued_command" => {
                let origin = prompts::queued_origin(attachment);
                let waiting = Waiting::new(&json::text_of(&attachment.prompt), origin, self.stamp(record));
                if let Some(waiting) = self.queue.attached(waiting) {
                    self.deliver(waiting, sink);
                }
            }
            "hook_additional_context" => {
                let lines = attachment.content.get::<List<Str>>();
                let context = text::note(&lines.0.iter().map(|line| &**line).collect::<Vec<_>>().join("\n"));
                if !context.is_empty() && self.thread.has_turns() {
                    self.thread.push_after_reply(self.stamp(record), TurnDraft::new(Origin::Injected, context), sink);
                }
            }
            _ => {}
        }
    }

    fn read_queue_operation(&mut self, record: &Record, sink: &mut Sink) {
        let waiting = Waiting::new(&json::text_of(&record.content), Origin::Person, self.stamp(record));
        match &*record.operation {
            "enqueue" => self.queue.enqueue(waiting, self.thread.is_busy()),
            "dequeue" => self.queue.dequeue(),
            "popAll" | "popOne" => self.queue.take_back(&waiting),
            "remove" if matches!(&*record.reason, "" | "absorbed_mid_turn") => {
                if let Some(waiting) = self.queue.remove(waiting) {
                    self.deliver(waiting, sink);
                }
            }
            "remove" => self.queue.take_back(&waiting),
            _ => {}
        }
    }

    /// Adds a message that reached the agent in the middle of its work.
    fn deliver(&mut self, waiting: Waiting, sink: &mut Sink) {
        let is_wake_up = self.wake_ups.contains(&waiting.hash);
        let origin = if is_wake_up { Origin::Injected } else { waiting.origin };
        let Some(mut draft) = prompts::read_queued(&waiting.words, origin, &mut self.calls) else { return };
        draft.events.extend((draft.origin == Origin::Person).then_some(Event::Queued));
        // A copy of the conversation keeps the attachment and not the queue's records, so neither can give the anchor.
        let under = self.last_prompt.as_ref().unwrap_or(&waiting.id);
        let anchor = self.prompt.unwrap_or_else(|| Anchor::of(&["claude-code", under.as_str(), &waiting.words]));
        self.thread.push_after_reply(Stamp { id: waiting.id, anchor, at: waiting.at }, draft, sink);
    }
}

/// What the client wrote in a reply's place. An error that it retries is a `system` record, and does not come here.
fn clients_note(record: &Record, words: &str) -> TurnDraft {
    let note = TurnDraft::new(Origin::Injected, text::note(words));
    if !record.is_api_error_message.0 || words == ABORTED {
        return note;
    }
    // Old clients give the end of a limit in seconds, after a bar.
    let timed = words.split_once("limit reached|").and_then(|(_, seconds)| time::parse(seconds));
    let message = words.rsplit_once('|').filter(|_| timed.is_some()).map_or(words, |(message, _)| message);
    note.with(Event::Failed(Failure { resets_at: timed, ..failure::read(message, &record.error) }))
}
