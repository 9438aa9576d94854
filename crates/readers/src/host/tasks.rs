//! The agent's task list. It is one promise on the list, and each unfinished task is an unlisted part of it.

use owed_ledger::{Act, Intent, ItemId, Link, Reason, TEXT_CHARS_MAX, Task, TaskStatus, Via, Weight, clip};
use serde::{Deserialize, Serialize};

use crate::remember;
use crate::scene::Scene;
use crate::text::Keywords;

const TASKS_MAX: usize = 128;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Tasks {
    list: Option<ItemId>,
    unfinished: Vec<Unfinished>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Unfinished {
    /// The host's key.
    key: String,
    promise: ItemId,
    is_started: bool,
    /// The agent wrote a list for other work over it.
    is_overwritten: bool,
}

impl Tasks {
    pub(super) fn replace(&mut self, scene: &mut Scene, tasks: &[Task]) {
        let tasks = &tasks[..tasks.len().min(TASKS_MAX)];
        let is_kept = |old: &Unfinished| tasks.iter().any(|task| task.key == old.key);
        let mut gone: Vec<String> = Vec::new();
        // Dropping a task is a choice if the agent kept others, reworded it, or has heard from the person since.
        let is_new_list = !tasks.is_empty() && !self.unfinished.iter().any(is_kept);
        for old in self.unfinished.iter_mut().filter(|old| !old.is_overwritten && !is_kept(old)) {
            let item = scene.ledger.unsettled(old.promise).filter(|_| is_new_list && !old.is_started);
            old.is_overwritten = item.is_some_and(|item| {
                let about = Keywords::telling(&item.text);
                scene.history.age(item) == 0 && !tasks.iter().any(|task| about.occur_in(&task.text))
            });
            gone.extend((!old.is_overwritten).then(|| old.key.clone()));
        }
        // The list ends with its last task, so new tasks come before any end.
        let (open, ended): (Vec<_>, Vec<_>) =
            tasks.iter().partition(|task| matches!(task.status, TaskStatus::Pending | TaskStatus::Started));
        open.into_iter().for_each(|task| self.update(scene, task));
        gone.iter().for_each(|key| self.end(scene, key, Intent::Withdraw, Reason::TaskDropped));
        ended.into_iter().for_each(|task| self.update(scene, task));
    }

    pub(super) fn update(&mut self, scene: &mut Scene, task: &Task) {
        match task.status {
            TaskStatus::Done => self.end(scene, &task.key, Intent::Fulfil, Reason::TaskDone),
            TaskStatus::Cancelled => self.end(scene, &task.key, Intent::Withdraw, Reason::TaskCancelled),
            TaskStatus::Pending | TaskStatus::Started => self.open(scene, task),
        }
    }

    /// Words the list after this turn's changes.
    pub(super) fn restate(&self, scene: &mut Scene) {
        let Some(list) = self.list else { return };
        let tasks: Vec<&str> = self.unfinished.iter().filter_map(|task| open_text(scene, task.promise)).collect();
        let text = match tasks.as_slice() {
            [only] => (*only).to_owned(),
            all => clip(&format!("{} unfinished tasks: {}", all.len(), all.join("; ")), TEXT_CHARS_MAX),
        };
        if let Some(act) = scene.reading.acts.iter_mut().find(|act| act.id == list) {
            act.text = text;
        } else if open_text(scene, list).is_some_and(|old| old != text) {
            let act = scene.keyed_act(Intent::Restate, Via::Tool, "task list changed", &text);
            scene.push(act.linked(Link::explicit(list, Reason::TasksChanged)));
        }
    }

    fn open(&mut self, scene: &mut Scene, task: &Task) {
        let is_started = task.status == TaskStatus::Started;
        // A task that was left behind is owed again when the agent lists it again.
        let is_stale = |old: &Unfinished| scene.ledger.unsettled(old.promise).is_some_and(|item| !item.is_open());
        self.unfinished.retain(|old| old.key != task.key || task.text.is_empty() || !is_stale(old));
        if let Some(known) = self.unfinished.iter_mut().find(|old| old.key == task.key) {
            (known.is_started, known.is_overwritten) = (is_started, false);
        } else if !task.text.is_empty() {
            let list = self.list.filter(|&list| open_text(scene, list).is_some()).unwrap_or_else(|| {
                let act = scene.keyed_act(Intent::Promise, Via::Tool, &format!("task list {}", task.key), &task.text);
                scene.push(act)
            });
            self.list = Some(list);
            let act = scene.keyed_act(Intent::Promise, Via::Tool, &format!("task {}", task.key), &task.text);
            let promise = scene.push(Act { weight: Weight::Minor, parent: Some(list), ..act });
            let unfinished = Unfinished { key: task.key.clone(), promise, is_started, is_overwritten: false };
            remember(&mut self.unfinished, unfinished, TASKS_MAX);
        }
    }

    fn end(&mut self, scene: &mut Scene, key: &str, intent: Intent, reason: Reason) {
        let Some(at) = self.unfinished.iter().position(|task| task.key == key) else { return };
        let promise = self.unfinished.remove(at).promise;
        let text = scene.ledger.unsettled(promise).map_or("", |item| &item.text);
        let act = scene.keyed_act(intent, Via::Tool, &format!("task {key} ended"), text);
        scene.push(act.linked(Link::explicit(promise, reason)));
        if self.unfinished.iter().all(|task| open_text(scene, task.promise).is_none()) {
            self.list = None;
        }
    }
}

/// The words of an item that is open, or that this turn opens.
fn open_text<'s>(scene: &'s Scene, id: ItemId) -> Option<&'s str> {
    match scene.ledger.unsettled(id) {
        Some(item) => item.is_open().then_some(item.text.as_str()),
        None => scene.reading.acts.iter().find(|act| act.id == id).map(|act| act.text.as_str()),
    }
}
