use jiff::Timestamp;
use owed_app::{Digest, ItemView, Query};
use owed_ledger::Side;
use serde::Serialize;

use super::filter;
use crate::context::Context;
use crate::failure::Outcome;
use crate::output::{Page, dim, plain, strong};
use crate::render::{self, item};

#[derive(Debug, Default, PartialEq, clap::Args)]
#[group(skip)]
pub(crate) struct Args {
    /// The whole list, not only its most recent part
    #[arg(long, short)]
    full: bool,
    /// Every item in any state, listed or not
    #[arg(long, short)]
    all: bool,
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
    let app = context.synced_app(args.filter.no_sync)?;
    let query = Query { all: args.all, ..args.filter.query(&app)? };
    let is_new = app.is_empty()?;
    if is_new {
        render::no_transcripts()?;
    }
    context.print(&Items { items: app.list(&query)? }, |page, Items { items }| match items.is_empty() {
        true if is_new => {}
        true if args.filter.narrows() || args.all => page.line([plain("No item matches.")]),
        true => page.line([plain("Nothing waits on you, and nothing is owed to you.")]),
        false => draw(page, items, args, query.now(&app), context),
    })
}

fn draw(page: &mut Page, items: &[ItemView], args: &Args, now: Timestamp, context: &Context) {
    let program = context.program();
    for (side, heading) in [(Side::Person, "Waiting on you"), (Side::Agent, "Owed to you")] {
        let digest = if args.full || args.all { Digest::full(items, side) } else { Digest::short(items, side) };
        if digest.conversations.is_empty() && digest.left_out == 0 {
            continue;
        }
        page.gap();
        page.line([strong(heading)]);
        for items in &digest.conversations {
            page.gap();
            conversation_line(page, items[0]);
            items.iter().for_each(|item| item::row(page, item, now, args.all));
        }
        if digest.left_out > 0 {
            page.gap();
            page.line([dim(format!("  and {} older; `{program} --full` lists them", digest.left_out))]);
        }
    }
    page.gap();
    let others = if context.demo { "" } else { "; close, dismiss or snooze takes it off the list" };
    page.paragraph(dim(format!("`{program} show ID` gives an item's context{others}.")));
}

fn conversation_line(page: &mut Page, item: &ItemView) {
    let name = item.project.as_deref().unwrap_or(item.conversation.as_str());
    page.line(
        [plain("  "), strong(name)].into_iter().chain(item.resume.iter().map(|resume| dim(format!(" · {resume}")))),
    );
}
