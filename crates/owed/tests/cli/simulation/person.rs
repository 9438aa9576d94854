//! What the person does, and what they may therefore expect to find.

use std::fs;

use serde_json::Value;

use super::agents::Agents;
use super::faults::Ended;
use super::tally::Work;
use super::world::{DESK, LAPTOP, World};

#[derive(Default)]
pub(super) struct Person {
    /// Each is on an item of its own.
    pub(super) commands: Vec<Command>,
    /// How many conversations `owed review` said that it had stored verdicts on.
    pub(super) reviews: usize,
    /// Each machine's questions, as the person last saw them.
    seen: [Vec<Value>; 2],
}

#[derive(Debug)]
pub(super) struct Command {
    pub(super) item: String,
    pub(super) conversation: String,
    pub(super) verb: Verb,
    pub(super) machine: usize,
    /// How many exchanges came before it.
    exchanges: usize,
    /// It ended with success. Otherwise it was cut short, and may or may not have been recorded.
    pub(super) is_acknowledged: bool,
    pub(super) undo: Option<Undo>,
}

#[derive(Debug)]
pub(super) enum Verb {
    Answer { words: String },
    Dismiss,
    Snooze,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Undo {
    CutShort,
    Acknowledged { already_sent: bool },
}

impl Person {
    pub(super) fn answer(&mut self, world: &mut World<'_>, agents: &mut Agents) {
        let words = format!("call it name{}", self.commands.len());
        let Some(mut command) = self.choose(world, Verb::Answer { words: words.clone() }) else { return };
        let flag = world.home(DESK).path("codex-fails");
        let _ = if world.random.u8(..3) == 0 { fs::write(flag, "") } else { fs::remove_file(flag) };
        let args = match world.random.bool() {
            true => vec!["answer", &command.item, &words],
            false => vec!["close", &command.item, "--as", "accepted", "--note", &words],
        };
        let process = world.start(command.machine, Work::Answer, &args, None);
        agents.meet_answer(world, &command.conversation);
        let Ended { ran, struck } = world.finish(process);
        assert!(ran.status == 0 || struck.is_some(), "{ran:?}");
        command.is_acknowledged = ran.status == 0;
        self.note(command, world);
    }

    pub(super) fn put_aside(&mut self, world: &mut World<'_>) {
        let verb = if world.random.bool() { Verb::Dismiss } else { Verb::Snooze };
        let Some(mut command) = self.choose(world, verb) else { return };
        let args = match command.verb {
            Verb::Dismiss => vec!["dismiss", &command.item],
            _ => vec!["snooze", &command.item, "--until", "2999-12-01"],
        };
        command.is_acknowledged = world.attempt(command.machine, Work::Command, &args).is_some();
        self.note(command, world);
    }

    /// Sometimes the person thinks better of it at once.
    fn note(&mut self, command: Command, world: &mut World<'_>) {
        self.commands.push(command);
        if world.random.u8(..4) == 0 {
            self.undo(world);
        }
    }

    /// Takes back the last command where it was given, unless the other machine's commands may have come in since.
    pub(super) fn undo(&mut self, world: &mut World<'_>) {
        let is_last = |it: &&mut Command| it.is_acknowledged && it.undo.is_none() && it.exchanges == world.exchanges;
        let Some(last) = self.commands.last_mut().filter(is_last) else { return };
        last.undo = Some(world.attempt(last.machine, Work::Command, &["undo"]).map_or(Undo::CutShort, |undone| {
            assert!(undone["undone"].as_str().unwrap().contains(&last.item), "undo took back another: {undone}");
            Undo::Acknowledged { already_sent: undone["already_sent"] == true }
        }));
    }

    pub(super) fn review(&mut self, world: &mut World<'_>) {
        let report = world.attempt(DESK, Work::Review, &["review"]).unwrap_or_default();
        self.reviews +=
            report["conversations"].as_array().into_iter().flatten().filter(|it| it["verdicts"] != 0).count();
    }

    /// A question that the person has not touched. They look at the list only when they remember none.
    fn choose(&mut self, world: &mut World<'_>, verb: Verb) -> Option<Command> {
        let machine = if world.random.u8(..4) == 0 { LAPTOP } else { DESK };
        let is_untouched = |item: &Value| {
            let is_question = item["via"] == "mark" && item["state"] != "closed";
            is_question && self.commands.iter().all(|command| item["id"] != command.item)
        };
        self.seen[machine].retain(is_untouched);
        if self.seen[machine].is_empty() {
            if machine == LAPTOP {
                world.send(DESK, LAPTOP);
            }
            let list = world.attempt(machine, Work::Sync, &["list", "--all"]);
            let items = list.map_or_else(|| world.items(machine, &[]), |it| it["items"].as_array().unwrap().clone());
            self.seen[machine] = items.into_iter().filter(is_untouched).collect();
        }
        let item = world.random.choice(&self.seen[machine])?;
        let field = |name: &str| item[name].as_str().unwrap().to_owned();
        let (item, conversation) = (field("id"), field("conversation"));
        Some(Command {
            item,
            conversation,
            verb,
            machine,
            exchanges: world.exchanges,
            is_acknowledged: false,
            undo: None,
        })
    }
}
