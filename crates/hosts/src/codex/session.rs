//! The records of one thread, as turns.

use owed_ledger::{Event, Origin, SaidAt, TurnId};
use owed_transcripts::Sink;
use owed_transcripts::json::{self, Content, Raw, TextBlock};
use owed_transcripts::text::{self, inside, opens_with};
use owed_transcripts::thread::{Thread, TurnDraft, remember, take_first};
use serde::{Deserialize, Serialize};

use super::failures::Failures;
use super::record::{Item, Payload};
use super::stamps::Stamps;
use super::tools::Tools;
use crate::failure;
use crate::prompt::{OWN_OPENING, machine_origin, prompt_words, without_element};

/// How many prompts back a rollback can reach.
const ROLLBACK_PROMPTS_MAX: usize = 64;
const UNECHOED_MAX: usize = 32;
/// What the clients send when the person picks "implement" under a plan.
const PLAN_APPROVAL: &str = "Implement the plan.";
const PLAN_APPROVAL_WITH_PLAN: &str = "PLEASE IMPLEMENT THIS PLAN:";

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Log {
    Model,
    Screen,
    /// The screen's log as newer clients write it. Some clients write it in the older way as well.
    Items,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Session {
    pub(super) thread: Thread,
    stamps: Stamps,
    tools: Tools,
    failures: Failures,
    /// Hashes of what was said since the last prompt, each with the logs that have shown it.
    said: Vec<(u64, Vec<Log>)>,
    prompts: Vec<TurnId>,
    /// The plan that awaits a decision.
    plan: Option<String>,
    /// The prompts since the host recorded the start of the agent's work, until it records the end.
    prompts_at_work: Option<usize>,
    /// The time of the record being read.
    #[serde(skip)]
    at: Option<SaidAt>,
}

impl Session {
    pub(super) fn new(thread: Thread, begun: Option<SaidAt>) -> Self {
        let stamps = Stamps::new(thread.conversation.id.as_str(), begun);
        let tools = Tools::default();
        Self {
            thread,
            stamps,
            tools,
            failures: Failures::default(),
            said: Vec::new(),
            prompts: Vec::new(),
            plan: None,
            prompts_at_work: None,
            at: None,
        }
    }

    pub(super) fn read(&mut self, kind: &str, payload: &Payload, at: Option<SaidAt>, sink: &mut Sink) {
        self.at = at;
        match kind {
            // A fork replays its ancestors' headers, the oldest last.
            "session_meta" if !self.thread.has_turns() => self.stamps.originate(payload.forked_from_id.or(&payload.id)),
            "turn_context" => self.stamps.enter(&payload.turn_id),
            "response_item" => self.read_item(payload, sink),
            "event_msg" => self.read_event(payload, sink),
            "compacted" => self.read_compaction(&payload.message, sink),
            "inter_agent_communication" => self.read_peer(payload, sink),
            _ => {}
        }
    }

    /// Reads a record of the oldest format, which has no times and only the model's log.
    pub(super) fn read_bare(&mut self, payload: &Payload, sink: &mut Sink) {
        self.at = self.stamps.begun;
        if payload.role != "user" {
            return self.read_item(payload, sink);
        }
        let message = json::text_of(&payload.content);
        if opens_with(&message, "environment_context") {
            let folder = inside(&message, "cwd")
                .or_else(|| message.lines().find_map(|line| line.strip_prefix("Current working directory: ")));
            self.thread.conversation.folder = self.thread.conversation.folder.take().or(folder.map(text::name));
        } else if !opens_with(&message, "user_instructions") {
            self.read_prompt(&message, Log::Model, sink);
        }
    }

    fn read_event(&mut self, event: &Payload, sink: &mut Sink) {
        match (&*event.kind, &event.item.0) {
            ("task_started" | "turn_started", _) => {
                self.thread.close(sink);
                self.stamps.enter(&event.turn_id);
                self.said.clear();
                self.prompts_at_work = Some(0);
                self.failures.note_prompt();
            }
            ("task_complete" | "turn_complete", _) => {
                self.thread.stop(|| self.stamps.next("stop", self.at), sink);
                self.thread.close(sink);
                self.prompts_at_work = None;
                if event.error.json().starts_with('{') {
                    self.read_error(&event.error.object(), sink);
                }
                self.failures.note_end();
            }
            // An error that the client retries is a `stream_error`.
            ("error", _) => self.read_error(event, sink),
            ("token_count", _) => self.failures.note_limits(&event.rate_limits),
            ("turn_aborted", _) => {
                let origin =
                    if matches!(&*event.reason, "interrupted" | "") { Origin::Person } else { Origin::Injected };
                self.push(TurnDraft::event(origin, Event::Interrupted), sink);
                self.failures.note_end();
                self.prompts_at_work = None;
            }
            ("user_message", _) if matches!(&*event.message_kind, "" | "plain") => {
                self.read_prompt(&event.message, Log::Screen, sink)
            }
            ("agent_message", _) if self.tools.has_asked_these(&event.questions) => {}
            ("agent_message", _) => self.read_reply(&event.message, Log::Screen, sink),
            ("item_completed", Some(item)) => self.read_completed(item, &event.turn_id, sink),
            ("thread_rolled_back", _) => self.read_rollback(event.num_turns.0.unwrap_or(0), sink),
            ("thread_name_updated", _) => self.thread.conversation.title = event.thread_name.filled().map(text::name),
            _ => {}
        }
    }

    fn read_error(&mut self, error: &Payload, sink: &mut Sink) {
        let Some(failure) = self.failures.read(&error.message, &error.codex_error_info, self.at) else { return };
        // The ids of later turns hash those before them, and must stay as they were stored without this one.
        let stamp = self.stamps.clone().next("failure", self.at);
        if self.thread.reply().is_some() {
            self.thread.stop(|| stamp.clone(), sink);
        }
        self.thread.push(stamp, failure::turn(failure), sink);
    }

    fn read_completed(&mut self, item: &Item, prompt: &str, sink: &mut Sink) {
        match &*item.kind {
            "UserMessage" => {
                self.stamps.enter(prompt);
                self.read_prompt(&json::text_of(&item.content), Log::Items, sink);
            }
            // The screen shows a dialog that does not wait as a message, under the call's id.
            "AgentMessage" if self.tools.has_asked(&item.id) => {}
            "AgentMessage" => self.read_reply_blocks(&item.content, Log::Items, sink),
            "Plan" => self.read_plan(&item.text, Log::Items, sink),
            "CommandExecution" => self.tools.note_execution(item),
            _ => {}
        }
    }

    fn read_item(&mut self, item: &Payload, sink: &mut Sink) {
        match &*item.kind {
            "message" if item.role == "assistant" => self.read_reply_blocks(&item.content, Log::Model, sink),
            "message" if item.role == "user" => self.read_injected(&json::text_of(&item.content), sink),
            "agent_message" => self.read_peer(item, sink),
            "function_call" | "custom_tool_call" | "local_shell_call" => {
                let events = self.tools.call(item).into_iter().collect();
                self.thread.say(|| self.stamps.next(&item.call_id, self.at), "", events, sink);
            }
            "web_search_call" => {
                self.thread.say(|| self.stamps.next("search", self.at), "", vec![Tools::search(item)], sink)
            }
            "function_call_output" | "custom_tool_call_output" => {
                let draft = self.tools.result(item);
                self.thread.push(self.stamps.next(&item.call_id, self.at), draft, sink);
            }
            _ => {}
        }
    }

    fn push(&mut self, draft: TurnDraft, sink: &mut Sink) -> TurnId {
        let stamp = self.stamps.next(&draft.text, self.at);
        let id = stamp.id.clone();
        self.thread.push(stamp, draft, sink);
        id
    }

    /// Whether this is another log's copy of something already read. The logs differ in white space.
    fn is_echo(&mut self, role: &str, words: &str, log: Log) -> bool {
        let hash = words.split_ascii_whitespace().fold(text::hash(0, role), text::hash);
        let known = take_first(&mut self.said, |(known, logs)| *known == hash && !logs.contains(&log));
        let is_echo = known.is_some();
        let mut logs = known.map(|(_, logs)| logs).unwrap_or_default();
        logs.push(log);
        remember(&mut self.said, (hash, logs), UNECHOED_MAX);
        is_echo
    }

    fn read_prompt(&mut self, message: &str, log: Log, sink: &mut Sink) {
        if self.is_echo("user", message, log) {
            return;
        }
        self.said.drain(..self.said.len() - 1);
        self.failures.note_prompt();
        let words = prompt_words(message);
        if let Some(origin) = machine_origin(&words) {
            let id = self.push(TurnDraft::new(origin, text::note(&words)), sink);
            // A rollback counts our queued message as one of the prompts.
            if words.starts_with(OWN_OPENING) {
                remember(&mut self.prompts, id, ROLLBACK_PROMPTS_MAX);
            }
            return;
        }
        let mut draft = self.tools.late_answers(&words).unwrap_or_else(|| self.typed(&words));
        if let Some(prompts) = &mut self.prompts_at_work {
            draft.events.extend((*prompts > 0).then_some(Event::Queued));
            *prompts += 1;
        }
        let id = self.push(draft, sink);
        remember(&mut self.prompts, id, ROLLBACK_PROMPTS_MAX);
    }

    fn typed(&mut self, words: &str) -> TurnDraft {
        let carried = words.strip_prefix(PLAN_APPROVAL_WITH_PLAN);
        if (carried.is_some() || words == PLAN_APPROVAL)
            && let Some(call) = self.plan.take()
        {
            return TurnDraft::event(Origin::Person, Event::PlanDecided { call, approved: true });
        }
        match carried {
            Some(plan) => TurnDraft::event(Origin::Injected, Event::PlanCarried { text: text::speech(plan) }),
            None => TurnDraft::new(Origin::Person, text::speech(words)),
        }
    }

    /// Reads a `user` message of the model's log. The person's own come from the screen's log.
    fn read_injected(&mut self, message: &str, sink: &mut Sink) {
        let message = message.trim();
        let draft = if opens_with(message, "hook_prompt") {
            let feedback = message.split_once('>').map_or(message, |(_, rest)| rest.trim_end_matches("</hook_prompt>"));
            TurnDraft::new(Origin::Injected, text::note(feedback))
        } else if opens_with(message, "subagent_notification") {
            self.tools.notification(inside(message, "subagent_notification").unwrap_or_default())
        } else if opens_with(message, "user_shell_command") {
            TurnDraft::event(
                Origin::Person,
                Event::Shell { command: text::note(inside(message, "command").unwrap_or_default()) },
            )
        } else {
            return;
        };
        self.push(draft, sink);
    }

    fn read_reply_blocks(&mut self, content: &Raw, log: Log, sink: &mut Sink) {
        for block in content.get::<Content<TextBlock>>().0 {
            self.read_reply(&block.text, log, sink);
        }
    }

    fn read_reply(&mut self, message: &str, log: Log, sink: &mut Sink) {
        let words = without_element(&without_element(message, "proposed_plan"), "oai-mem-citation");
        if !words.is_empty() && !self.is_echo("assistant", &words, log) {
            if self
                .thread
                .reply()
                .is_some_and(|reply| reply.events.iter().any(|event| !matches!(event, Event::Plan { .. })))
            {
                self.thread.close(sink);
            }
            let words = text::speech(&words);
            self.thread.say(|| self.stamps.next(&words, self.at), &words, Vec::new(), sink);
        }
        if message.contains("</proposed_plan>") {
            self.read_plan(inside(message, "proposed_plan").unwrap_or_default(), log, sink);
        }
    }

    fn read_plan(&mut self, plan: &str, log: Log, sink: &mut Sink) {
        if plan.is_empty() || self.is_echo("plan", plan, log) {
            return;
        }
        let text = text::speech(plan);
        let stamp = self.stamps.next(&text, self.at);
        let call = format!("plan-{:016x}", text::hash(0, &text));
        self.plan = Some(call.clone());
        self.thread.say(|| stamp, "", vec![Event::Plan { call, text }], sink);
    }

    fn read_peer(&mut self, message: &Payload, sink: &mut Sink) {
        let words = json::text_of(&message.content);
        let mut draft = TurnDraft::new(Origin::Peer, text::speech(&words));
        draft.author = message.author.filled().map(text::name);
        draft.events.extend(self.tools.peer_message(&message.author, &words));
        self.push(draft, sink);
    }

    fn read_compaction(&mut self, summary: &str, sink: &mut Sink) {
        let summary = text::speech(summary);
        // The model writes the summary as a reply, but the screen never shows it as one.
        let is_unshown = self.said.last().is_some_and(|(_, logs)| *logs == [Log::Model]);
        if is_unshown
            && self.thread.reply().is_some_and(|reply| reply.events.is_empty() && summary.ends_with(&reply.text))
        {
            self.thread.discard_reply();
        }
        self.push(TurnDraft::summary(&summary), sink);
    }

    fn read_rollback(&mut self, prompts: i64, sink: &mut Sink) {
        let kept = self.prompts.len().saturating_sub(prompts.try_into().unwrap_or(0));
        if let Some(from) = self.prompts.split_off(kept).into_iter().next() {
            self.push(TurnDraft::event(Origin::Person, Event::Rewound { from }), sink);
        }
    }
}
