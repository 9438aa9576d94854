use owed_app::items::Filter;
use owed_app::search::{self, Found};
use owed_app::when::When;

use super::filter::Project;
use crate::context::Context;
use crate::failure::Outcome;
use crate::output::{dim, id, plain, strong};
use crate::render::{self, time};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Words that the conversation has, in any order
    #[arg(required = true)]
    words: Vec<String>,
    /// Only what was said since then: 2h, 3d, 2026-10-01
    #[arg(long, value_name = "WHEN")]
    since: Option<When>,
    /// Only what was said before then
    #[arg(long, value_name = "WHEN")]
    before: Option<When>,
    /// How many conversations to show
    #[arg(long, short = 'n', value_name = "COUNT", default_value_t = 10)]
    limit: usize,
    #[command(flatten)]
    project: Project,
}

pub(crate) fn run(args: &Args, context: &Context) -> Outcome {
    let engine = context.synced_engine(args.project.no_sync)?;
    if engine.is_empty()? {
        render::no_transcripts()?;
    }
    let past = |when: Option<When>| when.map(|when| when.before(engine.now())).transpose();
    let filter = Filter { since: past(args.since)?, until: past(args.before)?, ..args.project.filter() };
    let found = search::search(&engine, &args.words.join(" "), &filter, 0..args.limit)?;
    context.print(&found, |page, Found { conversations, total }| {
        for it in conversations {
            page.gap();
            page.hang(
                [strong(it.place()), dim(format!(" · {} · ", time::age(it.last_at, engine.now())))],
                plain(&it.goal),
                1,
            );
            it.best.iter().for_each(|best| {
                page.hang([dim(format!("  #{} {}  ", best.number, best.author))], plain(&best.excerpt), 3)
            });
            page.line([dim("  owed open "), id(owed_ledger::shell_word(it.conversation.as_str()))]);
        }
        page.gap();
        match total - conversations.len() {
            _ if *total == 0 => page.line([plain("No conversation has all those words.")]),
            0 => {}
            more => page.line([dim(format!("and {more} more; `--limit {total}` shows them"))]),
        }
    })
}
