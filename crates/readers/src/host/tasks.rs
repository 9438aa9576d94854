//! The agent's task list. It is one promise on the list, and each unfinished task is an unlisted part of it.

use owed_ledger::{Act, Intent, ItemId, Link, Reason, TEXT_CHARS_MAX, Task, TaskStatus, Via, Weight, clip};
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::remember;
use crate::text::Keywords;

const TASKS_MAX: usize = 128;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Tasks {
    list: Option<ItemId>,
    unfinished: Vec<UnfinishedTask>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct UnfinishedTask {
    /// The host's key.
    key: String,
    promise: ItemId,
    is_started: bool,
    /// The agent replaced its list with one for other work, so this task is still owed.
    is_overwritten: bool,
}

impl Tasks {
    pub(super) fn replace(&mut self, context: &mut Context, tasks: &[Task]) {
        let tasks = &tasks[..tasks.len().min(TASKS_MAX)];
        let is_kept = |old: &UnfinishedTask| tasks.iter().any(|task| task.key == old.key);
        let mut gone: Vec<String> = Vec::new();
        // Dropping a task is a choice if the agent kept others, reworded it, or has heard from the person since.
        let is_new_list = !tasks.is_empty() && !self.unfinished.iter().any(is_kept);
        for old in self.unfinished.iter_mut().filter(|old| !old.is_overwritten && !is_kept(old)) {
            let item = context.ledger.unsettled(old.promise).filter(|_| is_new_list && !old.is_started);
            old.is_overwritten = item.is_some_and(|item| {
                let about = Keywords::specific(&item.text);
                context.history.age(item) == 0 && !tasks.iter().any(|task| about.occur_in(&task.text))
            });
            gone.extend((!old.is_overwritten).then(|| old.key.clone()));
        }
        // The kernel closes the list with its last task, so new tasks are opened before any is ended.
        let (open, ended): (Vec<_>, Vec<_>) =
            tasks.iter().partition(|task| matches!(task.status, TaskStatus::Pending | TaskStatus::Started));
        open.into_iter().for_each(|task| self.update(context, task));
        gone.iter().for_each(|key| self.end(context, key, Intent::Withdraw, Reason::TaskDropped));
        ended.into_iter().for_each(|task| self.update(context, task));
    }

    pub(super) fn update(&mut self, context: &mut Context, task: &Task) {
        match task.status {
            TaskStatus::Done => self.end(context, &task.key, Intent::Fulfil, Reason::TaskDone),
            TaskStatus::Cancelled => self.end(context, &task.key, Intent::Withdraw, Reason::TaskCancelled),
            TaskStatus::Pending | TaskStatus::Started => self.open(context, task),
        }
    }

    /// Gives the list's item the text of the tasks that are unfinished after this turn.
    pub(super) fn restate(&self, context: &mut Context) {
        let Some(list) = self.list else { return };
        let tasks: Vec<&str> = self.unfinished.iter().filter_map(|task| open_text(context, task.promise)).collect();
        let text = match tasks.as_slice() {
            [only] => (*only).to_owned(),
            all => clip(&format!("{} unfinished tasks: {}", all.len(), all.join("; ")), TEXT_CHARS_MAX),
        };
        if let Some(act) = context.reading.acts.iter_mut().find(|act| act.id == list) {
            act.text = text;
        } else if open_text(context, list).is_some_and(|old| old != text) {
            let act = context.keyed_act(Intent::Restate, Via::Tool, "task list changed", &text);
            context.push(act.linked(Link::explicit(list, Reason::TasksChanged)));
        }
    }

    fn open(&mut self, context: &mut Context, task: &Task) {
        let is_started = task.status == TaskStatus::Started;
        // A task that was left behind is owed again when the agent lists it again.
        let is_stale = |old: &UnfinishedTask| context.ledger.unsettled(old.promise).is_some_and(|item| !item.is_open());
        self.unfinished.retain(|old| old.key != task.key || task.text.is_empty() || !is_stale(old));
        if let Some(known) = self.unfinished.iter_mut().find(|old| old.key == task.key) {
            (known.is_started, known.is_overwritten) = (is_started, false);
        } else if !task.text.is_empty() {
            let list = self.list.filter(|&list| open_text(context, list).is_some()).unwrap_or_else(|| {
                let act = context.keyed_act(Intent::Promise, Via::Tool, &format!("task list {}", task.key), &task.text);
                context.push(act)
            });
            self.list = Some(list);
            let act = context.keyed_act(Intent::Promise, Via::Tool, &format!("task {}", task.key), &task.text);
            let promise = context.push(Act { weight: Weight::Minor, parent: Some(list), ..act });
            let unfinished = UnfinishedTask { key: task.key.clone(), promise, is_started, is_overwritten: false };
            remember(&mut self.unfinished, unfinished, TASKS_MAX);
        }
    }

    fn end(&mut self, context: &mut Context, key: &str, intent: Intent, reason: Reason) {
        let Some(at) = self.unfinished.iter().position(|task| task.key == key) else { return };
        let promise = self.unfinished.remove(at).promise;
        let text = context.ledger.unsettled(promise).map_or("", |item| &item.text);
        let act = context.keyed_act(intent, Via::Tool, &format!("task {key} ended"), text);
        context.push(act.linked(Link::explicit(promise, reason)));
        if self.unfinished.iter().all(|task| open_text(context, task.promise).is_none()) {
            self.list = None;
        }
    }
}

/// The words of an item that is open, or that this turn opens.
fn open_text<'s>(context: &'s Context, id: ItemId) -> Option<&'s str> {
    match context.ledger.unsettled(id) {
        Some(item) => item.is_open().then_some(item.text.as_str()),
        None => context.reading.acts.iter().find(|act| act.id == id).map(|act| act.text.as_str()),
    }
}
