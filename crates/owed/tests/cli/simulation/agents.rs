//! Stands in for Claude Code and Codex: writes their transcripts, runs their hooks, and notes what each agent hears.

use std::fs;

use serde_json::{Value, json};

use super::faults::Ended;
use super::tally::Work;
use super::world::{DESK, LAPTOP, Process, World};
use crate::hooks::payload;
use crate::project::wait_until;
use crate::script::{HOSTS, Host, Script};

const WAKE_STATUS: i32 = 2;

pub(super) struct Agents {
    all: [Agent; 2],
    questions: usize,
}

struct Agent {
    script: Script,
    waiter: Option<Process>,
    heard: String,
}

impl Agents {
    pub(super) fn new() -> Self {
        let agent = |host| {
            let script = Script::new(host, &format!("0000000{}-0000-4000-8000-000000000000", host as u8));
            Agent { script, waiter: None, heard: String::new() }
        };
        Self { all: HOSTS.map(agent), questions: 0 }
    }

    pub(super) fn work(&mut self, world: &mut World<'_>) {
        let agent = world.random.usize(..2);
        self.take_turn(world, agent);
    }

    /// Sometimes has the agent go on just as it is answered, so that its hook races the answer.
    pub(super) fn meet_answer(&mut self, world: &mut World<'_>, conversation: &str) {
        if world.random.u8(..4) == 0 {
            let agent = self.all.iter_mut().find(|agent| agent.script.id == conversation).unwrap();
            agent.fire(world, "SessionStart", json!({"source": "compact"}));
        }
    }

    /// The person prompts an agent, which ends its turn with some questions.
    fn take_turn(&mut self, world: &mut World<'_>, agent: usize) {
        let (agent, clock) = (&mut self.all[agent], world.clock_minutes[DESK]);
        agent.collect_wake(world);
        let prompt = format!("Now for part {}.", self.questions);
        agent.script.minutes_ago(-clock).person(&prompt);
        agent.fire(world, "UserPromptSubmit", json!({"prompt": prompt}));
        let asks = self.questions..self.questions + world.random.usize(2..5);
        self.questions = asks.end;
        let reply = Vec::from_iter(asks.map(|number| format!("🈸 Shall I rename module {number}?"))).join("\n\n");
        // A review judges only what has no mark.
        let aside = format!("Should I drop table {}?", self.questions);
        let lines =
            agent.script.minutes_ago(-world.clock_minutes[DESK]).agent(&aside).runs("ls").agent(&reply).unsaved();
        // The host is caught in the middle of a line.
        let (first, rest) = lines.as_bytes().split_at(world.random.usize(..lines.len()));
        world.home(DESK).append(agent.script.file(), first);
        if world.random.bool() {
            world.attempt(DESK, Work::Sync, &["status"]);
        }
        world.home(DESK).append(agent.script.file(), rest);
        agent.fire(world, "Stop", json!({"last_assistant_message": reply}));
        if agent.script.host == Host::ClaudeCode && agent.waiter.is_none() {
            agent.start_waiter(world);
        }
    }

    /// Resumes each conversation, so that whatever is still held goes out.
    pub(super) fn hear_the_rest(&mut self, world: &mut World<'_>) {
        self.all.iter_mut().for_each(|agent| agent.end_waiter(world));
        world.send(LAPTOP, DESK);
        for agent in self.all.iter_mut().filter(|agent| !agent.script.prompt.is_empty()) {
            agent.fire(world, "SessionStart", json!({"source": "resume"}));
            agent.heard += &world.desk.read(&format!("queue-{}", agent.script.id));
        }
    }

    pub(super) fn conversations(&self) -> impl Iterator<Item = &str> {
        self.all.iter().map(|agent| agent.script.id.as_str())
    }

    /// A conversation's id for each time that its agent was given an answer with these words.
    pub(super) fn hearers(&self, words: &str) -> Vec<&str> {
        let has_it = |line: &&str| line.contains("Their answer:") && line.contains(&format!("\"{words}\""));
        let hearings = self.all.iter().flat_map(|agent| agent.heard.lines().filter(has_it).map(move |_| agent));
        hearings.map(|agent| agent.script.id.as_str()).collect()
    }
}

impl Agent {
    /// Sometimes two hooks race, as when both the plugin and the settings install ours.
    fn fire(&mut self, world: &mut World<'_>, event: &str, fields: Value) {
        let host = if self.script.host == Host::Codex { "codex" } else { "claude-code" };
        let payload = payload(world.home(DESK), &self.script, event, fields);
        let count = 1 + usize::from(!world.is_calm && world.random.u8(..6) == 0);
        let hooks = Vec::from_iter((0..count).map(|_| world.start(DESK, Work::Hook, &["hook", host], Some(&payload))));
        for hook in hooks {
            // A host ignores what a killed hook has printed.
            let Ended { ran, .. } = world.finish(hook);
            assert!(ran.status <= 0, "a hook must not fail: {ran:?}");
            if ran.status == 0 && !ran.stdout.is_empty() {
                let reply: Value = serde_json::from_str(&ran.stdout).unwrap();
                let said = reply["reason"].as_str().or(reply["hookSpecificOutput"]["additionalContext"].as_str());
                self.heard += &format!("{}\n", said.unwrap_or_default());
            }
        }
    }

    /// Returns once it waits, or has ended.
    fn start_waiter(&mut self, world: &mut World<'_>) {
        let payload = payload(world.home(DESK), &self.script, "Stop", json!({}));
        let waiter = world.start(DESK, Work::Delivery, &["hook", "claude-code", "--wait"], Some(&payload));
        let process = format!("/proc/{}", self.waiter.insert(waiter).started.child.id());
        let has = |file, words| fs::read_to_string(format!("{process}/{file}")).is_ok_and(|text| text.contains(words));
        wait_until(|| has("cmdline", "--wait-on") || has("stat", ") Z"));
    }

    fn collect_wake(&mut self, world: &mut World<'_>) {
        if let Some(waiter) = self.waiter.take_if(|waiter| waiter.started.child.try_wait().unwrap().is_some()) {
            self.hear_from(waiter, world);
        }
    }

    fn end_waiter(&mut self, world: &mut World<'_>) {
        if let Some(waiter) = self.waiter.take() {
            self.fire(world, "SessionEnd", json!({"reason": "other"}));
            self.hear_from(waiter, world);
        }
    }

    fn hear_from(&mut self, waiter: Process, world: &mut World<'_>) {
        let Ended { ran, .. } = world.finish(waiter);
        if ran.status == WAKE_STATUS {
            self.heard += &format!("{}\n", ran.stderr);
        }
    }
}

impl Drop for Agent {
    /// A seed that fails leaves no process behind.
    fn drop(&mut self) {
        if let Some(Process { started, .. }) = &mut self.waiter {
            let _ = started.child.kill().and_then(|()| started.child.wait());
        }
    }
}
