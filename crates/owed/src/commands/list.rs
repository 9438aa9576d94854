use std::process::ExitCode;

use jiff::Timestamp;
use owed_app::items::{self, Excerpt, Foremost, ItemView, Query, Section};
use owed_app::words;
use serde::Serialize;

use super::filter;
use crate::context::Context;
use crate::failure::Outcome;
use crate::output::{self, Page, dim, plain, strong};
use crate::render::{self, count, item};

#[derive(Debug, Default, PartialEq, clap::Args)]
#[group(skip)]
pub(crate) struct Args {
    /// The whole list, not only what fits a screen
    #[arg(long, short)]
    full: bool,
    /// Every item in any state, listed or not
    #[arg(long, short)]
    all: bool,
    /// Another person's items, on a shared ledger
    #[arg(long, value_name = "NAME")]
    person: Option<String>,
    #[command(flatten)]
    filter: filter::Args,
}

#[derive(Serialize)]
pub(crate) struct Items {
    pub(crate) items: Vec<ItemView>,
}

impl Args {
    pub(crate) fn is_given(&self) -> bool {
        *self != Self::default()
    }
}

pub(crate) fn run(args: &Args, context: &Context) -> Outcome {
    let engine = context.synced_engine(args.filter.no_sync)?;
    let query = Query { all: args.all, person: args.person.clone(), ..args.filter.query(&engine)? };
    let is_new = engine.is_empty()?;
    if is_new {
        render::no_transcripts()?;
    }
    let list = match context.json || args.full {
        true => items::list(&engine, &query)?.into(),
        false => items::foremost(&engine, &query, items::EXCERPT_ITEMS_MAX)?,
    };
    if context.json {
        let Foremost { items, .. } = list;
        output::json(&Items { items: if args.all { items } else { items::in_order(items) } })?;
        return Ok(ExitCode::SUCCESS);
    }
    let mut page = Page::new();
    match list.items.is_empty() {
        true if is_new => {}
        true if args.filter.narrows() || args.all || args.person.is_some() => page.line([plain("No item matches.")]),
        true => page.line([plain("Nothing waits on you, and nothing is owed to you.")]),
        false => draw(&mut page, &list, args, query.now(&engine), context),
    }
    output::page(&page)?;
    Ok(ExitCode::SUCCESS)
}

fn draw(page: &mut Page, list: &Foremost, args: &Args, now: Timestamp, context: &Context) {
    let program = context.program();
    let whom =
        args.person.as_deref().unwrap_or(if list.items.iter().all(|item| item.yours) { "you" } else { "people" });
    for section in Section::ALL {
        let digest = list.excerpt(section, if args.full || args.all { Excerpt::full } else { Excerpt::short });
        if digest.conversations.is_empty() && digest.left_out == 0 {
            continue;
        }
        page.gap();
        page.line([strong(words::heading(section, whom))]);
        for items in &digest.conversations {
            page.gap();
            conversation_line(page, items[0]);
            items.iter().for_each(|item| item::row(page, item, now, args.all));
        }
        if digest.left_out > 0 {
            page.gap();
            let rest = match digest.conversations.is_empty() {
                true => count(digest.left_out, "older item"),
                false => format!("and {} more", digest.left_out),
            };
            let them = if digest.left_out == 1 { "it" } else { "them" };
            page.line([dim(format!("  {rest}; `{program} --full` lists {them}"))]);
        }
    }
    page.gap();
    let others = if context.demo { "" } else { "; answer, dismiss or snooze takes it off the list" };
    page.paragraph(dim(format!(
        "`{program} inbox` goes through them, a key for each. `{program} show ID` gives an item's context{others}."
    )));
}

fn conversation_line(page: &mut Page, item: &ItemView) {
    let name = words::place(item);
    let whose = item.person.as_ref().zip(item.machine.as_ref()).filter(|_| !item.is_here);
    let whose = whose.map(|(person, machine)| format!("{person} on {machine}"));
    let facts = item.branch.iter().map(|branch| format!(" ({branch})")).chain(whose.map(|whose| format!(" · {whose}")));
    let lead = [plain("  "), strong(name)].into_iter().chain(facts.map(dim));
    match words::goal(item) {
        Some(goal) => page.hang(lead.chain([dim(" · ")]), plain(goal), 1),
        None => page.line(lead),
    }
}
