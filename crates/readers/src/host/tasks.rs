//! The agent's task list. An unfinished task is a promise.

use owed_ledger::{Intent, ItemId, Link, Task, TaskStatus, Via};
use serde::{Deserialize, Serialize};

use crate::remember;
use crate::scene::Scene;

const TASKS_MAX: usize = 128;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Tasks {
    /// The host's key for each unfinished task, and its promise.
    unfinished: Vec<(String, ItemId)>,
}

impl Tasks {
    pub(super) fn replace(&mut self, scene: &mut Scene, tasks: &[Task]) {
        let is_dropped = |(key, _): &mut (String, ItemId)| tasks.iter().all(|task| task.key != *key);
        for (key, promise) in self.unfinished.extract_if(.., is_dropped) {
            settle(scene, &key, promise, Intent::Withdraw, "it was dropped from the task list");
        }
        tasks.iter().take(TASKS_MAX).for_each(|task| self.update(scene, task));
    }

    pub(super) fn update(&mut self, scene: &mut Scene, task: &Task) {
        let known = self.unfinished.iter().position(|(key, _)| *key == task.key);
        let (intent, reason) = match task.status {
            TaskStatus::Done => (Intent::Fulfil, "the task was marked done"),
            TaskStatus::Cancelled => (Intent::Withdraw, "the task was cancelled"),
            TaskStatus::Pending | TaskStatus::Started => {
                if known.is_none() && !task.text.is_empty() {
                    let act = scene.keyed_act(Intent::Promise, Via::Tool, &format!("task {}", task.key), &task.text);
                    remember(&mut self.unfinished, (task.key.clone(), scene.push(act)), TASKS_MAX);
                }
                return;
            }
        };
        if let Some((key, promise)) = known.map(|at| self.unfinished.remove(at)) {
            settle(scene, &key, promise, intent, reason);
        }
    }
}

fn settle(scene: &mut Scene, key: &str, promise: ItemId, intent: Intent, reason: &str) {
    let text = scene.ledger.unsettled(promise).map_or("", |item| &item.text);
    let act = scene.keyed_act(intent, Via::Tool, &format!("task {key} ended"), text);
    scene.push(act.linked(Link::explicit(promise, owed_ledger::Reason::Worded(reason.to_owned()))));
}
