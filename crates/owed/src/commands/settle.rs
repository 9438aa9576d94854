//! `close`, `dismiss`, `snooze`, `reopen` and `undo`.

use clap::ValueEnum;
use owed_app::deliver::{Delivery, DeliveryStatus};
use owed_app::environment::Caller;
use owed_app::inbox;
use owed_app::items::ItemView;
use owed_app::settle::{self, Decision, Settled, Undone, Verb};
use owed_app::when::When;
use owed_engine::Engine;
use serde::Serialize;

use super::list::Items;
use crate::context::Context;
use crate::failure::{Failure, Outcome};
use crate::output::{Page, dim, good, id, plain, warn};
use crate::render::item;

const UNDO_HINT: &str = "`owed undo` takes this back.";

#[derive(Debug, clap::Args)]
pub(crate) struct Ids {
    /// The items' ids, or their first characters
    #[arg(required = true, value_name = "ID")]
    ids: Vec<String>,
}

#[derive(Debug, clap::Args)]
pub(crate) struct CloseArgs {
    #[command(flatten)]
    ids: Ids,
    /// What your answer to a question was
    #[arg(long = "as", value_name = "ANSWER")]
    answer: Option<AnswerArg>,
    /// The option that you chose; repeat it for several
    #[arg(long = "option", value_name = "KEY")]
    chosen: Vec<String>,
    /// Words to keep with it
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
    /// Do not look for new turns first
    #[arg(long)]
    no_sync: bool,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum AnswerArg {
    Accepted,
    Declined,
    Deferred,
}

#[derive(Debug, clap::Args)]
pub(crate) struct SnoozeArgs {
    #[command(flatten)]
    ids: Ids,
    /// How long, or until when: 2h, 3d, 2026-10-01
    #[arg(long, visible_alias = "for", value_name = "WHEN", default_value = "1d")]
    until: When,
}

#[derive(Serialize)]
struct Closed {
    items: Vec<ItemView>,
    deliveries: Vec<Delivery>,
}

impl Ids {
    /// If the last word has another meaning and names no item: the ids before it, the word, and that meaning.
    fn stray_last<T>(&self, engine: &Engine, meaning: impl Fn(&str) -> Option<T>) -> Option<(String, &str, T)> {
        let (last, ids) = self.ids.split_last().filter(|(_, ids)| !ids.is_empty())?;
        let meaning = meaning(last)?;
        inbox::show(engine, last).is_err().then(|| (ids.join(" "), last.as_str(), meaning))
    }
}

pub(crate) fn close(args: CloseArgs, context: &Context) -> Outcome {
    let answer = args.answer.map(|answer| match answer {
        AnswerArg::Accepted => Decision::Accepted,
        AnswerArg::Declined => Decision::Declined,
        AnswerArg::Deferred => Decision::Deferred,
    });
    let engine = context.engine()?;
    if let Some((ids, last, option)) = args.ids.stray_last(&engine, as_answer) {
        let hint = format!("did you mean `owed close {ids} {option}`?");
        return Err(Failure::new(format!("`{last}` is an answer, not an item's id"), hint));
    }
    let has_note = args.note.is_some();
    let verb = Verb::Close { answer, chosen: args.chosen, note: args.note };
    // The conversation may already have its answer.
    let sync = || context.sync_unless(args.no_sync, &engine);
    let Settled { items, overtaken, deliveries } =
        settle::settle_after(&engine, &context.agents()?, sync, &args.ids.ids, &verb, Caller::of_process())?;
    context.print(&Closed { items, deliveries }, |page, Closed { items, deliveries }| {
        states(page, items);
        let unrecorded = if has_note { ", so your note was not kept or passed on" } else { "" };
        for item in &overtaken {
            page.line([plain(format!("The conversation had already closed {}{unrecorded}.", item.short()))]);
        }
        if args.no_sync && items.iter().any(|item| item.kind.is_ask()) {
            page.line([plain(
                "Recorded without looking for new turns. A different answer there will conflict with it.",
            )]);
        }
        if items.iter().any(|item| !overtaken.contains(&item.id)) {
            report_deliveries(page, deliveries);
        }
    })
}

/// The option of `close` that says what `word` does.
fn as_answer(word: &str) -> Option<String> {
    match word.to_lowercase().as_str() {
        "yes" | "y" | "ok" | "accepted" => Some("--as accepted".to_owned()),
        "no" | "n" | "declined" => Some("--as declined".to_owned()),
        "later" | "deferred" => Some("--as deferred".to_owned()),
        key => (key.len() == 1).then(|| format!("--option {word}")),
    }
}

pub(crate) fn dismiss(ids: &Ids, context: &Context) -> Outcome {
    settle(&context.engine()?, ids, &Verb::Dismiss, context)
}

pub(crate) fn snooze(args: &SnoozeArgs, context: &Context) -> Outcome {
    let engine = context.engine()?;
    if let Some((ids, last, when)) = args.ids.stray_last(&engine, |word| word.parse::<When>().ok()) {
        let time = if last.contains(' ') { format!("\"{last}\"") } else { last.to_owned() };
        let option = if matches!(when, When::Distance(_)) { "--for" } else { "--until" };
        let hint = format!("did you mean `owed snooze {ids} {option} {time}`?");
        return Err(Failure::new(format!("`{last}` is a time, not an item's id"), hint));
    }
    settle(&engine, &args.ids, &Verb::Snooze(args.until.after(engine.now())?), context)
}

pub(crate) fn reopen(ids: &Ids, context: &Context) -> Outcome {
    settle(&context.engine()?, ids, &Verb::Reopen, context)
}

pub(crate) fn undo(context: &Context) -> Outcome {
    context.print(&settle::undo_as(&context.engine()?, Caller::of_process())?, |page, undone| {
        page.line([plain(format!("Took back `{}`.", undone.undone))]);
        if undone.already_sent {
            page.paragraph(warn(Undone::ALREADY_SENT));
        }
    })
}

fn settle(engine: &Engine, Ids { ids }: &Ids, verb: &Verb, context: &Context) -> Outcome {
    context.print(
        &Items { items: settle::settle(engine, ids, verb, Caller::of_process())? },
        |page, Items { items }| {
            if items.len() < ids.len() {
                page.line([plain("It is no longer in force.")]);
            }
            confirm(page, items);
        },
    )
}

/// How the items stand after a command.
pub(crate) fn confirm(page: &mut Page, items: &[ItemView]) {
    states(page, items);
    page.line([dim(UNDO_HINT)]);
}

pub(super) fn states(page: &mut Page, items: &[ItemView]) {
    for item in items {
        page.hang([id(item.id.short()), plain("  "), item::state(item), plain("  ")], plain(item::words(item)), 1);
    }
}

/// What became of the answers, and whether they can still be taken back.
pub(super) fn report_deliveries(page: &mut Page, deliveries: &[Delivery]) {
    for Delivery { status, text, .. } in deliveries {
        page.paragraph(if *status == DeliveryStatus::Held { warn(text) } else { good(text) });
    }
    if deliveries.iter().all(|delivery| delivery.status == DeliveryStatus::Held) {
        page.line([dim(UNDO_HINT)]);
    }
}
