//! Writes a conversation in a host's own format.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::harness::Home;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Host {
    ClaudeCode,
    Codex,
}

pub(crate) const HOSTS: [Host; 2] = [Host::ClaudeCode, Host::Codex];

/// 2026-03-02 at 09:00 UTC. Each record comes a second after the last.
const START: i64 = 1_772_442_000;

#[derive(Debug, Clone)]
pub(crate) struct Script {
    pub(crate) host: Host,
    pub(crate) id: String,
    /// The id of the prompt that is being answered.
    pub(crate) prompt: String,
    records: Vec<Value>,
    saved: usize,
    clock: Option<Timestamp>,
}

impl Script {
    pub(crate) fn new(host: Host, id: &str) -> Self {
        let mut script =
            Self { host, id: id.to_owned(), prompt: String::new(), records: Vec::new(), saved: 0, clock: None };
        if host == Host::Codex {
            script.codex("session_meta", json!({"id": id, "cwd": "/src/shop", "source": "cli"}));
        }
        script
    }

    /// A new file that starts with a copy of this one, as after a resume or a fork.
    pub(crate) fn resumed(&self, id: &str) -> Self {
        let mut script = Self::new(self.host, id);
        if let Some(header) = script.records.first_mut() {
            header["payload"]["forked_from_id"] = json!(self.id);
        }
        for mut record in self.records.iter().cloned() {
            record.get_mut("sessionId").into_iter().for_each(|session| *session = json!(id));
            script.records.push(record);
        }
        script
    }

    pub(crate) fn person(&mut self, text: &str) -> &mut Self {
        self.prompt = format!("{}-prompt-{}", self.id, self.records.len());
        match self.host {
            Host::ClaudeCode => self.claude("user", json!(text), json!({"origin": {"kind": "human"}})),
            Host::Codex => self.event(json!({"type": "task_started", "turn_id": self.prompt})).user_message(text),
        }
    }

    pub(crate) fn agent(&mut self, text: &str) -> &mut Self {
        match self.host {
            Host::ClaudeCode => self.claude("assistant", json!([{"type": "text", "text": text}]), json!({})),
            Host::Codex => self.event(json!({"type": "agent_message", "message": text})),
        }
    }

    /// Typed while the agent was at work.
    pub(crate) fn queued(&mut self, text: &str) -> &mut Self {
        let attachment = json!({"type": "queued_command", "commandMode": "prompt", "prompt": text});
        match self.host {
            Host::ClaudeCode => self.claude("attachment", Value::Null, json!({"attachment": attachment})),
            Host::Codex => self.user_message(text),
        }
    }

    pub(crate) fn notification(&mut self, text: &str) -> &mut Self {
        match self.host {
            Host::ClaudeCode => {
                self.claude("user", json!(format!("<task-notification>{text}</task-notification>")), json!({}))
            }
            Host::Codex => self.user_message(&format!("<subagent_notification>{text}</subagent_notification>")),
        }
    }

    pub(crate) fn summary(&mut self, text: &str) -> &mut Self {
        match self.host {
            Host::ClaudeCode => self.claude("user", json!(text), json!({"isCompactSummary": true})),
            Host::Codex => self.codex("compacted", json!({"message": text})),
        }
    }

    pub(crate) fn runs(&mut self, command: &str) -> &mut Self {
        match self.host {
            Host::ClaudeCode => self.tool("Bash", json!({"command": command}), json!({"stdout": "ok"})),
            Host::Codex => self.tool("exec_command", json!({"cmd": command}), json!("ok")),
        }
    }

    pub(crate) fn ran(&mut self, command: &str, status: i32, output: &str) -> &mut Self {
        let (host, result) = (self.host, self.runs(command).records.last_mut().unwrap());
        match host {
            Host::ClaudeCode => {
                let heading = if status == 0 { String::new() } else { format!("Exit code {status}\n") };
                result["message"]["content"][0]["content"] = json!(heading + output);
                result["message"]["content"][0]["is_error"] = json!(status != 0);
            }
            Host::Codex => {
                result["payload"]["output"] = json!(format!("Process exited with code {status}\nOutput:\n{output}"))
            }
        }
        self
    }

    pub(crate) fn edits(&mut self, path: &str, old: &str, new: &str) -> &mut Self {
        let patch = format!("*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch");
        match self.host {
            Host::ClaudeCode => {
                self.tool("Edit", json!({"file_path": path, "old_string": old, "new_string": new}), json!({}))
            }
            Host::Codex => self.tool("apply_patch", json!({"input": patch}), json!("Done")),
        }
    }

    /// As [`Self::save`], for a conversation that took place in `folder`.
    pub(crate) fn save_in(&mut self, home: &Home, folder: &Path) -> PathBuf {
        home.append(self.file(), self.unsaved().replace("/src/shop", folder.to_str().unwrap()))
    }

    /// A command that has no result yet.
    pub(crate) fn starts(&mut self, command: &str) -> &mut Self {
        self.runs(command).records.pop();
        self
    }

    pub(crate) fn hits_limit(&mut self, message: &str) -> &mut Self {
        match self.host {
            Host::ClaudeCode => {
                let error = json!({"isApiErrorMessage": true, "error": "rate_limit"});
                self.claude("assistant", json!([{"type": "text", "text": message}]), error)
            }
            Host::Codex => {
                let error = json!({"message": message, "codex_error_info": "usage_limit_exceeded"});
                self.event(json!({"type": "task_complete", "turn_id": self.prompt, "error": error}))
            }
        }
    }

    pub(crate) fn is_interrupted(&mut self) -> &mut Self {
        match self.host {
            Host::ClaudeCode => self.claude("user", json!("[Request interrupted by user]"), json!({})),
            Host::Codex => self.event(json!({"type": "turn_aborted", "reason": "interrupted"})),
        }
    }

    /// The records from here on are dated from so long ago.
    pub(crate) fn minutes_ago(&mut self, minutes: i64) -> &mut Self {
        self.clock = Some(Timestamp::now() - jiff::SignedDuration::from_mins(minutes));
        self
    }

    /// A dialog that the person answered, or that timed out.
    pub(crate) fn dialog(&mut self, question: &str, answer: Option<&str>) -> &mut Self {
        let id = (self.host == Host::Codex).then_some("q");
        let input =
            json!({"questions": [{"id": id, "question": question, "options": [{"label": "Yes"}, {"label": "No"}]}]});
        let result = match (self.host, answer) {
            (Host::ClaudeCode, Some(answer)) => json!({"answers": {question: answer}}),
            (Host::ClaudeCode, None) => json!({"answers": {question: "Yes"}, "afkTimeoutMs": 60_000}),
            (Host::Codex, Some(answer)) => json!({"answers": {"q": {"answers": [answer]}}}),
            (Host::Codex, None) => json!({"answers": {}}),
        };
        self.tool(if self.host == Host::Codex { "request_user_input" } else { "AskUserQuestion" }, input, result)
    }

    pub(crate) fn task(&mut self, text: &str, status: &str) -> &mut Self {
        match self.host {
            Host::ClaudeCode => {
                self.tool("TodoWrite", json!({"todos": [{"content": text, "status": status}]}), json!({}))
            }
            Host::Codex => self.tool("update_plan", json!({"plan": [{"step": text, "status": status}]}), json!("ok")),
        }
    }

    /// Appends what is new to the file in the host's usual folder.
    pub(crate) fn save(&mut self, home: &Home) -> PathBuf {
        home.append(self.file(), self.unsaved())
    }

    /// The lines written since the last call.
    pub(crate) fn unsaved(&mut self) -> String {
        let start = std::mem::replace(&mut self.saved, self.records.len());
        self.records[start..].iter().map(|record| format!("{record}\n")).collect()
    }

    pub(crate) fn file(&self) -> String {
        match self.host {
            Host::ClaudeCode => format!(".claude/projects/-src-shop/{}.jsonl", self.id),
            Host::Codex => format!(".codex/sessions/2026/03/02/rollout-{}.jsonl", self.id),
        }
    }

    fn tool(&mut self, name: &str, input: Value, result: Value) -> &mut Self {
        let call = format!("{}-call-{}", self.id, self.records.len());
        if self.host == Host::Codex {
            let output = result.as_str().map_or_else(|| result.to_string(), str::to_owned);
            self.codex(
                "response_item",
                json!({"type": "function_call", "name": name, "call_id": call, "arguments": input.to_string()}),
            );
            return self
                .codex("response_item", json!({"type": "function_call_output", "call_id": call, "output": output}));
        }
        self.claude("assistant", json!([{"type": "tool_use", "id": call, "name": name, "input": input}]), json!({}));
        self.claude(
            "user",
            json!([{"type": "tool_result", "tool_use_id": call, "content": "ok"}]),
            json!({"toolUseResult": result}),
        )
    }

    fn claude(&mut self, kind: &str, content: Value, mut record: Value) -> &mut Self {
        let uuid = format!("{}-{}", self.id, self.records.len());
        record["parentUuid"] = self.records.last().map_or(Value::Null, |last| last["uuid"].clone());
        record["message"] = json!({"id": uuid, "role": kind, "content": content});
        let fields = [
            ("type", kind),
            ("uuid", &uuid),
            ("sessionId", &self.id),
            ("cwd", "/src/shop"),
            ("promptId", &self.prompt),
        ];
        fields.into_iter().for_each(|(name, value)| record[name] = json!(value));
        self.push(record)
    }

    fn user_message(&mut self, text: &str) -> &mut Self {
        self.event(json!({"type": "user_message", "message": text}))
    }

    fn event(&mut self, payload: Value) -> &mut Self {
        self.codex("event_msg", payload)
    }

    fn codex(&mut self, kind: &str, payload: Value) -> &mut Self {
        self.push(json!({"type": kind, "payload": payload}))
    }

    fn push(&mut self, mut record: Value) -> &mut Self {
        record["timestamp"] =
            json!(self.clock.unwrap_or(Timestamp::from_second(START + self.records.len() as i64).unwrap()));
        self.records.push(record);
        self
    }
}
