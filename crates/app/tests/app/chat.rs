//! Plays a host: writes its transcript, fires its hooks, and rewinds as it does.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::PathBuf;

use owed_app::agents::HookCaller;
use owed_app::items::{self, ItemView, Query};
use owed_app::settings::AgentContext;
use owed_app::{admin, hook, letter};
use owed_engine::Input;
use owed_ledger::Format;
use serde_json::{Value, json};

use crate::machine::Machine;

pub(crate) const THREAD: &str = "01900000-0000-7000-8000-000000000000";

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Host {
    ClaudeCode,
    /// It starts a new rollout for an edited prompt.
    Codex,
    /// It notes a rollback in the one rollout.
    OlderCodex,
    GeminiCli,
}

pub(crate) const HOSTS: [Host; 4] = [Host::ClaudeCode, Host::Codex, Host::OlderCodex, Host::GeminiCli];

/// Where a prompt of the live branch begins.
#[derive(Clone)]
struct Place {
    id: String,
    parent: Option<String>,
    file: PathBuf,
    offset: u64,
}

pub(crate) struct Chat {
    pub(crate) machine: Machine,
    pub(crate) host: Host,
    pub(crate) file: PathBuf,
    prompts: Vec<Place>,
    prompt_id: String,
    parent: Option<String>,
    ids: u32,
}

impl Chat {
    pub(crate) fn new(host: Host) -> Self {
        let machine = Machine::new();
        let name = match host {
            Host::ClaudeCode | Host::GeminiCli => format!("sessions/{THREAD}.jsonl"),
            Host::Codex | Host::OlderCodex => format!("sessions/2026/03/01/rollout-0-{THREAD}.jsonl"),
        };
        let file = machine.folder.path().join(name);
        let chat = Self { machine, host, file, prompts: Vec::new(), prompt_id: String::new(), parent: None, ids: 0 };
        match host {
            Host::ClaudeCode => {}
            Host::Codex | Host::OlderCodex => chat.codex_header(THREAD, Value::Null),
            Host::GeminiCli => chat.write(json!({"sessionId": THREAD, "projectHash": "p"})),
        }
        chat
    }

    /// The person's prompt and the agent's reply, with no hook and no sync.
    pub(crate) fn exchange(&mut self, prompt: &str, reply: &str) -> &mut Self {
        self.next_prompt();
        self.prompt(prompt).reply(reply)
    }

    /// Fires the prompt hook, which comes before the transcript has the prompt.
    pub(crate) fn submit(&mut self, prompt: &str) -> String {
        self.next_prompt();
        self.fire("UserPromptSubmit", json!({"prompt": prompt}))
    }

    pub(crate) fn prompt(&mut self, text: &str) -> &mut Self {
        let (id, offset) = (self.new_id(), fs::metadata(&self.file).map_or(0, |file| file.len()));
        self.prompts.push(Place { id: id.clone(), parent: self.parent.clone(), file: self.file.clone(), offset });
        if matches!(self.host, Host::Codex | Host::OlderCodex) {
            self.codex_event(json!({"type": "task_started", "turn_id": self.prompt_id}));
        }
        self.message("user", id, text)
    }

    /// Words in the person's place that the host put there.
    pub(crate) fn machine_prompt(&mut self, words: &str) -> &mut Self {
        self.next_prompt();
        let id = self.new_id();
        self.message("user", id, &format!("<task-notification>{words}</task-notification>"))
    }

    pub(crate) fn reply(&mut self, text: &str) -> &mut Self {
        let id = self.new_id();
        self.message("assistant", id, text);
        if matches!(self.host, Host::Codex | Host::OlderCodex) {
            self.codex_event(json!({"type": "task_complete"}));
        }
        self
    }

    /// Goes back to before the prompt that had `kept` before it. Claude Code writes nothing until the next one.
    pub(crate) fn rewind(&mut self, kept: usize) -> &mut Self {
        let undone = self.prompts.split_off(kept);
        self.parent.clone_from(&undone[0].parent);
        match self.host {
            Host::ClaudeCode => {}
            Host::Codex => self.branch_off(&undone[0], THREAD),
            Host::OlderCodex => self.codex_event(json!({"type": "thread_rolled_back", "num_turns": undone.len()})),
            Host::GeminiCli => self.write(json!({"$rewindTo": undone[0].id})),
        }
        self
    }

    /// Starts another Codex thread from before that prompt.
    pub(crate) fn fork(&mut self, kept: usize, thread: &str) -> &mut Self {
        let place = self.prompts.split_off(kept).remove(0);
        self.branch_off(&place, thread);
        self
    }

    /// As [`Self::rewind`], by cutting the file. A prompt in an earlier rollout is not cut out of that.
    pub(crate) fn cut(&mut self, kept: usize) -> &mut Self {
        if self.prompts[kept].file != self.file {
            return self.rewind(kept);
        }
        let place = self.prompts.split_off(kept).remove(0);
        OpenOptions::new().write(true).open(&self.file).unwrap().set_len(place.offset).unwrap();
        self.parent = place.parent;
        self
    }

    pub(crate) fn sync(&mut self) -> &mut Self {
        self.machine.wait(1);
        let synced = admin::sync(
            &self.machine.engine,
            &AgentContext::default(),
            vec![Input::Usual(self.machine.folder.path().to_owned())],
            &|_| {},
        )
        .unwrap();
        assert!(synced.failures.is_empty() && synced.skipped == 0, "{synced:?}");
        self
    }

    pub(crate) fn start(&self) -> String {
        self.fire("SessionStart", json!({"source": "resume"}))
    }

    pub(crate) fn stop(&self, reply: &str) -> String {
        self.fire("Stop", json!({"last_assistant_message": reply}))
    }

    /// What the hook says to the agent.
    fn fire(&self, event: &str, mut payload: Value) -> String {
        let format = match self.host {
            Host::ClaudeCode => Format::named("claude-code"),
            Host::Codex | Host::OlderCodex => Format::named("codex"),
            Host::GeminiCli => Format::named("gemini-cli"),
        };
        payload["hook_event_name"] = json!(event);
        payload["session_id"] = json!(THREAD);
        payload["transcript_path"] = json!(self.file);
        payload["prompt_id"] = json!(Some(&self.prompt_id).filter(|_| format != Format::named("gemini-cli")));
        let hooks = owed_hosts::host(format).unwrap().hooks.as_ref().unwrap();
        let payload = hooks.read(payload.to_string().as_bytes()).unwrap();
        let (reply, letters) = hook::respond(&self.machine.engine, format, &payload, &HookCaller::default()).unwrap();
        letter::send(letters, || Ok(())).unwrap();
        let reply = (hooks.reply)(&reply, event).unwrap_or_default();
        let said = reply["reason"].as_str().or(reply["hookSpecificOutput"]["additionalContext"].as_str());
        said.map(|said| format!("{said}\n")).unwrap_or_default()
    }

    /// Every item, once the caches are seen to equal a replay of the records.
    pub(crate) fn items(&self) -> Vec<String> {
        let replay = Query { all: true, known_at: Some(self.machine.engine.now()), ..Query::default() };
        let cached = states(self.machine.all());
        assert_eq!(cached, states(items::list(&self.machine.engine, &replay).unwrap()));
        cached
    }

    /// Every item, as `owed read` finds them in the files.
    pub(crate) fn read_afresh(&self) -> Vec<String> {
        let input = vec![Input::Usual(self.machine.folder.path().to_owned())];
        let conversations = crate::machine::read(input);
        states(conversations.into_iter().flat_map(|conversation| conversation.items))
    }

    fn branch_off(&mut self, place: &Place, thread: &str) {
        let stem = place.file.file_stem().unwrap().to_str().unwrap();
        let base = json!({"thread_id": stem[stem.len() - THREAD.len()..], "end_byte_offset": place.offset});
        let rollout = self.new_id();
        let name = format!("sessions/2026/03/02/rollout-{:04}-{thread}_{rollout}.jsonl", self.ids);
        self.file = self.machine.folder.path().join(name);
        self.machine.wait(1);
        self.codex_header(thread, if self.prompts.is_empty() { Value::Null } else { base });
    }

    fn message(&mut self, role: &str, id: String, text: &str) -> &mut Self {
        self.machine.wait(1);
        let (is_user, content) = (role == "user", json!([{"type": "text", "text": text}]));
        match self.host {
            Host::ClaudeCode => {
                let parent = self.parent.replace(id.clone());
                let message = json!({"id": id, "role": role, "content": content, "stop_reason": "end_turn"});
                self.write(json!({"type": role, "uuid": id, "parentUuid": parent, "sessionId": THREAD,
                    "promptId": self.prompt_id, "message": message}));
            }
            Host::Codex => {
                let item = json!({"type": if is_user { "UserMessage" } else { "AgentMessage" }, "content": content});
                self.codex_event(json!({"type": "item_completed", "turn_id": self.prompt_id, "item": item}));
            }
            Host::OlderCodex => {
                self.codex_event(
                    json!({"type": if is_user { "user_message" } else { "agent_message" }, "message": text}),
                );
            }
            Host::GeminiCli => {
                self.write(json!({"id": id, "type": if is_user { "user" } else { "gemini" }, "content": text}))
            }
        }
        self
    }

    fn next_prompt(&mut self) {
        self.machine.wait(1);
        self.prompt_id = self.new_id();
    }

    fn new_id(&mut self) -> String {
        self.ids += 1;
        format!("01900000-0000-7000-8000-{:012}", self.ids)
    }

    fn codex_header(&self, thread: &str, base: Value) {
        let mode = if self.host == Host::Codex { "paginated" } else { "legacy" };
        let meta = json!({"id": thread, "source": "cli", "history_mode": mode, "history_base": base});
        self.write(json!({"type": "session_meta", "payload": meta}));
    }

    fn codex_event(&self, payload: Value) {
        self.write(json!({"type": "event_msg", "payload": payload}));
    }

    pub(crate) fn write(&self, mut record: Value) {
        record["timestamp"] = json!(self.machine.engine.now());
        fs::create_dir_all(self.file.parent().unwrap()).unwrap();
        writeln!(OpenOptions::new().create(true).append(true).open(&self.file).unwrap(), "{record}").unwrap();
    }
}

/// The agent's asks and the agreements, sorted.
fn states(items: impl IntoIterator<Item = ItemView>) -> Vec<String> {
    let state = |item: ItemView| {
        let unsettled =
            if item.in_conflict { "conflict".to_owned() } else { format!("{:?}", item.state).to_lowercase() };
        let noun = if item.kind.is_ask() { "ask" } else { item.kind.name() };
        format!("{noun} {}: {}", item.outcome.map_or(unsettled, |outcome| outcome.name().to_owned()), item.text)
    };
    let mut states: Vec<_> = items
        .into_iter()
        .filter(|item| item.kind.is_undertaking() || item.kind.is_ask() && item.author != "you")
        .map(state)
        .collect();
    states.sort();
    states
}

pub(crate) const RENAME: &str = "Should I rename the cart module?";
pub(crate) const DROP: &str = "Should I drop the orders table?";

pub(crate) fn ask(state: &str, question: &str) -> String {
    format!("ask {state}: {question}")
}

pub(crate) fn agreed(question: &str) -> [String; 2] {
    [format!("agreement open: {question}"), ask("accepted", question)]
}

pub(crate) fn pasted(words: &str) -> String {
    format!("<pasted_content id=\"7ee0\">\n{words}\n</pasted_content id=\"7ee0\">")
}
